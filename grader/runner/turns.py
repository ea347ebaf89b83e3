"""Share a submission's time among its exercises, so that hangs cannot starve right answers."""

import math
import time
from collections.abc import Iterator, Sequence

from grader.course.outline import Brief
from grader.report import Result
from grader.runner.marking import Marking
from grader.runner.program import Program

# An exercise can take two turns in a round: by itself, and with stand-ins for those that it calls.
_TURNS_EACH = 2
_FIRST_ROUND_SHARE = 1 / 4
# One that earned some points before it was cut off is more likely slow than endless.
_PART_WAY_WEIGHT = 4


def in_turns(marking: Marking, program: Program, briefs: Sequence[Brief]) -> Iterator[Result]:
    """Give every exercise a short turn, then longer ones to those that were cut off.

    A later result for an exercise replaces the earlier one. With no deadline there is one round.
    """
    best: dict[str, Result] = {}
    share, turn = _FIRST_ROUND_SHARE, 0.0
    weights = {brief.id: 1 for brief in briefs}
    while briefs:
        left = program.deadline - time.monotonic()
        turn = max(share * left / (_TURNS_EACH * sum(weights.values())), 2 * turn)
        for brief in briefs:
            program.turn_seconds = turn * weights[brief.id]
            result = marking.mark(brief)
            if (
                brief.id not in best
                or brief.id not in marking.unsettled
                or (result.score or 0) > (best[brief.id].score or 0)
            ):
                best[brief.id] = result
                yield result
        if math.isinf(left) or time.monotonic() > program.deadline:
            return
        briefs = [brief for brief in briefs if brief.id in marking.unsettled]
        weights = {b.id: _PART_WAY_WEIGHT if _is_part_way(best[b.id]) else 1 for b in briefs}
        briefs.sort(key=lambda brief: (-weights[brief.id], best[brief.id].status == "passed"))
        marking.forget_unsettled(but=set(weights))
        share = 1


def _is_part_way(result: Result) -> bool:
    return result.status == "failed" and bool(result.score)
