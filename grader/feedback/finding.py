"""A sentence about the wrong answers, with the calls of which it is true."""

from collections.abc import Callable
from typing import NamedTuple

from grader.grading.samples import Sample
from grader.grading.slips import nearly_all


class Finding(NamedTuple):
    sentence: str
    cases: list[int]  # only one of these may be shown beside the sentence
    mistake: str = ""  # its id, if the bank knows it
    is_listed: bool = False  # whether the exercise's author listed it


def where(holds: Callable[[Sample], bool], sentence: str, wrong: list[Sample]) -> Finding | None:
    """The sentence, for those of `wrong` of which it is true."""
    cases = [sample.case for sample in wrong if nearly_all(holds, [sample], 0)]
    return Finding(sentence, cases) if cases else None
