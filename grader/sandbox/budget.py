"""Count a worker's time against its limit, so that a busy machine changes no score."""

import contextlib
import os
import sys
import time
from typing import NamedTuple

LOADING_ALLOWANCE = 10  # all top-level statements together get this many budgets
RELAY_ALLOWANCE = 20  # and all the calls to substitutes together this many
# After a longer gap between looks, it was the grader that was busy or suspended.
_LONGEST_GAP = 0.2


class Usage(NamedTuple):
    """What a worker has used so far, as the operating system tells it."""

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


class Budget:
    """CPU time for all that follows, or for each top-level statement.

    A step is one case or one statement. `partner` is the solution process, if there is one.
    """

    def __init__(self, seconds: float, cpu: float, partner_cpu: float, per_step: bool) -> None:
        self.seconds = seconds
        self.cpu_at_start = cpu
        self.step_seconds = 0.0  # the CPU time that the current step has taken, in both processes
        self.step_wall_seconds = 0.0  # and how long the student has waited for it
        self._partner_at_start = partner_cpu
        self._per_step = per_step
        self._step: object = None
        self._active: float | None = None
        self._idle = self._waited = 0.0
        self._before_step = (0.0, 0.0, 0.0)  # own time, time in both processes, idle time
        self._is_queueing_known = True

    def exceeded(self, used: Usage, partner: Usage, step: object, elapsed: float) -> str | None:
        """Why the worker must stop, if it must. `elapsed` is the time since the last look."""
        spent, answering = used.cpu - self.cpu_at_start, partner.cpu - self._partner_at_start
        # Asking a substitute costs about what answering does, and is not the student's time.
        own, both = spent - 2 * answering, spent + answering
        # Time spent queueing for a core is not the student's either.
        active = sum(each.cpu + (each.queued or 0.0) for each in (used, partner))
        if self._active is not None:
            self._idle += min(elapsed - (active - self._active), _LONGEST_GAP)
        self._active = active
        self._waited += min(elapsed, _LONGEST_GAP)
        self._is_queueing_known &= used.queued is not None and used.threads == 1
        patience = self.seconds + 1 if self._is_queueing_known else 5 * self.seconds + 5
        self.step_wall_seconds = self.step_wall_seconds + elapsed if step == self._step else 0.0
        if step != self._step:
            self._step, self._before_step = step, (own, both, self._idle)
            if self._per_step or answering:
                self._waited = 0.0
        self.step_seconds = both - self._before_step[1]
        idle = self._idle
        if self._per_step:
            if both / self.seconds + idle / patience > LOADING_ALLOWANCE:
                return "loading"
            own, idle = own - self._before_step[0], idle - self._before_step[2]
        # A loop that asks a substitute for ever has little time of its own, but stays on one step.
        if max(own, self.step_seconds, both / RELAY_ALLOWANCE) > self.seconds:
            return "time"
        if idle > patience or self._waited > 20 * self.seconds + 20:
            return "sleep"
        return None
