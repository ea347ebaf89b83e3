"""`column_stats` and `standardize` as an estimator."""

from __future__ import annotations

from ..linalg import add_scaled, times
from ..selection import column_stats, standardize
from .estimator import Array, Estimator

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Self


class StandardScaler(Estimator):
    """Gives each training column mean 0 and deviation 1. A constant column is only centred.

    >>> StandardScaler().fit([[1, 5], [3, 5]]).transform([[4, 7]])
    [[2.0, 2.0]]
    """

    _role = "transformer"

    def fit(self, X: Any, y: object = None) -> Self:
        """Learn `mean_` and `scale_`. `y` is ignored; pipelines pass it to every step."""
        self.mean_, stds = column_stats(X)
        self.scale_ = [std or 1.0 for std in stds]
        return self._finish_fit(X, len(stds))

    def transform(self, X: Any) -> list[list[float]]:
        """New rows of (x − mean_) / scale_."""
        return Array(standardize(self._rows(X), self.mean_, self.scale_))

    def fit_transform(self, X: Any, y: object = None) -> list[list[float]]:
        """`fit`, then `transform`, on the same rows."""
        return self.fit(X).transform(X)

    def inverse_transform(self, X: Any) -> list[list[float]]:
        """Standardised rows, back in their original units."""
        return [add_scaled(times(row, self.scale_), 1.0, self.mean_) for row in self._rows(X)]
