"""Likely mistakes in picking the best of several, whatever they are."""

from collections.abc import Sequence
from typing import Any

AGAINST_THE_PREVIOUS = (
    "Each one is compared with the one just before it. Compare it with the best so far."
)


def last_rise(options: Sequence[Any], values: Sequence[float]) -> Any:
    rises = [i for i in range(1, len(values)) if values[i] > values[i - 1]]
    return options[max(rises, default=0)]
