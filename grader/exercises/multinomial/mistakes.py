"""Likely mistakes with more than two classes."""

import math
from collections.abc import Callable
from itertools import accumulate
from typing import Any

from grader.exercises.shared import Misconception, Mistakes, Slip
from grader.exercises.shared.choice_mistakes import AGAINST_THE_PREVIOUS, last_rise
from grader.exercises.shared.fits import descend
from grader.exercises.shared.model_mistakes import (
    FIRST_ROW,
    LAST_ROW,
    MEAN,
    WRONG_SCORES,
    Score,
    mean,
    sigmoids,
)
from grader.exercises.shared.numbers import Matrix, Vector
from reference.linalg import dot
from reference.linear import fit_one_vs_rest
from reference.logistic import sigmoid
from reference.multinomial import (
    argmax,
    fit_multinomial,
    multinomial_gradient,
    multinomial_nll,
    normalized_sigmoids,
    softmax,
)

Squash = Callable[[Vector], Vector]
Slopes = Callable[[Vector, int], Vector]  # of a row's scores and its label


def _shares(values: Vector) -> Vector:
    total = sum(values)
    return [value / total for value in values]


def _softmax_shifted_by(shift: Callable[[Vector], float]) -> Squash:
    def mistake(scores: Vector) -> Vector:
        amount = shift(scores)
        return _shares([math.exp(s - amount) for s in scores])

    return mistake


def _of_scores(formula: Callable[[Vector], Any], score: Score = dot) -> Callable[..., Any]:
    return lambda W, x: formula([score(w, x) for w in W])


def _wrong_scores(formula: Callable[[Vector], Any]) -> Mistakes:
    return {_of_scores(formula, score): sentence for score, sentence in WRONG_SCORES.items()} | {
        lambda W, x: formula([dot(W[c], x) for c in range(len(x))]): (
            "The classes are counted by the length of x. There is one for each row of W."
        )
    }


def _wrong_shares(values: Squash) -> Mistakes:
    """The right positive values, and wrong ways to make them add up to 1."""

    def in_place(scores: Vector) -> Vector:
        shares = values(scores)
        for c in range(len(shares)):
            shares[c] /= sum(shares)
        return shares

    def running(scores: Vector) -> Vector:
        return [v / total for v, total in zip(values(scores), accumulate(values(scores)))]

    return {
        in_place: "The sum is taken anew after each division, from values that have already "
        "changed. Take it once, before any of them is divided.",
        running: "Each value is divided by the sum so far. Finish the sum before you divide.",
    }


def _powers(scores: Vector) -> Vector:
    top = max(scores)
    return [math.exp(s - top) for s in scores]


_unshifted = _softmax_shifted_by(lambda scores: 0.0)

_SLIDES = (
    "You use normalised sigmoids, which the slides call softmax. The real softmax normalises the "
    "exponentials of the scores."
)
_UNSHIFTED = (
    "Exponentials of raw scores overflow, or all vanish. Subtracting one number from all of a "
    "row's scores changes no probability: which number keeps every exponent at or below 0?"
)
_HALF_SHIFTED = "The shift is on one side of the fraction only. It cancels only if it is on both."
_RAW_SUM = "You divide by the sum of the scores. Divide by the sum of their exponentials."
_SIGMOIDS_FIRST = "The scores go through the sigmoid before the softmax. It takes them as they are."
_TWICE = "The softmax is applied twice. Its result is already the probabilities."
_SEPARATE_SIGMOIDS = (
    "Each class gets a sigmoid of its own, so the probabilities do not add up to 1. They must come "
    "from the softmax."
)

_WRONG_SOFTMAXES: Mistakes = {
    normalized_sigmoids: _SLIDES,
    _unshifted: _UNSHIFTED,
    sigmoids: _SEPARATE_SIGMOIDS,
}

SOFTMAX: Mistakes = {
    **_WRONG_SOFTMAXES,
    _softmax_shifted_by(min): (
        "You shift by the smallest score, so the other exponents grow and can overflow. Shift so "
        "that none is above 0."
    ),
    _softmax_shifted_by(lambda scores: max(0.0, *scores)): (
        "When all the scores are very negative, every exponential vanishes. Shift by the largest "
        "score even if it is below 0."
    ),
    _shares: Misconception("The scores themselves are normalised. Exponentiate them first."),
    lambda scores: [math.exp(s - max(scores)) for s in scores]: (
        "The shifted exponentials are not divided by their sum, so they do not add up to 1."
    ),
    lambda scores: softmax([-s for s in scores]): Slip(
        "The exponent's sign is flipped, so the highest score gets the lowest probability."
    ),
    **_wrong_shares(_powers),
    lambda scores: [p * math.exp(-max(scores)) for p in softmax(scores)]: _HALF_SHIFTED,
    lambda scores: [p * math.exp(max(scores)) for p in softmax(scores)]: _HALF_SHIFTED,
    lambda scores: [math.exp(s) / sum(scores) for s in scores]: _RAW_SUM,
    lambda scores: [p / sum(scores) for p in _powers(scores)]: _RAW_SUM,
    lambda scores: [math.exp(s - sum(scores)) for s in scores]: (
        "You divide by the exponential of the sum. Divide by the sum of the exponentials."
    ),
    lambda scores: _shares([math.exp(s) - max(scores) for s in scores]): (
        "The largest score is subtracted after the exponential. The shift belongs in the exponent."
    ),
    lambda scores: softmax([s / max(scores) for s in scores]): (
        "The scores are divided by the largest, which changes the answer. Only a shift is harmless."
    ),
}

