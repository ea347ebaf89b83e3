"""The system-call filter of each architecture, checked without running on it."""

import errno
import re
import struct
import subprocess
from pathlib import Path

import pytest

from grader.worker import seccomp

ALLOW, KILL, FAIL = 0x7FFF0000, 0x80000000, 0x50000
CONVENTIONS = {"x86_64": 0xC000003E, "aarch64": 0xC00000B7}
HEADERS = {
    "x86_64": ["/usr/include/x86_64-linux-gnu", "/usr/x86_64-linux-gnu/include"],
    "aarch64": ["/usr/include/aarch64-linux-gnu", "/usr/aarch64-linux-gnu/include"],
}
CALLS = seccomp.ALLOWED | seccomp.CONDITIONAL
NEVER = """execve execveat fork vfork kill tkill tgkill pidfd_send_signal rt_sigqueueinfo socket
socketpair connect ptrace process_vm_readv process_vm_writev io_uring_setup memfd_create shmget
mount unshare setns chroot chdir fchdir chmod fchmodat fchownat truncate linkat symlinkat mknodat
open_by_handle_at setrlimit setuid prctl keyctl bpf umask"""


def verdict(program, convention, number, *arguments):
    """What the kernel would decide: an interpreter for the classic BPF that the filter uses."""
    data = struct.pack("<IIQ6Q", number, convention, 0, *(*arguments, *[0] * 6)[:6])
    instructions = list(struct.iter_unpack("<HBBI", program))
    position = accumulator = 0
    while True:
        operation, if_true, if_false, value = instructions[position]
        position += 1
        if operation == 0x06:
            return value
        if operation == 0x20:
            [accumulator] = struct.unpack_from("<I", data, value)
        else:
            holds = {0x15: accumulator == value, 0x45: accumulator & value}[operation]
            position += if_true if holds else if_false


def numbers_in_headers(machine):
    folders = [each for each in HEADERS[machine] if Path(each, "asm", "unistd.h").exists()]
    if not folders or not Path("/usr/bin/cpp").exists():
        pytest.skip(f"needs cpp and the kernel's headers for {machine}")
    command = ["cpp", "-dM", "-undef", "-I", folders[0], f"{folders[0]}/asm/unistd.h"]
    macros = dict(re.findall(r"#define (\w+) (\w+)", subprocess.check_output(command, text=True)))
    values = {k[5:]: macros.get(v, v) for k, v in macros.items() if k.startswith("__NR_")}
    return {name: int(value) for name, value in values.items() if value.isdigit()}


@pytest.mark.parametrize("machine", CONVENTIONS)
def test_the_table_matches_the_kernels_headers(machine):
    numbers = numbers_in_headers(machine)
    column = seccomp.MACHINES[machine][0]
    assert {name: row[column] for name, row in CALLS.items()} == {n: numbers.get(n) for n in CALLS}
    assert numbers["landlock_create_ruleset"] == 444 and numbers["landlock_restrict_self"] == 446
    program = seccomp.program(machine)
    for name in numbers.keys() & NEVER.split():
        assert verdict(program, CONVENTIONS[machine], numbers[name]) == FAIL | errno.EPERM, name


@pytest.mark.parametrize("machine", CONVENTIONS)
def test_the_filter_allows_the_table_and_nothing_else(machine):
    program, column = seccomp.program(machine), seccomp.MACHINES[machine][0]
    number = {name: row[column] for name, row in CALLS.items()}

    def decide(call, *arguments):
        return verdict(program, CONVENTIONS[machine], number.get(call, call), *arguments)

    every = [*range(1000), *range(1 << 30, (1 << 30) + 600)]  # the second range is x32's
    allowed = {call for call in every if decide(call, 17, 17, 17) == ALLOW}
    assert allowed == {number[name] for name in seccomp.ALLOWED} - {None}
    assert decide("clone", 0x3D0F00) == ALLOW  # as pthread_create calls it
    assert decide("clone", 0x1200011) == decide("clone", 0x4111) == FAIL | errno.EPERM
    assert decide("clone3") == FAIL | errno.ENOSYS
    assert decide("ioctl", 0, 0x5412) == FAIL | errno.ENOTTY
    assert decide("fcntl", 3, 1) == decide("prlimit64", 0) == ALLOW
    assert decide("fcntl", 3, 8) == decide("prlimit64", 1) == FAIL | errno.EPERM
    for foreign in {0x40000003, 0x40000028, *CONVENTIONS.values()} - {CONVENTIONS[machine]}:
        assert verdict(program, foreign, number["read"]) == KILL
