"""Scores, thresholds and class weights. The builders take `(rng, size)`: see `numbers`.

Scores and thresholds are built from whole-number ranks, which a `Scale` turns into floats. Scores
take odd ranks, so a threshold of even rank equals none of them.
"""

from collections.abc import Callable, Sequence
from random import Random
from typing import Any, NamedTuple

from grader.authoring import Script
from grader.exercises.shared.models import MILD, weights_and_rows
from grader.exercises.shared.numbers import SMALL, Matrix, Vector, row_count, wide_number
from reference.imbalance import Ranking

Labels = list[int]
Builder = Callable[[Random, int], tuple[Any, ...]]


class Scale(NamedTuple):
    """Rank r, from 0 to 2 * `levels`, is the number (`lowest` + r) / `divisor`."""

    lowest: int
    divisor: float
    levels: int

    def at(self, ranks: Sequence[int]) -> Vector:
        return [(self.lowest + rank) / self.divisor for rank in ranks]


class Kind(NamedTuple):
    """The scales to choose from, and whether scores may equal each other or a threshold."""

    scales: Sequence[Scale]
    ties: bool = False


_SHORT = [Scale(-3, 2, 6), Scale(-4, 2, 6), Scale(0, 10, 6)]
_PLAIN = [
    Scale(0, 100, 50),
    Scale(-50, 10, 50),
    Scale(-51, 4, 50),
    Scale(-110, 10, 50),
    Scale(10, 10, 50),
    Scale(-100_000, 100_000, 100_000),
]
ORDINARY = Kind(_PLAIN)
TIED = Kind([*_SHORT, *_PLAIN], ties=True)
# Neighbouring ranks are always more than 2e-6 apart, relative.
EXTREME = Kind(
    [
        Scale(400_000, 400_000, 12),
        Scale(-400_024, 800_000, 12),
        Scale(100_000, 1e11, 12),
        Scale(-12, 1e6, 12),
        Scale(38, 1, 12),
        Scale(-1000, 1, 12),
        Scale(-12, 1 / 2**22, 12),
        Scale(380_000, 1 / 256, 12),
        Scale(-390_000, 1 / 256, 12),
    ]
)
_CLASS_WEIGHTS = (1.0, 2.0, 3.0, 0.5, 1.5, 0.25, 0.1, 0.9, 0.625, 2.5, 10.0, 99.0, 0.505051, 0.01)
_ROOMY = Scale(-1000, 1000, 1000)


def both_classes(rng: Random, n_rows: int) -> Labels:
    """Labels in random order, often lopsided."""
    pool = rng.choice(([0, 1], [0, 1], [0, 0, 0, 1], [0, 1, 1, 1], [0] * 9 + [1]))
    y = [0, 1, *(rng.choice(pool) for _ in range(n_rows - 2))]
    rng.shuffle(y)
    return y


def labels_alone(rng: Random, size: int) -> tuple[Labels]:
    return (both_classes(rng, row_count(rng, size + 2, least=2)),)


