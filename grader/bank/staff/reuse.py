"""The cases of the check that no call depends on an earlier one."""

from itertools import pairwise

from grader.authoring import Expectation
from grader.storage import freeze
from grader.worker.calls import EMPTY_ANSWER, SAME_LISTS, Step

Answered = tuple[list[Step], list[Expectation]]


def with_reuse(ordinary: list[Answered]) -> list[Answered]:
    """Scripts in which the caller empties an answer, and refills and reuses the argument lists."""
    calls = [(steps[0], expected[0]) for steps, expected in ordinary if not steps[0][2]]
    # Neighbours in size often have one shape, which a cache keyed on id and length mixes up.
    calls.sort(key=lambda call: len(freeze(call[0])))
    pairs = [
        (first, second)
        for first, second in pairwise(calls)
        if first[1].example != second[1].example and len(first[0][0]) == len(second[0][0])
    ]
    pairs = pairs[: len(pairs) * 2 // 3 + 1]
    wanted = min(10, len(ordinary) // 10 + 1)
    scripts: list[Answered] = []
    for first, second in pairs[:: max(1, len(pairs) // wanted)][:wanted]:
        plan = [(first, EMPTY_ANSWER), (first, SAME_LISTS), (second, SAME_LISTS), (first, 0)]
        steps = [
            (*step[:4], step[4] & ~(EMPTY_ANSWER | SAME_LISTS) | flags) for (step, _), flags in plan
        ]
        scripts.append((steps, [expectation for (_, expectation), _ in plan]))
    return scripts