NORMALIZED_SIGMOIDS: Mistakes = {
    softmax: "This is the real softmax. Here each score goes through the sigmoid instead of e^s.",
    sigmoids: "The sigmoids are not divided by their sum, so they do not add up to 1.",
    lambda scores: softmax(sigmoids(scores)): (
        "This is the softmax of the sigmoids. Divide them by their sum, with no exponential."
    ),
    lambda scores: [p / len(scores) for p in sigmoids(scores)]: (
        "You divide by the number of classes. Divide by the sum of the sigmoids."
    ),
    lambda scores: [p / sum(scores) for p in sigmoids(scores)]: (
        "You divide by the sum of the scores. Divide by the sum of their sigmoids."
    ),
    lambda scores: [p / sigmoid(sum(scores)) for p in sigmoids(scores)]: (
        "You divide by the sigmoid of the sum. Divide by the sum of the sigmoids."
    ),
    lambda scores: normalized_sigmoids([s - max(scores) for s in scores]): (
        "You shift the scores first. That is harmless in the softmax, but it changes this function."
    ),
    **_wrong_shares(sigmoids),
    _shares: Misconception(
        "The scores themselves are normalised. Put each through the sigmoid first."
    ),
    lambda scores: sigmoids(_shares(scores)): (
        "The scores are normalised before the sigmoid. It comes first, and the division last."
    ),
    lambda scores: normalized_sigmoids([-s for s in scores]): Slip(
        "The exponent's sign is flipped, so the highest score gets the lowest probability."
    ),
}

CLASS_PROBABILITIES: Mistakes = {
    **{_of_scores(squash): sentence for squash, sentence in _WRONG_SOFTMAXES.items()},
    _of_scores(list): Misconception(
        "These are the scores. They have yet to be turned into probabilities."
    ),
    _of_scores(_shares): Misconception(
        "The scores themselves are normalised. Exponentiate them first."
    ),
    lambda W, x: softmax([dot(column, x) for column in zip(*W)]): (
        "You take a class's weights from a column of W. Each class has a row."
    ),
    **_wrong_scores(softmax),
    _of_scores(lambda scores: softmax(sigmoids(scores))): _SIGMOIDS_FIRST,
    _of_scores(lambda scores: softmax(softmax(scores))): _TWICE,
    _of_scores(lambda scores: softmax([*map(math.exp, scores)])): (
        "The scores are exponentiated before the softmax, which does that itself."
    ),
    _of_scores(lambda scores: [1.0] * len(scores)): (
        "Each score gets a softmax of its own, which is always 1. It takes all the scores together."
    ),
    lambda W, x: softmax(x): Misconception(
        "This is the softmax of x itself. It takes the classes' scores."
    ),
}

PREDICT_CLASS: Mistakes = {
    _of_scores(max): "This is the highest score. Return the index of the class that has it.",
    _of_scores(lambda scores: max(softmax(scores))): (
        "This is the highest probability. Return the index of the class that has it."
    ),
    _of_scores(lambda scores: argmax(scores) + 1): Slip(
        "Your classes are numbered from 1, as on the slides. Here they start at 0."
    ),
    _of_scores(lambda scores: scores.index(min(scores))): (
        "This is the least probable class. A higher score means a higher probability."
    ),
    _of_scores(lambda scores: argmax(scores) if max(scores) > 0 else 0): (
        "When no score is above 0 you answer class 0. Does your best score so far start at 0?"
    ),
    _of_scores(lambda scores: argmax([abs(s) for s in scores])): (
        "You pick the score that is farthest from 0. A very negative score is the least probable."
    ),
    _of_scores(lambda scores: argmax([s >= 0 for s in scores])): (
        "You pick the first class whose score reaches 0. Several may, so compare the scores."
    ),
    **_wrong_scores(argmax),
    _of_scores(lambda scores: last_rise(range(len(scores)), scores)): AGAINST_THE_PREVIOUS,
    _of_scores(lambda scores: len(scores) - 1): (
        "This is always the last class. When a class does better, remember its score as well as "
        "its index, and return that index."
    ),
    _of_scores(lambda scores: max(c for c, s in enumerate(scores) if s > scores[0] or not c)): (
        "Each class is compared with class 0. When a class does better, remember its score too."
    ),
    lambda W, x: argmax(x): Misconception(
        "This is the position of the largest feature. Compare the scores."
    ),
}


