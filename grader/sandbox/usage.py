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

    def cpu_seconds(pid: int) -> float:
        try:
            return time.clock_gettime(~pid << 3 | 2)  # what clock_getcpuclockid(pid) returns
        except OSError:
            return 0.0

    def usage(pid: int) -> Usage:
        queued, threads = None, 1
        with contextlib.suppress(OSError):
            threads = os.stat(f"/proc/{pid}/task").st_nlink - 2
            with open(f"/proc/{pid}/schedstat", "rb") as file:
                running, waiting, _ = map(int, file.read().split())
            queued = waiting / 1e9 if running else None
        return Usage(cpu_seconds(pid), queued, threads)

else:

    def cpu_seconds(pid: int) -> float:
        return usage(pid).cpu

    def usage(pid: int) -> Usage:
        import psutil

        try:
            process = psutil.Process(pid)
            cpu = sum(process.cpu_times()[:2])
            return Usage(cpu, None, process.num_threads(), process.memory_info().rss)
        except psutil.Error:
            return Usage(0.0)
