"""Put a slip into words, alone or on top of a known mistake."""

from grader.answers import close
from grader.bank.model import Bank, Batch
from grader.feedback.finding import Finding
from grader.grading.samples import Sample, against_mistake
from grader.grading.slips import ENOUGH_FAILURES, SMALL_ERROR, Factor, Slip, find_slip, nearly_all

_MISSES = 0.05  # the share of the wrong answers that a slip may leave unexplained
_ENOUGH_FOR_TWO = 10  # failures, before two mistakes at once are told from chance
_SUM_OR_MEAN = "Is a sum wanted, or a mean?"
_SMALL_ERRORS = (
    "Look for rounding, clipping, an early stop, an approximate constant, or a small number "
    "added for safety."
)


def of_slip(wrong: list[Sample], right: list[Sample], names: list[str]) -> Finding | None:
    slip = find_slip(wrong, names, misses=_MISSES * len(wrong))
    if slip and not slip.parts:  # the answers are wrong, but perhaps only just
        is_near = all(close(s.got, s.want, SMALL_ERROR, SMALL_ERROR) for s in wrong)
        slip = Slip(is_approximate=True) if is_near else None
    if not slip or not _is_borne_out(slip, wrong, right):
        return None
    return Finding(_sentence(slip), _showing(slip, wrong))


def of_mistake_and_slip(
    bank: Bank, batch: Batch, wrong: list[Sample], right: list[Sample], names: list[str]
) -> Finding | None:
    """A known mistake whose answers, after one slip, are the student's."""
    if len(wrong) < _ENOUGH_FOR_TWO:
        return None
    few = wrong[len(wrong) // 6 : len(wrong) * 5 // 6 : len(wrong) // 6]  # for a quick first look
    for mistake, theirs in zip(bank.mistakes, batch.mistaken):
        if len(theirs) < _ENOUGH_FOR_TWO or not find_slip(
            [against_mistake(sample, theirs) for sample in few], names, 1, misses=1
        ):
            continue
        against = [against_mistake(sample, theirs) for sample in wrong]
        slip = find_slip(against, names, 1, _MISSES * len(wrong))
        # In any order, the numbers of many mistakes are the same.
        if not slip or not slip.parts or (slip.layout and slip.layout.is_any_order):
            continue
        # The slip may merely undo the mistake, as dividing by n turns a count into a share.
        undone = sum(slip.explains(a._replace(got=s.want)) for a, s in zip(against, wrong))
        showing = set(_showing(slip, against))
        both = [s.case for s in wrong if s.case in showing and not slip.explains(s)]
        if (
            undone < len(wrong) / 2
            and len(both) >= ENOUGH_FAILURES
            and _is_borne_out(slip, against, [against_mistake(sample, theirs) for sample in right])
        ):
            first = f"Two things are wrong. The answer is {_what(slip)}."
            return Finding(f"{first} Apart from that: {mistake.sentence}", both, mistake.id)
    return None


def _is_borne_out(slip: Slip, wrong: list[Sample], right: list[Sample]) -> bool:
    """Whether the slip is more than chance, and leaves the right answers as they are."""
    if slip.is_approximate and any(type(sample.want) is int for sample in wrong):
        return False
    if slip.factor or slip.digits is not None:
        if len(wrong) < ENOUGH_FAILURES:
            return slip.parts == 1 and not slip.factor
        return nearly_all(slip.explains, right, 0.2 * (len(wrong) + len(right)))
    return True


def _showing(slip: Slip, wrong: list[Sample]) -> list[int]:
    """The cases that the slip explains; if there are any, those that need every part of it."""
    explained = [sample for sample in wrong if slip.explains(sample)]
    lesser = list(slip.lesser())
    clear = [s for s in explained if not any(each.explains(s) for each in lesser)]
    return [sample.case for sample in clear or explained]


def _sentence(slip: Slip) -> str:
    if slip.parts > 1:
        advice = [_SUM_OR_MEAN] if slip.factor and _is_by_one_size(slip.factor) else []
        advice += [_SMALL_ERRORS] if slip.is_approximate else []
        return " ".join([f"Two things are wrong: the answer is {_what(slip)}.", *advice])
    if slip.factor:
        return _of_factor(slip.factor)
    if slip.layout:
        return slip.layout.sentence
    if slip.is_approximate:
        return f"The answer is close, but not close enough. {_SMALL_ERRORS}"
    return f"The answer is {_what(slip)}. Return it unrounded."


def _of_factor(factor: Factor) -> str:
    constant, top, bottom = factor
    if top and bottom and constant == 1:
        return f"This divides by {bottom.text}, where it should divide by {top.text}."
    if top or bottom:
        advice = f" {_SUM_OR_MEAN}" if _is_by_one_size(factor) else ""
        if constant == 1:
            return f"This is the right answer {_scaling(factor)}.{advice}"
        return f"Two things are wrong: the answer is {_what(Slip(factor))}.{advice}"
    if constant == -1:
        return "The sign is flipped: this is minus the right answer."
    if constant == 100:
        return "This is a percentage. The answer is a fraction, not times 100."
    return f"The answer is always {constant:.6g} times the right one."


def _is_by_one_size(factor: Factor) -> bool:
    return bool(factor.top) != bool(factor.bottom)


def _what(slip: Slip) -> str:
    """Words that complete "the answer is"."""
    parts = []
    if slip.factor:
        constant = slip.factor.constant
        if abs(constant) != 1:
            usual = {100: "a percentage", 0.5: "halved", 2: "doubled"}
            parts.append(usual.get(abs(constant), f"multiplied by {abs(constant):.6g}"))
        if constant < 0:
            parts.append("of the wrong sign")
        if slip.factor.top or slip.factor.bottom:
            parts.append(_scaling(slip.factor).replace("times", "multiplied by"))
    if slip.layout:
        parts.append(slip.layout.name)
    if slip.digits is not None:
        places = "1 decimal" if slip.digits == 1 else f"{slip.digits} decimals"
        parts.append(f"rounded to {places if slip.digits else 'a whole number'}")
    if slip.is_approximate:
        parts.append("slightly off")
    return ", and also ".join(parts)


def _scaling(factor: Factor) -> str:
    parts = [f"times {factor.top.text}"] if factor.top else []
    if factor.bottom:
        parts.append(f"divided by {factor.bottom.text}")
    return " and ".join(parts)
