"""What an exercise's `expect` function may return, besides a plain value."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

from grader.worker.values import decode, encode


class Unfair(BaseException):
    """The input is outside the contract, or its answer hinges on rounding. It is left out.

    This is not an `Exception`, so that it is never mistaken for an answer.
    """


def require(condition: object) -> None:
    """Inside `expect`: leave this case out of the bank unless `condition` holds."""
    if not condition:
        raise Unfair


@dataclass(frozen=True)
class Expectation:
    """Every answer that is allowed. `example` is one of them, unless it is withheld."""

    kind: str
    example: Any
    detail: Any = None
    judge: Callable[..., bool | str] | None = None
    text: str = ""

    @property
    def is_withheld(self) -> bool:
        return self.kind == "judged" and self.example is None


def relatively(value: Any) -> Expectation:
    """Close to `value` by the relative tolerance alone."""
    return Expectation("relative", value)


def one_of(options: Iterable[Any], *, exact: bool = False) -> Expectation:
    """Close to any of `options`, or with `exact`, equal to one."""
    distinct: list[Any] = []
    for option in (decode(encode(each)) for each in options):  # arrays refuse to be compared
        if option not in distinct:
            distinct.append(option)
    return Expectation("exactly" if exact else "any", distinct[0], distinct)


def raises(kind: type[Exception]) -> Expectation:
    """The call raises `kind`, or a subclass."""
    return Expectation("raises", None, kind.__name__)


def satisfying(
    judge: Callable[..., bool | str], *data: Any, text: str, example: Any = None
) -> Expectation:
    """Any answer for which `judge(answer, *data)` is true. `data` is plain values.

    The student reads "expected {text}, such as {example}". With no `example`, no right answer is
    stored or shown. A judge that returns a string turns the answer down with that sentence.

    `judge` is a top-level function in a file that is copied into the bank, and so imports only the
    standard library and `grader.answers`. It is given whatever a student returned: if that makes
    it raise TypeError, ValueError, LookupError, AttributeError or ArithmeticError, the answer is
    wrong.
    """
    return Expectation("judged", example, data, judge, text)
