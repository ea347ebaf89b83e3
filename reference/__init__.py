"""Classification from scratch, in plain lists and `math`.

The course, in reading order:
    logistic, linear, multinomial, metrics, imbalance, distances, knn, selection, classifiers
Estimators and tools built from it:
    linear_models, neighbors, scaler, splits, tuning, summary, datasets, plots
What they stand on:
    checks, linalg, objective, solvers, training, search, kdtree, estimator
"""

TYPE_CHECKING = False
if TYPE_CHECKING:
    from .classifiers import KNNClassifier as KNNClassifier
    from .estimator import NotFittedError as NotFittedError
    from .linear_models import LeastSquaresClassifier as LeastSquaresClassifier
    from .linear_models import LogisticRegression as LogisticRegression
    from .neighbors import KNNRegressor as KNNRegressor
    from .scaler import StandardScaler as StandardScaler
    from .training import ConvergenceWarning as ConvergenceWarning
    from .training import SeparationWarning as SeparationWarning

_HOMES = {
    "ConvergenceWarning": "training",
    "KNNClassifier": "classifiers",
    "KNNRegressor": "neighbors",
    "LeastSquaresClassifier": "linear_models",
    "LogisticRegression": "linear_models",
    "NotFittedError": "estimator",
    "SeparationWarning": "training",
    "StandardScaler": "scaler",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> object:
    """Load a class on first use, so that importing one module does not import them all."""
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from importlib import import_module

    return getattr(import_module(f".{_HOMES[name]}", __name__), name)


def __dir__() -> list[str]:
    return sorted([*globals(), *_HOMES])
