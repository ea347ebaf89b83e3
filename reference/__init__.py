"""Classification from scratch, in plain lists and `math`.

The course, in reading order:
    logistic, linear, multinomial, metrics, imbalance, distances, knn, selection, classifiers,
    claims, tables
What its solutions stand on:
    checks, linalg, search, losses, and minimizer with its parts objective, solvers and training
Tools built from it:
    splits, tuning, datasets, plots, and the estimators, which are in library/
"""

TYPE_CHECKING = False
if TYPE_CHECKING:
    from .checks import NotFittedError as NotFittedError
    from .library.linear_models import LeastSquaresClassifier as LeastSquaresClassifier
    from .library.linear_models import LogisticRegression as LogisticRegression
    from .library.neighbors import KNNClassifier as KNNClassifier
    from .library.neighbors import KNNRegressor as KNNRegressor
    from .library.scaler import StandardScaler as StandardScaler
    from .training import ConvergenceWarning as ConvergenceWarning
    from .training import SeparationWarning as SeparationWarning

_HOMES = {
    "ConvergenceWarning": "training",
    "KNNClassifier": "library.neighbors",
    "KNNRegressor": "library.neighbors",
    "LeastSquaresClassifier": "library.linear_models",
    "LogisticRegression": "library.linear_models",
    "NotFittedError": "checks",
    "SeparationWarning": "training",
    "StandardScaler": "library.scaler",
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
