"""seccomp: an allow-list of system calls. Any other fails with "Operation not permitted"."""

from __future__ import annotations

import errno
import struct

# machine: (column in the tables below, the kernel's name for its calling convention)
MACHINES = {"x86_64": (0, 0xC000003E), "aarch64": (1, 0xC00000B7)}

# fmt: off
ALLOWED: dict[str, tuple[int, int | None]] = {
    "read": (0, 63), "write": (1, 64), "readv": (19, 65), "writev": (20, 66),
    "pread64": (17, 67), "pwrite64": (18, 68), "lseek": (8, 62), "close": (3, 57),
    "open": (2, None), "openat": (257, 56), "getdents64": (217, 61), "getcwd": (79, 17),
    "stat": (4, None), "fstat": (5, 80), "lstat": (6, None), "newfstatat": (262, 79),
    "statx": (332, 291), "access": (21, None), "faccessat": (269, 48),
    "readlink": (89, None), "readlinkat": (267, 78), "unlink": (87, None), "unlinkat": (263, 35),
    "ftruncate": (77, 46), "fsync": (74, 82), "dup": (32, 23), "dup2": (33, None),
    "dup3": (292, 24), "mkdir": (83, None), "mkdirat": (258, 34), "rmdir": (84, None),
    "mmap": (9, 222), "mprotect": (10, 226), "munmap": (11, 215), "brk": (12, 214),
    "mremap": (25, 216), "madvise": (28, 233),
    "rt_sigaction": (13, 134), "rt_sigprocmask": (14, 135), "rt_sigreturn": (15, 139),
    "sigaltstack": (131, 132), "restart_syscall": (219, 128), "setitimer": (38, 103),
    "alarm": (37, None), "pause": (34, None),
    "futex": (202, 98), "set_robust_list": (273, 99), "rseq": (334, 293),
    "sched_yield": (24, 124), "sched_getaffinity": (204, 123),
    "poll": (7, None), "ppoll": (271, 73), "select": (23, None), "pselect6": (270, 72),
    "nanosleep": (35, 101), "clock_nanosleep": (230, 115), "clock_gettime": (228, 113),
    "clock_getres": (229, 114), "gettimeofday": (96, 169), "times": (100, 153),
    "getrusage": (98, 165), "getrandom": (318, 278), "uname": (63, 160), "sysinfo": (99, 179),
    "getpid": (39, 172), "getppid": (110, 173), "gettid": (186, 178), "getuid": (102, 174),
    "geteuid": (107, 175), "getgid": (104, 176), "getegid": (108, 177),
    "exit": (60, 93), "exit_group": (231, 94),
}
CONDITIONAL = {
    "clone": (56, 220), "clone3": (435, 435), "fcntl": (72, 25), "ioctl": (16, 29),
    "prlimit64": (302, 261),
}
# fmt: on

_LOAD, _IF_EQUAL, _IF_ANY_BIT, _RETURN = 0x20, 0x15, 0x45, 0x06
_ALLOW, _KILL, _FAIL_WITH = 0x7FFF0000, 0x80000000, 0x00050000
_NUMBER, _CONVENTION, _FIRST_ARGUMENT, _SECOND_ARGUMENT = 0, 4, 16, 24
_CLONE_THREAD = 0x10000
_DESCRIPTOR_COMMANDS = (0, 1, 2, 3, 4, 1030)  # duplicate, get and set flags; not F_SETOWN

Instruction = tuple[int, int, int, int]  # (operation, skip if true, skip if false, value)


def program(machine: str) -> bytes:
    column, convention = MACHINES[machine]
    number = {name: numbers[column] for name, numbers in CONDITIONAL.items()}
    allowed = [call for numbers in ALLOWED.values() if (call := numbers[column]) is not None]
    instructions = [
        (_LOAD, 0, 0, _CONVENTION),
        (_IF_EQUAL, 1, 0, convention),
        (_RETURN, 0, 0, _KILL),
        (_LOAD, 0, 0, _NUMBER),
        # ENOSYS sends the C library back to `clone`, whose flags a filter can see.
        *_for_call(number["clone3"], [_fail(errno.ENOSYS)]),
        *_for_call(number["ioctl"], [_fail(errno.ENOTTY)]),
        *_for_call(number["clone"], _only(_FIRST_ARGUMENT, [_CLONE_THREAD], _IF_ANY_BIT)),
        *_for_call(number["fcntl"], _only(_SECOND_ARGUMENT, list(_DESCRIPTOR_COMMANDS))),
        *_for_call(number["prlimit64"], _only(_FIRST_ARGUMENT, [0])),
        *_only(_NUMBER, allowed),
    ]
    return b"".join(struct.pack("=HBBI", *instruction) for instruction in instructions)


def _fail(error: int) -> Instruction:
    return _RETURN, 0, 0, _FAIL_WITH | error


def _for_call(number: int, body: list[Instruction]) -> list[Instruction]:
    return [(_IF_EQUAL, 0, len(body), number), *body]


def _only(field: int, values: list[int], test: int = _IF_EQUAL) -> list[Instruction]:
    tests = [(test, len(values) - index, 0, value) for index, value in enumerate(values)]
    return [(_LOAD, 0, 0, field), *tests, _fail(errno.EPERM), (_RETURN, 0, 0, _ALLOW)]
