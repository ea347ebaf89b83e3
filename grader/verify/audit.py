"""Put every question to a course, on all cores."""

import contextlib
import io
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import partial

from grader.course.banks import Banks, Progress, Undrawable
from grader.course.course import Course
from grader.course.index import ExerciseInfo
from grader.errors import UsageError
from grader.parallel import in_parallel
from grader.report import Result
from grader.runner import Runner
from grader.verify import branches, cases, stubs
from grader.verify.findings import Claim, Flaw
from grader.verify.solved import solved_stubs
from grader.views import sentences
from grader.views.reader import STAFF
from grader.worker.batches import replay
from grader.worker.syntax import is_stub


@dataclass
class Audit:
    flaws: list[Flaw] = field(default_factory=list)
    cases: dict[str, int] = field(default_factory=dict)  # distinct ones, per exercise with a bank
    examples: int = 0
    without_stub: set[str] = field(default_factory=set)
    mistakes: set[str] = field(default_factory=set)  # a line on what each would score
    arcs: set[branches.Arc] = field(default_factory=set)

    @property
    def problems(self) -> list[Flaw]:
        return [flaw for flaw in self.flaws if not flaw.is_warning]


def audit(banks: Banks, progress: Progress | None = None, is_quick: bool = False) -> Audit:
    """A quick audit asks only what can make a grade wrong."""
    course, whole = banks.course, Audit()
    course.definitions()  # imported once, before the fork
    # None stands for the runs in the sandbox. The slowest go first, so that no core waits long.
    parts = [None, *sorted(course.selected, key=lambda info: -info.cpu_seconds)]
    for done, part in enumerate(in_parallel(partial(_audit_part, banks, is_quick), parts), 1):
        whole.flaws += part.flaws
        whole.cases |= part.cases
        whole.examples += part.examples
        whole.without_stub |= part.without_stub
        whole.mistakes |= part.mistakes
        whole.arcs |= part.arcs
        if progress:
            progress(done, len(parts))
    order = {exercise: position for position, exercise in enumerate(course.exercises)}
    # An exercise with no bank cannot be graded either, which need not be said twice.
    echoes = {(Claim.SOLUTIONS, each.subject) for each in whole.flaws if each.claim is Claim.BANKS}
    distinct = [each for each in dict.fromkeys(whole.flaws) if each[:2] not in echoes]
    whole.flaws = sorted(distinct, key=lambda flaw: order.get(flaw.subject, -1))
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
        return Audit(list(_in_the_sandbox(banks, is_quick)))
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
        part.flaws += [
            *cases.too_few_cases(exercise, part.cases[info.id]),
            *cases.unvaried_inputs(exercise, bank, info.parameters),
            *cases.passing_constants(exercise, bank),
            *cases.unshown_working(exercise, bank),
            *cases.equivalent_prerequisites(bank, [definitions[each] for each in info.needs]),
            *cases.unportable_laws(exercise, bank),
        ]
        if not is_quick:
            part.flaws += cases.unnamed_mistakes(exercise, info, bank)
            is_own = info.id in course.solutions or not course.is_built_in(info.module)
            if is_own or len({each.module for each in course.selected}) == 1:  # or they are many
                part.mistakes = set(cases.scores_of_mistakes(exercise, course, bank))
            part.arcs = branches.arcs_taken(exercise, bank, course.solutions.values())
    return part


def _audit_stub(course: Course, info: ExerciseInfo, is_quick: bool) -> Audit:
    exercise = course.definitions()[info.id]
    try:
        stub = stubs.stub_of(exercise, course.stub_file(info.module))
    except UsageError as error:
        # Grading needs no stub, and `handout` stops by itself where a file is missing.
        flaw = Flaw(Claim.SIGNATURES, info.id, str(error), is_warning=is_quick)
        return Audit([flaw], without_stub={info.id})
    if is_quick and course.is_built_in(info.module) and not (is_stub(stub) or info.starters):
        return Audit()  # somebody's work on the built-in course: only `handout` minds
    siblings = [each for each in course.definitions().values() if each.module == info.module]
    examples, contradicted = stubs.run_examples(exercise, stub, siblings)
    return Audit([*stubs.mismatched_signatures(exercise, stub), *contradicted], examples=examples)


def _why(result: Result, banks: Banks) -> str:
    """What makes a solution fail against its own answers, where that can be told."""
    course = banks.course
    with contextlib.suppress(Undrawable), course.at_home(), contextlib.redirect_stdout(None):
        solution = course.definitions()[result.id].solution
        for batch in banks[course.exercises[result.id]].batches if result.failures else ():
            if list(replay(solution, batch.calls, 0)) != list(replay(solution, batch.calls, 1)):
                return (
                    ". Its answer depends on chance, so no one answer is right. Give it a seed as "
                    "an argument, or have `expect` return `satisfying(...)`."
                )
    return ""


def _in_the_sandbox(banks: Banks, is_quick: bool) -> Iterator[Flaw]:
    with Runner(banks.for_solutions(), search=False) as runner:
        report = runner.grade(banks.course.solution_files())
        for problem in report.problems:
            advice = ". Solutions import each other as `from .module import name`."
            text = sentences.cause(problem, STAFF) + (advice if problem.module else "")
            yield Flaw(Claim.SOLUTIONS, STAFF.where(problem.location), text, is_warning=is_quick)
        for result in report.exercises:
            if result.status != "passed":
                yield Flaw(Claim.SOLUTIONS, result.id, first_failure(result) + _why(result, banks))
    if not is_quick:
        yield from solved_stubs(banks)
