"""The one plain kind of input that a check's failures are confined to, such as "`seq` is empty"."""

import math
from collections.abc import Callable, Iterator
from itertools import permutations, product
from typing import Any, NamedTuple

from grader.bank.judge import WRONG_SHAPE
from grader.bank.model import STATELESS_CHECK
from grader.course.index import ExerciseInfo
from grader.grading.run import CheckResult, ExerciseRun
from grader.grading.samples import leaves, spread

Arguments = dict[str, Any]  # by name
# A cost, which is higher for what is less natural or more likely to fit by chance; words; a test.
Properties = Iterator[tuple[float, str, Callable[..., Any]]]

# Costs and scores are natural logarithms of odds. Dozens of properties are tried, so one of them
# will fit a little by chance.
_LEAST_SCORE = 3.0
_FEWEST_OTHERS = 5  # passing cases that the condition sets apart
_MOST_PASSING = 200  # that are looked at
_SIZED = {list, tuple, str, set, frozenset, dict}


class Condition(NamedTuple):
    cost: float
    words: str
    names: tuple[str, ...]  # of the arguments that it is about
    test: Callable[..., Any]

    def holds(self, arguments: Arguments) -> bool:
        try:
            return bool(self.test(*map(arguments.__getitem__, self.names)))
        except WRONG_SHAPE:
            return False


def only_when(exercise: ExerciseInfo, run: ExerciseRun, failed: CheckResult) -> str | None:
    """Where most ordinary cases fail, the kind of input only goes along with the cause."""
    if 2 * len(run.main.wrong) >= run.main.batch.size:
        return None
    if not (condition := condition_of(exercise, run, failed)):
        return None
    practice = run.practice
    is_all_run = len(practice) == sum(not batch.secret for batch in run.bank.batches)
    failing = (one for each in practice for one in failing_arguments(exercise, each))
    if is_all_run and not any(e.stop for e in practice) and all(map(condition.holds, failing)):
        return f"It fails only when {condition.words}."
    return f"This check fails only when {condition.words}."


def condition_of(exercise: ExerciseInfo, run: ExerciseRun, failed: CheckResult) -> Condition | None:
    """The simplest one that holds of each failing case, and sets them apart from the others."""
    if exercise.is_class or not failed.wrong or failed.batch.check == STATELESS_CHECK:
        return None
    failing = failing_arguments(exercise, failed)
    # Another check's inputs differ in many ways at once, so the main one does without them.
    others = [each for each in run.practice if each.passed and failed is not run.main]
    passing = [
        _arguments(exercise, each, case)
        for each in [failed, *others]
        if each.batch.check != STATELESS_CHECK
        for case in range(each.batch.size)
        if case not in each.wrong
    ]
    passing = spread(passing, _MOST_PASSING)
    true = (each for each in _conditions(failing + passing) if all(map(each.holds, failing)))
    scores = {each: _score(each, len(failing), passing) for each in true}
    best = max(scores, key=scores.__getitem__, default=None)
    return best if best and scores[best] >= _LEAST_SCORE else None


def failing_arguments(exercise: ExerciseInfo, checked: CheckResult) -> list[Arguments]:
    return [_arguments(exercise, checked, case) for case in checked.wrong]


def _arguments(exercise: ExerciseInfo, checked: CheckResult, case: int) -> Arguments:
    args, kwargs = checked.batch.cases[case][checked.wrong.get(case, 0)][:2]
    return dict(zip(exercise.parameters, args)) | dict(kwargs)


def _score(condition: Condition, failing: int, passing: list[Arguments]) -> float:
    """How unlikely it is that chance leaves so few passing cases beside all the failing ones."""
    included = sum(map(condition.holds, passing))
    # If few of the cases that meet it fail, another seed would soon find a failure outside it.
    least_share = 0.25 if condition.cost <= 1 else 0.5
    if condition.cost >= 1 and passing and len(passing[0]) > 2:
        least_share = 1  # the cause may lie between the arguments, where few properties look
    # What holds of most inputs only goes along with the cause.
    is_telling = len(passing) - included >= max(_FEWEST_OTHERS, failing + included)
    if not is_telling or failing < least_share * (failing + included):
        return -math.inf
    ways = (math.log(math.comb(failing + others, failing)) for others in (len(passing), included))
    return next(ways) - next(ways) - condition.cost


def _conditions(calls: list[Arguments]) -> Iterator[Condition]:
    names = dict.fromkeys(name for call in calls for name in call)
    columns = {name: [call[name] for call in calls if name in call] for name in names}
    for name, values in columns.items():
        for cost, words, test in _of_one(values):
            yield Condition(cost, words.replace("{}", f"`{name}`"), (name,), test)
    # Among more than two arguments, most pairs have nothing to do with each other.
    for one, other in permutations(names) if len(names) == 2 else ():
        for cost, words, test in _of_two(columns[one], columns[other]):
            yield Condition(cost, words.format(f"`{one}`", f"`{other}`"), (one, other), test)
    for count, rows in product(names, list(names)[:1]):
        words = f"`{count}` equals the length of `{rows}`"
        yield Condition(0.5, words, (count, rows), lambda n, xs: type(n) is int and n == len(xs))


