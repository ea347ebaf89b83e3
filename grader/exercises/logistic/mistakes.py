"""Likely mistakes in logistic regression."""

import math
from collections.abc import Callable, Iterable
from functools import reduce
from operator import mul, sub

from grader.exercises.logistic.descent_mistakes import GRADIENT_DESCENT as GRADIENT_DESCENT
from grader.exercises.shared import Misconception, Mistakes, Slip
from grader.exercises.shared.fits import descend
from grader.exercises.shared.model_mistakes import (
    EXTRA_BIAS,
    FIRST_ROW,
    LAST_ROW,
    MEAN,
    SKIPS_LAST_ROW,
    TOO_FAST,
    RowTerm,
    gradient_slips,
    of_score,
    over_rows,
    sigmoids,
    slips_in_adding_up,
    wrong_scores,
    wrong_squares,
)
from grader.exercises.shared.numbers import Matrix, Vector
from reference.linalg import dot
from reference.linear import fit_least_squares
from reference.logistic import add_bias, fit_logistic, logistic_loss, probability_error, sigmoid
from reference.logistic import nll_gradient as right_gradient


def _overflows_below(z: float) -> float:
    return 1 / (1 + math.exp(-z))


def _overflows_above(z: float) -> float:
    return math.exp(z) / (1 + math.exp(z))


def _overflows_on_both_sides(z: float) -> float:
    return _overflows_above(z) if z >= 0 else _overflows_below(z)


_OVERFLOWS: Mistakes = {
    _overflows_below: (
        "e^(−z) overflows when the score z is very negative. For negative scores, use the form of "
        "the sigmoid whose exponent is z itself."
    ),
    _overflows_above: (
        "e^z overflows when the score z is large. For positive scores, use the form of the "
        "sigmoid whose exponent is −z."
    ),
    _overflows_on_both_sides: (
        "Each of the sigmoid's two forms is used on the side where it overflows. Choose the one "
        "whose exponent is not positive."
    ),
}

_NO_BRACKETS = "Division comes before addition, so the whole denominator needs brackets."
_MINUS = "The denominator subtracts the exponential. It must add it."
_WRONG_FORMS: dict[Callable[[float], float], str] = {
    lambda z: 1 + math.exp(-z): (
        "This is 1 + e^(−z), the denominator alone. Is all of it in brackets when you divide?"
    ),
    lambda z: 2 * math.exp(z): _NO_BRACKETS,
    lambda z: 1 / (1 - math.exp(-z)): _MINUS,
    lambda z: math.exp(z) / (1 - math.exp(z)): _MINUS,
    lambda z: math.exp(z) / (1 + math.exp(-z)): (
        "This mixes the sigmoid's two forms: the numerator of one over the other's denominator."
    ),
}


def _on_either_side(formula: Callable[[float], float]) -> list[Callable[[float], float]]:
    """The formula for every z, and as one of the two branches of a stable sigmoid."""
    return [
        formula,
        lambda z: formula(z) if z >= 0 else sigmoid(z),
        lambda z: formula(z) if z < 0 else sigmoid(z),
    ]


SIGMOID: Mistakes = {
    **_OVERFLOWS,
    lambda z: sigmoid(-z): Slip(
        "This is sigmoid(−z), which falls as z grows. Check the sign of the exponent: a large "
        "score must give a probability near 1."
    ),
    lambda z: sigmoid(abs(z)): (
        "A negative z gets the answer for −z. Below zero, the sigmoid is less than 0.5."
    ),
    **{
        mistake: sentence
        for formula, sentence in _WRONG_FORMS.items()
        for mistake in _on_either_side(formula)
    },
    lambda z: 1 + math.exp(-z) if z >= 0 else 2 * math.exp(z): _NO_BRACKETS,
    lambda z: sigmoid(-abs(z)): (
        "A positive z gets the answer for −z. Above zero, the sigmoid is more than 0.5."
    ),
}


def _append_in_place(X: Matrix) -> Matrix:
    for x in X:
        x.append(1.0)
    return X


