"""Grade each mutant of a right solution in the sandbox, until it loses its first point."""

import ast
import contextlib
import math
import time
import warnings
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from importlib.util import decode_source
from typing import NamedTuple

from grader.course.banks import Banks, Progress
from grader.course.index import ExerciseInfo
from grader.errors import UsageError
from grader.grading.program import Program, Unloadable
from grader.grading.run import CheckResult, replay
from grader.parallel import in_parallel
from grader.runner import Runner
from grader.submission.files import Files
from grader.verify.audit import first_failure
from grader.worker.location import Definition, Location
from grader.worker.syntax import first_line

_FRESH_SEEDS = (1, 2)
_SLOWDOWN = 10  # a mutant may take this many times as long as the original
_LEAST_SECONDS = 0.25
_PER_SANDBOX = 40

# To tell which functions an exercise calls, a copy of the solution prints a mark on entering each.
_START = "_marked = vars(__import__('sys')).setdefault('_marked', set())"
_MARK = "{0} in _marked or _marked.add({0}) or print('<{0}>', end='')"
_END = "_marked.clear()"  # what is printed while a file loads is not kept


class Mutant(NamedTuple):
    file: str
    line: int
    start: int  # of the text that is replaced
    end: int
    replacement: str

    def applied_to(self, source: str) -> str:
        return source[: self.start] + self.replacement + source[self.end :]

    def change(self, source: str) -> tuple[str, str]:
        """The lines that it touches, before and after, each joined into one."""
        left = source[: self.start].rpartition("\n")[2]
        right = source[self.end :].partition("\n")[0]
        before, after = source[self.start : self.end], self.replacement
        return " ".join((left + before + right).split()), " ".join((left + after + right).split())


class Fate(NamedTuple):
    mutant: Mutant
    caught_by: str = ""  # an exercise's id; empty for a survivor
    check: str = ""
    seed: int = 0  # of the bank that caught it


