"""Find the place of a bug: a small change to the student's own code that makes its cases pass."""

from typing import NamedTuple

from grader.failure import Mark


class Fix(NamedTuple):
    """One edit, or two. Only `marks` may enter a report: the rest is for `grader hint`."""

    marks: list[Mark]
    kinds: list[str]  # of each edit, such as "a comparison"
    difference: list[str]  # lines that start with "- ", "+ " or two spaces