ADD_BIAS: Mistakes = {
    lambda X: [[1.0, *x] for x in X]: Slip(
        "The 1.0 is at the front. In this course it goes at the end."
    ),
    _append_in_place: (
        "You append to the caller's own rows. Even a copy of X holds those same rows, so build a "
        "new list for each."
    ),
    lambda X: [*X, [1.0] * len(X[0])]: "This adds a row of ones. The bias is a column of ones.",
    lambda X: [*X, 1.0]: "The 1.0 is appended to X itself. It belongs at the end of every row.",
    lambda X: [[*x, 0.0] for x in X]: "A column of zeros cannot shift a score. The bias is 1.0.",
    lambda X: [x if x[-1] == 1 else [*x, 1.0] for x in X]: (
        "A row that already ends in 1.0 is skipped. That may be a feature: every row gets a bias."
    ),
    lambda X: [None for _ in X]: (
        "Every row came out as None, which is what a list's `append` returns. Build new rows."
    ),
    lambda X: [[v + 1 for v in x] for x in X]: Misconception(
        "1 is added to every value. Append it as a new one."
    ),
    lambda X: [[x, 1.0] for x in X]: (
        "Each old row sits inside the new one as a single item. Its values belong there one by one."
    ),
    lambda X: [[*x[:-1], 1.0] for x in X]: "The 1.0 replaces the last value. It comes after it.",
    lambda X: [[*x[:-1], 1.0, x[-1]] for x in X]: (
        "The 1.0 comes before the last value, which is where inserting at -1 puts it."
    ),
}

PREDICT_PROBA: Mistakes = {
    **{of_score(form): sentence for form, sentence in _OVERFLOWS.items()},
    dot: Misconception("This is the score w·x. It has yet to be turned into a probability."),
    of_score(lambda z: sigmoid(-z)): Slip("This is the probability of class 0, not of class 1."),
    of_score(lambda z: int(z >= 0)): "This is the predicted label. Return the probability of 1.",
    lambda w, x: sum(sigmoids(list(map(mul, w, x)))): (
        "The sigmoid is applied to each product. Add the products up first, then apply it once."
    ),
    **wrong_scores(sigmoid),
    lambda w, x: dot(w, sigmoids(x)): Misconception(
        "The sigmoid is applied to each feature. It is applied once, to the finished score."
    ),
}

PREDICT: Mistakes = {
    of_score(lambda z, tau=0.0: int(z > tau)): Slip(
        "A score equal to tau gives 0 here. It must give 1."
    ),
    of_score(lambda z, tau=0.0: int(sigmoid(z) >= tau)): Slip(
        "You compare the probability with tau. The threshold applies to the score w·x."
    ),
    of_score(lambda z, tau=0.0: int(z >= 0)): (
        "tau is ignored: you always cut at a score of 0, which is a probability of 0.5."
    ),
    of_score(lambda z, tau=0.0: int(z >= 0.5)): (
        "You compare the score with 0.5, which is a threshold for probabilities. Use tau."
    ),
    of_score(lambda z, tau=0.5: int(z >= tau)): Slip(
        "When tau is left out you cut at 0.5. It is a threshold on the score, with default 0.0."
    ),
    of_score(lambda z, tau=0.0: sigmoid(z)): "This is the probability. Return the label, 0 or 1.",
    of_score(lambda z, tau=0.0: 1 if z >= tau else -1): Slip(
        "The labels are 0 and 1, not −1 and 1."
    ),
    of_score(lambda z, tau=0.0: int(sigmoid(z) >= sigmoid(tau))): (
        "You compare two sigmoids, and those of different scores can round to the same float. "
        "Compare the score itself with tau."
    ),
    **wrong_scores(lambda z, tau=0.0: int(z >= tau)),
    of_score(lambda z, tau=0.0: int(z <= tau)): "The comparison is reversed. A high score means 1.",
    of_score(
        lambda z, tau=0.0: int(abs(z) >= tau)
    ): "The score loses its sign before it meets tau.",
    of_score(lambda z, tau=0.0: z): Misconception(
        "This is the score w·x. It has yet to be turned into a label."
    ),
}


