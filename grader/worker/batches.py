"""Replay a batch of cases against one function or class."""

from __future__ import annotations

import itertools
import marshal
import sys
from collections.abc import Callable, Iterator
from functools import cache, partial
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


@cache
def _forbid_fresh_entropy() -> None:
    """`Random()` and `seed()` then take their seed from the shared generator, and so repeat."""
    import random

    seed = random.Random.seed

    def seed_repeatably(self: random.Random, a: Any = None, version: int = 2) -> None:
        seed(self, random.getrandbits(64) if a is None else a, version)

    random.Random.seed = seed_repeatably  # type: ignore[method-assign]
    random.seed = partial(seed_repeatably, random.seed.__self__)  # type: ignore[attr-defined]


def take_over_chance() -> None:
    """For a worker only, before it loads code that uses chance."""
    _forbid_fresh_entropy()
    _seed(0)


def _reseeder(first: int) -> Callable[[], None]:
    seeds = itertools.count(first)
    return lambda: _seed(next(seeds))


def _seed(seed: int) -> None:
    if "random" in sys.modules:
        _seed_function("random")(seed)
    if "numpy.random" in sys.modules:
        _seed_function("numpy.random")(seed % 2**32)


@cache
def _seed_function(module: str) -> Any:
    """Kept from before any student code ran, since `random.seed = seed` overwrites it."""
    return sys.modules[module].seed
