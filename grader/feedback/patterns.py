"""Diagnoses that fit any exercise: a regular relation between the answers and the right ones."""

import math
from collections import Counter
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from grader.answers import close, is_number, is_sequence
from grader.grading.samples import AnswerPair, leaves, map_numbers, numbers_in
from grader.grading.slips import (
    ENOUGH_FAILURES,
    Factor,
    Size,
    Slip,
    find_slip,
    nearly_all,
)
from grader.worker.values import ITSELF, Opaque, Raised

_MISSES = 0.05  # the share of the wrong answers that a rule may leave unexplained
_LAZY = ("generator", "map", "zip", "filter", "range", "list_reverseiterator", "reversed", "dict_")
_NOTHING = (
    "Nothing is returned, so the caller gets None. Is a `return` missing on this path, or "
    "is the value that it returns None?"
)
_TRUTH = "True or False"

Relation = tuple[Callable[[AnswerPair], bool], str]


class Diagnosis(NamedTuple):
    """A sentence about the wrong answers, with the calls of which it is true."""

    sentence: str
    cases: list[int]  # only one of these may be shown beside the sentence
    mistake: str = ""  # its id, if the bank knows it
    is_listed: bool = False  # whether the exercise's author listed it


def where(
    holds: Callable[[AnswerPair], bool], sentence: str, wrong: list[AnswerPair]
) -> Diagnosis | None:
    """The sentence, for those of `wrong` of which it is true."""
    cases = [sample.case for sample in wrong if nearly_all(holds, [sample], 0)]
    return Diagnosis(sentence, cases) if cases else None


def of_form(wrong: list[AnswerPair], right: list[AnswerPair]) -> Diagnosis | None:
    """The answers are the wrong kind of thing, whatever their values."""
    sentences = [_form(sample) for sample in wrong]
    [(commonest, count)] = Counter(sentences).most_common(1)
    if not commonest or count < 0.9 * len(wrong):
        return None
    # A None on one path only says no more than the answer does. Its kind of input says more.
    if commonest == _NOTHING and len(right) > len(wrong) / 10:
        return None
    return Diagnosis(commonest, [s.case for s, said in zip(wrong, sentences) if said == commonest])


def of_value(
    wrong: list[AnswerPair], right: list[AnswerPair], names: list[str]
) -> Diagnosis | None:
    """The answers follow one rule, on the failing cases and on most of the others."""
    if len(wrong) < ENOUGH_FAILURES:
        return None
    # Between two values, such as 0 and 1, a wrong answer is always the other. So such a rule
    # means something only if it never fails.
    is_binary = len({repr(sample.want) for sample in wrong + right}) <= 2
    excused = 0 if is_binary else 0.2 * (len(wrong) + len(right))
    for holds, sentence in _relations(wrong, right, names):
        # A rule that the right answers follow too explains nothing.
        if (
            nearly_all(holds, wrong, _MISSES * len(wrong))
            and nearly_all(holds, right, excused)
            and not nearly_all(holds, [s._replace(got=s.want) for s in wrong], len(wrong) / 2)
        ):
            return where(holds, sentence, wrong)
    return None


def of_slip(wrong: list[AnswerPair], right: list[AnswerPair], names: list[str]) -> Diagnosis | None:
    """One slip only, since two can be fitted to almost any pair of numbers."""
    slip = find_slip(wrong, names, _MISSES * len(wrong))
    sentence = slip and _is_borne_out(slip, wrong, right) and _slip_in_words(slip)
    return where(slip.explains, sentence, wrong) if slip and sentence else None


def _is_borne_out(slip: Slip, wrong: list[AnswerPair], right: list[AnswerPair]) -> bool:
    """Whether the slip is more than chance, and leaves the right answers as they are."""
    other_keys = any(type(s.got) is type(s.want) is dict and {*s.got} != {*s.want} for s in wrong)
    if slip.is_approximate and (other_keys or any(type(s.want) is int for s in wrong)):
        return False
    if slip.factor or slip.digits is not None:
        if len(wrong) < ENOUGH_FAILURES:
            return not slip.factor
        return nearly_all(slip.explains, right, 0.2 * (len(wrong) + len(right)))
    return True


def _slip_in_words(slip: Slip) -> str | None:
    if slip.factor:
        return _factor_in_words(slip.factor)
    if slip.layout:
        return slip.layout.sentence
    if slip.is_approximate:
        return (
            "The answer is close, but not close enough. Look for rounding, clipping, an early "
            "stop, an approximate constant, or a small number added for safety."
        )
    places = {0: "a whole number", 1: "1 decimal"}.get(slip.digits or 0, f"{slip.digits} decimals")
    return f"The answer is rounded to {places}. Return it unrounded."


