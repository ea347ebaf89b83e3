"""The checks that most exercises on linear models share, made from an exercise's builder."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from grader.authoring import Check
from grader.authoring.cases import Case
from grader.exercises.shared.laws import answers_agree
from grader.exercises.shared.models import EXTREME, related_calls, reordered_rows
from grader.exercises.shared.numbers import SMALL, constructed, seeded

Builder = Callable[..., Any]


def tiny_and_huge(build: Builder, always_try: Sequence[Case] = ()) -> Check:
    """`build` takes `wide`."""
    inputs = constructed(partial(build, wide=True), 6)
    return Check("handles tiny and huge numbers", inputs, always_try=always_try, cases=25)


def hundreds(build: Builder, of: str = "rows") -> Check:
    return Check(f"handles hundreds of {of}", seeded(build), cases=3)


def in_a_row(build: Builder, always_try: Sequence[Case] = (), cases: int = 6) -> Check:
    inputs = seeded(related_calls(build), SMALL)
    return Check("is right on similar calls in a row", inputs, always_try=always_try, cases=cases)


def faint_features(*rest: Any, y: Sequence[float] = (0, 0, 1, 1)) -> Check:
    """Zeros are the optimum, and descent from anywhere else crawls. `rest` follows X and y."""
    X = [[0.05], [-0.05], [0.05], [-0.05]]
    return Check("converges when the features are small", always_try=[(X, list(y), *rest)])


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
