"""Grade each mutant of a right solution in the sandbox, until it loses its first point."""

import contextlib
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
from grader.grading.run import CheckResult
from grader.grading.stops import OUT_OF_TIME
from grader.parallel import in_parallel
from grader.runner import Runner
from grader.submission.files import Files
from grader.verify.audit import first_failure
from grader.verify.called import Function, Marks
from grader.verify.mutants import Mutant, mutants_of

FRESH_SEEDS = (1, 2)
SLOWDOWN = 10  # a mutant may take this many times as long as the original
_LEAST_SECONDS = 0.25
_PER_SANDBOX = 40


class Verdict(NamedTuple):
    mutant: Mutant
    caught_by: str = ""  # an exercise's id; empty for a survivor
    check: str = ""
    timed_out: bool = False
    seed: int = 0  # of the bank that caught it


class Trial:
    def __init__(self, banks: Banks, files: Files) -> None:
        self.banks = banks
        self.course = course = banks.course
        self._is_exact = files.is_exact
        self._seconds: dict[str, float] = {}
        self._calls: dict[str, set[Function]] = {}
        with Runner(banks) as runner:
            for result in runner.grade(files).exercises:
                if result.status != "passed":
                    raise UsageError(
                        f"--mutants needs a right solution, and this one fails {result.id}: "
                        f"{first_failure(result)}"
                    )
            used = Program(files, course, runner.sandbox).layout.files.values()
            self._contents = {file.path: file.data for file in used}
            self.sources = dict(sorted(_python_sources(self._contents)))
            self.marks = Marks(self.sources)
            marked = self._program(runner, self.marks.sources)
            for exercise in course.selected:
                self._watch(marked, exercise)
        self.called = set[Function]().union(*self._calls.values())
        if not self.called:
            raise UsageError("--mutants found no function to change. It reads .py files only.")

    def _watch(self, marked: Program, exercise: ExerciseInfo) -> None:
        marked.compile([exercise.module])
        # Wall time is never below CPU time, so a busy machine only makes the limit more generous.
        started = time.monotonic()
        replayed = list(
            self._replayed(marked, self.banks, exercise, 2 * marked.seconds_for(exercise))
        )
        self._seconds[exercise.id] = SLOWDOWN * (time.monotonic() - started)
        printed = (text for each in replayed for text in each.replies.printed.values())
        self._calls[exercise.id] = self.marks.called(printed)

    def mutants(self) -> list[Mutant]:
        files = sorted({function.file for function in self.called})
        every = (mutant for file in files for mutant in mutants_of(file, self.sources[file]))
        return [mutant for mutant in dict.fromkeys(every) if self.reaching(mutant)]

    def reaching(self, mutant: Mutant) -> list[ExerciseInfo]:
        """The exercises that call the changed function: its own first, then the quickest."""
        functions = self.marks.holding(mutant.file, mutant.line)
        names = {function.name for function in functions}
        exercises = [e for e in self.course.selected if not self._calls[e.id].isdisjoint(functions)]
        return sorted(
            exercises, key=lambda exercise: (exercise.name not in names, self._seconds[exercise.id])
        )

    def run(self, mutants: list[Mutant], progress: Callable[[str], Progress]) -> list[Verdict]:
        """A verdict for each mutant that is valid Python. Survivors meet fresh seeds' cases too."""
        verdicts = self._round(self.banks, mutants, progress("Grading mutants"))
        for seed in FRESH_SEEDS:
            survivors = [mutant for mutant, verdict in verdicts.items() if not verdict.caught_by]
            needed = {
                exercise.id: exercise for mutant in survivors for exercise in self.reaching(mutant)
            }
            fresh = Banks(self.course, seed)
            fresh.prepare(needed.values(), progress(f"Drawing cases for seed {seed} (once)"))
            verdicts |= self._round(fresh, survivors, progress(f"Grading survivors, seed {seed}"))
        return sorted(verdicts.values())

    def _round(
        self, banks: Banks, mutants: list[Mutant], progress: Progress
    ) -> dict[Mutant, Verdict]:
        # Dealt out in turn, since neighbours are slow together.
        count = -(-len(mutants) // _PER_SANDBOX)
        shares = [mutants[first::count] for first in range(count)]
        verdicts: dict[Mutant, Verdict] = {}
        done = 0
        for share in in_parallel(partial(self._try_all, banks), shares):
            verdicts |= {verdict.mutant: verdict for verdict in share if verdict}
            progress(done := done + len(share), len(mutants))
        return verdicts

    def _try_all(self, banks: Banks, mutants: Sequence[Mutant]) -> list[Verdict | None]:
        with Runner(banks) as runner:
            return [self._try(runner, mutant) for mutant in mutants]

    def _try(self, runner: Runner, mutant: Mutant) -> Verdict | None:
        source = mutant.applied_to(self.sources[mutant.file])
        if not _is_python(source):
            return None
        program, banks = self._program(runner, {mutant.file: source}), runner.banks
        for exercise in self.reaching(mutant):
            seconds = min(
                max(self._seconds[exercise.id], _LEAST_SECONDS), program.seconds_for(exercise)
            )
            caught = Verdict(mutant, exercise.id, seed=banks.seed)
            try:
                for checked in self._replayed(program, banks, exercise, seconds):
                    if not checked.passed or checked.replies.changed:
                        timed_out = bool(checked.stop and checked.stop.reason in OUT_OF_TIME)
                        return caught._replace(check=checked.batch.check, timed_out=timed_out)
            except Unloadable:
                return caught
        return Verdict(mutant)

    def _program(self, runner: Runner, changed: dict[str, str]) -> Program:
        contents = self._contents | {file: source.encode() for file, source in changed.items()}
        files = Files.of(contents)
        files.is_exact = self._is_exact
        return Program(files, self.course, runner.sandbox)

    @staticmethod
    def _replayed(
        program: Program, banks: Banks, exercise: ExerciseInfo, seconds: float
    ) -> Iterator[CheckResult]:
        bank = banks[exercise]
        with contextlib.closing(program.open(exercise)) as session:
            session.allow(seconds)
            for batch in bank.batches:
                yield (checked := CheckResult(bank, batch, session))
                if checked.stop:
                    return


def _python_sources(contents: dict[str, bytes]) -> Iterator[tuple[str, str]]:
    for path, data in contents.items():
        if path.endswith(".py") and _is_python(data):
            yield path, decode_source(data)


def _is_python(source: str | bytes) -> bool:
    with warnings.catch_warnings(action="ignore"):
        try:
            compile(source, "<mutant>", "exec", dont_inherit=True)
        except (SyntaxError, ValueError):
            return False
    return True
