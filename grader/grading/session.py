"""One exercise, loaded in one worker, ready to be called."""

from typing import Any, NamedTuple, Protocol

from grader.sandbox.worker import LOCATION, Worker
from grader.worker.location import Location

_REPLY = {
    "answers": [list],
    "changed": [(int, int, int)],
    "printed": [(int, str)],
    "returns": [LOCATION],
    "debugger": [LOCATION],
}


class Replies(NamedTuple):
    answers: list[list[Any]]  # per case and step, still encoded
    changed: dict[int, tuple[int, int]]  # case: the step and position of a changed argument
    printed: dict[int, str]
    returns: list[Location]  # when traced, the line at which each call came back
    debugger: list[Location]  # where a debugger was called


class ExerciseSession(Protocol):
    location: Location | None  # of the definition
    parameters: list[str]

    def allow(self, seconds: float) -> None:
        """Start a CPU budget for the calls that follow."""

    def run(self, calls: bytes, size: int, seed: int, trace: bool = False) -> Replies:
        """Replay `size` frozen cases. Raises `Stopped`, after which the session is over."""

    def close(self) -> None: ...


class SandboxedSession:
    def __init__(self, worker: Worker, loaded: dict[str, Any], seeded: bool) -> None:
        self.location = Location.received(loaded.get("location"))
        self.parameters: list[str] = loaded["parameters"]
        self.worker = worker
        self._seeded = seeded

    def allow(self, seconds: float) -> None:
        self.worker.allow(seconds)

    def run(self, calls: bytes, size: int, seed: int, trace: bool = False) -> Replies:
        reply = self.worker.request(_REPLY, "run", calls, seed if self._seeded else None, trace)
        return Replies(
            reply["answers"],
            {case: (step, position) for case, step, position in reply["changed"]},
            dict(reply["printed"]),
            [Location(*each) for each in reply["returns"]],
            [Location(*each) for each in reply["debugger"]],
        )

    def close(self) -> None:
        self.worker.close()
