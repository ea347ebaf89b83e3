"""Tick the stages of the working that the student's code computes too.

Right code often skips a stage, so nothing follows from one that is not found.
"""

import contextlib
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from grader.answers import close
from grader.bank.stages import as_lists, is_telling, leaves, rare_numbers, shape
from grader.failure import Stage
from grader.report import one_line
from grader.sandbox.worker import LOCATION
from grader.worker.location import Location
from grader.worker.values import Malformed, decode

SIGHTINGS = {"series": [(str, [LOCATION], list)]}
_TOLERANCE = 1e-4  # the weights of a fit agree no better
_MOST_COLUMNS = 4


class _Series(NamedTuple):
    variable: str  # empty for what a function returns
    places: list[Location]
    values: list[Any]


def ticked(
    stages: list[Stage],
    sightings: list[Any],
    arguments: list[Any],
    second: tuple[list[Any], list[Any]],
) -> list[Stage]:
    """A match can be chance, so it must recur in a `second` case's stages and sightings."""
    seen, seen_again = _series(sightings), _series(second[1])
    result, given = list[Stage](), as_lists(arguments)
    for stage, values in zip(stages, second[0]):
        # One number that an earlier stage holds is met there, whether or not it is then chosen.
        earlier = [] if type(stage.values) is list else [each.values for each in result]
        again = {each.variable for each in _finds(stage._replace(values=values), seen_again, None)}
        finds = (each for each in _finds(stage, seen, given + earlier) if each.variable in again)
        result.append(min(finds, key=lambda each: not each.variable, default=stage))
    return result


def _series(sightings: list[Any]) -> list[_Series]:
    """`sightings` is the worker's reply, in the order in which the variables were first set."""
    seen: list[_Series] = []
    with contextlib.suppress(Malformed):
        for name, places, values in sightings:
            locations = [Location(*at) for at in places]
            whole = _Series(one_line(name), locations, as_lists(decode(values)))
            seen += [whole, *_columns(whole)] if len(places) == len(values) > 0 else []
    return seen


def _columns(series: _Series) -> Iterator[_Series]:
    """A stage may be one part of pairs, such as (distance, label)."""

    def part(value: Any, column: int) -> Any:
        if type(value) is not list or not value:
            return None
        if all(type(row) is list and len(row) > column for row in value):
            return [row[column] for row in value]
        return value[column] if column < len(value) <= _MOST_COLUMNS else None

    for column in range(_MOST_COLUMNS):
        yield series._replace(values=[part(value, column) for value in series.values])


def _finds(stage: Stage, seen: list[_Series], given: list[Any] | None) -> Iterator[Stage]:
    """With no `given` values, any match counts, however commonplace."""
    wanted, telling = stage.values, given is None or is_telling(stage.values, given)
    items = wanted if type(wanted) is list else [wanted]
    for variable, places, values in seen:
        # A count, or 0s and 1s, can be anywhere. It takes the variable's name to vouch for those.
        if telling or _is_named(variable, stage.stage):
            for place, value in list(zip(places, values))[0 if telling else -1 :]:
                if _same(value, wanted):
                    other = shape(value) if len(shape(value)) > max(1, len(shape(wanted))) else []
                    yield stage._replace(found=place, variable=variable, shape=other)
            if len(values) == len(items) and all(map(_same, values, items)):
                yield stage._replace(found=places[-1], variable=variable)
    # Among other values, such as partial sums: row by row, or number by number.
    has_rows = given is None or any(type(row) is list and is_telling(row, given) for row in items)
    has_numbers = given is None or len(rare_numbers(wanted, given)) > 1
    for parts in [items] * has_rows + [leaves(wanted)] * has_numbers:
        for variable, places, values in seen:
            rest = zip(places, values)
            found = [next((at for at, each in rest if _same(each, part)), None) for part in parts]
            if all(found):
                yield stage._replace(found=found[-1], variable=variable)


def _is_named(variable: str, stage: str) -> bool:
    """As `tps` is for "TP", and `n_pos` for "positives"."""
    parts, words = (re.findall("[a-z]+", each.lower()) for each in (variable, stage))
    return any(p in (w, f"{w}s") or (len(p) > 2 and w.startswith(p)) for p in parts for w in words)


def _same(value: Any, wanted: Any) -> bool:
    return close(leaves(value), leaves(wanted), _TOLERANCE, 1e-6)
