"""Properties of a call's arguments, in words, for whatever types the arguments have."""

import math
import operator
from collections import Counter
from collections.abc import Callable, Iterator
from functools import partial
from itertools import pairwise, permutations
from typing import Any, NamedTuple

from grader.bank.judge import WRONG_SHAPE

Arguments = dict[str, Any]  # by the words for each, such as "`seq`"
# A cost, which is higher for what is less natural or more likely to fit by chance; words; a test.
Options = Iterator[tuple[float, str, Callable[..., Any]]]

ANSWER = "the right answer"
_NUMBERS = (int, float, bool)
_SEQUENCES = (list, tuple)
_SIZED = (list, tuple, str, set, frozenset, dict)
_FEW = 4


class Property(NamedTuple):
    cost: float
    words: str
    names: tuple[str, ...]
    test: Callable[..., Any]

    def holds(self, arguments: Arguments) -> bool:
        try:
            return bool(self.test(*map(arguments.__getitem__, self.names)))
        except WRONG_SHAPE:
            return False


def properties(samples: list[Arguments]) -> Iterator[Property]:
    names = dict.fromkeys(name for sample in samples for name in sample)
    columns = {name: [sample[name] for sample in samples if name in sample] for name in names}
    kinds = {name: set(map(type, values)) for name, values in columns.items()}
    for name, values in columns.items():
        options = _of_answer(values) if name == ANSWER else _of_one(values, kinds[name])
        for cost, words, test in options:
            yield Property(cost, words.replace("{}", name), (name,), test)
    for one, other in permutations([name for name in names if name != ANSWER][:6], 2):
        for cost, words, test in _of_two(kinds[one], kinds[other], columns[other], one < other):
            yield Property(cost, words.format(one, other), (one, other), test)


def _of_answer(values: list[Any]) -> Options:
    for option in sorted(set(values)):
        yield 4, f"{{}} is {option}", partial(operator.eq, option)


def _of_one(values: list[Any], kinds: set[type]) -> Options:
    if type(None) in kinds:
        yield 0, "{} is None", lambda x: x is None
        yield 1, "{} is not None", lambda x: x is not None
    if kinds <= {bool, str, bytes, type(None)} and len(set(values)) <= _FEW:
        for option in sorted(set(values) - {None}, key=repr):
            text = f"`{option.decode()}`" if type(option) is bytes else repr(option)
            if len(text) <= 50:
                yield 1, f"{{}} is {text}", lambda x, option=option: x == option
        return
    if kinds & {int, float}:
        yield from _of_number("{} is", lambda test: test, float in kinds)
    if kinds & {int}:
        yield 0.5, "{} is 1", lambda x: x == 1
        yield 1, "{} is not 1", lambda x: x != 1
        yield 2, "{} is even", lambda x: x % 2 == 0
        yield 2, "{} is odd", lambda x: x % 2 == 1
        yield 3, "{} is above 2", lambda x: x > 2
    if not kinds.isdisjoint(_SIZED):
        yield from _of_collection([each for each in values if type(each) in _SIZED], kinds)


def _of_number(start: str, lift: Callable[[Any], Any], has_fractions: bool) -> Options:
    """`lift` turns a test of a number into a test of the argument that holds it."""
    is_item = start != "{} is"
    tests: list[tuple[float, str, str, Callable[[Any], bool]]] = [
        (0, "0", "a 0", lambda x: x == 0),
        (0.5, "negative", "a negative number", lambda x: x < 0),
        (1, "above 0", "a number above 0", lambda x: x > 0),
        (1.5, "not 0", "a number other than 0", lambda x: x != 0),
        (1.5, "not negative", "", lambda x: x >= 0),
        (2, "0 or less", "", lambda x: x <= 0),
        (0.8, "above 1", "a number above 1", lambda x: x > 1),
    ]
    if has_fractions:
        tests += [
            (0, "infinite", "an infinite number", math.isinf),
            (1, "not a whole number", "a number that is not whole", lambda x: x % 1 > 0),
            (2, "0 or 1", "an exact 0 or 1", lambda x: x in (0, 1)),
            (
                3,
                "nearer to 0 than 1e-6",
                "a number nearer to 0 than 1e-6",
                lambda x: 0 < abs(x) < 1e-6,
            ),
        ]
    for rank, size in enumerate((10, 100, 700, 10**6, 1e100)):
        cost, limit = 3.0 + rank, f"{size:g}".replace("+0", "").replace("+", "")
        tests += [
            (cost, f"above {limit}", f"a number above {limit}", lambda x, size=size: x > size),
            (cost, f"below -{limit}", f"a number below -{limit}", lambda x, size=size: x < -size),
            (
                cost + 0.5,
                f"beyond ±{limit}",
                f"a number beyond ±{limit}",
                lambda x, size=size: abs(x) > size,
            ),
        ]
    for cost, alone, inside, test in tests:
        if inside or not is_item:
            yield cost + is_item, f"{start} {inside if is_item else alone}", lift(test)


