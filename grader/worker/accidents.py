"""Where the kernel's guards are missing, refuse what they would refuse, with the same errors.

This keeps a student's files safe from their own code, which the grader calls thousands of times
and with its tests flipped. It is no sandbox: code that sets out to get round it can.
"""

from __future__ import annotations

import errno
import os
import sys
from collections.abc import Callable
from typing import Any, NoReturn

# Python's audit events for what seccomp allows nowhere.
_NEVER = (
    *("os.rename", "os.link", "os.symlink", "os.chdir", "os.chmod", "os.chown", "os.chflags"),
    *("os.utime", "os.setxattr", "os.removexattr", "os.kill", "os.fork", "os.exec", "os.spawn"),
    *("os.posix_spawn", "os.startfile", "os.system", "subprocess.", "_winapi."),
    *("socket.__new__", "socket.getaddrinfo", "socket.gethostby", "socket.getnameinfo"),
)
_WRITING = os.O_WRONLY | os.O_RDWR | os.O_CREAT | os.O_TRUNC | os.O_APPEND
_NO_SHELL = 127 << 8  # what `os.system` returns when it cannot start one


def prevent_accidents(packages: list[str]) -> None:
    """From now on, change only the current folder, and read only that, Python and `packages`."""
    # These raise no event. Without a pipe, `multiprocessing` starts nothing.
    for name in {"pipe", "mkfifo", "mknod"} & vars(os).keys():
        setattr(os, name, lambda *_, **__: _refuse(errno.EPERM))
    sys.modules.update(dict.fromkeys(["_dbm", "_gdbm"]))  # type: ignore[arg-type]  # `shelve` copes
    os.system = lambda command: _NO_SHELL
    sys.addaudithook(refusing_hook(os.curdir, [*sys.path, *packages]))


def refusing_hook(folder: str, readable: list[str]) -> Callable[[str, tuple[Any, ...]], None]:
    """An audit hook that lets code change only what is in `folder`."""
    scratch = _real(folder)
    libraries = tuple(form(path) for path in readable for form in (_real, _plain))

    def check(path: Any, changes: bool, makes: bool = False) -> None:
        if isinstance(path, int):  # it was checked when it was opened
            return
        real = _real(path)
        is_library = real.startswith(libraries) or _plain(path).startswith(libraries)
        if not real.startswith(scratch) and (changes or not is_library):
            # What is missing is called missing, before it is refused.
            os.lstat(os.path.dirname(os.path.abspath(path)) if makes else path)
            _refuse(errno.EACCES, path)

    def on_event(event: str, arguments: tuple[Any, ...]) -> None:
        if event == "open":
            path, _, flags = arguments
            if not isinstance(path, int) and _real(path) != _real(os.devnull):
                # No event tells of `dir_fd`, so no folder outside is opened to serve as one.
                is_outer_folder = os.path.isdir(path) and not _real(path).startswith(scratch)
                check(path, bool(flags & _WRITING) or is_outer_folder, bool(flags & os.O_CREAT))
        elif event == "os.rmdir" and _real(arguments[0]) == scratch:
            _refuse(errno.EACCES, arguments[0])
        elif event in ("os.remove", "os.rmdir", "os.mkdir"):
            check(arguments[0], changes=True, makes=event == "os.mkdir")
        elif event in ("os.listdir", "os.scandir"):
            check(arguments[0] or os.curdir, changes=False)
        elif event == "sqlite3.connect" and os.fsdecode(arguments[0]) not in ("", ":memory:"):
            raise sys.modules["_sqlite3"].OperationalError("unable to open database file")
        elif event.startswith(_NEVER) or (event == "os.truncate" and type(arguments[0]) is not int):
            _refuse(errno.EPERM)

    return on_event


def _plain(path: Any) -> str:
    """Absolute, and ending in a separator, so that what lies inside a folder starts with it."""
    return os.path.join(os.path.normcase(os.path.abspath(os.fsdecode(path))), "")


def _real(path: Any) -> str:
    return _plain(os.path.realpath(path))


def _refuse(number: int, *path: Any) -> NoReturn:
    raise PermissionError(number, os.strerror(number), *path)