def _factor_in_words(factor: Factor) -> str | None:
    match factor:
        case Factor(-1, None, None):
            return "The sign is flipped: this is minus the right answer."
        case Factor(100, None, None):
            return "This is a percentage. The answer is a fraction, not times 100."
        case Factor(constant, None, None):
            return f"The answer is always {constant:.6g} times the right one."
        case Factor(1, Size(_, top), Size(_, bottom)):
            return f"This divides by {bottom}, where it should divide by {top}."
        case Factor(1, Size(_, size), None) | Factor(1, None, Size(_, size)):
            scaling = "times" if factor.top else "divided by"
            return f"This is the right answer {scaling} {size}. Is a sum wanted, or a mean?"
    return None  # a constant and a size are two slips


def clue(wrong: list[AnswerPair], right: list[AnswerPair]) -> Diagnosis | None:
    """What the wrong answers have in common, where no cause can be named."""
    if len(wrong) < ENOUGH_FAILURES:
        return None
    if len(wrong + right) >= 100 and all(_adds_up(sample.want) for sample in wrong + right):
        cases = [sample.case for sample in wrong if not _adds_up(sample.got)]
        sentence = (
            "These do not add up to 1, as the right answer does. Are they all there, and all "
            "divided by their own total?"
        )
        if len(cases) > 0.9 * len(wrong):
            return Diagnosis(sentence, cases)
    if not all(_kind_of(s.got) == _kind_of(s.want) in ("a list", "a set") for s in wrong):
        return None
    differing = [sample for sample in wrong if len(sample.got) != len(sample.want)]
    extra = {len(sample.got) - len(sample.want) for sample in differing}
    if len(differing) < len(wrong) / 2 or min(extra) < 0 < max(extra):
        return None
    amount = "many" if max(extra) > 0 else "few"
    words = f"one item too {amount}" if extra in ({1}, {-1}) else f"too {amount} items"
    return Diagnosis(f"The answer has {words}.", [sample.case for sample in differing])


def _adds_up(answer: Any) -> bool:
    return not is_number(answer) and close(sum(filter(is_number, numbers_in(answer))), 1.0, 1e-4)


def _form(sample: AnswerPair) -> str | None:
    got, want = sample.got, sample.want
    if type(got) is Raised or want is None:
        return None
    if want == ITSELF:
        return "This method must end by returning `self`."
    if got is None:
        if sample.printed.strip() and any(str(n)[:4] in sample.printed for n in leaves(want)):
            return "The answer is printed, but not returned. The caller only gets what is returned."
        return _NOTHING
    if type(got) is Opaque and got.kind.startswith(_LAZY):
        return (
            f"This is a {got.kind}, not {_kind_of(want)}. Collect its items before returning them."
        )
    if _are_of_two_kinds(got, want):
        return f"The answer is {_kind_of(got)}, where {_kind_of(want)} is wanted."
    if is_sequence(got) and got and want and _are_of_two_kinds(got[0], want[0]):
        each = "Each" if all(_kind_of(item) == _kind_of(got[0]) for item in got) else "The first"
        return f"{each} item is {_kind_of(got[0])}, where {_kind_of(want[0])} is wanted."
    return None


def _are_of_two_kinds(got: Any, want: Any) -> bool:
    """True and False do for 1 and 0."""
    return _kind_of(got) != _kind_of(want) and not (got in (0, 1) and want in (0, 1))


def _kind_of(value: Any) -> str:
    if is_sequence(value):
        return "a list"
    names = {bool: _TRUTH, int: "a number", float: "a number", str: "a string"}
    names |= {set: "a set", dict: "a dict", type(None): "None"}
    return names.get(type(value), "an object of another kind")


def _relations(
    wrong: list[AnswerPair], right: list[AnswerPair], names: list[str]
) -> Iterator[Relation]:
    first = wrong[0].got
    if first in ([], {}, set()):
        yield (lambda s: s.got == first), "The answer is empty. Are its items ever added to it?"
    is_varied = len({repr(sample.want) for sample in wrong}) > 1 or len(wrong) > 20
    if is_varied and all(sample.got == first for sample in wrong + right):
        advice = "Is it worked out from the arguments, and returned only when that is done?"
        yield (lambda s: s.got == first), f"The answer is the same whatever the input. {advice}"
    for position, name in enumerate(names):
        yield _is_argument(position), f"This is `{name}` as it came in. Is the result ever kept?"
    if type(wrong[0].want) is bool:
        advice = "Is a condition the wrong way round?"
        yield (
            (lambda s: s.got != s.want and s.got in (0, 1)),
            f"The answer is always the opposite of the right one. {advice}",
        )
        return
    yield _mapped(lambda x: 1 - x), "This is 1 minus the right answer."
    yield _mapped(math.trunc), "The fraction is cut off, as `//` or `int` would do."
    yield _mapped(lambda x: x * x), "This is the square of the right answer."
    yield _mapped(math.sqrt), "This is the square root of the right answer."
    yield _mapped(lambda x: 1 / x if x else 0), "This is 1 over the right answer: upside down."


def _is_argument(position: int) -> Callable[[AnswerPair], bool]:
    return lambda s: s.got == s.arguments[position]


def _mapped(change: Callable[..., Any]) -> Callable[[AnswerPair], bool]:
    return lambda s: close(s.got, map_numbers(change, s.want), 1e-5, 1e-5)