def _of_collection(values: list[Any], kinds: set[type]) -> Options:
    items = [item for value in values for item in _items(value)]
    item_kinds = set(map(type, items))
    is_table = bool(items) and item_kinds <= {list}
    item = "character" if kinds == {str} else "row" if is_table else "item"
    yield 0, "{} is empty", lambda xs: len(xs) == 0
    yield 1, "{} is not empty", lambda xs: len(xs) > 0
    yield 0.5, f"{{}} has one {item}", lambda xs: len(xs) == 1
    yield 0.5, f"{{}} has more than one {item}", lambda xs: len(xs) > 1
    yield 1.5, f"{{}} has fewer than two {item}s", lambda xs: len(xs) < 2
    yield 3, f"{{}} has more than two {item}s", lambda xs: len(xs) > 2
    yield 2.5, f"{{}} has an even number of {item}s", lambda xs: len(xs) % 2 == 0
    yield 2.5, f"{{}} has an odd number of {item}s", lambda xs: len(xs) % 2 == 1
    for kind in sorted(kinds & set(_SIZED), key=str) if len(kinds) > 1 else ():
        name = "string" if kind is str else kind.__name__
        yield 1, f"{{}} is a {name}", lambda xs, kind=kind: type(xs) is kind
        yield 0.5, f"{{}} is an empty {name}", lambda xs, kind=kind: type(xs) is kind and not xs
    yield from _of_items("{}", _items, item, items)
    if str in kinds:
        yield 1, "{} holds a capital letter", lambda text: text != text.lower()
        yield 1, "{} holds a space", lambda text: " " in text
        yield 2, "{} holds a character that is no letter", lambda text: text and not text.isalpha()
    if str in item_kinds and len(item_kinds) > 1:
        yield 0.5, "{} holds strings", lambda xs: str in map(type, _items(xs))
    if is_table:
        yield 0.5, "{} has more than one column", lambda rows: len(rows[0]) > 1
        yield 1, "{} has one column", lambda rows: len(rows[0]) == 1
        yield 1.5, "{} is not square", lambda rows: len(rows[0]) != len(rows)
        yield 1, "the rows of {} differ in length", lambda rows: len(set(map(len, rows))) > 1
        yield 1.5, "a column of {} is constant", lambda rows: any(_are_equal(c) for c in zip(*rows))
        items = [cell for row in items for cell in row]
    if any(type(each) in _NUMBERS for each in items):
        cells = (lambda rows: (x for row in rows for x in row)) if is_table else _items
        lift = lambda test: lambda xs: any(map(test, cells(xs)))  # noqa: E731
        yield from _of_number("{} holds", lift, float in map(type, items))
    widths = {len(each) for each in items} if item_kinds == {tuple} else set()
    for index in range(min(widths)) if len(widths) == 1 and min(widths) <= _FEW else ():
        column = partial(_column, index)
        options = _of_items(f"column {index} of {{}}", column, "value", column(items))
        yield from ((cost + 0.5, words, test) for cost, words, test in options)


def _of_items(name: str, take: Callable[[Any], Any], item: str, items: list[Any]) -> Options:
    """Of the items that `take` finds in an argument: their repeats and their order."""

    def most(xs: Any) -> int:
        return max(_counts(take(xs)).values())

    def ties(choose: Callable[[Any], Any]) -> Callable[[Any], bool]:
        return lambda xs: take(xs).count(choose(take(xs))) > 1

    def steps(xs: Any) -> Any:
        return pairwise(take(xs))

    is_binary = all(type(each) in (int, str, bool) for each in items) and len(set(items)) <= 2
    # Among labels of two kinds, a repeat only means that there are several.
    yield 6 if is_binary else 0.3, f"two {item}s of {name} are equal", lambda xs: most(xs) > 1
    yield 1.5, f"no two {item}s of {name} are equal", lambda xs: not xs or most(xs) == 1
    yield 2.5, f"three {item}s of {name} are equal", lambda xs: most(xs) > 2
    yield 1, f"all the {item}s of {name} are equal", lambda xs: xs and _are_equal(take(xs))
    yield 1.5, f"the {item}s of {name} are not all equal", lambda xs: not _are_equal(take(xs))
    yield 2, f"equal {item}s of {name} are neighbors", lambda xs: any(a == b for a, b in steps(xs))
    yield 2, f"equal {item}s of {name} lie apart", lambda xs: _lie_apart(take(xs))
    yield 2.5, f"the most common {item} of {name} is tied", lambda xs: _ties_for_most(take(xs))
    yield 1.5, f"{name} is not in rising order", lambda xs: any(a > b for a, b in steps(xs))
    yield 1.5, f"{name} is not in falling order", lambda xs: any(a < b for a, b in steps(xs))
    yield 3, f"{name} has more than two different {item}s", lambda xs: len(_counts(take(xs))) > 2
    if is_binary:
        for option in sorted(set(items), key=repr):
            yield 0.5, f"{name} holds no {option!r}", lambda xs, x=option: x not in take(xs)
            yield 1.5, f"{name} holds a {option!r}", lambda xs, x=option: x in take(xs)
    else:
        yield 2.5, f"the greatest {item} of {name} is tied", ties(max)
        yield 2.5, f"the least {item} of {name} is tied", ties(min)


