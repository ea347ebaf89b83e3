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
    from typing import Any

Vector = Sequence[float]
Matrix = Sequence[Vector]

LARGEST = 1e150  # the product of two such numbers is still a float


def as_list(name: str, values: Any) -> list[Any]:
    """The items of a non-empty list, tuple, array or series, or the rows of a data frame."""
    if type(values) is not list:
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


def as_matrix(name: str, values: Any, width: int | None = None) -> list[tuple[float, ...]]:
    """Equally long rows of finite numbers, `width` in each if that is given."""
    rows = as_list(name, values)
    if not (set(map(type, rows)) <= {list, tuple} and _all_ordinary(chain.from_iterable(rows))):
        rows = [as_vector(f"{name}[{i}]", row) for i, row in enumerate(rows)]
    width = width or len(as_list(f"{name}[0]", rows[0]))
    if set(map(len, rows)) != {width}:
        i = next(i for i, row in enumerate(rows) if len(row) != width)
        raise ValueError(f"{name}[{i}] has length {len(rows[i])}, but rows need length {width}")
    numbers = map(float, chain.from_iterable(rows))
    return list(zip(*[numbers] * width))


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
