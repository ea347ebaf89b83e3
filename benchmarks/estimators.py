"""CPU time of `reference` beside scikit-learn, and its growth at ten times the rows.

    python -m benchmarks.estimators [WORD]

WORD keeps only the tasks whose name holds it. Each figure is the best of several runs, taken in
turns. scikit-learn gets one thread, since idle threads would count against its CPU time.
"""

import json
import os
import subprocess
import sys
import tempfile
import tracemalloc
import warnings
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from sklearn import datasets, neighbors  # noqa: F401  (loads the thread pools that are limited)
from threadpoolctl import threadpool_limits

from benchmarks.timing import ROOT, cpu_used

ROUNDS = 5
Data = dict[str, Any]


class Side(NamedTuple):
    """One library's way to do a task: untimed setup, then the timed statement."""

    setup: str
    run: str


class Task(NamedTuple):
    name: str
    data: str
    ours: Side
    theirs: Side
    target: float  # their time over ours should be at least this


def make_data(kind: str, factor: int = 1) -> Data:
    """Seeded inputs as lists, with `factor` times the usual rows and queries."""
    rng = np.random.default_rng(0)
    if kind in ("iris", "breast_cancer"):
        X, y = getattr(datasets, f"load_{kind}")(return_X_y=True)
        if factor > 1:  # noisy copies, because exact ones would all be each other's neighbours
            X, y = np.tile(X, (factor, 1)), np.tile(y, factor)
            X *= rng.normal(1, 0.05, X.shape)
        return {"X": X.tolist(), "y": y.tolist(), "one": X[:1].tolist()}
    if kind == "credit":  # student, balance and income, in their own units
        student = rng.random(10_000 * factor) < 0.3
        balance = np.maximum(0, rng.normal(770 + 220 * student, 470))
        income = rng.normal(40_000 - 22_000 * student, 9_000)
        y = 0.0057 * balance - 0.65 * student - 10.8 + rng.logistic(size=len(student)) > 0
        return {"X": np.c_[student, balance, income].tolist(), "y": y.astype(int).tolist()}
    n, d = map(int, kind.split("x"))
    X, queries = rng.normal(size=(n * factor, d)), rng.normal(size=(n * factor // 10, d))
    scores = X @ np.linspace(1.0, 2.0, d) - 1
    y = (scores + rng.logistic(size=len(X)) > 0).astype(int)
    named = {"X": X, "y": y, "queries": queries, "one": queries[:1], "scores": scores}
    return {name: a.tolist() for name, a in (named | {"guess": (scores > 0).astype(int)}).items()}


LOGISTIC = "from reference import LogisticRegression"
SK_LOGISTIC = "from sklearn.linear_model import LogisticRegression"
KNN = "from reference import KNNClassifier\nmodel = KNNClassifier(5, scale=False)"
SK_KNN = "from sklearn.neighbors import KNeighborsClassifier\nmodel = KNeighborsClassifier(5)"
FIT = (
    Side(LOGISTIC, "LogisticRegression().fit(X, y)"),
    Side(SK_LOGISTIC, "LogisticRegression(C=float('inf')).fit(X, y)"),
)
FIT_L2 = (
    Side(LOGISTIC, "LogisticRegression(l2=1).fit(X, y)"),
    Side(SK_LOGISTIC, "LogisticRegression().fit(X, y)"),
)
SEARCH = (
    Side(KNN, "model.fit(X, y).predict(queries)"),
    Side(SK_KNN, "model.fit(X, y).predict(queries)"),
)
CHOOSE_K = (
    Side(
        "from reference.selection import choose_k, k_fold",
        "choose_k(X, y, range(1, 26), k_fold(len(y), 5), 'l2')",
    ),
    Side(
        f"{SK_KNN}\nfrom sklearn.model_selection import GridSearchCV",
        "GridSearchCV(model, {'n_neighbors': range(1, 26)}, cv=5).fit(X, y)",
    ),
)
ONE_LOGISTIC = (
    Side(f"{LOGISTIC}\nmodel = LogisticRegression().fit(X, y)", "model.predict(one)"),
    Side(f"{SK_LOGISTIC}\nmodel = LogisticRegression().fit(X, y)", "model.predict(one)"),
)
ONE_KNN = (
    Side(f"{KNN}.fit(X, y)", "model.predict(one)"),
    Side(f"{SK_KNN}.fit(X, y)", "model.predict(one)"),
)
METRICS = (
    Side(
        "from reference.metrics import *",
        "for f in confusion_matrix, accuracy, precision, recall, f1_score: f(y, guess)",
    ),
    Side(
        "from sklearn.metrics import *",
        "for f in confusion_matrix, accuracy_score, precision_score, recall_score, f1_score: "
        "f(y, guess)",
    ),
)
ROC = (
    Side("from reference.imbalance import *", "roc_curve(y, scores), roc_auc(y, scores)"),
    Side("from sklearn.metrics import *", "roc_curve(y, scores), roc_auc_score(y, scores)"),
)
WHOLE_PROCESS = [
    Task("process: fit 10,000 x 3 raw", "credit", *FIT, 8),
    Task("process: fit iris, l2=1", "iris", *FIT_L2, 8),
    Task("process: kNN 10,000 x 2, 1,000 queries", "10000x2", *SEARCH, 8),
    Task("process: choose k, 569 x 30", "breast_cancer", *CHOOSE_K, 8),
]
IN_PROCESS = [
    Task("choose k from 1..25, 5 folds, 569 x 30", "breast_cancer", *CHOOSE_K, 3),
    Task("one prediction, logistic", "10000x3", *ONE_LOGISTIC, 50),
    Task("one prediction, kNN 10,000 x 2", "10000x2", *ONE_KNN, 50),
    Task("five metrics on 100 labels", "100x1", *METRICS, 50),
    Task("ROC and AUC on 1,000 scores", "1000x1", *ROC, 2),
    Task("fit 10,000 x 3 raw", "credit", *FIT, 1 / 12),
    Task("fit 10,000 x 3 standardised", "10000x3", *FIT, 1 / 12),
    Task("fit 569 x 30 raw, l2=1", "breast_cancer", *FIT_L2, 1 / 25),
    Task("kNN 10,000 x 2, 1,000 queries", "10000x2", *SEARCH, 1 / 6),
    Task("kNN 10,000 x 8, 1,000 queries", "10000x8", *SEARCH, 1 / 12),
]


class Prepared:
    """A side whose setup has run, ready to be measured in this process."""

    def __init__(self, side: Side, data: Data) -> None:
        self.names = dict(data)
        exec(side.setup, self.names)
        self.code = compile(side.run, "<task>", "exec")

    def seconds(self) -> float:
        """CPU time of one run, averaged over as many as fill 50 ms."""
        runs = 1
        while True:
            start = cpu_used()
            for _ in range(runs):
                exec(self.code, self.names)
            if (spent := cpu_used() - start) >= 0.05:
                return spent / runs
            runs *= 4

    def peak_bytes(self) -> int:
        tracemalloc.start()
        exec(self.code, self.names)
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return peak


def process_seconds(side: Side, data_file: Path) -> float:
    """CPU time of a fresh interpreter that imports, reads the data and does the task."""
    load = f"import json\nglobals().update(json.load(open({str(data_file)!r})))"
    command = [sys.executable, "-W", "ignore", "-c", f"{load}\n{side.setup}\n{side.run}"]
    environment = os.environ | {
        "OMP_NUM_THREADS": "1",
        "OPENBLAS_NUM_THREADS": "1",
        # The first round compiles both libraries, however they were installed.
        "PYTHONDONTWRITEBYTECODE": "",
        "PYTHONPYCACHEPREFIX": str(data_file.parent),
    }
    before = cpu_used(own=False)
    subprocess.run(command, check=True, cwd=ROOT, env=environment)
    return cpu_used(own=False) - before


def measure(task: Task) -> tuple[float, float]:
    """Our best time and theirs. Each library gets its own kind of input: lists, or arrays."""
    data = make_data(task.data)
    if task in WHOLE_PROCESS:
        with tempfile.TemporaryDirectory() as folder:
            file = Path(folder, "data.json")
            file.write_text(json.dumps({k: v for k, v in data.items() if k in task.ours.run}))
            rounds = [
                (process_seconds(task.ours, file), process_seconds(task.theirs, file))
                for _ in range(ROUNDS)
            ]
    else:
        ours = Prepared(task.ours, data)
        theirs = Prepared(task.theirs, {name: np.array(value) for name, value in data.items()})
        rounds = [(ours.seconds(), theirs.seconds()) for _ in range(ROUNDS)]
    return min(mine for mine, _ in rounds), min(other for _, other in rounds)


def as_ratio(speedup: float) -> str:
    return f"{speedup:.1f}x faster" if speedup >= 1 else f"{1 / speedup:.1f}x slower"


def print_row(*cells: str) -> None:
    print("|", " | ".join(cells), "|", flush=True)


def print_speeds(tasks: list[Task]) -> None:
    print_row("Task", "Ours, ms", "scikit-learn, ms", "Ratio", "Target", "Met")
    print_row(*["---"] * 6)
    for task in tasks:
        ours, theirs = measure(task)
        times = f"{ours * 1000:.4g}", f"{theirs * 1000:.4g}"
        met = "yes" if theirs / ours >= task.target else "no"
        print_row(task.name, *times, as_ratio(theirs / ours), as_ratio(task.target), met)


def print_growth(tasks: list[Task]) -> None:
    print_row("Ten times the rows and queries", "Time, ms", "Growth", "Peak memory, kB", "Growth")
    print_row(*["---"] * 5)
    for task in tasks:
        small, large = (Prepared(task.ours, make_data(task.data, factor)) for factor in (1, 10))
        rounds = [(small.seconds(), large.seconds()) for _ in range(2)]
        before, after = map(min, zip(*rounds))
        peak = large.peak_bytes()
        print_row(
            task.name,
            f"{after * 1000:.4g}",
            f"{after / before:.1f}x",
            f"{peak / 1000:,.0f}",
            f"{peak / small.peak_bytes():.1f}x",
        )


def main() -> None:
    word = sys.argv[1] if len(sys.argv) > 1 else ""
    # With its defaults, scikit-learn stops short on the raw tables and warns. That favours it.
    warnings.filterwarnings("ignore", module="sklearn")
    with threadpool_limits(1):
        print_speeds([task for task in WHOLE_PROCESS + IN_PROCESS if word in task.name])
        print()
        print_growth([task for task in IN_PROCESS if word in task.name])


if __name__ == "__main__":
    main()