def _squared_miss(z: float, label: int) -> float:
    return (label - sigmoid(z)) ** 2


SIGMOID_SQUARED_ERROR: Mistakes = {
    **slips_in_adding_up(_squared_miss),
    over_rows(lambda z, label: (label - z) ** 2): (
        "The label is compared with the raw score. Put the score through the sigmoid first."
    ),
    **wrong_squares(sigmoid),
    over_rows(lambda z, label: label - sigmoid(z) ** 2): (
        "Only the probability is squared. The square belongs on the whole difference."
    ),
    over_rows(lambda z, label: (label - (z >= 0)) ** 2): (
        "This counts wrong labels. The error is measured from the probability, with no threshold."
    ),
    over_rows(lambda z, label: sigmoid(label - z) ** 2): (
        "The sigmoid is applied to the difference. Only the score goes through it."
    ),
    over_rows(lambda z, label: sigmoid((label - z) ** 2)): (
        "The sigmoid is applied to the squared error. Only the score goes through it."
    ),
}


def _probability_of_label(z: float, label: int) -> float:
    return sigmoid(z if label else -z)


LIKELIHOOD: Mistakes = {
    over_rows(lambda z, label: sigmoid(z), math.prod): (
        "Every row contributes P(1 | x), whatever its label. A row labelled 0 contributes P(0 | x)."
    ),
    over_rows(lambda z, label: _probability_of_label(-z, label), math.prod): (
        "Each row contributes the probability of the label that it does not have."
    ),
    over_rows(lambda z, label: sigmoid(z) ** label, math.prod): (
        "Rows labelled 0 are left out. They contribute their own probability, P(0 | x)."
    ),
    over_rows(_probability_of_label): (
        "You add the probabilities. The chance of all the labels together is their product."
    ),
    over_rows(_probability_of_label, lambda terms: terms[0]): FIRST_ROW,
    over_rows(_probability_of_label, lambda terms: terms[-1]): (
        "Only the last row counts. Each row should multiply the result, not replace it."
    ),
    over_rows(lambda z, label: -logistic_loss(z, label)): (
        "This is the logarithm of the likelihood. Return the product itself."
    ),
    lambda w, X, y: 0.0: "Your answer is always 0. What must a running product start from?",
    over_rows(_probability_of_label, lambda terms: 1 + sum(terms)): (
        "You add the probabilities to 1. The chance of all the labels together is their product."
    ),
    over_rows(_probability_of_label, lambda terms: sum(terms) / len(terms)): (
        "You average the probabilities. The chance of all the labels together is their product."
    ),
    over_rows(logistic_loss): "This is the negative log-likelihood. Return the product itself.",
    over_rows(lambda z, label: z if label else 1 - z, math.prod): (
        "The raw score is used as a probability. Put it through the sigmoid first."
    ),
    over_rows(lambda z, label: sigmoid(abs(z)), math.prod): (
        "Each row contributes the probability of its predicted label. Use its label in y."
    ),
    lambda w, X, y: reduce(
        lambda so_far, row: (
            so_far * sigmoid(dot(w, row[0])) if row[1] else so_far - sigmoid(dot(w, row[0]))
        ),
        zip(X, y),
        1.0,
    ): "For a label of 0 the product is multiplied by 1, and the probability is then "
    "subtracted. The factor needs brackets.",
}


def _logs_of_probability(form: Callable[[float], float]) -> Iterable[RowTerm]:
    yield lambda z, label: -math.log(form(z) if label else 1 - form(z))
    yield lambda z, label: -label * math.log(form(z)) - (1 - label) * math.log(1 - form(z))


_HALF_NEGATED = "The minus sign reaches only one of the two labels. Every row costs 0 or more."
_LOG_OF_PROBABILITY = (
    "You take the logarithm of a probability, and for a score far from zero that has already "
    "rounded to 0 or 1. Write the row's cost in terms of the score instead."
)

