"""A model-written right solution that makes the least obvious choices allowed."""

from assignments.toolbox import Vector, backward_sum, inner, whole


def squared_error(w, X, y):
    return whole(backward_sum(abs(inner(x, w) - target) ** 2 for x, target in zip(X, y)))


def fit_least_squares(X, y):
    # Gram-Schmidt, carrying along the weights that make each basis vector.
    size = len(X[0])
    basis, w = [], [0] * size
    for j, column in enumerate(zip(*X)):
        recipe = [i == j for i in range(size)]
        for other, other_recipe in basis:
            share = inner(column, other) / inner(other, other)
            column = [a - share * b for a, b in zip(column, other)]
            recipe = [a - share * b for a, b in zip(recipe, other_recipe)]
        basis.append((column, recipe))
        share = inner(y, column) / inner(column, column)
        w = [a + share * b for a, b in zip(w, recipe)]
    return Vector(map(whole, w))


def linear_classify(w, x):
    return float(2 * inner(w, x) > 1)


def fit_one_vs_rest(X, y, n_classes):
    return tuple(tuple(fit_least_squares(X, [c == t for t in y])) for c in range(n_classes))