def _of_one(values: list[Any]) -> Properties:
    kinds = set(map(type, values))
    if kinds <= {bool, str, bytes, type(None)} and len(set(values)) <= 4:
        for option in sorted(set(values), key=repr):
            text = f"`{option.decode()}`" if type(option) is bytes else repr(option)
            if len(text) <= 50:
                yield 1, f"{{}} is {text}", lambda x, option=option: x == option
        return
    if kinds & {int, float}:
        yield 0, "{} is 0", lambda x: x == 0
        yield 0, "{} is infinite", math.isinf
        yield 0.5, "{} is negative", lambda x: x < 0
        yield 0.5, "{} is 1", lambda x: x == 1
        yield 0.8, "{} is above 1", lambda x: x > 1
        yield 1, "{} is above 0", lambda x: x > 0
        yield 1, "{} is not a whole number", lambda x: x % 1 > 0
        yield 2, "{} is even", lambda x: x % 2 == 0
        yield 2, "{} is odd", lambda x: x % 2 == 1
        yield 3, "{} is far from 0", lambda x: abs(x) > 30
    if kinds & _SIZED:
        yield from _of_collection([each for each in values if type(each) in _SIZED], kinds)


def _of_collection(values: list[Any], kinds: set[type]) -> Properties:
    item_kinds = {type(item) for value in values for item in value}
    item = "character" if kinds == {str} else "row" if item_kinds == {list} else "item"
    yield 0, "{} is empty", lambda xs: len(xs) == 0
    yield 1, "{} is not empty", lambda xs: len(xs) > 0
    yield 0.5, f"{{}} has one {item}", lambda xs: len(xs) == 1
    yield 0.5, f"{{}} has more than one {item}", lambda xs: len(xs) > 1
    for kind in (list, tuple) if {list, tuple} <= kinds else ():
        name = kind.__name__
        yield 1, f"{{}} is a {name}", lambda xs, kind=kind: type(xs) is kind
        yield 0.5, f"{{}} is an empty {name}", lambda xs, kind=kind: xs == kind()
    yield 1, f"all the {item}s of {{}} are equal", lambda xs: len(set(map(repr, xs))) == 1
    if item_kinds <= {int, str, bool} and len(labels := {x for xs in values for x in xs}) <= 2:
        for label in sorted(labels, key=repr):
            yield 0.5, f"{{}} holds no {label!r}", lambda xs, label=label: label not in xs
        return
    yield 0.3, f"two {item}s of {{}} are equal", lambda xs: len(set(map(repr, xs))) < len(xs)
    if item == "row":
        yield 0.5, "{} has more than one column", lambda rows: len(rows[0]) > 1
        yield 1.5, "a column of {} is constant", lambda X: any(len({*c}) == 1 for c in zip(*X))
    if item_kinds & {int, float, list}:
        yield 1, "{} holds a 0", lambda xs: 0 in leaves(xs)
        yield 1.5, "{} holds a negative number", lambda xs: min(leaves(xs)) < 0
        yield 4, "{} holds a number far from 0", lambda xs: max(map(abs, leaves(xs))) > 30


def _of_two(values: list[Any], others: list[Any]) -> Properties:
    kinds, other_kinds = set(map(type, values)), set(map(type, others))
    if kinds == other_kinds:
        yield 1, "{} equals {}", lambda a, b: a == b
        yield 1, "{} and {} differ in length", lambda a, b: len(a) != len(b)
        yield 1.5, "{} is shorter than {}", lambda a, b: len(a) < len(b)
    elif other_kinds <= {list, tuple} and kinds.isdisjoint({list, tuple}):
        yield 0.5, "{} is in {}", lambda x, xs: x in leaves(xs)
        yield 0.5, "{} is not in {}", lambda x, xs: x not in leaves(xs)
        yield 1, "{} is in {} exactly once", lambda x, xs: leaves(xs).count(x) == 1
        yield 1, "{} is in {} more than once", lambda x, xs: leaves(xs).count(x) > 1
        yield 1, "{} is the last item of {}", lambda x, xs: x == xs[-1]
        yield 1, "{} is above every item of {}", lambda x, xs: all(x > y for y in xs)
        yield 1, "{} is below every item of {}", lambda x, xs: all(x < y for y in xs)
        yield 1.5, "{} is more than the length of {}", lambda n, xs: n > len(xs)
