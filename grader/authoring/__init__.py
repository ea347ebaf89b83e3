"""The public API for defining exercises. The built-in course uses this and nothing else."""

from grader.authoring.cases import Call, Method, New, Script, Source
from grader.authoring.exercise import Check, Exercise, Replacement
from grader.authoring.expectations import (
    Expectation,
    Unfair,
    one_of,
    raises,
    relatively,
    require,
    satisfying,
)

__all__ = [
    "Call",
    "Check",
    "Exercise",
    "Expectation",
    "Method",
    "New",
    "Replacement",
    "Script",
    "Source",
    "Unfair",
    "one_of",
    "raises",
    "relatively",
    "require",
    "satisfying",
]
