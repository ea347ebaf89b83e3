"""The checks on kNN labels other than 0, 1, 2 and so on. They rename those of ordinary cases."""

from collections.abc import Sequence
from itertools import cycle
from typing import Any

from hypothesis import strategies as st

from grader.authoring import Check, Method, Script
from grader.authoring.cases import Case

_NAMES: dict[str, list[list[Any]]] = {
    "takes labels that are strings": [
        ["a", "b", "c", "d", "e"],
        ["M", "L", "XL", "S", "XS"],
        ["cat", "Cat", "dog", "émeu", "cat "],
        ["1", "10", "", "01", "0"],
    ],
    "takes any ints as labels, negative or far apart": [
        [-1, 1, 0, 2, -2],
        [-2, -1, 1000, 0, 7],
        [3, 10, 25, 4, 99],
        [1, 2, 3, 4, 5],
    ],
}


def label_checks(inputs: st.SearchStrategy[Any], examples: Sequence[Case]) -> list[Check]:
    """`inputs` and `examples` have up to five classes, in the second argument of a call or fit."""
    return [
        Check(
            name,
            st.builds(_renamed, inputs, st.sampled_from(options).flatmap(st.permutations)),
            always_try=list(map(_renamed, examples, cycle(options))),
            cases=16,
        )
        for name, options in _NAMES.items()
    ]


def _renamed(case: Any, names: Sequence[Any]) -> Any:
    if isinstance(case, Script):
        return Script(*(_renamed(call, names) for call in case.calls))
    if isinstance(case, tuple):
        X, y, *rest = case
        return X, [names[label] for label in y], *rest
    if case.method == "fit":
        return Method(f"{case.variable}.fit", *_renamed(case.args, names))
    return case
