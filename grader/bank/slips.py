"""Mistakes that any exercise invites, made from its solution: no author has to list them."""

import inspect
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from grader.authoring import Exercise
from grader.worker.calls import Step

_ENOUGH_CASES = 100  # with fewer, as for a fit, such a match would be weak evidence
_PARTS = (
    (slice(-1), "The last item of {} is left out. Check where the loop ends."),
    (slice(1, None), "The first item of {} is left out. Indices start at 0."),
    (slice(1), "Only the first item of {} is used. Is the `return` inside the loop?"),
    (
        slice(-1, None),
        "Only the last item of {} counts. Does each pass of the loop replace the result so far, "
        "or does a line that belongs in the loop come after it?",
    ),
)


def parameters_of(exercise: Exercise) -> list[str]:
    parameters = inspect.signature(exercise.solution).parameters.values()
    return [each.name for each in parameters if each.kind is not each.KEYWORD_ONLY]


def slips(
    exercise: Exercise, siblings: Sequence[Exercise], cases: list[list[Step]]
) -> Iterator[tuple[Callable[..., Any], str]]:
    if isinstance(exercise.solution, type) or len(cases) < _ENOUGH_CASES:
        return
    names = parameters_of(exercise)
    for sibling in siblings:
        if sibling is not exercise and parameters_of(sibling) == names:
            yield sibling.solution, f"That is what `{sibling.name}` returns, another exercise."
    for group in _parallel_lists([case[0][0] for case in cases]):
        listed = " and ".join(f"`{names[position]}`" for position in group)
        for part, sentence in _PARTS:
            yield _on_part(exercise.solution, group, part), sentence.format(listed)


def _parallel_lists(calls: list[tuple[Any, ...]]) -> list[list[int]]:
    """The positions of the list arguments, grouped where they are always equally long."""
    groups: dict[tuple[int, ...], list[int]] = {}
    for position, values in enumerate(zip(*calls)):
        if all(type(value) is list for value in values):
            groups.setdefault(tuple(map(len, values)), []).append(position)
    return list(groups.values())


def _on_part(solution: Callable[..., Any], group: list[int], part: slice) -> Callable[..., Any]:
    def slipped(*args: Any, **kwargs: Any) -> Any:
        return solution(*(a[part] if i in group else a for i, a in enumerate(args)), **kwargs)

    return slipped
