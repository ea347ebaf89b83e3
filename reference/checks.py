"""Where input enters: each check raises a ValueError that names the argument and the cause.

The `as_` functions also copy, so that nothing downstream can alias or change a caller's data.
"""

from __future__ import annotations

import math
import operator
from collections.abc import Collection, Hashable, Iterable, Mapping, Sequence, Sized
from itertools import chain

TYPE_CHECKING = False  # importing `typing` would take longer than most fits
if TYPE_CHECKING:
    from typing import Any, TypeVar

    Label = TypeVar("Label", bound=Hashable)

Vector = Sequence[float]
Matrix = Sequence[Vector]
Labels = Sequence[Hashable]

LARGEST = 1e150  # the product of two such numbers is still a float


class NotFittedError(ValueError, AttributeError):
    """A model was used before `fit`."""


class CheckedRows(list[Vector]):
    """Rows that have passed their checks, which a function that is handed them does not repeat."""


class CheckedPoint(tuple[float, ...]):
    """A query that has been checked against all the points that it will be measured from."""


def as_list(name: str, values: Any) -> list[Any]:
    """The items of a non-empty list, tuple, array or series, or the rows of a data frame."""
    if type(values) is not list and type(values) is not tuple:
        if hasattr(values, "to_numpy"):
            values = values.to_numpy()
        if hasattr(values, "toarray"):
            raise ValueError(f"{name} is a sparse matrix; pass {name}.toarray()")
        if hasattr(values, "tolist"):
            values = values.tolist()
        if isinstance(values, str | bytes | Mapping | set) or not isinstance(values, Iterable):
            raise ValueError(f"{name} must be a list, not {type(values).__name__}")
    items = list(values)
    if not items:
        raise ValueError(f"{name} is empty")
    return items


def as_number(name: str, value: Any, *, finite: bool = True) -> float:
    """A real number that is not NaN."""
    if type(value) is float and -LARGEST <= value <= LARGEST:
        return value
    try:
        size = math.fabs(value)
    except (TypeError, OverflowError):
        raise ValueError(f"{name} must be a number, not {value!r}") from None
    if math.isnan(size):
        raise ValueError(f"{name} is NaN")
    if finite and size > LARGEST:
        raise ValueError(f"{name} is {value!r}, but must be finite and within ±{LARGEST:g}")
    return float(value)


def as_positive(name: str, value: Any) -> float:
    """A finite number above zero."""
    number = as_number(name, value)
    if number <= 0:
        raise ValueError(f"{name} must be positive, not {value!r}")
    return number


def as_count(name: str, value: Any, low: float, high: float = math.inf) -> int:
    """A whole number from `low` to `high`."""
    try:
        count = operator.index(value)
    except TypeError:
        raise ValueError(f"{name} must be a whole number, not {value!r}") from None
    if not low <= count <= high:
        allowed = f"at least {low}" if high == math.inf else f"from {low} to {high}"
        raise ValueError(f"{name} must be {allowed}, not {count}")
    return count


def _all_ordinary(numbers: Iterable[Any]) -> bool:
    """One quick pass over many values. The slow pass that names the culprit runs only on False."""
    try:
        return math.hypot(*numbers) <= LARGEST
    except (TypeError, OverflowError):
        return False


def as_vector(name: str, values: Any) -> list[float]:
    """A non-empty list of finite numbers."""
    items = as_list(name, values)
    if _all_ordinary(items):
        return list(map(float, items))
    return [as_number(f"{name}[{i}]", item) for i, item in enumerate(items)]


def as_matrix(name: str, values: Any, width: int | None = None) -> CheckedRows:
    """Equally long rows of finite numbers, `width` in each if that is given."""
    if type(values) is CheckedRows:
        return values
    rows = as_list(name, values)
    if not (set(map(type, rows)) <= {list, tuple} and _all_ordinary(chain.from_iterable(rows))):
        rows = [as_vector(f"{name}[{i}]", row) for i, row in enumerate(rows)]
    width = width or len(as_list(f"{name}[0]", rows[0]))
    if set(map(len, rows)) != {width}:
        i = next(i for i, row in enumerate(rows) if len(row) != width)
        raise ValueError(f"{name}[{i}] has length {len(rows[i])}, but rows need length {width}")
    numbers = map(float, chain.from_iterable(rows))
    return CheckedRows(zip(*[numbers] * width))


def as_vectors(name: str, a: Any, other_name: str, b: Any) -> tuple[Vector, Vector]:
    """Two vectors of one length."""
    a, b = as_vector(name, a), as_vector(other_name, b)
    check_lengths(name, a, other_name, b)
    return a, b


def as_weights(w: Any, X: Matrix) -> Vector:
    """A weight for each column of a checked matrix."""
    weights = as_vector("w", w)
    check_lengths("w", weights, "a row of X", X[0])
    return weights


