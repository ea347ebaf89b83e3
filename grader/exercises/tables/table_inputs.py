"""Made-up tables on which a sound pipeline is all but perfect, and a careless one is far off.

A table's rows fall in three or four groups. Two columns of numbers tell low groups from high ones,
a column of text tells the rest apart, and a useless column of huge numbers drowns both unless the
columns are scaled. Straight lines separate the labels, so softmax does as well as kNN.
Within a label the columns are independent, so naive Bayes does too.
`python -m benchmarks.tables` measures the room on each side of the bar.
"""

import math
from collections import Counter
from dataclasses import dataclass
from functools import cache
from random import Random
from typing import Any, Self

from grader.authoring import Expectation, Method, New, Script, require, satisfying
from grader.exercises.tables import laws
from reference.metrics import Confusion
from reference.selection import column_stats, standardize
from reference.tables import encode_column, macro_f1

Row = dict[str, str]
Scales = list[tuple[float, float]]

BAR = 0.8
SOUND, CARELESS = 0.93, 0.72  # what each kind of pipeline must stay above, and below
TRAINING_ROWS, UNSEEN_ROWS = 12, 10  # in each group

# For each number of labels, the groups as (level, category, label).
_GROUPS = {
    2: [(-1, 0, 0), (1, 0, 0), (-1, 1, 1), (1, 1, 1)],
    3: [(-1, 0, 0), (1, 0, 1), (1, 1, 2)],
    4: [(-1, 0, 0), (1, 0, 1), (1, 1, 2), (-1, 2, 3)],
}
_LABELS = [["ash", "elm", "oak", "yew"], ["A", "B", "C", "D"], ["0", "1", "2", "3"]]
_NUMBER_NAMES = ["age", "mass", "depth", "pH", "width", "rain", "dose", "top speed"]
_USELESS_NAMES = ["cost", "area", "cells", "light"]
_TEXTS = {
    "soil": ["clay", "sand", "peat"],
    "side": ["north", "east", "west"],
    "size": ["S", "M", "XL"],
    "plot": ["2a", "2b", "10 c"],
}
# (middle, unit). With the first a gap is far from 0, and the last is written with an exponent.
_SCALES = [(170.0, 4.0), (0.0, 1.0), (-20.0, 5.0), (0.5, 0.02), (5e-5, 1e-5)]
FAR_FROM_ZERO = [(170.0, 4.0), (0.5, 0.02)]  # dividing these by their size is not enough


@dataclass
class Table:
    rows: list[Row]
    labels: list[str]
    unseen: list[Row]
    answers: list[str]
    typical: list[tuple[Row, str]]  # the middle of each group


def table(rng: Random, n_labels: int, untidy: bool = False, scales: Scales = _SCALES) -> Table:
    """With `untidy`, there is a constant column of each kind, and one of nothing but gaps."""
    groups, labels = _GROUPS[n_labels], rng.sample(rng.choice(_LABELS), n_labels)
    (first, second), useless = rng.sample(_NUMBER_NAMES, 2), rng.choice(_USELESS_NAMES)
    text, categories = rng.choice(list(_TEXTS.items()))
    categories, scales = rng.sample(categories, 3), rng.sample(scales, 2)
    constants = {"year": "2020", "lab": "main", "note": ""} if untidy else {}
    names = [first, second, useless, text, *constants]
    rng.shuffle(names)

    def row(level: int, category: int, place: float, spread: float = 0.3) -> Row:
        cells = {useless: str(round(1e6 + 8e6 * place)), text: categories[category], **constants}
        for name, (middle, unit) in zip((first, second), scales):
            cells[name] = f"{middle + unit * (level + rng.uniform(-spread, spread)):.4g}"
        return {name: cells[name] for name in names}

    def sample(count: int) -> list[tuple[Row, str]]:
        """The useless column is spread evenly over each group, so that chance gives it no use."""
        found = []
        for level, category, label in groups:
            rows = [row(level, category, (i + rng.random()) / count) for i in range(count)]
            rng.choice(rows)[rng.choice((first, second, useless))] = ""
            found += [(each, labels[label]) for each in rows]
        rng.shuffle(found)
        return found

    training, unseen = sample(TRAINING_ROWS), sample(UNSEEN_ROWS)
    if rng.randrange(2):
        training.sort(key=lambda pair: pair[1])
    # One look at the first row does not tell a column's kind.
    training[0][0][rng.choice((text, first, second))] = ""
    if untidy:
        unseen[0][0]["lab"], unseen[1][0]["lab"], unseen[2][0]["year"] = "annex", "", ""
    typical = [(row(level, category, 0.5, 0.0), labels[label]) for level, category, label in groups]
    rows, y = map(list, zip(*training))
    queries, answers = map(list, zip(*unseen))
    return Table(rows, y, queries, answers, typical)


def _is_text(rows: list[Row], name: str) -> bool:
    return any(row[name] in words for row in rows for words in (*_TEXTS.values(), ["main"]))