def _loss(
    cost: Callable[[Vector, int], float], combine: Callable[[Vector], float] = sum
) -> Callable[..., float]:
    return lambda W, X, y: combine([cost([dot(w, x) for w in W], c) for x, c in zip(X, y)])


def _log_loss(squash: Squash) -> Callable[..., float]:
    return _loss(lambda scores, label: -math.log(squash(scores)[label]))


def _cost(scores: Vector, label: int) -> float:
    top = max(scores)
    return top + math.log(sum(math.exp(s - top) for s in scores)) - scores[label]


def _shifted_by_the_top_of_all_rows(W: Matrix, X: Matrix, y: list[int]) -> float:
    top = max(dot(w, x) for w in W for x in X)
    return _loss(
        lambda scores, c: top + math.log(sum(math.exp(s - top) for s in scores)) - scores[c]
    )(W, X, y)


MULTINOMIAL_NLL: Mistakes = {
    _log_loss(normalized_sigmoids): _SLIDES,
    _log_loss(sigmoids): _SEPARATE_SIGMOIDS,
    _log_loss(_unshifted): _UNSHIFTED,
    _loss(lambda scores, c: math.log(sum(map(math.exp, scores))) - scores[c]): _UNSHIFTED,
    _log_loss(softmax): (
        "You take the logarithm of a finished probability, which can have rounded to 0. Take the "
        "logarithm of the softmax on paper first, and work from the scores."
    ),
    _shifted_by_the_top_of_all_rows: (
        "One shift serves all the rows, so a row with low scores vanishes. Each needs its own."
    ),
    _loss(lambda scores, label: _cost(scores, label) - max(scores)): (
        "The largest score is subtracted inside the exponentials, but never made up for. Shift the "
        "label's own score by the same amount."
    ),
    _loss(_cost, mean): MEAN,
    _loss(_cost, lambda costs: costs[0]): FIRST_ROW,
    _loss(_cost, lambda costs: costs[-1]): LAST_ROW,
    lambda W, X, y: -multinomial_nll(W, X, y): Slip(
        "This is the log-likelihood. The loss is its negative, and is never below 0."
    ),
    _loss(lambda scores, label: _cost(scores, label - 1)): Slip(
        "You read each label as if classes were numbered from 1, as on the slides. They start at 0."
    ),
    _loss(lambda scores, label: _cost(scores, argmax(scores))): (
        "Each row is charged for its most probable class. It is charged for its label in y."
    ),
    _log_loss(lambda scores: softmax(softmax(scores))): _TWICE,
    _loss(lambda scores, c: -softmax(scores)[c]): "The logarithm is missing.",
    _loss(lambda scores, c: sum(_cost(scores, k) for k in range(len(scores)))): (
        "Each row is charged for every class. It is charged only for its label in y."
    ),
    _loss(lambda scores, c: _cost(scores, c) + scores[c]): (
        "The labels play no part. The score of a row's own class must be subtracted."
    ),
    _loss(lambda scores, c: _cost(scores, c) + 2 * scores[c]): (
        "The score of a row's own class is added. A high one should lower the loss."
    ),
    _loss(lambda scores, c: _cost(scores, c) + max(scores)): (
        "The largest score is made up for twice. Shift the label's score, or add it back: not both."
    ),
    _loss(lambda scores, c: max(scores) + sum(_powers(scores)) - scores[c]): (
        "The logarithm of the sum of the exponentials is missing."
    ),
    _loss(lambda scores, c: scores[-1] - scores[c]): (
        "Only the last class is in the sum of exponentials. Each should add to it, not replace it."
    ),
}


def _errors(squash: Squash) -> Slopes:
    return lambda scores, label: [p - (c == label) for c, p in enumerate(squash(scores))]


def _slopes_of_the_slides_model(scores: Vector, label: int) -> Vector:
    errors = _errors(normalized_sigmoids)(scores, label)
    return [error * (1 - p) for error, p in zip(errors, sigmoids(scores))]


def _gradient(slopes: Slopes) -> Callable[..., Matrix]:
    def mistake(W: Matrix, X: Matrix, y: list[int]) -> Matrix:
        by_row = [slopes([dot(w, x) for w in W], label) for x, label in zip(X, y)]
        return [[dot(errors, column) for column in zip(*X)] for errors in zip(*by_row)]

    return mistake


