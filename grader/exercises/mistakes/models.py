"""What the mistakes in logistic, linear and multinomial models have in common."""

from collections.abc import Callable
from typing import Any

from grader.exercises.laws.models import loss_is_capped
from grader.exercises.strategies.numbers import Matrix, Vector
from reference.linalg import dot
from reference.logistic import sigmoids

Mistakes = dict[Callable[..., Any], str]
RowTerm = Callable[[float, Any], float]  # of a row's score and its label


def sigmoid(z: float) -> float:
    return sigmoids([z])[0]


def of_score(formula: Callable[..., Any]) -> Callable[..., Any]:
    """A function of (w, x, ...) from one of (score, ...)."""
    return lambda w, x, *rest, **named: formula(dot(w, x), *rest, **named)


def over_rows(
    term: RowTerm, combine: Callable[[Vector], Any] = sum
) -> Callable[[Vector, Matrix, list[Any]], Any]:
    """A function of (w, X, y) that combines one term per row."""
    return lambda w, X, y: combine([term(dot(w, x), label) for x, label in zip(X, y)])


def mean(terms: Vector) -> float:
    return sum(terms) / len(terms)


def slips_in_adding_up(term: RowTerm) -> Mistakes:
    """The right term for each row, and the wrong way to make a loss of them."""
    return {
        over_rows(term, mean): MEAN,
        over_rows(term, lambda terms: terms[0]): FIRST_ROW,
        over_rows(term, lambda terms: terms[-1]): LAST_ROW,
        over_rows(term, lambda terms: sum(terms[:-1])): SKIPS_LAST_ROW,
    }


MEAN = "This is the mean over the rows. The course's losses and gradients are sums."
FIRST_ROW = "Only the first row counts. Does your function return from inside the loop?"
LAST_ROW = "Only the last row counts. Each row should add to the result, not replace it."
SKIPS_LAST_ROW = "The last row is left out. Check where your loop ends."
EXTRA_BIAS = (
    "You add a bias column, and so return a weight too many. If there is to be one, it is "
    "already in X."
)
UNMOVED = (
    "Your weights are still at or next to zeros. Check that each update is kept, that the learning "
    "rate is not tiny, and that you return the weights from after the loop."
)
_CAPPED = (
    "Your loss is too small, and only where some score is far from zero, as happens when a value "
    "is clipped or a small constant is added inside the logarithm. A confident error must cost "
    "its full amount, so work from the scores instead of the probabilities."
)
CAPPED_LOSS: dict[Callable[..., bool], str] = {loss_is_capped: _CAPPED}