def encoded(
    train: list[Row], rows: list[Row], *, numbers: str = "scaled", texts: str = "scaled"
) -> list[list[float]]:
    """`rows` as numbers. Each kind of column is "scaled", "raw" or "dropped"."""
    X: list[list[float]] = [[] for _ in rows]
    for name in train[0]:
        treatment = texts if _is_text(train, name) else numbers
        if treatment == "dropped":
            continue
        known, values = ([row[name] or None for row in each] for each in (train, rows))
        part = encode_column(known, values)
        if treatment == "scaled":
            part = standardize(part, *column_stats(encode_column(known, known)))
        for x, more in zip(X, part):
            x += more
    return X


def neighbors(
    train: list[Row], labels: list[str], rows: list[Row], **treatment: str
) -> list[list[str]]:
    """For each row, the training labels from the nearest to the farthest."""
    both = encoded(train, train + rows, **treatment)
    return [
        [label for _, label in sorted(zip([math.dist(x, query) for x in both], labels))]
        for query in both[len(train) :]
    ]


def votes(ranked: list[list[str]], k: int) -> list[str]:
    return [Counter(labels[:k]).most_common(1)[0][0] for labels in ranked]


def _knn_scores(made: Table, **treatment: str) -> list[float]:
    ranked = neighbors(made.rows, made.labels, made.unseen, **treatment)
    return [macro_f1(made.answers, votes(ranked, k)) for k in (3, 5, 7, 9)]


def is_fair(made: Table) -> bool:
    """kNN is far above the bar with the 0s and 1s scaled or not, and far below it if careless."""
    sound = ({"texts": "scaled"}, {"texts": "raw"})
    careless = ({"texts": "dropped"}, {"numbers": "raw", "texts": "raw"})
    if _group_labels(made.rows, made.labels, made.unseen) != made.answers:
        return False
    return all(min(_knn_scores(made, **each)) >= SOUND for each in sound) and all(
        max(_knn_scores(made, **each)) <= CARELESS for each in careless
    )


def fair_table(rng: Random, n_labels: int, **options: Any) -> Table:
    while not is_fair(made := table(rng, n_labels, **options)):
        pass
    return made


def _fit(variable: str, made: Table) -> Method:
    return Method(f"{variable}.fit", made.rows, made.labels)


def _predict(variable: str, made: Table) -> Method:
    return Method(f"{variable}.predict", made.unseen)


def used_once(rng: Random, n_labels: int, **options: Any) -> Script:
    made = fair_table(rng, n_labels, **options)
    return Script(New("model"), _fit("model", made), _predict("model", made))


def ordinary(rng: Random, _size: int) -> Script:
    return used_once(rng, rng.randint(2, 4))


def untidy(rng: Random, _size: int) -> Script:
    return used_once(rng, rng.randint(2, 3), untidy=True)


def row_by_row(rng: Random, _size: int) -> Script:
    made = fair_table(rng, 3)
    calls = [Method("model.predict", [row]) for row, _ in made.typical]
    return Script(New("model"), _fit("model", made), *calls)


def refitted(rng: Random, _size: int) -> Script:
    old, new = fair_table(rng, 3), fair_table(rng, 2)
    uses = [step("model", made) for made in (old, new) for step in (_fit, _predict)]
    return Script(New("model"), *uses)


def side_by_side(rng: Random, _size: int) -> Script:
    tables = {"first": fair_table(rng, 2), "second": fair_table(rng, 3)}
    uses = [step(name, made) for step in (_fit, _predict) for name, made in tables.items()]
    return Script(*map(New, tables), *uses)


@cache
def _worth(rows: int, others: int, n_labels: int) -> list[list[float]]:
    """A label's part of the macro F1, by how many rows it misses and how many it claims wrongly."""
    return [
        [
            Confusion(rows - missed, missed, alarms, 0).f1() / n_labels
            for alarms in range(others + 1)
        ]
        for missed in range(rows + 1)
    ]


class FairClassifier:
    """Knows how the tables are made, and so each unseen row's label: that of its group."""

    def fit(self, rows: list[Row], labels: list[str]) -> Self:
        self.rows, self.labels = rows, labels
        return self

    def predict(self, rows: list[Row]) -> Expectation | list[str]:
        answers = _group_labels(self.rows, self.labels, rows)
        if len(rows) == 1:
            return answers
        counts = Counter(answers)
        require(counts.keys() == set(self.labels))
        worth = {label: _worth(n, len(rows) - n, len(counts)) for label, n in counts.items()}
        text = f"labels whose macro F1 is at least {BAR}"
        return satisfying(laws.reaches_the_bar, answers, worth, BAR, example=answers, text=text)


def _group_labels(train: list[Row], labels: list[str], rows: list[Row]) -> list[str]:
    """The label of the nearest training row without a gap, with the useless column left out."""
    useful = [name for name in train[0] if name in _TEXTS or name in _NUMBER_NAMES]
    whole = [i for i, row in enumerate(train) if all(row[name] for name in useful)]
    kept = [{name: row[name] for name in useful} for row in [*(train[i] for i in whole), *rows]]
    ranked = neighbors(kept[: len(whole)], [labels[i] for i in whole], kept[len(whole) :])
    return votes(ranked, 1)
