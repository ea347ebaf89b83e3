"""Judge fitted weights by the scores that they give, and tell how a fit went wrong."""

import math
from operator import mul, sub
from typing import Any

from grader.answers import close, is_number, is_sequence

Matrix = list[list[float]]

SCORE_TOLERANCE = 0.01


def scores(W: Matrix, X: Matrix) -> Matrix:
    """Entry [c][i] is the score that weights c give to row i."""
    return [[sum(map(mul, w, x)) for x in X] for w in W]


def gaps(class_scores: Matrix) -> Matrix:
    """Each class's scores minus class 0's."""
    return [[z - base for z, base in zip(row, class_scores[0])] for row in class_scores]


def within(got: Matrix, want: Matrix, tolerance: float = SCORE_TOLERANCE) -> bool:
    return close(got, want, relative=0.0, absolute=tolerance)


def same_scores(answer: Any, X: Matrix, best: list[float]) -> bool | str:
    return same_class_scores([answer], X, [best])


def same_class_scores(answer: Any, X: Matrix, best: Matrix) -> bool | str:
    return _is_shaped_like(answer, best) and _verdict(answer, scores(answer, X), scores(best, X))


def same_gaps(answer: Any, X: Matrix, best: Matrix) -> bool | str:
    return _is_shaped_like(answer, best) and _verdict(
        answer, gaps(scores(answer, X)), gaps(scores(best, X)), "scores, less class 0's,"
    )


def _verdict(answer: Matrix, got: Matrix, want: Matrix, what: str = "scores") -> bool | str:
    """How far off a fit is. Students get this file, so it must not compute any exercise's loss."""
    if within(got, want):
        return True
    if not any(_flat(answer)):
        return "Your weights are all 0, as if no step had changed them."
    off, zeros = max(map(abs, map(sub, _flat(got), _flat(want)))), max(map(abs, _flat(want)))
    return f"Your {what} are up to {off:.3g} from the optimum's; with zero weights, {zeros:.3g}."


def diverged(answer: Any, best: Any, *_: Any) -> bool:
    """Some weight is not finite, or dwarfs all of the optimum's."""
    answer, best = _as_rows(answer, best)
    if not (is_sequence(answer) and all(map(is_sequence, answer))):
        return False
    ceiling = 20 * max(1.0, *map(abs, _flat(best)))
    return any(isinstance(v, float) and not abs(v) <= ceiling for v in _flat(answer))


def fell_short(answer: Any, best: Any, X: Matrix, *_: Any) -> bool:
    """The scores are on the way from zeros to the optimum's."""
    answer, best = _as_rows(answer, best)
    return _is_shaped_like(answer, best) and _on_the_way(scores(answer, X), scores(best, X))


def gaps_fell_short(answer: Any, best: Matrix, X: Matrix, *_: Any) -> bool:
    """The same where only the differences between classes count."""
    return _is_shaped_like(answer, best) and _on_the_way(
        _centred(scores(answer, X)), _centred(scores(best, X))
    )


def ended_nearby(answer: Any, best: Any, X: Matrix, *_: Any) -> bool:
    """The scores are far nearer to the optimum's than zeros are."""
    answer, best = _as_rows(answer, best)
    return _is_shaped_like(answer, best) and _is_nearby(scores(answer, X), scores(best, X))


def gaps_ended_nearby(answer: Any, best: Matrix, X: Matrix, *_: Any) -> bool:
    return _is_shaped_like(answer, best) and _is_nearby(
        _centred(scores(answer, X)), _centred(scores(best, X))
    )


def came_nearer(answer: Any, best: Any, X: Matrix, *_: Any) -> bool:
    """The scores are clearly nearer to the optimum's than zeros are."""
    answer, best = _as_rows(answer, best)
    return _is_shaped_like(answer, best) and _is_nearer(scores(answer, X), scores(best, X))


def gaps_came_nearer(answer: Any, best: Matrix, X: Matrix, *_: Any) -> bool:
    return _is_shaped_like(answer, best) and _is_nearer(
        _centred(scores(answer, X)), _centred(scores(best, X))
    )


def went_away(answer: Any, best: Any, X: Matrix, *_: Any) -> bool:
    """With their signs changed, the weights would be on the way."""
    answer, best = _as_rows(answer, best)
    return _is_shaped_like(answer, best) and fell_short([[-v for v in w] for w in answer], best, X)


def has_own_bias(answer: Any, best: Any, X: Matrix, *_: Any) -> bool:
    """With a column of ones at either end of X, the scores come nearer than zeros."""
    answer, best = _as_rows(answer, best)
    return _is_shaped_like(answer, [[*w, 0.0] for w in best]) and any(
        _is_nearer(scores(answer, rows), scores(best, X))
        for rows in ([[1.0, *x] for x in X], [[*x, 1.0] for x in X])
    )


def stayed(answer: Any, best: Any, *_: Any) -> bool:
    answer, best = _as_rows(answer, best)
    return _is_shaped_like(answer, best) and max(map(abs, _flat(answer))) <= 0.03


def _is_nearby(got: Matrix, want: Matrix) -> bool:
    return math.dist(_flat(got), _flat(want)) <= math.hypot(*_flat(want)) / 2


def _is_nearer(got: Matrix, want: Matrix) -> bool:
    """Than zeros are. Where the optimum is itself next to zeros, a small miss will do."""
    here, goal = _flat(got), _flat(want)
    return math.dist(here, goal) <= max(0.9 * math.hypot(*goal), 0.2 * math.sqrt(len(goal)))


def _on_the_way(got: Matrix, want: Matrix) -> bool:
    # Descent on a bowl stays in the ball that has the start and the bottom at opposite poles.
    here, goal = _flat(got), _flat(want)
    off_centre = math.dist(here, [z / 2 for z in goal])
    # Weights near zeros are in that ball whatever they are, so they must also have set off.
    has_set_off = sum(map(mul, here, goal)) > 0.0001 * sum(map(mul, goal, goal))
    return has_set_off and off_centre <= 0.501 * math.hypot(*goal)


def _centred(class_scores: Matrix) -> Matrix:
    return [[z - sum(row) / len(row) for z in row] for row in zip(*class_scores)]


def _is_shaped_like(answer: Any, best: Matrix) -> bool:
    return (
        is_sequence(answer)
        and len(answer) == len(best)
        and all(is_sequence(w) and len(w) == len(best[0]) for w in answer)
        and all(map(is_number, _flat(answer)))
    )


def _as_rows(answer: Any, best: Any) -> tuple[Any, Matrix]:
    return (answer, best) if is_sequence(best[0]) else ([answer], [best])


def _flat(rows: Matrix) -> list[float]:
    return [value for row in rows for value in row]
