"""Classify each point by the nearest of the classes' means."""

import numpy as np


class NearestCentroid:
    """X has a row for each point, and y an int label for each row.

    >>> model = NearestCentroid()
    >>> model.fit(np.array([[0.0], [2.0], [9.0]]), np.array([0, 0, 1]))
    >>> model.distances(np.array([[4.0]])).tolist()
    [[3.0, 5.0]]
    """

    def fit(self, X, y):
        """Keep the mean of each class's rows, in the order of `self.classes`."""
        self.classes = np.unique(y)
        self.centres = np.zeros((len(self.classes), X.shape[1]))
        # Your code goes here.

    def distances(self, X):
        """The Euclidean distance from each row (down) to each class's mean (across)."""
        distances = np.zeros((len(X), len(self.centres)))
        # Your code goes here.
        return distances

    def predict(self, X):
        """This one is written for you."""
        return self.classes[self.distances(X).argmin(axis=1)]


def name_species(flowers):
    """The species of each row of `flowers`, learnt in any way. At least 80% must be right.

    >>> name_species(np.array([[2.0, 200.0], [6.0, 200.0]])).tolist()
    [0, 2]
    """
    table = np.loadtxt("data/flowers.csv", delimiter=",", skiprows=1)
    species = table[:, 2].astype(int)
    # Your code goes here. The first two columns have very different scales.
    return np.full(len(flowers), species[0])
