"""What `grader verify` looks for, and what it can find."""

from enum import Enum
from typing import NamedTuple


class Claim(Enum):
    """Each is true of a sound course. They are shown in this order."""

    BANKS = "Every exercise's cases can be drawn"
    SOLUTIONS = "The solutions score everything"
    STUBS = "The stubs score nothing"
    SIGNATURES = "Stubs and solutions have the same signatures"
    EXAMPLES = "Docstring examples agree with the solutions"
    HINTS = "Every exercise has hints"
    WORKING = "Every working has a case to be shown on"
    MISTAKES = "Every known mistake is caught and named"
    ENOUGH = "There are enough distinct cases"
    VARIED = "Each check's inputs are varied"
    CONSTANTS = "A constant answer earns nothing"
    PREREQUISITES = "No prerequisite is equivalent to its exercise"
    LAWS = "Law files import only the standard library and grader.answers"


class Flaw(NamedTuple):
    claim: Claim
    subject: str  # an exercise's id or a place; empty if the text starts with its own
    text: str
    is_warning: bool = False  # it leaves the exit code alone
