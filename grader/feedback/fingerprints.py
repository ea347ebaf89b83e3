"""A short mark that is equal for submissions which go wrong in the same way."""

import re
import zlib

from grader.feedback.render import literal
from grader.grading.run import CheckResult
from grader.worker.values import Raised

_ITEM = re.compile(r"[\w.+-]+")
# Python's own messages that have one cause, whatever the input and the student's names.
_TELLING_ERRORS = {
    "undefined_name": "^NameError",
    "none": "'NoneType'",
    "number": r"'(int|float)' (object )?is not iterable|concatenate \w+ \(not .(int|float)",
}


def fingerprint(checked: CheckResult) -> str:
    """From the first case that fails and the answer to it, or from why the worker stopped."""
    if checked.stop:
        return _mark(checked.stop.reason, checked.stop.status, checked.stop.name)
    case, step = next(iter(checked.wrong.items()))
    answer = checked.wrong_answer(case)
    if type(answer) is Raised:
        traits = [f"-{t}" for t, text in _TELLING_ERRORS.items() if re.search(text, repr(answer))]
        return _mark(case, answer.kinds[0]) + "".join(traits[:1])
    shown = literal(answer, 5)
    got, right = map(_ITEM.findall, (shown, literal(checked.batch.expected[case][step].example, 5)))
    return _mark(case, shown) + ("-order" if got != right and sorted(got) == sorted(right) else "")


def trait_of(mark: str | None) -> str:
    """The part of a fingerprint that holds on any input, if it has one."""
    return (mark or "").partition("-")[2]


def _mark(*behaviour: object) -> str:
    return f"{zlib.crc32(ascii(behaviour).encode()):08x}"
