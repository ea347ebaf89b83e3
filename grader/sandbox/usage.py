"""What a worker has used so far, as the operating system tells it."""

import contextlib
import os
import sys
import time
from typing import NamedTuple


class Usage(NamedTuple):
    cpu: float
    queued: float | None = None  # seconds spent ready to run while the cores were busy
    threads: int = 1
    memory: int = 0  # zero where the kernel enforces the limit itself


if sys.platform == "linux":

    def usage(pid: int) -> Usage:
        queued, threads = None, 1
        with contextlib.suppress(OSError):
            threads = os.stat(f"/proc/{pid}/task").st_nlink - 2
            with open(f"/proc/{pid}/schedstat", "rb") as file:
                running, waiting, _ = map(int, file.read().split())
            queued = waiting / 1e9 if running else None
        return Usage(cpu_seconds(pid), queued, threads)

elif sys.platform == "win32":
    import ctypes
    import struct

    def usage(pid: int) -> Usage:
        kernel = ctypes.windll.kernel32
        process = ctypes.c_void_p(kernel.OpenProcess(0x1000, False, pid))  # to query it, no more
        times = [ctypes.c_uint64() for _ in ("start", "exit", "kernel", "user")]  # in 100 ns
        kernel.GetProcessTimes(process, *map(ctypes.byref, times))
        # PROCESS_MEMORY_COUNTERS: two 32-bit fields, the peak working set, and the working set.
        counters = ctypes.create_string_buffer(struct.calcsize("2I8N"))
        kernel.K32GetProcessMemoryInfo(process, counters, len(counters))
        kernel.CloseHandle(process)
        memory = struct.unpack("2I8N", counters.raw)[3]
        return Usage((times[2].value + times[3].value) / 1e7, memory=memory)

elif sys.platform == "darwin":
    import ctypes
    import struct

    def usage(pid: int) -> Usage:
        system = ctypes.CDLL("/usr/lib/libSystem.B.dylib")
        task = ctypes.create_string_buffer(struct.calcsize("6Q12i"))  # struct proc_taskinfo
        system.proc_pidinfo(pid, 4, ctypes.c_uint64(0), task, len(task))  # 4 is PROC_PIDTASKINFO
        _, memory, user, kernel, *_, threads, _, _ = struct.unpack("6Q12i", task.raw)
        system.mach_timebase_info(tick := (ctypes.c_uint32 * 2)())  # nanoseconds, as a fraction
        return Usage((user + kernel) * tick[0] / tick[1] / 1e9, None, threads, memory)

else:

    def usage(pid: int) -> Usage:
        """The worker seems idle here, so the wall clock stops it."""
        return Usage(0.0)


def cpu_seconds(pid: int) -> float:
    if sys.platform != "linux":
        return usage(pid).cpu
    try:
        return time.clock_gettime(~pid << 3 | 2)  # what clock_getcpuclockid(pid) returns
    except OSError:
        return 0.0