NLL: Mistakes = {
    **slips_in_adding_up(logistic_loss),
    over_rows(lambda z, label: -logistic_loss(z, label)): Slip(
        "This is the log-likelihood. The loss is its negative, and is never below 0."
    ),
    over_rows(lambda z, label: logistic_loss(z, label) / math.log(10)): Slip(
        "Your logarithms are to base 10. The course uses natural ones."
    ),
    over_rows(lambda z, label: logistic_loss(z, label) / math.log(2)): Slip(
        "Your logarithms are to base 2. The course uses natural ones."
    ),
    over_rows(lambda z, label: label * logistic_loss(z, 1)): (
        "Rows labelled 0 cost nothing here. They cost −log P(0 | x)."
    ),
    over_rows(lambda z, label: logistic_loss(-z, label)): (
        "Each row is charged for the label that it does not have. Check the score's sign."
    ),
    over_rows(lambda z, label: logistic_loss(label * z, 1)): (
        "This formula is for labels −1 and 1. With a label of 0 it ignores the score."
    ),
    over_rows(lambda z, label: math.log(1 + math.exp(z)) - label * z): (
        "log(1 + e^z) is right on paper, but e^z overflows for a large score z. Take the larger "
        "of the two terms out of the logarithm first."
    ),
    over_rows(lambda z, label: math.log(1 + math.exp(-z if label else z))): (
        "The exponential overflows on a row that is confidently wrong. Take the larger of the two "
        "terms out of the logarithm first."
    ),
    over_rows(lambda z, label: -math.log(_probability_of_label(z, label))): _LOG_OF_PROBABILITY,
    **{
        over_rows(term): _LOG_OF_PROBABILITY
        for form in (sigmoid, _overflows_below)
        for term in _logs_of_probability(form)
    },
    over_rows(lambda z, label: logistic_loss(z, label) + min(z, 0)): (
        "The score is taken out of the logarithm even when it is negative. Only the larger of "
        "the score and 0 comes out."
    ),
    over_rows(lambda z, label: logistic_loss(z, 0) + label * z): (
        "The label's term is added. It is subtracted, so that a high score on a 1 costs little."
    ),
    over_rows(lambda z, label: logistic_loss(z, 0)): (
        "Every row is charged as if its label were 0. The label's own term is missing."
    ),
    over_rows(lambda z, label: logistic_loss(z, 1)): (
        "Every row is charged as if its label were 1. A row labelled 0 costs −log P(0 | x)."
    ),
    over_rows(lambda z, label: logistic_loss(z, 1) - label * z): (
        "The exponent inside the logarithm has the wrong sign for this form of the loss."
    ),
    over_rows(lambda z, label: logistic_loss(abs(z), 1) - label * z): (
        "The larger term is taken out of the logarithm, but never added back."
    ),
    over_rows(lambda z, label: logistic_loss(z, 0) - label * sigmoid(z)): (
        "The label is multiplied by the probability. In this form it is multiplied by the score."
    ),
    over_rows(
        lambda z, label: logistic_loss(z, 0) - label
    ): "The label is not multiplied by the score.",
    over_rows(lambda z, label: logistic_loss(sigmoid(z), label)): (
        "The probability is put where the score belongs. The formula has the sigmoid built in."
    ),
    over_rows(
        lambda z, label: logistic_loss(z, 1) if label else -logistic_loss(z, 0)
    ): _HALF_NEGATED,
    over_rows(
        lambda z, label: -logistic_loss(z, 1) if label else logistic_loss(z, 0)
    ): _HALF_NEGATED,
    over_rows(lambda z, label: 1 + math.exp(z) - label * z): "The logarithm is missing.",
    over_rows(_probability_of_label, lambda terms: -math.prod(terms)): (
        "This is minus the likelihood. The logarithm is missing."
    ),
}


def _gradient(slope: RowTerm) -> Callable[[Vector, Matrix, list[int]], Vector]:
    def mistake(w: Vector, X: Matrix, y: list[int]) -> Vector:
        slopes = over_rows(slope, list)(w, X, y)
        return [dot(slopes, column) for column in zip(*X)]

    return mistake


def _overflowing_gradient(form: Callable[[float], float]) -> Callable[..., Vector]:
    return _gradient(lambda z, label: form(z) - label)


