"""Judges, laws and symptoms for stratified folds, and the judge of a table's predictions."""

from collections import Counter
from typing import Any

from grader.answers import is_sequence


def _indices(folds: Any) -> list[Any]:
    if not (is_sequence(folds) and all(map(is_sequence, folds))):
        raise TypeError("not a list of lists")
    return sorted(index for fold in folds for index in fold)


def _is_partition(folds: Any, y: list[Any], n_folds: int) -> bool:
    return _indices(folds) == list(range(len(y))) and len(folds) == n_folds


def _is_even(counts: list[int]) -> bool:
    return max(counts) - min(counts) <= 1


def _has_even_sizes(folds: Any) -> bool:
    return _is_even(list(map(len, folds)))


def _has_even_classes(folds: Any, y: list[Any]) -> bool:
    counts = [Counter(y[int(i)] for i in fold) for fold in folds]
    return all(_is_even([count[label] for count in counts]) for label in set(y))


def is_stratified(answer: Any, y: list[Any], n_folds: int) -> bool:
    is_partition = _is_partition(answer, y, n_folds)
    return is_partition and _has_even_sizes(answer) and _has_even_classes(answer, y)


def follows_the_seed(answers: list[Any], arguments: list[tuple[Any, ...]]) -> bool:
    """The calls differ only in the seed. Equal seeds give equal folds, and many seeds do not."""
    by_seed: dict[int, tuple[frozenset[int], ...]] = {}
    for answer, (*_, seed) in zip(answers, arguments):
        folds = tuple(map(frozenset, answer))
        if by_seed.setdefault(seed, folds) != folds:
            return False
    return len(by_seed) < 5 or len(set(by_seed.values())) > 1


def piles_up_the_remainders(answer: Any, right: Any, y: list[Any], n_folds: int, *_: int) -> bool:
    is_partition = _is_partition(answer, y, n_folds)
    return is_partition and _has_even_classes(answer, y) and not _has_even_sizes(answer)


def has_uneven_classes(answer: Any, right: Any, y: list[Any], n_folds: int, *_: int) -> bool:
    return _is_partition(answer, y, n_folds) and not _has_even_classes(answer, y)


def holds_labels(answer: Any, right: Any, y: list[Any], *_: int) -> bool:
    return _indices(answer) == sorted(y) != _indices(right)


def loses_indices(answer: Any, right: Any, *_: Any) -> bool:
    indices = _indices(answer)
    return len(set(indices)) == len(indices) and set(indices) < set(_indices(right))


def repeats_an_index(answer: Any, *_: Any) -> bool:
    indices = _indices(answer)
    return len(set(indices)) < len(indices)


def has_wrong_count(answer: Any, right: Any, *_: Any) -> bool:
    return _indices(answer) == _indices(right) and len(answer) != len(right)


def reaches_the_bar(
    answer: Any, labels: list[str], worth: dict[str, list[list[float]]], bar: float
) -> bool | str:
    """`worth[label][missed][false alarms]` is worked out beforehand, as that is an exercise."""
    if not is_sequence(answer) or len(answer) != len(labels):
        return f"A list of {len(labels)} labels is needed, one for each row."
    if not all(isinstance(said, str) and said in worth for said in answer):
        return f"Each answer must be one of the labels that `fit` was given: {sorted(worth)}."
    errors = [(actual, said) for actual, said in zip(labels, answer) if actual != said]
    missed, alarms = Counter(actual for actual, _ in errors), Counter(said for _, said in errors)
    reached = sum(table[missed[label]][alarms[label]] for label, table in worth.items())
    if reached >= bar - 1e-9:
        return True
    (actual, said), count = Counter(errors).most_common(1)[0]
    return (
        f"Your macro F1 is {min(reached, bar - 0.01):.2f}; at least {bar} is needed. "
        f"The commonest error, on {count} of the {len(labels)} rows, is {said!r} for {actual!r}."
    )
