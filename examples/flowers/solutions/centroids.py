import numpy as np


class NearestCentroid:
    def fit(self, X, y):
        self.classes = np.unique(y)
        self.centres = np.array([X[y == each].mean(axis=0) for each in self.classes])

    def distances(self, X):
        return np.linalg.norm(X[:, None] - self.centres, axis=2)

    def predict(self, X):
        return self.classes[self.distances(X).argmin(axis=1)]


def name_species(flowers):
    table = np.loadtxt("data/flowers.csv", delimiter=",", skiprows=1)
    X, y = table[:, :2], table[:, 2].astype(int)
    model, spread = NearestCentroid(), X.std(axis=0)
    model.fit(X / spread, y)
    return model.predict(flowers / spread)
