"""Judges and laws for answers about the nearest neighbours."""

from typing import Any

from grader.answers import TOLERANCE, close, is_sequence


def fills_places(answer: Any, places: list[list[int]]) -> bool:
    """Distinct indices, each one of those that may stand in its place."""
    return (
        is_sequence(answer)
        and len(answer) == len(set(answer)) == len(places)
        and all(index in allowed for index, allowed in zip(answer, places))
    )


def _same_shares(got: Any, want: dict[Any, float], tolerance: float) -> bool:
    labels = {*got, *want}
    return all(close(got.get(c, 0), want.get(c, 0), tolerance, tolerance) for c in labels)


def is_one_of_shares(answer: Any, options: list[dict[Any, float]], labels: list[Any]) -> bool:
    """One of `options`, where any of `labels` may be listed with 0 or left out."""
    return (
        type(answer) is dict
        and all(label in labels for label in answer)
        and any(_same_shares(answer, option, TOLERANCE) for option in options)
    )


def mirrored_indices(answers: list[Any], arguments: list[tuple[Any, ...]]) -> bool:
    """The second call has the rows reversed, and must find the same points."""
    last = len(arguments[0][0]) - 1
    return [last - index for index in answers[0]] == list(answers[1])


def same_distribution(answers: list[Any], arguments: list[tuple[Any, ...]]) -> bool:
    """The two answers agree, and sum to 1."""
    slack = 2 * TOLERANCE * len(arguments[0][1])
    return _same_shares(answers[0], answers[1], 3 * TOLERANCE) and all(
        abs(sum(shares.values()) - 1) <= slack for shares in answers
    )
