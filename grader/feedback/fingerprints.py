"""A short mark that is equal for submissions which go wrong in the same way."""

import zlib

from grader.feedback.render import literal
from grader.grading.run import CheckResult
from grader.worker.values import Raised


def fingerprint(checked: CheckResult) -> str:
    """From the first case that fails and the answer to it, or from why the worker stopped."""
    if checked.stop:
        behaviour: object = (checked.stop.reason, checked.stop.status, checked.stop.name)
    else:
        case = next(iter(checked.wrong))
        answer = checked.wrong_answer(case)
        behaviour = (case, answer.kinds[0] if type(answer) is Raised else literal(answer, 5))
    return f"{zlib.crc32(ascii(behaviour).encode()):08x}"
