"""The checks that most exercises on linear models share, made from an exercise's builder."""

from collections.abc import Callable, Sequence
from functools import partial
from random import Random
from typing import Any

from grader.authoring import Check
from grader.authoring.cases import Case
from grader.exercises.shared.laws import answers_agree
from grader.exercises.shared.models import EXTREME, related_calls, reordered_rows
from grader.exercises.shared.numbers import SMALL, constructed, seeded

Builder = Callable[..., Any]

_FAINT_SIZES = [
    [0.05],
    [0.02, 0.05, 0.1],
    [0.03, 0.07, 0.2],
    [0.04, 0.06, 0.14],
    [0.025, 0.03, 0.035],
    [0.015, 0.03, 0.045],
]


def tiny_and_huge(build: Builder, always_try: Sequence[Case] = ()) -> Check:
    """`build` takes `wide`."""
    inputs = constructed(partial(build, wide=True), 6)
    return Check("handles tiny and huge numbers", inputs, always_try=always_try, cases=25)


def hundreds(build: Builder, of: str = "rows") -> Check:
    return Check(f"handles hundreds of {of}", seeded(build), cases=3)


def in_a_row(build: Builder, always_try: Sequence[Case] = (), cases: int = 6) -> Check:
    inputs = seeded(related_calls(build), SMALL)
    return Check("is right on similar calls in a row", inputs, always_try=always_try, cases=cases)


def faint_features(*rest: Any, y: Sequence[float] = (0, 1), signs: Sequence[int] = (1, 1)) -> Check:
    """Zeros are the optimum, and descent from anywhere else crawls. `rest` follows X and y.

    Each column has rows of its own, with these `signs` and labels `y`. So each is another chance
    for a random start to be left too far out, and which size shows that best depends on the rate.
    """
    cases = []
    for sizes in _FAINT_SIZES:
        X = [
            [sign * size if j == column else 0.0 for j in range(len(sizes))]
            for column, size in enumerate(sizes)
            for sign in signs
        ]
        cases.append((X, list(y) * len(sizes), *rest))
    return Check("converges when the features are small", always_try=cases)


def with_every_class(build: Builder, count: Callable[[Any], int] = lambda case: 2) -> Builder:
    """`build`, tried until its labels hold all `count(case)` classes, as real data would."""

    def build_whole(rng: Random, size: int) -> Any:
        while True:
            case = build(rng, size)
            y = next(each for each in case if type(each[0]) is int)
            if len(set(y)) == count(case):
                return case

    return build_whole


def missing_class(cases: Sequence[Case]) -> Check:
    return Check("handles a class that is missing from y", always_try=cases)


def any_row_order(build: Builder, law: Callable[..., bool] = answers_agree) -> Check:
    inputs = seeded(reordered_rows(build), 6)
    return Check("does not depend on the order of the rows", inputs, cases=6, law=law)


def stability(build: Builder, expect: Builder, always_try: Sequence[Case]) -> Check:
    """`build` and `expect` take `limit`."""
    return Check(
        "is stable for scores as large as ±1000",
        constructed(partial(build, limit=EXTREME), 8),
        always_try=always_try,
        expect=partial(expect, limit=EXTREME),
    )