def _ranked_rows(rng: Random, size: int, kind: Kind) -> tuple[Labels, list[int], Scale]:
    n = row_count(rng, size + 1, least=2 if size <= SMALL else 4)
    scale = rng.choice(_SHORT if size <= SMALL and kind is ORDINARY else kind.scales)
    scale = scale if kind.ties or n <= scale.levels else _ROOMY
    n_distinct = min(rng.randint(1 + (n > 3), n * 2 // 3), scale.levels, 20) if kind.ties else n
    ranks = rng.sample(range(1, 2 * scale.levels, 2), n_distinct)
    ranks += [rng.choice(ranks) for _ in range(n - n_distinct)]
    # The scores may rank the classes well, badly, or backwards.
    skill = rng.choice((0, 3, 3, 6, 6, -3))
    y = sorted(both_classes(rng, n), key=lambda label: skill * label + rng.randrange(10))
    rows = list(zip(y, sorted(ranks)))
    if (order := rng.randrange(10)) < 8:
        rng.shuffle(rows)
    y, ranks = map(list, zip(*rows[:: -1 if order == 9 else 1]))
    return y, ranks, scale


def labelled(rng: Random, size: int, kind: Kind = ORDINARY) -> tuple[Labels, Vector]:
    y, ranks, scale = _ranked_rows(rng, size, kind)
    return y, scale.at(ranks)


def with_tau(rng: Random, size: int, kind: Kind = ORDINARY) -> tuple[Vector, float]:
    _, ranks, scale = _ranked_rows(rng, size, kind)
    [tau] = scale.at([rng.choice(ranks) + (0 if kind.ties else rng.choice((1, -1)))])
    return scale.at(ranks), tau


def _with_candidates(rng: Random, size: int, kind: Kind) -> tuple[Labels, Vector, Vector]:
    """Without ties, every candidate finds a real 1, so that no ratio needs a guard."""
    y, ranks, scale = _ranked_rows(rng, size, kind)
    if kind.ties:
        pool = {*ranks, rng.choice(ranks) + 1, rng.choice(ranks) - 1}
    else:
        highest = max(rank for rank, label in zip(ranks, y) if label)
        pool = {rank - 1 for rank in ranks if rank <= highest} | {rng.randrange(0, highest, 2)}
    count = min(len(pool), rng.randint(2, max(SMALL, min(size, 12))) + (size > SMALL))
    return y, scale.at(ranks), scale.at(rng.sample(sorted(pool), count))


def with_metric(
    rng: Random, size: int, kind: Kind = ORDINARY
) -> tuple[Labels, Vector, Vector, str]:
    return *_with_candidates(rng, size, kind), rng.choice(("accuracy", "f1"))


def with_floor(
    rng: Random, size: int, kind: Kind = ORDINARY
) -> tuple[Labels, Vector, Vector, float]:
    """The floor is a little under some candidate's specificity, if any is above 0."""
    y, scores, candidates = _with_candidates(rng, size, kind)
    return y, scores, candidates, _floor(rng, y, scores, candidates)


def _floor(rng: Random, y: Labels, scores: Vector, candidates: Vector) -> float:
    counts = Ranking(y, scores).confusion
    cleared = [tn for tau in candidates if (tn := counts(tau).tn)] or [0]
    grain = 10 if y.count(0) < 5 else 100 if y.count(0) < 50 else 1000
    return max(0, (rng.choice(cleared) * grain - 1) // y.count(0)) / grain


def with_floor_met_exactly(rng: Random, size: int) -> tuple[Labels, Vector, Vector, float]:
    """There are 2, 4 or 8 real 0s, so every specificity is an exact float."""
    zeros = rng.choice((2, 4, 4, 8))
    y = [0] * zeros + [1] * rng.randint(2, size)
    rng.shuffle(y)
    scale = rng.choice(_PLAIN)
    ranks = rng.sample(range(1, 2 * scale.levels, 2), len(y))
    candidates = [0, *(rank + 1 for rank in ranks)]
    rng.shuffle(candidates)
    return y, scale.at(ranks), scale.at(candidates), rng.randint(1, zeros) / zeros


def close_calls(false_alarms: int) -> list[tuple[Labels, Vector, Vector]]:
    """Two candidates, in both orders, that differ only on the last 3 of some 600 rows.

    With 49 or 51 false alarms, their F1 scores agree to four decimals.
    """
    groups = [(1, 3.0, 100), (0, 3.0, false_alarms), (1, 1.0, 49), (0, 1.0, 400)]
    groups += [(1, 2.0, 1), (0, 2.0, 2)]
    y = [label for label, _, count in groups for _ in range(count)]
    scores = [score for _, score, count in groups for _ in range(count)]
    return [(y, scores, [2.5, 1.5]), (y, scores, [1.5, 2.5])]


def in_a_row(build: Builder, *others: Any) -> Callable[[Random, int], Script]:
    """A builder of calls that each differ from the first in one argument.

    Each list has two entries swapped, candidates are withdrawn, and the last argument is replaced
    by each of `others`.
    """

    def build_script(rng: Random, size: int) -> Script:
        first = build(rng, size)
        changes = [(at, _swapped(rng, each)) for at, each in enumerate(first) if type(each) is list]
        changes += [(len(first) - 1, other) for other in others]
        if len(first) == 4:
            changes += [(2, first[2][:1]), (2, first[2][-1:])][: rng.randint(0, 2)]
        altered = [(*first[:at], new, *first[at + 1 :]) for at, new in changes]
        return Script(*(call for other in altered for call in (first, other)))

    return build_script


def _swapped(rng: Random, values: list[Any]) -> list[Any]:
    """`values` with the last one changing places with a different one, if there is any."""
    result = list(values)
    at = rng.choice([at for at, value in enumerate(values) if value != values[-1]] or [-1])
    result[at], result[-1] = result[-1], result[at]
    return result


def reordered_and_stretched(rng: Random, size: int) -> Script:
    """Some rows, the same in another order, and the same with their scores' order kept."""
    y, ranks, scale = _ranked_rows(rng, size, ORDINARY)
    order = rng.sample(range(len(y)), len(y))
    places = [sorted(ranks).index(rank) for rank in ranks]
    return Script(
        (y, scale.at(ranks)),
        ([y[i] for i in order], scale.at([ranks[i] for i in order])),
        (y, [place * place / 10 for place in places]),
    )


def weighted_model(
    rng: Random, size: int, limit: float = MILD, wide: bool = False
) -> tuple[Vector, Matrix, Labels, Vector]:
    """(w, X, y, class_weights). With `wide`, the class weights too are tiny or huge."""
    [w], X = weights_and_rows(rng, size, 1, row_count(rng, size, least=2), limit, wide)
    if wide:
        weights = [abs(wide_number(rng)) or 1.0 for _ in range(2)]
    else:
        weights = [rng.choice(_CLASS_WEIGHTS[: 6 if size <= SMALL else None]) for _ in range(2)]
    return w, X, both_classes(rng, len(X)), weights
