"""Put every question to a course, on all cores."""

import contextlib
import io
from collections.abc import Iterator
from dataclasses import dataclass, field

from grader.bank.model import Bank
from grader.course.banks import Banks, Progress
from grader.course.index import ExerciseInfo
from grader.course.staff.stubs import filled_in, is_blank
from grader.errors import GraderFault, UsageError
from grader.parallel import in_parallel
from grader.report import Result
from grader.runner import Runner
from grader.submission.files import Files, on_disk
from grader.verify import branches, cases, stubs
from grader.verify.findings import BANKS, HINTS, SIGNATURES, SOLUTIONS, STUBS, Finding
from grader.verify.mistakes import unnamed_mistakes
from grader.views import sentences
from grader.views.reader import STAFF


@dataclass
class Audit:
    findings: list[Finding] = field(default_factory=list)
    cases: dict[str, int] = field(default_factory=dict)  # distinct ones, per exercise with a bank
    examples: int = 0
    arcs: branches.Arcs = field(default_factory=dict)
    unreached: list[branches.Branch] = field(default_factory=list)

    @property
    def problems(self) -> list[Finding]:
        return [finding for finding in self.findings if not finding.is_warning]

    def add(self, other: "Audit") -> None:
        self.findings += other.findings
        self.cases |= other.cases
        self.examples += other.examples
        for file, arcs in other.arcs.items():
            self.arcs.setdefault(file, set()).update(arcs)


def audit(
    banks: Banks, progress: Progress = lambda done, total: None, is_quick: bool = False
) -> Audit:
    """A quick audit asks only what can make a grade wrong."""
    course = banks.course
    definitions = course.definitions()  # imported once, before the fork
    # None stands for the runs in the sandbox. The slowest go first, so that no core waits long.
    parts = [None, *sorted(course.selected, key=lambda info: -info.cpu_seconds)]
    whole = Audit()
    for done, part in enumerate(in_parallel(_Auditor(banks, is_quick), parts), 1):
        whole.add(part)
        progress(done, len(parts))
    order = {exercise: position for position, exercise in enumerate(course.exercises)}
    # An exercise with no bank cannot be graded either, which need not be said twice.
    echoes = {(SOLUTIONS, each.subject) for each in whole.findings if each.claim == BANKS}
    distinct = [each for each in dict.fromkeys(whole.findings) if each[:2] not in echoes]
    whole.findings = sorted(distinct, key=lambda f: order.get(f.subject, -1))
    if not is_quick:
        whole.unreached = branches.unreached(
            whole.arcs, course.solutions.values(), list(definitions.values())
        )
    return whole


def first_failure(result: Result) -> str:
    """One line on why a solution that should be right lost points."""
    if not result.failures:
        return "It is not written: it raises NotImplementedError."
    failure = result.failures[0]
    if result.status == "error":
        return f"It could not be graded: {failure.detail}"
    parts = {
        "": failure.location and STAFF.where(failure.location),
        "call ": failure.call,
        "expected ": failure.expected,
    }
    parts["got " if failure.call else "cause: "] = sentences.got(failure, STAFF)
    details = [f"{label}{text:.200}" for label, text in parts.items() if text]
    return "; ".join([sentences.headline(failure, STAFF), *details])


class _Auditor:
    def __init__(self, banks: Banks, is_quick: bool) -> None:
        self._banks = banks
        self._is_quick = is_quick
        self._course = banks.course

    def __call__(self, exercise: ExerciseInfo | None) -> Audit:
        if exercise is None:
            return Audit(list(self._in_the_sandbox()))
        part = Audit()
        with contextlib.redirect_stdout(io.StringIO()):
            self._read_stub(exercise, part)
            if not any(hint.strip() for hint in exercise.hints):
                text = "It has no hints, so `grader hint` has nothing to say. Set `hints`."
                part.findings.append(Finding(HINTS, exercise.id, text))
            try:
                self._try_bank(exercise, self._banks[exercise], part)
            except GraderFault as fault:
                text = str(fault).removeprefix(f"{exercise.id}: ")
                part.findings.append(Finding(BANKS, exercise.id, text))
        return part

    def _read_stub(self, info: ExerciseInfo, part: Audit) -> None:
        exercise = self._course.definitions()[info.id]
        try:
            stub = stubs.stub_of(exercise, self._course.stub_file(info.module))
        except UsageError as error:
            # Grading needs no stub, and `handout` stops by itself where a file is missing.
            part.findings.append(Finding(SIGNATURES, info.id, str(error), self._is_quick))
            return
        if self._is_quick and self._course.is_built_in(info.module) and not is_blank(stub):
            return  # somebody's work on the built-in course: only `handout` minds
        siblings = [e for e in self._course.definitions().values() if e.module == info.module]
        part.examples, contradicted = stubs.run_examples(exercise, stub, siblings)
        part.findings += [*stubs.mismatched_signatures(exercise, stub), *contradicted]

    def _try_bank(self, info: ExerciseInfo, bank: Bank, part: Audit) -> None:
        definitions = self._course.definitions()
        exercise = definitions[info.id]
        part.cases[info.id] = cases.distinct_cases(bank)
        part.findings += [
            *cases.too_few_cases(exercise, part.cases[info.id]),
            *cases.unvaried_inputs(exercise, bank, info.parameters),
            *cases.passing_constants(bank),
            *cases.equivalent_prerequisites(bank, [definitions[each] for each in info.needs]),
            *cases.unportable_laws(exercise, bank),
        ]
        if not self._is_quick:
            part.findings += unnamed_mistakes(exercise, info, bank)
            part.arcs = branches.arcs_taken(exercise, bank, self._course.solutions.values())

    def _in_the_sandbox(self) -> Iterator[Finding]:
        with Runner(self._banks.for_solutions()) as runner:
            report = runner.grade(self._course.solution_files())
            for problem in report.problems:
                advice = ". Solutions import each other as `from .module import name`."
                text = sentences.cause(problem, STAFF) + (advice if problem.module else "")
                yield Finding(
                    SOLUTIONS, STAFF.where(problem.location), text, is_warning=self._is_quick
                )
            for result in report.exercises:
                if result.status != "passed":
                    yield Finding(SOLUTIONS, result.id, first_failure(result))
            if not self._is_quick:
                yield from self._try_stubs(runner)

    def _try_stubs(self, runner: Runner) -> Iterator[Finding]:
        files = []
        for module in dict.fromkeys(exercise.module for exercise in self._course.selected):
            with contextlib.suppress(UsageError):  # reported with the signatures
                files.append(on_disk(f"{module}.py", self._course.stub_file(module)))
        for file in files:
            for text in filled_in(file.name, file.data, self._course):
                place, _, trouble = text.partition(" ")
                yield Finding(STUBS, place.rstrip(":"), trouble)
        for result in runner.grade(Files(files)).exercises:
            if result.status == "passed" or result.score:
                text = f"The stub earns {result.score} points. Is the solution still in it?"
                yield Finding(STUBS, result.id, text)
            elif result.status == "failed" and result.checks:
                text = "It shows as failed, not as to do. End it with `raise NotImplementedError`."
                yield Finding(STUBS, result.id, text, is_warning=True)
