"""What all estimators share: scikit-learn's conventions, without needing scikit-learn."""

from __future__ import annotations

from abc import ABC, abstractmethod
from numbers import Number

from ..checks import Matrix, as_matrix, check_fitted
from ..metrics import accuracy

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Self


class Array(list):  # type: ignore[type-arg]
    """A list that also answers the few array operations that scikit-learn's scorers use.

    >>> Array([[0.75, 0.25], [0.5, 0.5]])[:, 1]
    [0.25, 0.5]
    """

    @property
    def shape(self) -> tuple[int, ...]:
        return (len(self), len(self[0])) if self and isinstance(self[0], list) else (len(self),)

    def tolist(self) -> list[Any]:
        return list(self)

    def __getitem__(self, index: Any) -> Any:
        if isinstance(index, tuple):
            rows, column = index
            return (
                [row[column] for row in self[rows]]
                if isinstance(rows, slice)
                else self[rows][column]
            )
        return super().__getitem__(index)

    def __eq__(self, other: object) -> Any:
        if isinstance(other, str | Number):
            return [item == other for item in self]
        return super().__eq__(other)

    def __ne__(self, other: object) -> Any:
        equal = self.__eq__(other)
        if equal is NotImplemented:
            return equal
        return [not each for each in equal] if isinstance(equal, list) else not equal

    def __rmul__(self, factor: Any) -> Any:
        return [-item for item in self] if factor == -1 else super().__rmul__(factor)


class Estimator:
    """The constructor only stores its parameters. What `fit` learns ends in an underscore."""

    _role: str
    _width: int | None
    _fitted = False

    @classmethod
    def _defaults(cls) -> dict[str, Any]:
        init: Any = cls.__init__
        if init is object.__init__:
            return {}
        positional = init.__code__.co_varnames[1 : init.__code__.co_argcount]
        return dict(zip(positional, init.__defaults__ or ())) | dict(init.__kwdefaults__ or {})

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """The constructor's arguments, by name."""
        return {name: getattr(self, name) for name in self._defaults()}

    def set_params(self, **params: Any) -> Self:
        """Change some of the constructor's arguments, for the next `fit`."""
        known = self._defaults()
        for name in params.keys() - known.keys():
            raise ValueError(f"{type(self).__name__} has no parameter {name!r}, only {list(known)}")
        vars(self).update(params)
        return self

    def __repr__(self) -> str:
        defaults = self._defaults()
        changed = (
            f"{name}={value!r}"
            for name, value in self.get_params().items()
            if repr(value) != repr(defaults[name])
        )
        return f"{type(self).__name__}({', '.join(changed)})"

    def _finish_fit(self, X: Any, width: int | None) -> Self:
        """Record what later input must look like. Until this runs, a failed fit changes nothing."""
        self._fitted, self._width, self._names = True, width, _column_names(X)
        for name, value in ("n_features_in_", width), ("feature_names_in_", self._names):
            vars(self).pop(name, None)
            if value:
                setattr(self, name, value)
        return self

    def _check_ready(self, X: Any = None) -> None:
        check_fitted(self, self._fitted)
        if self._names and (names := _column_names(X)) and names != self._names:
            raise ValueError(f"X has the columns {names}, but fit was given {self._names}")

    def _rows(self, X: Any) -> Matrix:
        self._check_ready(X)
        return as_matrix("X", X, self._width)

    def __sklearn_is_fitted__(self) -> bool:
        return self._fitted

    def __sklearn_tags__(self) -> Any:
        import sys

        kit = sys.modules["sklearn.utils"]  # only scikit-learn calls this, so it is loaded
        predicts = self._role != "transformer"
        return kit.Tags(
            estimator_type=self._role if predicts else None,
            target_tags=kit.TargetTags(required=predicts),
            **{f"{self._role}_tags": getattr(kit, f"{self._role.title()}Tags")()},
        )


def _column_names(X: Any) -> list[str]:
    names = list(getattr(X, "columns", ()))
    return names if all(isinstance(name, str) for name in names) else []


class Classifier(Estimator, ABC):
    """An estimator that predicts labels. `classes_` lists them in sorted order."""

    _role = "classifier"

    @abstractmethod
    def predict(self, X: Any) -> list[Any]:
        """A label for each row."""

    def score(self, X: Any, y: Any) -> float:
        """The accuracy of `predict(X)`."""
        return accuracy(y, self.predict(X))
