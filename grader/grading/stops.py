"""Put into words why a worker stopped."""

import signal

from grader.sandbox.budget import LOADING_ALLOWANCE
from grader.sandbox.worker import (
    MAX_SCRATCH_BYTES,
    MAX_SCRATCH_FILES,
    MAX_THREADS,
    Stopped,
)

OUT_OF_TIME = ("time", "sleep", "deadline")
_WINDOWS_CRASH = 0xC0000000  # from here up, an exit status names a crash
_WINDOWS_CRASHES = {0xC0000005: "access violation", 0xC00000FD: "stack overflow"}


def what_happened(stop: Stopped) -> str:
    """A phrase that follows the name of the code that was running."""
    if stop.reason != "exit":
        return {
            "time": f"ran out of time (the limit is {stop.seconds:g} s of CPU)",
            "sleep": "ran out of time while sleeping or waiting",
            "loading": f"took more than {LOADING_ALLOWANCE * stop.seconds:g} s in all",
            "deadline": "was cut off when the time for the whole submission ran out",
            "memory": "ran out of memory",
            "threads": f"started more than {MAX_THREADS} threads",
            "disk": f"wrote more than {MAX_SCRATCH_FILES} files or {MAX_SCRATCH_BYTES >> 20} MB",
            "forbidden": f"used `{stop.name}`, which is not allowed here",
            "garbled": "wrote to the grader's own channel, or sent a reply that is too large",
        }[stop.reason]
    if stop.status >= _WINDOWS_CRASH:
        return f"crashed Python ({_WINDOWS_CRASHES.get(stop.status, f'status {stop.status:#x}')})"
    if stop.status >= 0:
        return f"made Python exit at once with status {stop.status}, as os._exit does"
    names = {each.value: each.name for each in signal.Signals}
    name = names.get(-stop.status, f"signal {-stop.status}")
    if name == "SIGKILL":
        return "closed its channel to the grader"
    return f"crashed Python ({'segmentation fault, ' if name == 'SIGSEGV' else ''}{name})"


def likely_cause(stop: Stopped) -> str | None:
    if stop.reason == "forbidden":
        return (
            f"The course's rules forbid `{stop.name}` in this exercise. Write that part yourself."
        )
    if stop.reason == "time" and stop.depth >= 5:
        return (
            "It was deep in a recursion. If the same smaller problems come up "
            "again and again, keep their answers instead of solving them anew."
        )
    return None


def how_slow(stop: Stopped, finished: int, total: int) -> str | None:
    """If the time went on many calls that ended, rather than on one that did not."""
    if stop.reason != "time" or not finished or stop.step_seconds > stop.seconds / 2:
        return None
    return (
        f"It is too slow: it finished {finished} of the {total} calls that share the limit, at "
        f"about {stop.seconds / finished:.2g} s each. Look for more steps than are needed, or for "
        "work that a loop repeats."
    )


def what_to_look_for(stop: Stopped) -> str | None:
    if stop.reason in ("time", "memory"):
        return (
            "This one call did not end. Is there a loop that never ends, or one with far more "
            "passes than are needed?"
        )
    return None
