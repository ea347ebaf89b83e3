"""Put every question to a course, on all cores."""

import contextlib
import io
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from grader.course.banks import Banks, Progress, Undrawable
from grader.course.course import Course
from grader.course.index import ExerciseInfo
from grader.errors import UsageError
from grader.feedback.points import credit_for
from grader.grading.run import ExerciseRun
from grader.parallel import in_parallel
from grader.report import Result
from grader.runner import Runner
from grader.verify import branches, cases, stubs
from grader.verify.findings import Claim, Flaw
from grader.verify.local import run_locally
from grader.verify.solved import solved_stubs
from grader.views import sentences
from grader.views.reader import STAFF
from grader.worker.batches import replay
from grader.worker.syntax import is_stub

_NEED_A_STUB = (Claim.STUBS, Claim.EXAMPLES)
_NEED_NO_BANK = (Claim.BANKS, Claim.SIGNATURES, Claim.EXAMPLES, Claim.HINTS)


@dataclass
class Audit:
    flaws: list[Flaw] = field(default_factory=list)
    cases: dict[str, int] = field(default_factory=dict)  # distinct ones, per exercise with a bank
    examples: dict[str, int] = field(default_factory=dict)  # per exercise with a stub
    scores: set[str] = field(default_factory=set)  # a line on each known mistake
    arcs: set[branches.Arc] = field(default_factory=set)

    @property
    def problems(self) -> list[Flaw]:
        return [flaw for flaw in self.flaws if not flaw.is_warning]

    def has_tried(self, claim: Claim, exercise: str) -> bool:
        has_stub = exercise in self.examples or claim not in _NEED_A_STUB
        return has_stub and (exercise in self.cases or claim in _NEED_NO_BANK)


def audit(banks: Banks, progress: Progress | None = None, is_quick: bool = False) -> Audit:
    """A quick audit asks only what can make a grade wrong."""
    course, whole = banks.course, Audit()
    course.definitions()  # imported once, before the fork
    # None stands for the runs in the sandbox. The slowest go first, so that no core waits long.
    parts = [None, *sorted(course.selected, key=lambda info: -info.cpu_seconds)]
    for done, part in enumerate(in_parallel(partial(_audit_part, banks, is_quick), parts), 1):
        whole.flaws += part.flaws
        whole.cases |= part.cases
        whole.examples |= part.examples
        whole.scores |= part.scores
        whole.arcs |= part.arcs
        if progress:
            progress(done, len(parts))
    order = {exercise: position for position, exercise in enumerate(course.exercises)}
    whole.flaws = sorted(dict.fromkeys(whole.flaws), key=lambda flaw: order.get(flaw.subject, -1))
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


def _audit_part(banks: Banks, is_quick: bool, info: ExerciseInfo | None) -> Audit:
    if info is None:
        solved = () if is_quick else solved_stubs(banks)
        return Audit([*_failing_solutions(banks, is_quick), *solved])
    course, definitions = banks.course, banks.course.definitions()
    exercise = definitions[info.id]
    with contextlib.redirect_stdout(io.StringIO()), course.at_home():
        part = _audit_stub(course, info, is_quick)
        if not any(hint.strip() for hint in info.hints):
            text = "It has no hints, so `grader hint` has nothing to say. Set `hints`."
            part.flaws.append(Flaw(Claim.HINTS, info.id, text, is_warning=True))
        try:
            bank = banks[info]
        except Undrawable as fault:
            part.flaws.append(Flaw(Claim.BANKS, *fault.args))
            return part
        part.cases[info.id] = cases.distinct_cases(bank)
        part.flaws += cases.passing_constants(exercise, bank)
        part.flaws += cases.equivalent_prerequisites(bank, [definitions[n] for n in info.needs])
        part.flaws += cases.unportable_laws(exercise, bank)
        if is_quick:
            return part
        part.flaws += cases.too_few_cases(exercise, bank)
        part.flaws += cases.unvaried_arguments(exercise, bank, info.parameters)
        part.flaws += cases.unshown_working(exercise, bank)
        is_own = info.id in course.solutions or not course.is_built_in(info.module)
        for mistake, known in zip(exercise.mistakes, bank.mistakes):
            run = run_locally(bank, mistake)
            part.flaws += cases.unnamed(mistake, known, info, run)
            if is_own or len({each.module for each in course.selected}) == 1:  # or they are many
                part.scores.add(f"{info.id}: {_score(run, info, course)} for “{known.sentence}”")
        part.arcs = branches.arcs_taken(exercise, bank, course)
    return part


def _audit_stub(course: Course, info: ExerciseInfo, is_quick: bool) -> Audit:
    exercise = course.definitions()[info.id]
    try:
        stub = stubs.stub_of(exercise, course.stub_file(info.module))
    except UsageError as error:
        # Grading needs no stub, and `handout` stops by itself where a file is missing.
        return Audit([Flaw(Claim.SIGNATURES, info.id, str(error), is_warning=is_quick)])
    if is_quick and course.is_built_in(info.module) and not (is_stub(stub) or info.starters):
        return Audit()  # somebody's work on the built-in course: only `handout` minds
    siblings = [each for each in course.definitions().values() if each.module == info.module]
    count, contradicted = stubs.run_examples(exercise, stub, siblings)
    flaws = [*stubs.mismatched_signatures(exercise, stub), *contradicted]
    return Audit(flaws, examples={info.id: count})


def _score(run: ExerciseRun, info: ExerciseInfo, course: Course) -> str:
    may_earn = course.settings.partial_credit and not run.main_passed
    share = credit_for(info, run, search=False).share if may_earn else 0.0
    status: Any = "passed" if all(run.checks.values()) else "failed"
    result = Result(info.id, status, course.points[info.id], checks=run.checks, partial_share=share)
    return f"{result.score} of {course.points[info.id]}"


def _failing_solutions(banks: Banks, is_quick: bool) -> Iterator[Flaw]:
    course = banks.course
    with Runner(banks.for_solutions(), search=False) as runner:
        report = runner.grade(course.solution_files())
    for problem in report.problems:
        advice = ". Solutions import each other as `from .module import name`."
        text = sentences.cause(problem, STAFF) + (advice if problem.module else "")
        yield Flaw(Claim.SOLUTIONS, STAFF.where(problem.location), text, is_warning=is_quick)
    for result in (each for each in report.exercises if each.status != "passed"):
        solution, text = course.definitions()[result.id].solution, first_failure(result)
        try:
            batches = banks[course.exercises[result.id]].batches
        except Undrawable:
            continue  # another audit says so
        with course.at_home(), contextlib.redirect_stdout(None):
            runs = [[list(replay(solution, b.calls, seed)) for b in batches] for seed in (0, 1)]
        if runs[0] != runs[1]:
            text += (
                ". Its answer depends on chance, so no one answer is right. Give it a seed as "
                "an argument, or have `expect` return `satisfying(...)`."
            )
        yield Flaw(Claim.SOLUTIONS, result.id, text)
