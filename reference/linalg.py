"""The little linear algebra that the models need, on plain lists."""

import math
from operator import itemgetter, mul

from .checks import Matrix, Vector

ROUNDING = 1e-14  # a result this much smaller than the terms that made it is rounding error


def dot(a: Vector, b: Vector) -> float:
    """Σ aⱼ bⱼ, summed without rounding error.

    >>> dot([1.0, 2.0], [3.0, 4.0])
    11.0
    """
    return math.fsum(map(mul, a, b))


def quick_dot(a: Vector, b: Vector) -> float:
    """`dot` with an ordinary sum, for a solver's inner loop, where later steps absorb the error."""
    total: float = sum(map(mul, a, b))
    return total


def transpose(rows: Matrix) -> list[list[float]]:
    """The columns. `zip(*rows)` would keep an iterator per row, which is slow for many rows."""
    return [list(map(itemgetter(j), rows)) for j in range(len(rows[0]))]


def times(a: Vector, b: Vector) -> list[float]:
    """The products aⱼ bⱼ."""
    return list(map(mul, a, b))


def add_scaled(a: Vector, factor: float, b: Vector) -> list[float]:
    """a + factor · b."""
    return [x + factor * y for x, y in zip(a, b)]


def combine(columns: Matrix, weights: Vector) -> list[float]:
    """Σ weightⱼ · columnⱼ, which is the product Xw taken a column at a time."""
    first = weights[0]
    total = [first * x for x in columns[0]]
    for weight, column in zip(weights[1:], columns[1:]):
        total = add_scaled(total, weight, column)
    return total


def orthonormalize(columns: Matrix) -> tuple[list[list[float]], list[list[float]]]:
    """Gram-Schmidt: perpendicular unit vectors that span the columns, and a recipe for each.

    `combine(columns, recipes[i])` is `basis[i]`. A column that depends on earlier ones adds no
    vector and appears in no recipe.

    >>> orthonormalize([[2.0, 0.0], [6.0, 0.0], [1.0, 4.0]])
    ([[1.0, 0.0], [0.0, 1.0]], [[0.5, 0.0, 0.0], [-0.125, 0.0, 0.25]])
    """
    basis: list[list[float]] = []
    recipes: list[list[float]] = []
    sizes = [math.hypot(*column) for column in columns]
    for j, column in enumerate(columns):
        rest, recipe = column, [float(i == j) for i in range(len(columns))]
        for unit, unit_recipe in zip(basis, recipes):
            shadow = dot(unit, rest)
            rest = add_scaled(rest, -shadow, unit)
            recipe = add_scaled(recipe, -shadow, unit_recipe)
        length = math.hypot(*rest)
        if length > ROUNDING * dot(sizes, list(map(abs, recipe))) and len(basis) < len(column):
            basis.append([x / length for x in rest])
            recipes.append([x / length for x in recipe])
    return basis, recipes


def least_squares(columns: Matrix, targets: Matrix) -> list[list[float]]:
    """For each target, the weights that bring `combine(columns, weights)` closest to it."""
    basis, recipes = orthonormalize(columns)
    solutions = []
    for rest in targets:
        weights = [0.0] * len(columns)
        for unit, recipe in zip(basis, recipes):
            shadow = dot(unit, rest)
            rest = add_scaled(rest, -shadow, unit)
            weights = add_scaled(weights, shadow, recipe)
        solutions.append(weights)
    return solutions


def cholesky(matrix: Matrix) -> list[list[float]] | None:
    """The rows of the triangle L with L Lᵀ = matrix; None unless that is positive definite.

    Only the lower triangle of `matrix` is read.

    >>> cholesky([[4.0], [2.0, 10.0]])
    [[2.0], [1.0, 3.0]]
    """
    lower: list[list[float]] = []
    for i, entries in enumerate(matrix):
        row = forward_substitute(lower, entries)
        pivot = entries[i] - quick_dot(row, row)
        if not pivot > 1e-15 * abs(entries[i]):
            return None
        lower.append([*row, math.sqrt(pivot)])
    return lower


def forward_substitute(lower: Matrix, b: Vector) -> list[float]:
    """The x with L x = b."""
    x: list[float] = []
    for row, target in zip(lower, b):
        x.append((target - quick_dot(row, x)) / row[-1])
    return x


def cholesky_solve(lower: Matrix, b: Vector) -> list[float]:
    """The x with L Lᵀ x = b."""
    rest, x = forward_substitute(lower, b), []
    for row in reversed(lower):
        x.append(rest.pop() / row[-1])
        rest = add_scaled(rest, -x[-1], row)
    return x[::-1]
