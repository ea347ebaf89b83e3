"""The audits that `handout`, `bundle` and `grade` run first, on the exercises that have changed."""

import os
from pathlib import Path

from grader import __version__
from grader.course.banks import NextKit, Progress
from grader.course.course import Course
from grader.course.index import ExerciseInfo, digest_of
from grader.errors import UsageError
from grader.report import escaped
from grader.storage import cache_folder, digest, write_cached
from grader.verify.findings import Claim
from grader.wording import some_of

# In the course itself, a law may import anything, and an exercise with no bank just gets no score.
_FOR_EXPORT = (Claim.BANKS, Claim.LAWS)


def require_sound(
    course: Course, progress: Progress | None = None, *, is_exported: bool = False
) -> None:
    """Raise UsageError if a selected exercise, or one that it needs, would give wrong grades.

    `is_exported` says that its banks will be used where the course is not installed.
    """
    if course.is_packed:
        return  # it was audited when it was packed
    marks = {each.id: _mark_of(each, course) for each in course.with_needs(course.selected)}
    changed = course.select(course.exercises[k] for k in marks if not os.path.exists(marks[k]))
    if not changed.selected:
        return
    from grader.verify.audit import audit

    banks = NextKit(changed)
    banks.prepare(changed.selected, progress)
    found = audit(banks, is_quick=True)
    problems = [each for each in found.problems if is_exported or each.claim not in _FOR_EXPORT]
    if problems:
        lines = some_of([f"{e.subject}: {escaped(e.text)}" for e in problems], separator="\n  ")
        raise UsageError(
            f"The course would give wrong grades, so nothing was done.\n  {lines}\n"
            "For more, run: grader verify"
        )
    for exercise in () if found.problems else changed.selected:
        write_cached(marks[exercise.id], b"")


def _mark_of(exercise: ExerciseInfo, course: Course) -> Path:
    """The file that says that this exercise passed, named by all that the audits read."""
    try:
        stub = digest_of([str(course.stub_file(exercise.module))])
    except UsageError:
        stub = ""
    keys = [course.exercises[each].key for each in (exercise.id, *exercise.needs)]
    basis = (__version__, exercise.id, keys, stub, course.settings.limits)
    name = digest(ascii((basis, course.settings.allow_imports)))
    return cache_folder() / "audits" / name