def as_text(name: str, value: Any) -> str:
    """A string, which may be empty."""
    if not isinstance(value, str):
        raise ValueError(f"{name} must be a string, not {value!r}")
    return value


def as_classes(name: str, values: Any, n_classes: int) -> list[int]:
    """Labels that are each one of 0 to `n_classes` - 1."""
    labels = as_list(name, values)
    for label in distinct_labels(name, labels):
        if label not in range(n_classes):
            raise ValueError(f"{name} holds {label!r}, but the classes are 0 to {n_classes - 1}")
    return list(map(int, labels))


def distinct_labels(name: str, labels: Iterable[Any]) -> list[Any]:
    """The distinct labels in sorted order. A missing value is not a label."""
    try:
        distinct = set(labels)
    except TypeError:
        raise ValueError(f"{name} must be a flat list of labels, one for each row") from None
    for label in distinct:
        if label is None or type(label).__name__ in ("NAType", "NaTType") or label != label:
            raise ValueError(f"{name} has a missing label ({label!r})")
    try:
        return sorted(distinct)
    except TypeError:  # labels with no order of their own, such as the members of an Enum
        return sorted(distinct, key=repr)


def encode_labels(y: Any, fewest: int = 2) -> tuple[list[Hashable], list[int]]:
    """The classes in sorted order, and each row's class as an index into them."""
    labels = as_list("y", y)
    classes = distinct_labels("y", labels)
    if len(classes) < fewest:
        raise ValueError(f"y must hold at least two classes, but every label is {classes[0]!r}")
    fractions = [label for label in classes if isinstance(label, float) and not label.is_integer()]
    if fractions and len(classes) > max(2, len(labels) / 2):
        raise ValueError(f"y holds measurements such as {fractions[0]!r}, not class labels")
    index = {label: c for c, label in enumerate(classes)}
    return classes, [index[label] for label in labels]


def check_lengths(name: str, values: Sized, other_name: str, other: Sized) -> None:
    """Refuse two arguments that should pair up item by item, and do not."""
    if len(values) != len(other):
        raise ValueError(
            f"{name} has length {len(values)}, but {other_name} has length {len(other)}"
        )


def check_choice(name: str, value: object, choices: Collection[str]) -> None:
    """Refuse an option that is not on the list."""
    if not (isinstance(value, str) and value in choices):
        raise ValueError(f"{name} must be one of {', '.join(map(repr, choices))}, not {value!r}")


def labelled_rows(X: Any, y: Any, n_classes: int) -> tuple[Matrix, list[int]]:
    """A matrix `X`, and a class in `y` for each of its rows."""
    rows, labels = as_matrix("X", X), as_classes("y", y, n_classes)
    check_lengths("y", labels, "X", rows)
    return rows, labels


def as_model(w: Any, X: Any, y: Any) -> tuple[Vector, Matrix, list[int]]:
    """The weights of a two-class model, with rows and their labels."""
    if type(X) is CheckedRows:  # the minimiser is calling, as it does at every step
        return w, X, y
    X, y = labelled_rows(X, y, 2)
    return as_weights(w, X), X, y


def as_multiclass_model(W: Any, X: Any, y: Any) -> tuple[Matrix, Matrix, list[int]]:
    """The same with a row of weights for each class."""
    if type(X) is CheckedRows:
        return W, X, y
    W = as_matrix("W", W)
    X, y = labelled_rows(X, y, len(W))
    check_lengths("a row of W", W[0], "a row of X", X[0])
    return W, X, y


def labels_for(X: Any, y: Iterable[Label]) -> list[Label]:
    """One label, of any kind, for each point."""
    labels = as_list("y", y)
    distinct_labels("y", labels)
    check_lengths("y", labels, "X", as_list("X", X))
    return labels


def check_fitted(model: object, is_fitted: bool) -> None:
    """Refuse to use a model that has learnt nothing yet."""
    if not is_fitted:
        raise NotFittedError(f"this {type(model).__name__} is not fitted yet; call fit first")


def binary_labels(
    name: str, labels: Iterable[Any], positive: Hashable
) -> tuple[Hashable, Hashable]:
    """The positive and the negative label, once it is clear that there are only those two."""
    found = distinct_labels(name, labels)
    if positive is None:
        if not {0, 1}.issuperset(found):
            raise ValueError(
                f"{name}: found the labels {found[:5]}; use 0 and 1, or name one with positive="
            )
        return 1, 0
    others = [label for label in found if label != positive]
    if len(others) > 1:
        raise ValueError(
            f"{name}: found the labels {found[:5]}; expected positive={positive!r} and one other"
        )
    return positive, others[0] if others else f"not {positive}"