def _of_two(one: set[type], other: set[type], others: list[Any], is_first: bool) -> Options:
    is_number, is_sized = not one.isdisjoint(_NUMBERS), not one.isdisjoint(_SIZED)
    if is_number and not other.isdisjoint(_NUMBERS):
        yield 1.5, "{} is less than {}", lambda a, b: a < b
    if is_first and (one & other) - {bytes}:
        yield 1, "{} equals {}", lambda a, b: a == b
        yield 2, "{} differs from {}", lambda a, b: a != b
    if other.isdisjoint(_SIZED):
        return
    if is_sized:
        yield 1.5, "{} is shorter than {}", lambda a, b: len(a) < len(b)
        yield 4, "{} has no item of {}", lambda a, b: not any(x in b for x in a)
        yield 5, "{} has an item that {} lacks", lambda a, b: any(x not in b for x in a)
    if is_sized and is_first:
        yield 1, "{} and {} differ in length", lambda a, b: len(a) != len(b)
        yield 2, "{} and {} share an item", lambda a, b: any(x in b for x in a)
    if int in one:
        yield 1.5, "{} equals the length of {}", lambda n, xs: n == len(xs)
        yield 1.5, "{} is less than the length of {}", lambda n, xs: n < len(xs)
        yield 1.5, "{} is more than the length of {}", lambda n, xs: n > len(xs)
        yield 3, "{} does not divide the length of {}", lambda n, xs: len(xs) % n
    items = [item for value in others[:40] if type(value) in _SIZED for item in _items(value)]
    if tuple in map(type, items) and not one & {list, tuple}:
        yield from _of_member(lambda rows: [x for row in rows for x in row])
    elif str in other:
        yield 2, "{} is part of {}", lambda part, text: part in text
        yield 2, "{} is not part of {}", lambda part, text: part not in text
    elif one & set(map(type, items)) or (is_number and any(type(x) in _NUMBERS for x in items)):
        yield from _of_member(_items)
    if is_number and items and all(type(item) in _NUMBERS for item in items):
        yield 1, "{} is above every item of {}", lambda x, xs: all(x > y for y in xs)
        yield 1, "{} is below every item of {}", lambda x, xs: all(x < y for y in xs)
        yield 2, "no item of {1} is above {0}", lambda x, xs: all(x >= y for y in xs)
        yield 2, "no item of {1} is below {0}", lambda x, xs: all(x <= y for y in xs)
        yield 2, "{1} has an item above {0}", lambda x, xs: any(x < y for y in xs)
        yield 2, "{1} has an item below {0}", lambda x, xs: any(x > y for y in xs)
        yield 2, "{1} has an item as great as {0}", lambda x, xs: any(x <= y for y in xs)
        yield 3, "{} lies between two items of {}", lambda x, xs: min(xs) < x < max(xs)
        yield (
            2,
            "{} is not between two items of {}",
            lambda x, xs: not xs or not min(xs) < x < max(xs),
        )
        yield 1, "{} is the first item of {}", lambda x, xs: x == xs[0]
        yield 1, "{} is the last item of {}", lambda x, xs: x == xs[-1]


def _of_member(take: Callable[[Any], Any]) -> Options:
    yield 0.5, "{} is in {}", lambda x, xs: x in take(xs)
    yield 0.5, "{} is not in {}", lambda x, xs: x not in take(xs)
    yield 1, "{} is in {} exactly once", lambda x, xs: take(xs).count(x) == 1
    yield 1, "{} is in {} more than once", lambda x, xs: take(xs).count(x) > 1


def _items(collection: Any) -> Any:
    """A sequence of its items; of a dict, of its values."""
    if type(collection) is dict:
        return list(collection.values())
    return collection if type(collection) in (*_SEQUENCES, str) else sorted(collection, key=repr)


def _column(index: int, rows: Any) -> list[Any]:
    return [row[index] for row in rows]


def _counts(items: Any) -> Counter[Any]:
    return Counter(map(repr, items) if items and type(items[0]) in (list, dict, set) else items)


def _are_equal(items: Any) -> bool:
    return all(each == items[0] for each in items)


def _lie_apart(items: Any) -> bool:
    return sum(a != b for a, b in pairwise(items)) >= max(1, len(_counts(items)))


def _ties_for_most(items: Any) -> bool:
    (_, first), (_, second) = _counts(items).most_common(2)
    return first == second
