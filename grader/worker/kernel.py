"""Raw Linux system calls, for the guards that Python does not wrap."""

from __future__ import annotations

import ctypes
import os

_PR_SET_PDEATHSIG, _PR_SET_SECCOMP, _PR_SET_NO_NEW_PRIVS = 1, 22, 38
_SECCOMP_MODE_FILTER = 2
_CAPABILITY_VERSION_3 = 0x20080522

_libc = ctypes.CDLL(None, use_errno=True)
_syscall, _prctl, _capset = _libc.syscall, _libc.prctl, _libc.capset


def _checked(result: int) -> int:
    if result < 0:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
    return result


def _words(arguments: tuple[int | bytes | None, ...]) -> list[object]:
    return [ctypes.c_long(each) if isinstance(each, int) else each for each in arguments]


def syscall(*arguments: int | bytes | None) -> int:
    return _checked(_syscall(*_words(arguments)))


def _control(*arguments: int | bytes) -> None:
    _checked(_prctl(*_words((*arguments, 0, 0, 0))))


def die_with_parent() -> None:
    _control(_PR_SET_PDEATHSIG, 9)


def give_up_privileges() -> None:
    header = _CAPABILITY_VERSION_3.to_bytes(8, "little")
    _checked(_capset(header, bytes(24)))
    _control(_PR_SET_NO_NEW_PRIVS, 1)


def install_filter(program: bytes) -> None:
    address = ctypes.cast(ctypes.c_char_p(program), ctypes.c_void_p).value or 0
    description = (len(program) // 8).to_bytes(8, "little") + address.to_bytes(8, "little")
    _control(_PR_SET_SECCOMP, _SECCOMP_MODE_FILTER, description)


def has_seccomp() -> bool:
    try:
        _control(_PR_SET_SECCOMP, _SECCOMP_MODE_FILTER)
    except OSError as error:
        return error.errno == 14  # EFAULT: the mode is known, and only the null filter is wrong
    return False


def load_library(path: str) -> None:
    ctypes.CDLL(path)
