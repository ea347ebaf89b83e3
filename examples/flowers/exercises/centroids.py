import numpy as np
from exercises.judges import is_accurate
from hypothesis import strategies as st
from solutions.centroids import NearestCentroid, name_species

from grader.authoring import Exercise, Method, New, Script, require, satisfying

seeds = st.integers(0, 2**32 - 1).map(np.random.default_rng)


def fit_and_measure(rng):
    rows, columns = rng.integers(4, 9), rng.integers(2, 5)
    X, y = rng.normal(size=(rows, columns)).round(2), rng.permutation(np.arange(rows) % 3)
    new = rng.normal(size=(2, columns)).round(2)
    return Script(New("model"), Method("model.fit", X, y), Method("model.distances", new))


def new_flowers(rng):
    """Forty that the data file does not hold."""
    petals = rng.normal(rng.choice([2, 4, 6], 40), 0.4)
    return (np.column_stack([petals, rng.normal(220, 90, 40)]).round(2),)


def mostly_right(flowers):
    species, example = np.digitize(flowers[:, 0], [3, 5]), name_species(flowers)
    require(np.mean(example == species) >= 0.95)  # so that other good methods clear the bar too
    text = "at least 80% right"
    return satisfying(is_accurate, species.tolist(), 0.8, text=text, example=example)


class Squared(NearestCentroid):
    def distances(self, X):
        return super().distances(X) ** 2


EXERCISES = [
    Exercise(
        NearestCentroid,
        inputs=seeds.map(fit_and_measure),
        arrays=True,
        cases=20,
        cpu_seconds=3,
        mistakes={Squared: "These are the squares of the distances."},
        hints=["`X[y == label]` holds the rows of one class."],
    ),
    Exercise(
        name_species,
        inputs=seeds.map(new_flowers),
        expect=mostly_right,
        arrays=True,
        cases=12,
        cpu_seconds=5,
        hints=["Divide each column by its standard deviation, here and in `flowers`."],
    ),
]