def _against_the_labels_probability(scores: Vector, label: int) -> Vector:
    p = softmax(scores)[label]
    return [p - (c == label) for c in range(len(scores))]


def _without_the_features(W: Matrix, X: Matrix, y: list[int]) -> Matrix:
    by_row = [_errors(softmax)([dot(w, x) for w in W], label) for x, label in zip(X, y)]
    return [[sum(errors)] * len(X[0]) for errors in zip(*by_row)]


MULTINOMIAL_GRADIENT: Mistakes = {
    **{_gradient(_errors(squash)): sentence for squash, sentence in _WRONG_SOFTMAXES.items()},
    _gradient(_slopes_of_the_slides_model): _SLIDES,
    _gradient(lambda scores, label: [-e for e in _errors(softmax)(scores, label)]): Slip(
        "This is the gradient of the log-likelihood. The loss is its negative, so the sign flips."
    ),
    lambda W, X, y: [[g / len(X) for g in row] for row in multinomial_gradient(W, X, y)]: MEAN,
    lambda W, X, y: multinomial_gradient(W, X[:1], y[:1]): FIRST_ROW,
    lambda W, X, y: multinomial_gradient(W, X[-1:], y[-1:]): LAST_ROW,
    _gradient(lambda scores, c: [(p - 1) * (k == c) for k, p in enumerate(softmax(scores))]): (
        "A row moves only its own class's weights here. Every class's score is in the softmax's "
        "denominator, so every class has a slope."
    ),
    _gradient(lambda scores, label: [p - label for p in softmax(scores)]): (
        "The label itself is subtracted from every probability. Subtract 1 for the label's class "
        "and 0 for the others."
    ),
    _gradient(lambda scores, label: softmax(scores)): (
        "The labels play no part. The slope for a row's own class is its probability less 1."
    ),
    lambda W, X, y: [[0.0] * len(w) for w in W]: (
        "Every entry is 0, which is also what the classes' rows add up to. Are the rows of your "
        "result all one and the same list?"
    ),
    _gradient(
        _errors(list)
    ): "The scores are used as they are. Put them through the softmax first.",
    _gradient(lambda scores, c: [p - 1 for p in softmax(scores)]): (
        "1 is subtracted from every class's probability. Subtract it only for the label's class."
    ),
    _gradient(lambda scores, c: [p + (k == c) for k, p in enumerate(softmax(scores))]): (
        "1 is added to the probability of the label's class. It must be subtracted."
    ),
    _gradient(lambda scores, c: [p - (k != c) for k, p in enumerate(softmax(scores))]): (
        "1 is subtracted for the other classes. Subtract it for the label's class alone."
    ),
    _gradient(lambda scores, c: _errors(softmax)(scores, argmax(scores))): (
        "1 is subtracted for the most probable class. Subtract it for the row's label in y."
    ),
    _gradient(lambda scores, c: _errors(softmax)(scores, c - 1)): Slip(
        "You read each label as if classes were numbered from 1, as on the slides. They start at 0."
    ),
    _gradient(_against_the_labels_probability): (
        "Every class uses the probability of the row's label. Each uses its own probability."
    ),
    _without_the_features: (
        "The errors are added up as they are. For entry j, each is weighted by its row's feature j."
    ),
}


def _fit_by_descent(slopes: Slopes) -> Callable[..., Matrix]:
    def mistake(X: Matrix, y: list[int], n_classes: int) -> Matrix:
        def by_class(scores: Any) -> Any:
            return zip(*map(slopes, map(list, zip(*scores)), y))

        return descend(X, n_classes, by_class, 1 / len(X))

    return mistake


FIT_MULTINOMIAL: Mistakes = {
    _fit_by_descent(_errors(lambda scores: _shares(sigmoids(scores)))): _SLIDES,
    _fit_by_descent(_errors(sigmoids)): (
        "Each class is fitted against the rest with a sigmoid of its own. Under the softmax, the "
        "classes are fitted together."
    ),
    fit_one_vs_rest: (
        "This is the least-squares fit of `fit_one_vs_rest`. Is the softmax missing from your "
        "gradient?"
    ),
    lambda X, y, n_classes: fit_multinomial(X, y, max(1, *y) + 1): (
        "You count the classes in y, but one may be missing. There must be `n_classes` rows."
    ),
    lambda X, y, n_classes: [[0.0] * len(X[0]) for _ in range(n_classes)]: (
        "Your weights are still at or next to zeros. Check that each update is kept, and that the "
        "rows of W and of the gradient are separate lists: in a shared one, the updates cancel."
    ),
}
