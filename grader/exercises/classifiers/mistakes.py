"""Likely mistakes in the two classifiers. Each overrides one step of a right class."""

import math
import warnings
from typing import Any

from grader.exercises.classifiers.inputs import best_cuts
from grader.exercises.distances.mistakes import CANCELS, expanded_square
from grader.exercises.knn.inputs import Distance
from grader.exercises.knn.mistakes import majority, nearest
from grader.exercises.shared import Misconception, Mistakes, Slip
from grader.exercises.shared.numbers import Matrix, Vector
from reference.distances import l1_distance
from reference.linalg import dot
from reference.logistic import add_bias, fit_logistic, sigmoid
from reference.selection import column_stats, standardize

_NO_SELF = Slip(
    "`fit` does not return the classifier. End it by returning `self`, so that calls chain."
)
_SHARED = (
    "Fitting one instance changes another, so what they learn is stored on the class or in a "
    "global. Keep it in attributes of `self`."
)


class _KNN:
    def __init__(self, k: int = 3, scale: bool = True) -> None:
        self.k, self.scale = k, scale
        self.X: Matrix = []
        self.y: list[Any] = []

    def fit(self, X: Matrix, y: list[Any]) -> Any:
        self.X, self.y = X, y
        return self

    def scaled(self, queries: Matrix) -> tuple[Matrix, Matrix]:
        stats = self.statistics(queries)
        return standardize(self.X, *stats), standardize(queries, *stats)

    def statistics(self, queries: Matrix) -> tuple[Vector, Vector]:
        return column_stats(self.X)

    def measure(self) -> Distance:
        return math.dist

    def vote(self, labels: list[Any]) -> Any:
        return majority(labels)

    def predict(self, X: Matrix) -> list[Any]:
        rows, queries = self.scaled(X) if self.scale else (self.X, X)
        found = [nearest(rows, query, self.k, self.measure()) for query in queries]
        return [self.vote([self.y[i] for i in each]) for each in found]


class _NeverScales(_KNN):
    def __init__(self, k: int = 3, scale: bool = True) -> None:
        super().__init__(k, False)


class _AlwaysScales(_KNN):
    def __init__(self, k: int = 3, scale: bool = True) -> None:
        super().__init__(k, True)


class _AlwaysThree(_KNN):
    def __init__(self, k: int = 3, scale: bool = True) -> None:
        super().__init__(3, scale)


class _RawQueries(_KNN):
    def scaled(self, queries: Matrix) -> tuple[Matrix, Matrix]:
        return super().scaled(queries)[0], queries


class _RawTrainingRows(_KNN):
    def scaled(self, queries: Matrix) -> tuple[Matrix, Matrix]:
        return self.X, super().scaled(queries)[1]


class _QueriesScaleThemselves(_KNN):
    def scaled(self, queries: Matrix) -> tuple[Matrix, Matrix]:
        return super().scaled(queries)[0], standardize(queries, *column_stats(queries))


class _PooledStatistics(_KNN):
    def statistics(self, queries: Matrix) -> tuple[Vector, Vector]:
        return column_stats(self.X + queries)


class _ScalesByRange(_KNN):
    def statistics(self, queries: Matrix) -> tuple[Vector, Vector]:
        columns = list(zip(*self.X))
        return list(map(min, columns)), [max(column) - min(column) for column in columns]


class _AlwaysOne(_KNN):
    def __init__(self, k: int = 3, scale: bool = True) -> None:
        super().__init__(1, scale)


class _ScalesByVariance(_KNN):
    def statistics(self, queries: Matrix) -> tuple[Vector, Vector]:
        means, stds = column_stats(self.X)
        return means, [std * std for std in stds]


class _BothScaledByTheQueries(_KNN):
    def statistics(self, queries: Matrix) -> tuple[Vector, Vector]:
        return column_stats(queries)


class _InvertedScale(_KNN):
    def __init__(self, k: int = 3, scale: bool = True) -> None:
        super().__init__(k, not scale)


class _LargestLabel(_KNN):
    def vote(self, labels: list[Any]) -> Any:
        return max(labels)


class _Farthest(_KNN):
    def measure(self) -> Distance:
        return lambda a, b: -math.dist(a, b)


class _Manhattan(_KNN):
    def measure(self) -> Distance:
        return l1_distance


class _ExpandedSquare(_KNN):
    def measure(self) -> Distance:
        return expanded_square


class _ExpandedByColumn(_KNN):
    def measure(self) -> Distance:
        return lambda a, b: sum(x * x - 2 * x * y + y * y for x, y in zip(a, b))


