"""Estimators whose scores are coef_ · x + intercept_: logistic regression and least squares."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Hashable, Mapping

from ..checks import (
    Matrix,
    as_count,
    as_matrix,
    as_number,
    as_positive,
    check_choice,
    check_lengths,
    encode_labels,
)
from ..imbalance import balanced_class_weights
from ..linalg import dot, least_squares, transpose
from ..linear import indicator
from ..logistic import sigmoid
from ..losses import LogisticLoss, NormalizedSigmoidLoss, ScoreLoss, SoftmaxLoss, SquaredErrorLoss
from ..multinomial import argmax, normalized_sigmoids, softmax
from ..solvers import SOLVERS
from ..training import CONVERGED, Callback, train
from .estimator import Array, Classifier
from .summary import Summary

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Self

LOSSES = {"nll": LogisticLoss, "squared_error": SquaredErrorLoss}
MULTI_CLASS = {
    "softmax": (SoftmaxLoss, softmax),
    "normalized_sigmoids": (NormalizedSigmoidLoss, normalized_sigmoids),
}


class LinearClassifier(Classifier):
    """A classifier with one row of `coef_`, and one `intercept_`, for each score."""

    def _keep(self, classes: list[Hashable], weights: list[list[float]]) -> None:
        self.classes_, self._labels = Array(classes), classes
        self.intercept_ = [w[0] for w in weights]
        self.coef_ = [w[1:] for w in weights]

    def _scores(self, rows: Matrix, output: int = 0) -> list[float]:
        w, b = self.coef_[output], self.intercept_[output]
        return [dot(w, x) + b for x in rows]

    def _class_scores(self, rows: Matrix) -> Matrix:
        return list(zip(*(self._scores(rows, c) for c in range(len(self.coef_)))))

    def _highest(self, rows: Matrix) -> list[Any]:
        return [self._labels[argmax(scores)] for scores in self._class_scores(rows)]

    def decision_function(self, X: Any) -> Array:
        """Each row's score, or its list of scores if the model has one per class."""
        rows = self._rows(X)
        if len(self.coef_) > 1:
            return Array(map(list, self._class_scores(rows)))
        return Array(self._scores(rows))


def _with_ones(rows: Matrix) -> Matrix:
    """The columns, with the intercept's first, so that a constant feature is the redundant one."""
    return [[1.0] * len(rows), *transpose(rows)]


