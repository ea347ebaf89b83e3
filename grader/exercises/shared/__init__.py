"""The inputs, checks, mistakes and laws that several topics use."""

from collections.abc import Callable, Mapping
from typing import Any

Mistakes = dict[Callable[..., Any], str]
Symptoms = dict[Callable[..., bool], str]
Stages = dict[str, Any]  # what a working returns


class Slip(str):
    """The sentence of a near miss: an answer that is one convention off, and so earns half.

    Never use it for a constant, an argument handed back, or another exercise's answer.
    """


class Misconception(str):
    """The sentence of a mistake that takes no understanding of the exercise, and so earns 0."""


def diagnosed_by(
    mistakes: Mapping[Callable[..., Any], str], symptoms: Symptoms | None = None
) -> dict[str, Any]:
    """An `Exercise`'s `mistakes` and `symptoms`, with those that are marked listed again."""
    symptoms = symptoms or {}
    every = {**mistakes, **symptoms}.items()
    return {
        "mistakes": {mistake: str(sentence) for mistake, sentence in mistakes.items()},
        "symptoms": {symptom: str(sentence) for symptom, sentence in symptoms.items()},
        "slips": [each for each, text in every if type(text) is Slip],
        "misconceptions": [each for each, text in every if type(text) is Misconception],
    }