class Trial:
    def __init__(self, banks: Banks, files: Files) -> None:
        self.banks = banks
        self.course = course = banks.course
        self._is_exact = files.is_exact
        self._seconds: dict[str, float] = {}
        self._calls: dict[str, set[Definition]] = {}
        self.functions: list[Definition] = []  # a method goes by the name of its class
        with Runner(banks, search=False) as runner:
            for result in runner.grade(files).exercises:
                if result.status != "passed":
                    raise UsageError(
                        f"--mutants needs a right solution, and this one fails {result.id}: "
                        f"{first_failure(result)}"
                    )
            used = Program(files, course, runner.sandbox).layout.files.values()
            self._contents = {file.path: file.data for file in used}
            scripts = (file for file in used if file.path.endswith(".py") and _is_python(file.data))
            self.sources = {file.path: decode_source(file.data) for file in scripts}
            marked = self._program(runner, {file: self._marked(file) for file in self.sources})
            for exercise in course.selected:
                self._watch(marked, exercise)
        self.called = set[Definition]().union(*self._calls.values())
        if not self.called:
            raise UsageError("--mutants found no function to change. It reads .py files only.")

    def _marked(self, file: str) -> str:
        tree = ast.parse(self.sources[file])
        for top in tree.body:
            for node in top.body if isinstance(top, ast.ClassDef) else [top]:
                if isinstance(node, ast.FunctionDef):
                    name, start = getattr(top, "name", ""), Location(file, line=first_line(node))
                    node.body[:0] = ast.parse(_MARK.format(len(self.functions))).body
                    self.functions.append(Definition(name, start, node.end_lineno or 0))
        futures = [n for n in tree.body if getattr(n, "module", None) == "__future__"]
        after = tree.body.index(futures[-1]) + 1 if futures else 0
        tree.body[after:after] = ast.parse(_START).body
        return f"{ast.unparse(tree)}\n{_END}\n"

    def _watch(self, marked: Program, exercise: ExerciseInfo) -> None:
        marked.reached(exercise.module)
        # Wall time is never below CPU time, so a busy machine only makes the limit more generous.
        started = time.monotonic()
        replayed = list(_replayed(marked, self.banks, exercise, 2 * marked.seconds_for(exercise)))
        self._seconds[exercise.id] = max(_SLOWDOWN * (time.monotonic() - started), _LEAST_SECONDS)
        printed = " ".join(text for each in replayed for text in each.replies.printed.values())
        self._calls[exercise.id] = {f for n, f in enumerate(self.functions) if f"<{n}>" in printed}

    def reaching(self, mutant: Mutant) -> list[ExerciseInfo]:
        """The exercises that call the changed function: its own first, then the quickest.

        A line outside any function belongs to all those of its file.
        """
        in_file = [each for each in self.functions if each.location.file == mutant.file]
        functions = [f for f in in_file if f.location.line <= mutant.line <= f.last_line] or in_file
        names = {function.name for function in functions}
        exercises = [e for e in self.course.selected if not self._calls[e.id].isdisjoint(functions)]
        return sorted(
            exercises, key=lambda exercise: (exercise.name not in names, self._seconds[exercise.id])
        )

    def run(self, progress: Callable[[str], Progress]) -> list[Fate]:
        """A fate for each mutant that is valid Python. Survivors meet fresh seeds' cases too."""
        from grader.verify.mutants import changes_to  # it needs the `mutants` extra

        files = sorted({function.location.file for function in self.called})
        every = (Mutant(file, *each) for file in files for each in changes_to(self.sources[file]))
        alive = [m for m in dict.fromkeys(every) if self.reaching(m) and _is_python(self._text(m))]
        fates: dict[Mutant, Fate] = {}
        for banks in (self.banks, *(Banks(self.course, seed) for seed in _FRESH_SEEDS)):
            needed = {each.id: each for mutant in alive for each in self.reaching(mutant)}
            banks.prepare(needed.values(), progress(f"Drawing cases for seed {banks.seed} (once)"))
            # Dealt out in turn, since neighbours are slow together.
            count = math.ceil(len(alive) / _PER_SANDBOX)
            shares = [alive[first::count] for first in range(count)]
            show, done = progress(f"Grading mutants on seed {banks.seed}"), 0
            for share in in_parallel(partial(self._try_all, banks), shares):
                fates |= {fate.mutant: fate for fate in share}
                show(done := done + len(share), len(alive))
            alive = [mutant for mutant in alive if not fates[mutant].caught_by]
        return sorted(fates.values())

    def _text(self, mutant: Mutant) -> str:
        return mutant.applied_to(self.sources[mutant.file])

    def _try_all(self, banks: Banks, mutants: Sequence[Mutant]) -> list[Fate]:
        with Runner(banks) as runner:
            return [self._try(runner, mutant) for mutant in mutants]

    def _try(self, runner: Runner, mutant: Mutant) -> Fate:
        program, banks = self._program(runner, {mutant.file: self._text(mutant)}), runner.banks
        for exercise in self.reaching(mutant):
            seconds = min(self._seconds[exercise.id], program.seconds_for(exercise))
            try:
                for checked in _replayed(program, banks, exercise, seconds):
                    if not checked.passed or checked.replies.changed:
                        return Fate(mutant, exercise.id, checked.batch.check, banks.seed)
            except Unloadable:
                return Fate(mutant, exercise.id, seed=banks.seed)
        return Fate(mutant)

    def _program(self, runner: Runner, changed: dict[str, str]) -> Program:
        contents = self._contents | {file: source.encode() for file, source in changed.items()}
        files = Files.of(contents)
        files.is_exact = self._is_exact
        return Program(files, self.course, runner.sandbox)


def _replayed(
    program: Program, banks: Banks, exercise: ExerciseInfo, seconds: float
) -> Iterator[CheckResult]:
    with contextlib.closing(program.open(exercise)) as session:
        yield from replay(banks[exercise], banks[exercise].batches, session, seconds)


def _is_python(source: str | bytes) -> bool:
    with warnings.catch_warnings(action="ignore"):
        try:
            compile(source, "<mutant>", "exec", dont_inherit=True)
        except (SyntaxError, ValueError):
            return False
    return True