class LogisticRegression(LinearClassifier):
    """Logistic regression for two or more classes, unpenalised unless `l2` is given.

    l2: adds l2/2 · Σ coef² to the summed loss, which is scikit-learn's C = 1 / l2.
    class_weight: a dict from label to weight, or "balanced".
    threshold: with two classes, predict `classes_[1]` where the score is at least this.
    loss: "nll", or with two classes "squared_error".
    multi_class: with more, "softmax" or the slides' "normalized_sigmoids".
    solver: "auto", "newton", "lbfgs" or "gd".
    tol: how far a training row's score may be from the optimum's.
    callback: called with (step, loss) at the start and after every step.

    >>> model = LogisticRegression().fit([[0]] * 4 + [[1]] * 4, list("nnnynyyy"))
    >>> model.predict([[0], [1]]), round(model.predict_proba([[1]])[0][1], 9), model.status_
    (['n', 'y'], 0.75, 'converged')
    """

    def __init__(
        self,
        *,
        l2: float = 0.0,
        class_weight: Mapping[Any, float] | str | None = None,
        threshold: float = 0.0,
        loss: str = "nll",
        multi_class: str = "softmax",
        solver: str = "auto",
        max_iter: int | None = None,
        tol: float = 1e-6,
        callback: Callback | None = None,
    ) -> None:
        self.l2, self.class_weight, self.threshold = l2, class_weight, threshold
        self.loss, self.multi_class = loss, multi_class
        self.solver, self.max_iter, self.tol, self.callback = solver, max_iter, tol, callback

    def fit(self, X: Any, y: Any) -> Self:
        """Find the weights. Warns, and clears `converged_`, unless they are the optimum."""
        rows = as_matrix("X", X)
        classes, codes = encode_labels(y)
        check_lengths("y", codes, "X", rows)
        self._check_params(len(classes))
        weights = self._class_weights(classes, codes)
        fit = train(
            self._loss(_with_ones(rows), codes, weights),
            solver=self.solver,
            max_iter=self.max_iter,
            tol=self.tol,
            callback=self.callback,
        )
        self._keep(classes, fit.weights)
        self._link = MULTI_CLASS[self.multi_class][1]
        self._fit, self._weighted = fit, set(weights) != {1.0}
        self.status_, self.converged_ = fit.status, fit.status == CONVERGED
        self.loss_history_, self.n_iter_ = fit.history, len(fit.history) - 1
        return self._finish_fit(X, len(rows[0]))

    def _check_params(self, n_classes: int) -> None:
        check_choice("loss", self.loss, LOSSES)
        check_choice("multi_class", self.multi_class, MULTI_CLASS)
        check_choice("solver", self.solver, ["auto", *SOLVERS])
        if as_number("l2", self.l2) < 0:
            raise ValueError(f"l2 must be 0 or more, not {self.l2!r}")
        if as_positive("tol", self.tol) > 0.01:
            raise ValueError(f"tol must be at most 0.01, not {self.tol!r}")
        if self.max_iter is not None:
            as_count("max_iter", self.max_iter, 0)
        if as_number("threshold", self.threshold, finite=False) and n_classes > 2:
            raise ValueError(f"threshold needs two classes, but y has {n_classes}")
        if self.loss != "nll" and n_classes > 2:
            raise ValueError(f"loss={self.loss!r} needs two classes, but y has {n_classes}")

    def _class_weights(self, classes: list[Hashable], codes: list[int]) -> list[float]:
        given = {} if self.class_weight is None else self.class_weight
        if not isinstance(given, Mapping):
            check_choice("class_weight, unless it is a dict,", given, ["balanced"])
            return balanced_class_weights(codes, n_classes=len(classes))
        for label in given.keys() - set(classes):
            raise ValueError(f"class_weight names {label!r}, but the classes are {classes}")
        return [as_positive(f"class_weight[{c!r}]", given.get(c, 1.0)) for c in classes]

    def _loss(self, columns: Matrix, codes: list[int], class_weights: list[float]) -> ScoreLoss:
        if len(class_weights) == 2:
            return LOSSES[self.loss](columns, codes, class_weights, 1, float(self.l2))
        kind, _ = MULTI_CLASS[self.multi_class]
        return kind(columns, codes, class_weights, len(class_weights), float(self.l2))

    def predict(self, X: Any) -> list[Any]:
        """The label of the highest score; with two classes, the threshold decides."""
        rows = self._rows(X)
        if len(self.coef_) > 1:
            return self._highest(rows)
        no, yes = self._labels
        return [yes if z >= self.threshold else no for z in self._scores(rows)]

    def predict_proba(self, X: Any) -> Array:
        """For each row, the probability of each class in `classes_`."""
        scores = self.decision_function(X)
        if len(self.coef_) > 1:
            return Array(map(self._link, scores))
        return Array([sigmoid(-z), sigmoid(z)] for z in scores)

    def summary(self, feature_names: list[str] | None = None) -> Summary:
        """The coefficients with their standard errors, z and p, as the textbooks print them."""
        self._check_ready()
        names = feature_names or self._names or [f"x{j}" for j in range(len(self.coef_[0]))]
        if len(names) != self._width:
            raise ValueError(
                f"feature_names has length {len(names)}, but X had {self._width} columns"
            )
        log_odds = len(self._labels) == 2 or self._link is softmax
        return Summary(self._fit, list(names), self._labels, self._weighted, log_odds)


class LeastSquaresClassifier(LinearClassifier):
    """Linear regression on numbers that stand for the labels.

    coding="one_vs_rest" fits one 0/1 target per class and predicts the highest output.
    coding="threshold" fits one 0/1 target for two classes, and predicts 1 above 0.5.
    coding="integer" fits the codes 0, 1, 2, ... and rounds, so the order of the labels matters.

    >>> LeastSquaresClassifier().fit([[1], [2], [8], [9]], list("MMLL")).predict([[3], [7]])
    ['M', 'L']
    """

    def __init__(self, coding: str = "one_vs_rest") -> None:
        self.coding = coding

    def fit(self, X: Any, y: Any) -> Self:
        """Find the weights, which `coef_` and `intercept_` hold as the regression gave them."""
        check_choice("coding", self.coding, ("one_vs_rest", "threshold", "integer"))
        rows = as_matrix("X", X)
        classes, codes = encode_labels(y)
        check_lengths("y", codes, "X", rows)
        if self.coding == "threshold" and len(classes) > 2:
            raise ValueError(f'coding="threshold" needs two classes, but y has {len(classes)}')
        # Of two classes, one's output is 1 minus the other's, so a single target says it all.
        per_class = self.coding == "one_vs_rest" and len(classes) > 2
        targets: Matrix = (
            [indicator(codes, c) for c in range(len(classes))] if per_class else [codes]
        )
        self._keep(classes, least_squares(_with_ones(rows), targets))
        return self._finish_fit(X, len(rows[0]))

    def predict(self, X: Any) -> list[Any]:
        """The label of the highest output, or of the code nearest to a single output."""
        rows = self._rows(X)
        if len(self.coef_) > 1:
            return self._highest(rows)
        cuts = [c + 0.5 for c in range(len(self._labels) - 1)]
        return [self._labels[bisect_left(cuts, z)] for z in self._scores(rows)]
