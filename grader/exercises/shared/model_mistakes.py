"""What the mistakes in logistic, linear and multinomial models have in common."""

from collections.abc import Callable
from itertools import accumulate
from typing import Any

from grader.exercises.shared import Misconception, Mistakes, Slip, Symptoms
from grader.exercises.shared.model_laws import loss_is_capped
from grader.exercises.shared.numbers import Matrix, Vector
from reference.linalg import dot
from reference.logistic import sigmoid

Score = Callable[[Vector, Vector], float]
RowTerm = Callable[[float, Any], float]  # of a row's score and its label


def sigmoids(scores: Vector) -> Vector:
    return list(map(sigmoid, scores))


def of_score(formula: Callable[..., Any], score: Score = dot) -> Callable[..., Any]:
    """A function of (w, x, ...) from one of (score, ...)."""
    return lambda w, x, *rest, **named: formula(score(w, x), *rest, **named)


def over_rows(
    term: RowTerm, combine: Callable[[Vector], Any] = sum
) -> Callable[[Vector, Matrix, list[Any]], Any]:
    """A function of (w, X, y) that combines one term per row."""
    return lambda w, X, y: combine([term(dot(w, x), label) for x, label in zip(X, y)])


def wrong_scores(formula: Callable[..., Any]) -> Mistakes:
    """The right function of (score, ...), given a wrong score."""
    return {of_score(formula, score): sentence for score, sentence in WRONG_SCORES.items()}


def gradient_slips(slopes: Callable[..., Vector]) -> Mistakes:
    """`slopes(scores, y, ...)` is right, but the gradient is made from it in a wrong way."""

    def made(
        entry: Callable[[Vector, Vector, float], float], scored: Callable[[Vector], Any] = list
    ) -> Callable[..., Vector]:
        def mistake(w: Vector, X: Matrix, *rest: Any) -> Vector:
            errors = slopes(list(scored([dot(w, x) for x in X])), *rest)
            return [entry(errors, list(column), v) for column, v in zip(zip(*X), w)]

        return mistake

    return {
        made(lambda errors, column, v: sum(errors)): (
            "Every entry is the plain sum of the errors. For entry j, each row's error is "
            "weighted by its feature j."
        ),
        made(lambda errors, column, v: v * sum(errors)): (
            "The errors are multiplied by the weight w[j]. Multiply each by its row's feature j."
        ),
        made(lambda errors, column, v: sum(errors) * sum(column)): (
            "The errors are added up before they meet the features. Each row's error goes with "
            "that row's own feature."
        ),
        made(lambda errors, column, v: dot([*map(abs, errors)], column)): (
            "The errors lose their signs, which say in which direction a weight should move."
        ),
        made(lambda errors, column, v: v + dot(errors, column)): (
            "The weights themselves are added in. The sums start from 0, and there is no penalty."
        ),
        made(lambda errors, column, v: dot(errors, column), accumulate): NOT_RESET,
    }


def mean(terms: Vector) -> float:
    return sum(terms) / len(terms)


def slips_in_adding_up(term: RowTerm) -> Mistakes:
    """The right term for each row, and the wrong way to make a loss of them."""
    return {
        over_rows(term, mean): MEAN,
        over_rows(term, lambda terms: terms[0]): FIRST_ROW,
        over_rows(term, lambda terms: terms[-1]): LAST_ROW,
        over_rows(term, lambda terms: sum(terms[:-1])): SKIPS_LAST_ROW,
        lambda w, X, y: sum(term(z, t) for z in [dot(w, x) for x in X] for t in y): (
            "Every row is paired with every item of y. A row goes with the one at its own position."
        ),
    }


def wrong_squares(predict: Callable[[float], float]) -> Mistakes:
    """The right prediction from each score, and the wrong way to square its error."""

    def error(z: float, target: float) -> float:
        return target - predict(z)

    doubled = "The errors are doubled, not squared. A power is written with two stars."
    return {
        over_rows(error, lambda errors: sum(map(abs, errors))): (
            "This adds up the sizes of the errors. Each error must be squared."
        ),
        over_rows(error): "The errors are not squared, so those of opposite sign cancel.",
        over_rows(error, lambda errors: sum(errors) ** 2): (
            "This is the square of the summed errors. Square each row's error, then add."
        ),
        over_rows(error, lambda errors: 2 * sum(errors)): doubled,
        over_rows(lambda z, target: (target + predict(z)) ** 2): (
            "The prediction is added to the target. An error is their difference."
        ),
    }


MEAN = Slip("This is the mean over the rows. The course's losses and gradients are sums.")
FIRST_ROW = "Only the first row counts. Does your function return from inside the loop?"
LAST_ROW = "Only the last row counts. Each row should add to the result, not replace it."
SKIPS_LAST_ROW = "The last row is left out. Check where your loop ends."
NOT_RESET = "A row's score starts from the score of the row before. Start each one from 0."
_INTERCEPT = (
    "A weight is added as an intercept. Any bias is already in the row, so every weight is "
    "multiplied by its own feature, and nothing else is added."
)
WRONG_SCORES: dict[Score, str] = {
    lambda w, x: dot(w[:-1], x) + w[-1]: _INTERCEPT,
    lambda w, x: dot(w, x) + w[-1]: _INTERCEPT,
    lambda w, x: w[0] + dot(w[1:], x): _INTERCEPT,
    lambda w, x: sum(w) + sum(x): Misconception(
        "The weights are added to the features, not multiplied by them."
    ),
    lambda w, x: sum(w) * sum(x): (
        "Every weight is multiplied by every feature. A weight goes with the one at its own "
        "position."
    ),
}
EXTRA_BIAS = Slip(
    "You add a bias column, and so return a weight too many. If there is to be one, it is "
    "already in X."
)
TOO_FAST = (
    "Your weights swing about the optimum instead of settling. The gradient is a sum over the "
    "rows, so the learning rate must shrink as their number grows."
)
_CAPPED = Slip(
    "Your loss is too small, and only where some score is far from zero, as happens when a value "
    "is clipped or a small constant is added inside the logarithm. A confident error must cost "
    "its full amount, so work from the scores instead of the probabilities."
)
CAPPED_LOSS: Symptoms = {loss_is_capped: _CAPPED}
