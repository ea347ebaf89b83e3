"""How far sound and careless pipelines are from `TableClassifier`'s bar, over many tables.

python -m benchmarks.tables [--tables 200]
"""

import argparse
from collections import defaultdict
from random import Random

from grader.exercises.shared.fits import descend
from grader.exercises.tables import table_inputs as made_up
from reference import LogisticRegression
from reference.logistic import add_bias
from reference.multinomial import predict_class, softmax
from reference.tables import macro_f1

TREATMENTS = {
    "all scaled": {},
    "0s and 1s unscaled": {"texts": "raw"},
    "no categories": {"texts": "dropped"},
    "no scaling": {"numbers": "raw", "texts": "raw"},
}


def by_descent(X, labels, queries):
    """Softmax as the course teaches it: 500 steps from zeros, at the rate 1 / n."""
    classes = sorted(set(labels))

    def slopes(scores):
        by_class = zip(*map(softmax, zip(*scores)))
        return [[p - (t == c) for p, t in zip(row, labels)] for c, row in zip(classes, by_class)]

    W = descend(add_bias(X), len(classes), slopes, 1 / len(X))
    return [classes[predict_class(W, x)] for x in add_bias(queries)]


def predictions(table, treatment):
    ranked = made_up.neighbors(table.rows, table.labels, table.unseen, **treatment)
    for k in range(3, 10):
        yield "kNN, k from 3 to 9", made_up.votes(ranked, k)
        # The other way round, a tied vote goes to the label whose last voter is farthest.
        yield "kNN, k from 3 to 9", made_up.votes([each[:k][::-1] for each in ranked], k)
    X, queries = (made_up.encoded(table.rows, r, **treatment) for r in (table.rows, table.unseen))
    yield "softmax by descent", by_descent(X, table.labels, queries)
    yield "softmax, l2=1", LogisticRegression(l2=1).fit(X, table.labels).predict(queries)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tables", type=int, default=200)
    scores = defaultdict(list)
    for seed in range(parser.parse_args().tables):
        table = made_up.fair_table(Random(seed), 2 + seed % 3, untidy=seed % 4 == 0)
        for name, treatment in TREATMENTS.items():
            for model, said in predictions(table, treatment):
                scores[name, model].append(macro_f1(table.answers, said))
    print(f"Macro F1, against a bar of {made_up.BAR}: lowest, highest, and the share that clear it")
    for (name, model), found in scores.items():
        share = sum(score >= made_up.BAR for score in found) / len(found)
        print(f"{name:20}{model:20}{min(found):6.2f}{max(found):6.2f}{share:8.1%}")


if __name__ == "__main__":
    main()
