"""Landlock: the kernel's allow-list of files."""

from __future__ import annotations

import os
import stat
import struct

from .kernel import syscall

_CREATE_RULESET, _ADD_RULE, _RESTRICT_SELF = 444, 445, 446  # the same on every architecture
_PATH_BENEATH = 1

WRITE_FILE, READ_FILE, READ_DIR, TRUNCATE = (1 << bit for bit in (1, 2, 3, 14))
MAKE_AND_REMOVE = sum(1 << bit for bit in (4, 5, 7, 8))  # folders and plain files, not links
_FILE_RIGHTS = WRITE_FILE | READ_FILE | TRUNCATE

MINIMUM_VERSION = 3  # older ones let any file be truncated


def version() -> int:
    try:
        return syscall(_CREATE_RULESET, None, 0, 1)
    except OSError:
        return 0


def ruleset(rights: dict[str, int]) -> int:
    """A descriptor for a ruleset that grants each path its rights, and denies all else."""
    abi = version()
    files = (1 << (16 if abi >= 5 else 15)) - 1
    tcp = 0b11 if abi >= 4 else 0
    signals_and_sockets = 0b11 if abi >= 6 else 0
    descriptor = syscall(
        _CREATE_RULESET, struct.pack("QQQ", files, tcp, signals_and_sockets), 24, 0
    )
    for path, granted in rights.items():
        try:
            opened = os.open(path, os.O_PATH)
        except OSError:  # it is not there, or not ours to see
            continue
        if not stat.S_ISDIR(os.fstat(opened).st_mode):
            granted &= _FILE_RIGHTS
        syscall(_ADD_RULE, descriptor, _PATH_BENEATH, struct.pack("=Qi", granted, opened), 0)
        os.close(opened)
    return descriptor


def restrict(descriptor: int) -> None:
    syscall(_RESTRICT_SELF, descriptor, 0)
