"""The best file counts: each different candidate for a module is graded, and the highest stands."""

import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice

from grader.course.index import ExerciseInfo
from grader.failure import Note
from grader.grading.attempts import Grading
from grader.grading.program import Program
from grader.grading.time_slices import in_time_slices

MOST_WITHOUT_REVIEW = 4  # different files for one exercise
MOST_GRADED = 16  # candidates for one module, counting each version of what it imports
_TRIALS_IN_TIME_LEFT = 3  # so that a copy which hangs leaves time for the others


def candidates_for(modules: Iterable[str], first: Program) -> dict[str, list[Program]]:
    """Compiled, and with one more than is graded if there are more."""
    found: dict[str, list[Program]] = {}
    for module in modules:
        layouts = list(islice(first.candidates.of(module), MOST_GRADED + 1))
        # Modules that have no choice share a program, and so each other's verdicts.
        same = (each for each in found.values() if len(each) == 1 and [each[0].layout] == layouts)
        found[module] = next(same, []) or [first.with_layout(each) for each in layouts]
        for program in found[module]:
            program.reached(module)
    return found


def best_of(
    programs: Sequence[Program],
    exercises: Sequence[ExerciseInfo],
    start: Callable[[Program], Grading],
    deadline: float,
) -> Grading:
    """A tie goes to the first, so nothing is tried after one that cannot be beaten."""
    if len(programs) == 1:
        return start(programs[0])
    merits = {}
    for program in programs[:MOST_GRADED]:
        program.deadline = share_of_time(deadline, _TRIALS_IN_TIME_LEFT)
        grading = start(program)
        try:
            merits[grading] = is_flawless, *_ = _merit(grading, exercises)
        finally:
            program.close()
        if is_flawless:
            break
    return max(merits, key=merits.__getitem__)


def share_of_time(deadline: float, shares: int) -> float:
    now = time.monotonic()
    return now + (deadline - now) / shares


def _merit(grading: Grading, exercises: Sequence[ExerciseInfo]) -> tuple[bool, bool, int, int]:
    results = {r.id: r for r in in_time_slices(grading, grading.program, exercises)}
    flawed = [e for e in exercises if results[e.id].status != "passed" or results[e.id].credited]
    scores = [result.score for result in results.values()]
    # At equal scores, the report should not blame a stale copy of an earlier module.
    needs = {need for e in flawed for need in e.needs if need in grading.course.with_banks}
    broken = sum(grading.attempt_at(need).result.status != "passed" for need in sorted(needs))
    # A candidate that the machine failed to grade may be the best, so its error stands.
    return not flawed, None in scores, sum(filter(None, scores)), -broken


def too_many(module: str, programs: Sequence[Program]) -> Iterator[Note]:
    """A reason for review, if the module falls short."""
    rivals = programs[0].candidates.rivals.get(module, [])
    if len(rivals) > MOST_WITHOUT_REVIEW:
        yield Note("too_many_files", (f"{module}.py", str(len(rivals)), *(f.path for f in rivals)))
    elif len(programs) > MOST_GRADED:
        yield Note("too_many_versions", (f"{module}.py",))
