"""Points, labels and distances for kNN, and the tests of what makes a query fair."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from itertools import pairwise
from random import Random
from typing import Any, NamedTuple

from hypothesis import strategies as st

from grader.authoring import Script, Source

Distance = Callable[[Any, Any], float]
Targets = Callable[[Random, int], list[Any]]

EUCLIDEAN = Source("math.dist")
SQUARED = Source("lambda a, b: math.dist(a, b) ** 2")
CUBED = Source("lambda a, b: math.dist(a, b) ** 3")
# Under these two, different points can be at distance 0.
LAST_COLUMN = Source("lambda a, b: abs(a[-1] - b[-1])")
TOTAL = Source("lambda a, b: abs(sum(a) - sum(b))")
STRETCHED = Source("lambda a, b: math.hypot(a[0] - b[0], 4 * (a[-1] - b[-1]))")
VECTOR_DISTANCES = [EUCLIDEAN, LAST_COLUMN, TOTAL, STRETCHED, SQUARED]

LENGTH = Source("lambda a, b: abs(len(a) - len(b))")
LETTERS = Source("lambda a, b: len(set(a) ^ set(b))")
CODES = Source("lambda a, b: abs(sum(map(ord, a)) - sum(map(ord, b)))")


def shaped(build: Callable[..., Any], *settings: st.SearchStrategy[Any]) -> st.SearchStrategy[Any]:
    """`build(rng, *settings)`. Hypothesis draws the settings, and `rng` fills in the rest."""
    return st.tuples(*settings, st.integers(0, 2**32)).map(
        lambda drawn: build(Random(repr(drawn)), *drawn[:-1])
    )


def apart(ascending: Iterable[float]) -> bool:
    """Whether no two of the distances are equal or close."""
    return all(far - near > 2e-6 * far for near, far in pairwise(ascending))


def leaders(votes: Iterable[Any]) -> list[Any]:
    """The most frequent labels."""
    counts = Counter(votes)
    most = max(counts.values())
    return [label for label, count in counts.items() if count == most]


def by_distance(gaps: Sequence[float]) -> list[int]:
    return sorted(range(len(gaps)), key=gaps.__getitem__)


def labels(rng: Random, n: int) -> list[Any]:
    """Two or more classes, numbered from 0. Other labels have checks of their own."""
    classes = range(min(n, rng.choice([2, 2, 3, 3, 4, 5])))
    y = [*classes, *rng.choices(classes, k=n - len(classes))]
    rng.shuffle(y)
    return y


def values(rng: Random, n: int) -> list[float]:
    low, high, unit = rng.choice([(0, 5, 1), (-9, 9, 1), (1, 99, 1), (-99, 99, 10), (0, 999, 1000)])
    return [rng.randint(low, high) / unit for _ in range(n)]


def vectors(rng: Random, n: int, width: int) -> list[list[float]]:
    reach, unit = rng.choice([(40, 1), (99, 1), (99, 10), (99, 100)]) if n < 20 else (99_999, 100)
    return [[rng.randint(-reach, reach) / unit for _ in range(width)] for _ in range(n)]


def words(rng: Random, n: int) -> list[str]:
    return ["".join(rng.choices("abcxyzAB é猫", k=rng.randint(0, 6))) for _ in range(n)]


def break_vote_ties(rng: Random, y: list[Any], ballots: Sequence[Sequence[int]]) -> None:
    """Relabel rows until each list of voting rows has one winner, or give up."""
    for _ in range(20):
        tied = [(rows, top) for rows in ballots if len(top := leaders(y[i] for i in rows)) > 1]
        if not tied:
            return
        rows, top = rng.choice(tied)
        y[rng.choice([i for i in rows if y[i] != top[0]])] = top[0]


class Query(NamedTuple):
    X: list[Any]
    y: list[Any]
    query: Any
    k: int
    distance: Source


def _untied(X: list[Any], query: Any, distance: Source) -> list[Any]:
    """One point at each distance but 0, so that a mistake about ties costs only their check."""
    return [point for gap, point in {distance(x, query): x for x in X}.items() if gap > 1e-6]


class Queries:
    """The kinds of input for one exercise, whose `y` comes from `targets`, if it takes one."""

    def __init__(self, targets: Targets | None, *, one_winner: bool = False) -> None:
        self._takes_y = targets is not None
        self._targets = targets or labels
        self._one_winner = one_winner
        shapes = st.integers(1, 4), st.sampled_from(VECTOR_DISTANCES)
        self.ordinary = self._calls(self._ordinary, st.integers(2, 12), *shapes)
        self.tied = self._calls(self._tied, st.integers(2, 9), *shapes)
        self.strings = self._calls(self._strings, st.integers(2, 8))
        self.extreme = self._calls(self._extreme, st.integers(2, 7))
        self.large = self._calls(self._large, st.integers(20, 400))
        self.reordered = shaped(self._reordered, st.integers(3, 8))
        self.related = shaped(self._related, st.integers(4, 8))

    def arguments(self, X: Any, y: Any, query: Any, k: int, distance: Source) -> tuple[Any, ...]:
        return (X, y, query, k, distance) if self._takes_y else (X, query, k, distance)

    def example(self, line: Sequence[float], k: int, y: Sequence[Any] = ()) -> tuple[Any, ...]:
        """Points on a line, with the query at 0."""
        targets = list(y) or self._targets(Random(len(line)), len(line))
        return self.arguments([[float(x)] for x in line], targets, [0.0], k, EUCLIDEAN)

    def crowd(self, n: int, k: int) -> tuple[Any, ...]:
        """`n` points, of which the last is the nearest and the first is the next."""
        X, y, query, _, distance = self._large(Random(n + k), n)
        gaps = [distance(point, query) for point in X]
        nearest, second = by_distance(gaps)[:2]
        rest = [point for i, point in enumerate(X) if i not in (nearest, second)]
        return self.arguments([X[second], *rest, X[nearest]], y, query, k, distance)

    def _calls(self, build: Callable[..., Query], *settings: Any) -> st.SearchStrategy[Any]:
        return shaped(build, *settings).map(lambda query: self.arguments(*query))

    def _ordinary(self, rng: Random, n: int, width: int, distance: Source) -> Query:
        """No two distances are equal, none is 0, and k < n."""
        while True:
            query, *X = vectors(rng, n + 1, width)
            gaps = [distance(point, query) for point in X]
            if apart(sorted([0.0, *gaps])) and min(gaps) > 1e-6:
                break
        y, k = self._targets(rng, n), rng.randint(1, n - 1)
        if self._one_winner:
            break_vote_ties(rng, y, [by_distance(gaps)[:k]])
        return Query(X, y, query, k, distance)

    def _tied(self, rng: Random, n: int, width: int, distance: Source) -> Query:
        reach = 2 if width == 1 else 1
        query, *X = (
            [float(rng.randint(-reach, reach)) for _ in range(width)] for _ in range(n + 1)
        )
        for _ in range(rng.randrange(3)):
            X[rng.randrange(n)] = list(rng.choice([query, rng.choice(X)]))
        return Query(X, self._targets(rng, n), query, rng.randint(1, n), distance)

    def _strings(self, rng: Random, n: int) -> Query:
        distance = rng.choice([LENGTH, LETTERS, CODES])
        X: list[str] = []
        while len(X) < 2:
            query, *points = words(rng, n + 3)
            X = _untied(points, query, distance)[:n]
        return Query(X, self._targets(rng, len(X)), query, rng.randint(1, len(X) - 1), distance)

    def _extreme(self, rng: Random, n: int) -> Query:
        """Distances that are all tiny, all huge, of every size, or nearly equal."""
        steps = rng.sample(range(1, 10), n)
        line, distance = rng.choice(
            [
                ([step / 1e6 for step in steps], EUCLIDEAN),
                ([step / 1e5 for step in steps], SQUARED),
                ([step * 1e7 for step in steps], rng.choice([EUCLIDEAN, SQUARED, CUBED])),
                ([step * 10.0 ** rng.randint(0, 7) for step in steps], EUCLIDEAN),
                ([(400_000 + step) / rng.choice([4e5, -4e5]) for step in steps], EUCLIDEAN),
            ]
        )
        X = [[x] for x in line]
        return Query(X, self._targets(rng, n), [0.0], rng.randint(1, n), distance)

    def _large(self, rng: Random, n: int) -> Query:
        query, *X = vectors(rng, n + 1, rng.choice([1, 2, 3, 12]))
        distance = rng.choice([EUCLIDEAN, STRETCHED])
        X = _untied(X, query, distance)
        k = rng.choice([rng.randint(1, 15), rng.randint(1, len(X) - 1)])
        return Query(X, self._targets(rng, len(X)), query, k, distance)

    def _reordered(self, rng: Random, n: int) -> Script:
        first = self._ordinary(rng, n, 2, EUCLIDEAN)
        second = first._replace(X=first.X[::-1], y=first.y[::-1])
        return Script(self.arguments(*first), self.arguments(*second))

    def _related(self, rng: Random, n: int) -> Script:
        """One call, then the same with each argument changed in turn."""
        first, other = (self._ordinary(rng, n, 2, STRETCHED) for _ in range(2))
        moved = [first.X[0], *first.X[-2:0:-1], first.X[-1]]
        changes: list[dict[str, Any]] = [
            {"k": first.k % (n - 1) + 1},
            {"k": first.k - 1 or n - 1},
            {"distance": TOTAL},
            {"query": [first.query[0], first.X[0][1] + 0.25]},
            {"X": moved},
            {"y": first.y[1:] + first.y[:1]},
            {"y": other.y},
        ]
        calls = [first]
        for change in rng.sample(changes, 4):
            call = first._replace(**change)
            if len(_untied(call.X, call.query, call.distance)) == n:
                calls += [call, first]
        return Script(*(self.arguments(*call) for call in calls))
