"""Replay a batch of cases against one function or class."""

from __future__ import annotations

import itertools
import marshal
import sys
from collections.abc import Callable, Iterator
from functools import cache, wraps
from types import MethodType
from typing import Any

from .calls import SEEDS_PER_CASE, perform

# Seeding `random` costs more than most calls do, so in a worker it waits for the first draw.
_waiting_seed: int | None = None
_can_wait = False


def replay(
    target: Callable[..., Any], calls: bytes, seed: int | None
) -> Iterator[tuple[list[Any], tuple[int, int] | None]]:
    """What `perform` gives for each case. With a seed, every run repeats."""
    cases = zip(marshal.loads(calls), marshal.loads(calls))
    for index, (steps, pristine) in enumerate(cases):
        reseed = None if seed is None else reseeder(seed + index * SEEDS_PER_CASE)
        yield perform(target, steps, pristine, reseed)


def take_over_chance() -> None:
    """For a worker only, before it loads code that uses chance."""
    if not _can_wait:
        _wrap_random()
    _seed(0)


def _wrap_random() -> None:
    """`Random()` and `seed()` then take their seed from the shared generator, and so repeat."""
    global _can_wait
    import random

    seed, shared = random.Random.seed, random.seed.__self__  # type: ignore[attr-defined]

    def seed_repeatably(self: random.Random, a: Any = None, version: int = 2) -> None:
        seed(self, random.getrandbits(64) if a is None else a, version)

    def seeded_first(draw: Callable[..., Any]) -> Callable[..., Any]:
        @wraps(draw)
        def drawing(_: object, /, *args: Any, **kwargs: Any) -> Any:
            global _waiting_seed
            if _waiting_seed is not None:
                seed(shared, _waiting_seed)
                _waiting_seed = None
            return draw(*args, **kwargs)

        return MethodType(drawing, shared)  # as the original is, so that no class binds it again

    seed(shared, 0)  # for a package that took its functions before now
    random.Random.seed = seed_repeatably  # type: ignore[method-assign]
    for name in random.__all__:
        if hasattr(shared, name):
            setattr(random, name, seeded_first(getattr(shared, name)))
    _can_wait = True


def reseeder(first: int) -> Callable[[], None]:
    """To call before each step. It seeds `random` and numpy."""
    seeds = itertools.count(first)
    return lambda: _seed(next(seeds))


def _seed(seed: int) -> None:
    global _waiting_seed
    if "numpy" in sys.modules:  # first, since this may import `random`
        _numpy_seed_function()(seed % 2**32)
    if _can_wait:
        _waiting_seed = seed
    elif "random" in sys.modules:
        sys.modules["random"].seed(seed)


@cache
def _numpy_seed_function() -> Any:
    """Kept from before any student code ran, since `np.random.seed = seed` overwrites it."""
    import random

    import numpy.random

    # `default_rng()` and `RandomState()` would ask the operating system for a seed here.
    vars(numpy.random.bit_generator)["randbits"] = lambda bits: random.getrandbits(bits)
    return numpy.random.seed
