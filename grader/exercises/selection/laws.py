"""Judges, laws and symptoms for ways to divide range(n)."""

from typing import Any

from grader.answers import is_sequence


def _indices(parts: Any) -> list[Any]:
    if not (is_sequence(parts) and all(map(is_sequence, parts))):
        raise TypeError("not a list of lists")
    return sorted(index for part in parts for index in part)


def _sizes(parts: Any) -> list[int]:
    return [len(part) for part in parts]


def _covers(parts: Any, n: int) -> bool:
    return _indices(parts) == list(range(n))


def is_split(answer: Any, sizes: list[int]) -> bool:
    return _covers(answer, sum(sizes)) and _sizes(answer) == sizes


def is_even_partition(answer: Any, n: int, n_folds: int) -> bool:
    sizes = _sizes(answer)
    return _covers(answer, n) and len(sizes) == n_folds and max(sizes) - min(sizes) <= 1


def repeats_for_the_same_arguments(answers: list[Any], arguments: list[tuple[Any, ...]]) -> bool:
    first: dict[tuple[Any, ...], list[set[int]]] = {}
    splits = [list(map(set, answer)) for answer in answers]
    return all(first.setdefault(key, split) == split for key, split in zip(arguments, splits))


def varies_with_the_seed(answers: list[Any], arguments: list[tuple[Any, ...]]) -> bool:
    """Neither held-out list has the same members every time, unless it is empty."""
    if len(answers) == 1:
        return True
    _, vals, tests = zip(*answers)
    return all(not parts[0] or len(set(map(frozenset, parts))) > 1 for parts in (vals, tests))


def follows_the_seed(answers: list[Any], arguments: list[tuple[Any, ...]]) -> bool:
    """The same seed gives the same split, and calls that differ only in it do not all agree."""
    is_by_seed = len(set(arguments)) > 1 and len({each[:3] for each in arguments}) == 1
    splits = {tuple(map(frozenset, answer)) for answer in answers}
    return repeats_for_the_same_arguments(answers, arguments) and (
        not is_by_seed or len(splits) > 1
    )


def counts_from_one(answer: Any, right: Any, n: int, *rest: int) -> bool:
    return _indices(answer) == list(range(1, n + 1))


def shares_indices(answer: Any, right: Any, n: int, *rest: int) -> bool:
    indices = _indices(answer)
    return len(set(indices)) < len(indices) and _sizes(answer) == _sizes(right)


def keeps_held_out_rows(answer: Any, right: Any, n: int, *rest: int) -> bool:
    train, val, test = answer
    return len(train) > len(right[0]) and not set(train).isdisjoint([*val, *test])


def swaps_val_and_test(answer: Any, right: Any, n: int, *rest: int) -> bool:
    train, val, test = answer
    return len(val) != len(test) and is_split([train, test, val], _sizes(right))


def puts_train_last(answer: Any, right: Any, n: int, *rest: int) -> bool:
    val, test, train = answer
    sizes = _sizes(right)
    return _sizes(answer) != sizes and is_split([train, val, test], sizes)


def is_unshuffled(answer: Any, right: Any, n: int, *rest: int) -> bool:
    runs = sorted(map(list, answer))
    in_order = [index for run in runs for index in run] == list(range(n))
    return in_order and _sizes(answer) == _sizes(right) and max(_sizes(answer)) < n


def slices_from_minus_zero(answer: Any, right: Any, n: int, *rest: int) -> bool:
    return any(not wanted and len(part) == n for part, wanted in zip(answer, right))


def loses_indices(answer: Any, right: Any, n: int, *rest: int) -> bool:
    indices = _indices(answer)
    return len(set(indices)) == len(indices) and set(indices) < set(range(n))


def drops_the_remainder(answer: Any, right: Any, n: int, n_folds: int) -> bool:
    return loses_indices(answer, right, n) and _sizes(answer) == [n // n_folds] * n_folds


def repeats_one_fold(answer: Any, right: Any, n: int, n_folds: int) -> bool:
    return len(answer) == n_folds and all(_covers([fold], n) for fold in answer)


def piles_up_the_remainder(answer: Any, right: Any, n: int, n_folds: int) -> bool:
    size, left_over = divmod(n, n_folds)
    piled = [size] * (n_folds - 1) + [size + left_over]
    return left_over > 1 and _covers(answer, n) and sorted(_sizes(answer)) == piled


def _in_pieces_of(size: int, answer: Any, n: int) -> bool:
    pieces = [min(size, n - start) for start in range(0, n, size)]
    return _covers(answer, n) and [each for each in _sizes(answer) if each] == pieces


def rounds_the_size_up(answer: Any, right: Any, n: int, n_folds: int) -> bool:
    return _in_pieces_of(-(-n // n_folds), answer, n)


def makes_extra_folds(answer: Any, right: Any, n: int, n_folds: int) -> bool:
    return len(answer) > n_folds and _in_pieces_of(n // n_folds, answer, n)


def takes_the_count_for_the_size(answer: Any, right: Any, n: int, n_folds: int) -> bool:
    return _in_pieces_of(n_folds, answer, n)


def pairs_folds_with_training_rows(answer: Any, right: Any, n: int, n_folds: int) -> bool:
    return len(answer) == n_folds and all(len(pair) == 2 and _covers(pair, n) for pair in answer)


# Broad symptoms, for when no particular one fits.


def has_held_out_overlap(answer: Any, *_: Any) -> bool:
    _train, val, test = answer
    return not set(val).isdisjoint(test)


def repeats_an_index(answer: Any, *_: Any) -> bool:
    indices = _indices(answer)
    return len(set(indices)) < len(indices)


def goes_out_of_range(answer: Any, right: Any, n: int, *_: int) -> bool:
    return not set(_indices(answer)) <= set(range(n))


def has_wrong_sizes(answer: Any, right: Any, *_: int) -> bool:
    return len(answer) == len(right) and [*map(len, answer)] != [*map(len, right)]


def has_wrong_count(answer: Any, right: Any, *_: int) -> bool:
    return len(answer) != len(right)


def is_uneven(answer: Any, right: Any, *_: int) -> bool:
    sizes = list(map(len, answer))
    return _indices(answer) == _indices(right) and max(sizes) - min(sizes) > 1
