"""Replay a batch of cases against one function or class."""

from __future__ import annotations

import itertools
import marshal
import sys
from collections.abc import Callable, Iterator
from typing import Any

from .calls import SEEDS_PER_CASE, perform


def replay(
    target: Callable[..., Any], calls: bytes, seed: int | None
) -> Iterator[tuple[list[Any], tuple[int, int] | None]]:
    """What `perform` gives for each case. With a seed, `random` is reseeded before each call."""
    cases = zip(marshal.loads(calls), marshal.loads(calls))
    for index, (steps, pristine) in enumerate(cases):
        reseed = None if seed is None else _reseeder(seed + index * SEEDS_PER_CASE)
        yield perform(target, steps, pristine, reseed)


def _reseeder(first: int) -> Callable[[], None]:
    seeds = itertools.count(first)

    def reseed() -> None:
        seed = next(seeds)
        if random := sys.modules.get("random"):
            random.seed(seed)
        if numpy_random := sys.modules.get("numpy.random"):
            numpy_random.seed(seed % 2**32)

    return reseed