def _squared_error_slope(z: float, label: int) -> float:
    p = sigmoid(z)
    return (p - label) * p * (1 - p)


def _averaged_intercept(w: Vector, X: Matrix, y: list[int]) -> Vector:
    *slopes, last = right_gradient(w, X, y)
    return [*slopes, last / len(X)]


_EXTRA_FACTOR = (
    "There is an extra factor p(1 − p), as in the gradient of the squared error. In the gradient "
    "of `nll`, the logarithm cancels it."
)

NLL_GRADIENT: Mistakes = {
    **{_overflowing_gradient(form): sentence for form, sentence in _OVERFLOWS.items()},
    _gradient(lambda z, label: label - sigmoid(z)): Slip(
        "This is the gradient of the log-likelihood. `nll` is its negative, so the sign flips."
    ),
    lambda w, X, y: [g / len(X) for g in right_gradient(w, X, y)]: MEAN,
    _averaged_intercept: Slip(
        "The last entry is a mean over the rows. Like the others, it is a sum."
    ),
    lambda w, X, y: right_gradient(w, X[:1], y[:1]): FIRST_ROW,
    lambda w, X, y: right_gradient(w, X[-1:], y[-1:]): LAST_ROW,
    _gradient(_squared_error_slope): _EXTRA_FACTOR,
    _gradient(lambda z, label: 2 * _squared_error_slope(z, label)): _EXTRA_FACTOR,
    _gradient(lambda z, label: z - label): (
        "The label is subtracted from the raw score. Measure a row's error from its probability."
    ),
    _gradient(lambda z, label: (z >= 0) - label): (
        "A row's error is measured from its predicted label here. Use its probability."
    ),
    _gradient(lambda z, label: -label * sigmoid(-z)): (
        "Rows labelled 0 have no effect, as when a formula for labels −1 and 1 is given 0 and 1."
    ),
    **gradient_slips(lambda scores, y: list(map(sub, sigmoids(scores), y))),
    _gradient(lambda z, label: sigmoid(z)): "The labels play no part in the rows' errors.",
    _gradient(lambda z, label: sigmoid(z - label)): (
        "The label is subtracted inside the sigmoid. Subtract it from the finished probability."
    ),
    _gradient(lambda z, label: sigmoid(-z) - label): (
        "The label is subtracted from the probability of class 0. Check the score's sign."
    ),
    lambda w, X, y: [
        sum(sigmoid(dot(w, x)) - t * x[j] for x, t in zip(X, y)) for j in range(len(w))
    ]: "Only the label is multiplied by the feature. The whole error needs brackets.",
    lambda w, X, y: [right_gradient(w, [x], [label]) for x, label in zip(X, y)]: (
        "These are the rows' separate gradients. Add them up, to get one number for each weight."
    ),
    _gradient(lambda z, label: sigmoid(z) + label): "The label is added. An error is a difference.",
}


def _fit_by_descent(X: Matrix, y: list[int], slope: RowTerm, rate: float) -> Vector:
    return descend(X, 1, lambda scores: [list(map(slope, scores[0], y))], rate)[0]


FIT_LOGISTIC: Mistakes = {
    fit_least_squares: (
        "This is the least-squares fit to the labels. Is the sigmoid missing from your gradient?"
    ),
    lambda X, y: _fit_by_descent(X, y, _squared_error_slope, 4 / len(X)): (
        "These weights minimise the sigmoid's squared error. Follow the gradient of `nll`."
    ),
    lambda X, y: _fit_by_descent(add_bias(X), y, probability_error, 1 / len(X)): EXTRA_BIAS,
    lambda X, y: _fit_by_descent(X[:-1], y[:-1], probability_error, 1 / len(X)): SKIPS_LAST_ROW,
    lambda X, y: [-v for v in fit_logistic(X, y)]: Slip(
        "These weights predict class 0 where they should predict class 1. Check the score's sign."
    ),
    lambda X, y: _fit_by_descent(X[-1:], y[-1:], probability_error, 1 / len(X)): LAST_ROW,
    lambda X, y: _fit_by_descent(X, y, probability_error, 1.0): TOO_FAST,
}
