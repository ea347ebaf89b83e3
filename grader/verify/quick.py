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

# Where one of these fails, a right answer can lose points or a wrong one can earn them.
_VITAL = (Claim.SOLUTIONS, Claim.SIGNATURES, Claim.EXAMPLES, Claim.CONSTANTS, Claim.PREREQUISITES)
_MAX_LISTED = 10


def require_sound(
    course: Course, progress: Progress | None = None, *, is_exported: bool = False
) -> None:
    """Raise UsageError if a selected exercise, or one that it needs, would give wrong grades.

    `is_exported` says that its banks will be used where the course is not installed.
    """
    if course.is_packed:
        return  # it was audited when it was packed
    claims = (*_VITAL, Claim.BANKS, Claim.LAWS) if is_exported else _VITAL
    marks = {each.id: _mark_of(each, course) for each in course.with_needs(course.selected)}
    changed = course.select(
        course.exercises[key]
        for key, mark in marks.items()
        if not os.path.exists(mark.with_suffix(".exported" if is_exported else ".graded"))
    )
    if not changed.selected:
        return
    from grader.verify.audit import audit

    banks = NextKit(changed)
    banks.prepare(changed.selected, progress)
    found = audit(banks, is_quick=True)
    if problems := [each for each in found.problems if each.claim in claims]:
        lines = [f"{each.subject}: {escaped(each.text)}" for each in problems[:_MAX_LISTED]]
        heading = "The course would give wrong grades, so nothing was done."
        raise UsageError("\n  ".join([heading, *lines]) + "\nFor more, run: grader verify")
    is_portable = all(each.claim is not Claim.LAWS for each in found.problems)
    for key in found.cases:  # a bank that cannot be drawn is reported where it is needed
        for suffix in (".graded", ".exported") if is_portable else (".graded",):
            write_cached(marks[key].with_suffix(suffix), b"")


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