class _KeepsOldRows(_KNN):
    def fit(self, X: Matrix, y: list[Any]) -> Any:
        return super().fit(self.X + X, self.y + y)


class _KeepsOldStatistics(_KNN):
    first: Matrix | None = None

    def fit(self, X: Matrix, y: list[Any]) -> Any:
        self.first = self.first or X
        return super().fit(X, y)

    def statistics(self, queries: Matrix) -> tuple[Vector, Vector]:
        return column_stats(self.first or self.X)


def _without_return(right: Any) -> Any:
    def fit(self: Any, *training: Any) -> None:
        right.fit(self, *training)

    return type("WithoutReturn", (right,), {"fit": fit})


def _sharing(right: Any, *learned: str) -> Any:
    """The class, but with the `learned` attributes of whichever instance was fitted last."""
    shared: dict[str, Any] = {}

    def fit(self: Any, *training: Any) -> Any:
        right.fit(self, *training)
        shared.update({name: getattr(self, name) for name in learned})
        return self

    def predict(self: Any, X: Matrix) -> Any:
        vars(self).update(shared)
        return right.predict(self, X)

    return type("Sharing", (right,), {"fit": fit, "predict": predict})


KNN_CLASSIFIER: Mistakes = {
    _NeverScales: "With `scale`, your neighbours are still those of the raw rows, so the column "
    "with the largest units decides. Give each column its own mean and std.",
    _AlwaysScales: "This standardises even when `scale` is False.",
    _AlwaysThree: "This always consults 3 neighbours. Keep the k that the constructor is given.",
    _RawQueries: "The training rows are standardised but the queries are not, so the two are in "
    "different units. `predict` needs the statistics that `fit` found.",
    _RawTrainingRows: "The queries are standardised, but they are compared with the raw training "
    "rows. Keep the standardised ones.",
    _QueriesScaleThemselves: "The queries are standardised with their own statistics, so a row's "
    "label depends on the rows that come with it. Use the training rows' statistics.",
    _PooledStatistics: "The statistics come from the training rows and the queries together. "
    "That is a leak: only the training rows may set them.",
    _ScalesByRange: Slip("This scales each column by its range. Standardising divides by its std."),
    _Manhattan: "These are the neighbours under the l1 distance. This class uses l2.",
    _ExpandedSquare: CANCELS,
    _ExpandedByColumn: CANCELS,
    _KeepsOldRows: "A second `fit` adds to the rows of the first, which go on voting. "
    "It must replace them.",
    _KeepsOldStatistics: "A second `fit` keeps the means and stds of the first. "
    "Every `fit` must compute them anew.",
    _sharing(_KNN, "X", "y"): _SHARED,
    _without_return(_KNN): _NO_SELF,
    _AlwaysOne: "The nearest row decides alone. Keep the k that the constructor is given.",
    _ScalesByVariance: "This divides each column by its variance, not by its std.",
    _BothScaledByTheQueries: "The statistics come from the queries. Only the training rows may "
    "set them.",
    _InvertedScale: "This standardises when `scale` is False, and not when it is True.",
    _LargestLabel: "This is the largest label among the neighbours, not the most frequent.",
    _Farthest: "The k farthest rows vote. Which end of the sorted list is the near one?",
}


class _Tuned:
    def __init__(self, metric: str = "f1") -> None:
        self.metric = metric

    def fit(self, X_train: Matrix, y_train: list[int], X_val: Matrix, y_val: list[int]) -> Any:
        self.w = self.weights(X_train, y_train, X_val, y_val)
        self.tau = self.threshold(X_train, y_train, X_val, y_val)
        return self

    def weights(self, X: Matrix, y: list[int], X_val: Matrix, y_val: list[int]) -> Vector:
        return fit_logistic(add_bias(X), y)

    def threshold(self, X: Matrix, y: list[int], X_val: Matrix, y_val: list[int]) -> float:
        return best_cuts(y_val, self.scores(X_val), self.metric)[0]

    def scores(self, X: Matrix) -> Vector:
        return [dot(self.w, x) for x in add_bias(X)]

    def predict(self, X: Matrix) -> list[Any]:
        return [int(score >= self.tau) for score in self.scores(X)]


class _NeverTunes(_Tuned):
    def threshold(self, X: Matrix, y: list[int], X_val: Matrix, y_val: list[int]) -> float:
        return 0.0


class _TunesOnTrainingRows(_Tuned):
    def threshold(self, X: Matrix, y: list[int], X_val: Matrix, y_val: list[int]) -> float:
        return super().threshold(X, y, X, y)


class _FitsOnAllRows(_Tuned):
    def weights(self, X: Matrix, y: list[int], X_val: Matrix, y_val: list[int]) -> Vector:
        return fit_logistic(add_bias(X + X_val), y + y_val)


