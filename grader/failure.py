"""One failed check, as a student reads it."""

from typing import Any, NamedTuple


class Failure(NamedTuple):
    check: str
    summary: str  # a headline that stands alone
    call: str | None = None  # complete, and ready to paste
    expected: str | None = None
    got: str | None = None
    location: str | None = None  # `knn.py:12`, or `knn.ipynb, cell 3, line 2`
    source: str | None = None  # the student's line at that location
    diagnosis: str | None = None
    printed: str | None = None
    shrunk: bool = False  # whether Hypothesis found this input, rather than the bank
    secret: bool = False  # whether it comes from a secret case
    fingerprint: str | None = None  # equal for submissions that give the same wrong answers
    curves: dict[str, Any] | None = None  # axes, expected and got, for an exercise with a curve
    clue: str | None = None  # with no diagnosis: what the wrong answers have in common
    places: list[str] = []  # noqa: RUF012  (where one small change passes; best first, at most 3)
    only_when: str | None = None  # the kind of input that the failures are confined to
    trace: list[Any] | None = None  # the variables, step by step, on the call that is shown
