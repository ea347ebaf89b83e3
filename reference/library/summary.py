"""A logistic regression's table of coefficients, standard errors, z and p."""

import math
from collections import namedtuple
from collections.abc import Hashable

from ..linalg import add_scaled
from ..training import CONVERGED, Fit

Term = namedtuple("Term", "label name coefficient standard_error z p")


class Summary:
    """Print it for the table. `terms` holds the same rows as numbers, the intercept first.

    With more than two classes, each is compared with the first. A figure that would mislead is
    NaN, and `notes` says why.
    """

    def __init__(
        self, fit: Fit, names: list[str], classes: list[Hashable], weighted: bool, log_odds: bool
    ) -> None:
        first, *others = fit.weights
        self.notes = [
            f"Status: {fit.status} after {len(fit.history) - 1} steps; loss {fit.history[-1]:.4f}."
        ]
        errors = [] if weighted else fit.standard_errors
        if fit.status != CONVERGED:
            self.notes.append("No standard errors: these weights are not an optimum.")
        elif not errors:
            self.notes.append(
                "No standard errors: they hold only for the plain likelihood, "
                "with no penalty and no class weights."
            )
        elif any(map(math.isnan, errors[0])):
            self.notes.append("A row with no standard error is a constant or redundant column.")
        labels, weights = classes, fit.weights
        if log_odds:
            labels, weights = classes[1:], [add_scaled(w, -1.0, first) for w in others] or [first]
            self.notes.insert(0, f"Coefficients are log-odds against {classes[0]!r}.")
        unknown = [[math.nan] * len(first)] * len(labels)
        self.terms = [
            Term(label, name, w, error, w / error, math.erfc(abs(w / error) / math.sqrt(2)))
            for label, row, row_errors in zip(labels, weights, errors or unknown)
            for name, w, error in zip(["Intercept", *names], row, row_errors)
        ]

    def __repr__(self) -> str:
        table = [["Class", "Term", "Coefficient", "Std. error", "z", "p"]]
        for term in self.terms:
            figures = ["", "", ""]
            if not math.isnan(term.z):
                p = "<0.0001" if term.p < 0.0001 else f"{term.p:.4f}"
                figures = [_decimal(term.standard_error), f"{term.z:.2f}", p]
            table.append([str(term.label), str(term.name), _decimal(term.coefficient), *figures])
        widths = [max(map(len, column)) for column in zip(*table)]
        lines = [
            "  ".join(
                f"{cell:{side}{width}}" for cell, side, width in zip(row, "<<>>>>", widths)
            ).rstrip()
            for row in table
        ]
        return "\n".join([*lines, *self.notes])


def _decimal(number: float) -> str:
    """Four decimals, unless that would hide the number or swamp the table."""
    return f"{number:.4f}" if number == 0 or 1e-4 <= abs(number) < 1e7 else f"{number:.3e}"
