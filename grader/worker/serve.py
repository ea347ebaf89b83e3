"""A worker's life: answer the grader's requests until it hangs up."""

from __future__ import annotations

import contextlib
import gc
import marshal
import mmap
import os
import signal
import sys
from collections import Counter
from functools import partial
from types import CodeType, FrameType, ModuleType
from typing import Any, NoReturn

from . import ALLOCATIONS_PER_COLLECTION
from .arrays import taking_arrays
from .batches import replay, take_over_chance
from .calls import encode_error
from .channel import (
    CASE,
    CODE,
    MAX_FRAME,
    POSITION,
    REPLY,
    SUBSTITUTES_USED,
    WHERE_ARE_YOU,
    Channel,
    to_json,
)
from .compiler import compile_file
from .console import Console
from .forbidden import Tripwires
from .loader import Loader
from .location import Location, innermost, is_students, student_stack
from .probes import breaches
from .substitutes import Peer, substitute_for, unanswered
from .values import TOO_LARGE

_DEEPEST_TRACE = 300
_CALLERS = ("perform", "with_arrays")


class Server:
    def __init__(
        self, channel: Channel, progress: mmap.mmap, partner: Channel | None = None
    ) -> None:
        """`partner` joins a student's worker and the solution process, or the grader does."""
        self.channel = channel
        self.partner = partner or channel
        self.page = progress
        self.progress: Any = memoryview(progress).cast("q")
        self.console = Console()
        self.builtins = self.console.install()
        self.target: Any = None

    def run_forever(self, guards: list[str]) -> NoReturn:
        gc.set_threshold(ALLOCATIONS_PER_COLLECTION)
        gc.enable()  # it was off while this process started
        if WHERE_ARE_YOU:
            signal.signal(WHERE_ARE_YOU, lambda _, frame: self.note_position(frame))
        reserve = mmap.mmap(-1, 4 << 20)  # room to say that memory ran out
        self.channel.reply({"pid": os.getpid(), "guards": guards})
        while True:
            request, *arguments = marshal.loads(self.channel.receive())
            try:
                getattr(self, request)(*arguments)
            except MemoryError as error:
                reserve.close()
                self._give_up("memory", encode_error(error)["raised"][1])

    def probe(self, readable: list[str], writable: str) -> None:
        self.channel.reply({"breaches": breaches(readable, writable)})

    def compile(self, *request: Any) -> None:
        summary, compiled = compile_file(*request)
        self.channel.reply(summary)
        self.channel.send(CODE, compiled)

    def load(self, job: dict[str, Any]) -> None:
        loader = self.loader = self._loader(job)
        self._add_substitutes(loader, job["substitutes"], job["has_solutions"])
        if job["forbid"]:
            watch = Tripwires(job, lambda name, where: self._give_up("forbidden", where, name=name))
            watch.install(loader._builtins)
        if job["seeded"]:
            take_over_chance()
        namespace = vars(loader.load(job["module"]))
        target = self.target = namespace.get(job["name"])
        if job["arrays"] and callable(target):
            self.target = taking_arrays(target)
        self.console.take()
        self.page[POSITION.start] = 0  # a position noted earlier is not this exercise's
        for slot, _ in zip(SUBSTITUTES_USED, job["substitutes"]):
            self.progress[slot] = 0  # top-level calls are no exercise's
        code = _code_of(target)
        own = code if code and is_students(code.co_filename) else None
        self.channel.reply(
            {
                "found": callable(target),
                "location": own and Location.in_code(own.co_filename, own.co_firstlineno),
                "parameters": list(code.co_varnames[: code.co_argcount]) if code else [],
                "needless": loader.has_needless,
                "problems": loader.problems[:200],
                "debugger": sorted(self.console.debugger_calls),
            }
        )

    def run(self, calls: bytes, seed: int | None, trace: bool) -> None:
        answers, changed, printed = [], [], []
        returns: list[Location] = []
        console, progress = self.console, self.progress
        progress[CASE] = 0
        if trace:
            sys.setprofile(partial(_note_return, returns))
        for index, (case_answers, change) in enumerate(replay(self.target, calls, seed)):
            progress[CASE] = index + 1
            answers.append(case_answers)
            if change:
                changed.append([index, *change])
            if console.text:
                printed.append([index, console.take()])
        sys.setprofile(None)
        reply = {
            "answers": answers,
            "changed": changed,
            "printed": printed,
            "returns": returns[:100],
            "debugger": sorted(console.debugger_calls),
        }
        text = to_json(reply)
        if len(text) > MAX_FRAME[REPLY]:
            share = MAX_FRAME[REPLY] // 2 // len(answers)
            reply["answers"] = [
                case if len(to_json(case)) < share else [TOO_LARGE] * len(case) for case in answers
            ]
            text = to_json(reply)
        self.channel.send(REPLY, text.encode())

    def inspect(self, modules: dict[str, bytes], function: str, *arguments: Any) -> None:
        """Call `module.function` of `inspection`, sent along so that no start pays for it."""
        for name, code in modules.items():
            module = sys.modules[f"{__package__}.{name}"] = ModuleType(f"{__package__}.{name}")
            module.__package__ = f"{__package__}.inspection"
            exec(marshal.loads(code), vars(module))
        home, _, name = function.rpartition(".")
        self.channel.reply(getattr(sys.modules[f"{__package__}.{home}"], name)(self, *arguments))

    def answer_for(self, job: dict[str, Any], exercises: list[str], sources: list[bytes]) -> None:
        """Be the solution process: of the solutions in `job`, `exercises` can be called."""
        loader = self._loader(job | {"is_solution": True})
        names = (each.split(".") for each in exercises)
        offered = [getattr(loader.module(file), name) for file, name in names]
        if job["arrays"]:
            pairs = zip(exercises, offered)
            offered = [taking_arrays(f) if each in job["arrays"] else f for each, f in pairs]
        self.channel.reply({})
        try:
            Peer(self.partner, offered, sources).serve()
        finally:  # what a student's worker sends must never be taken for a request
            os._exit(0)

    def _loader(self, job: dict[str, Any]) -> Loader:
        loader = Loader(job, self.builtins, self.progress)
        loader.skip_debugger = self.console.skip_debugger
        return loader

    def _add_substitutes(self, loader: Loader, exercises: list[str], has_solutions: bool) -> None:
        peer = Peer(self.partner, []) if has_solutions else None
        for number, (exercise, slot) in enumerate(zip(exercises, SUBSTITUTES_USED)):
            module, name = exercise.split(".")
            ask = partial(peer.call, number) if peer else unanswered
            file = loader.job["aliases"].get(module, module)
            make = partial(substitute_for, name, ask, self.progress, slot)
            loader.substitutes.setdefault(file, {})[name] = make

    def note_position(self, frame: FrameType | None, **facts: object) -> None:
        """The student's innermost line, how deep their deepest recursion is, and their prints."""
        stack = student_stack(frame)
        depth = max(Counter(each.f_code for each in stack).values(), default=0)
        position = {"location": innermost(stack), "depth": depth, "printed": self.console.text}
        size = POSITION.stop - POSITION.start
        self.page[POSITION] = to_json(position | facts).encode()[:size].ljust(size)

    def _give_up(self, reason: str, location: object, name: str = "") -> NoReturn:
        self.note_position(None, reason=reason, location=Location.received(location), name=name)
        os._exit(1)


def _code_of(target: Any) -> CodeType | None:
    with contextlib.suppress(Exception):  # a student's `__getattr__` can raise anything
        inner = "__init__" if isinstance(target, type) else "__wrapped__"
        code = getattr(target, inner, target).__code__
        return code if type(code) is CodeType else None
    return None


def _note_return(returns: list[Location], frame: FrameType, event: str, value: object) -> None:
    """Keep the line at which each of our calls came back."""
    if event == "call":
        with contextlib.suppress(ValueError):
            sys._getframe(_DEEPEST_TRACE)
            sys.setprofile(None)  # or a RecursionError would arise here, not on the student's line
    is_ours = event == "return" and frame.f_back and frame.f_back.f_code.co_name in _CALLERS
    if is_ours and is_students(frame.f_code.co_filename):
        returns.append(Location.of_frame(frame))