class _NoBias(_Tuned):
    def weights(self, X: Matrix, y: list[int], X_val: Matrix, y_val: list[int]) -> Vector:
        return [*fit_logistic(X, y), 0.0]


class _AlwaysF1(_Tuned):
    def __init__(self, metric: str = "f1") -> None:
        super().__init__("f1")


class _AlwaysAccuracy(_Tuned):
    def __init__(self, metric: str = "f1") -> None:
        super().__init__("accuracy")


class _StrictlyAbove(_Tuned):
    def predict(self, X: Matrix) -> list[Any]:
        return [int(score > self.tau) for score in self.scores(X)]


class _ProbabilityAgainstScore(_Tuned):
    def predict(self, X: Matrix) -> list[Any]:
        return [int(sigmoid(score) >= self.tau) for score in self.scores(X)]


class _ScoreAgainstProbability(_Tuned):
    def predict(self, X: Matrix) -> list[Any]:
        return [int(score >= sigmoid(self.tau)) for score in self.scores(X)]


class _FitsOnValidationRows(_Tuned):
    def weights(self, X: Matrix, y: list[int], X_val: Matrix, y_val: list[int]) -> Vector:
        with warnings.catch_warnings(action="ignore"):  # these rows may be separable
            return super().weights(X_val, y_val, X_val, y_val)


class _LastCandidate(_Tuned):
    def threshold(self, X: Matrix, y: list[int], X_val: Matrix, y_val: list[int]) -> float:
        return self.scores(X_val)[-1]


class _HighestCandidate(_Tuned):
    def threshold(self, X: Matrix, y: list[int], X_val: Matrix, y_val: list[int]) -> float:
        return max(self.scores(X_val))


class _CutsAtAHalf(_Tuned):
    def threshold(self, X: Matrix, y: list[int], X_val: Matrix, y_val: list[int]) -> float:
        return 0.5


class _PredictsWithoutBias(_Tuned):
    def predict(self, X: Matrix) -> list[Any]:
        return [int(score - self.w[-1] >= self.tau) for score in self.scores(X)]


class _TunesWithoutBias(_Tuned):
    def threshold(self, X: Matrix, y: list[int], X_val: Matrix, y_val: list[int]) -> float:
        return super().threshold(X, y, X_val, y_val) - self.w[-1]


class _ReturnsScores(_Tuned):
    def predict(self, X: Matrix) -> list[Any]:
        return self.scores(X)


TUNED_LOGISTIC_CLASSIFIER: Mistakes = {
    _NeverTunes: "These are the predictions at tau = 0, a probability of 0.5. `predict` must use "
    "the threshold that did best on the validation rows.",
    _TunesOnTrainingRows: "The threshold is tuned on the training rows. "
    "They set the weights, and the validation rows set tau.",
    _FitsOnAllRows: "The weights are fitted on the validation rows too. That is a leak: "
    "those rows may only choose tau.",
    _NoBias: "The weights are fitted without a bias column. Tuning tau does not make up for it, "
    "because the other weights change too.",
    _AlwaysF1: 'This tunes for F1 even when `metric` is "accuracy".',
    _AlwaysAccuracy: 'This tunes for accuracy even when `metric` is "f1".',
    _StrictlyAbove: Slip(
        "A row whose score equals tau is labelled 0. Tau is itself a validation score, and "
        "that row belongs with the 1s."
    ),
    _ProbabilityAgainstScore: "Tau is chosen among scores, but `predict` compares probabilities "
    "with it. Stay on one scale.",
    _ScoreAgainstProbability: "Tau is chosen among probabilities, but `predict` compares scores "
    "with it. Stay on one scale.",
    _sharing(_Tuned, "w", "tau"): _SHARED,
    _without_return(_Tuned): _NO_SELF,
    _FitsOnValidationRows: "The weights are fitted on the validation rows. "
    "The training rows set the weights, and the validation rows set tau.",
    _LastCandidate: "Tau is always the last validation score. Keep the best metric so far beside "
    "its threshold, and update the two together.",
    _HighestCandidate: "Tau is always the highest validation score. Choose it by the metric.",
    _CutsAtAHalf: "These are the predictions at tau = 0.5. `predict` must use the threshold that "
    "did best on the validation rows.",
    _PredictsWithoutBias: "`predict` leaves the bias out of the scores. Its rows need the bias "
    "column too.",
    _TunesWithoutBias: "Tau is chosen among scores that lack the bias. The validation rows need "
    "the bias column too.",
    _ReturnsScores: Misconception("These are the scores. Compare each with tau to get its label."),
}
