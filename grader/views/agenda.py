"""What waits on what, and so in which order a student should work."""

from collections.abc import Hashable, Sequence

from grader.failure import Problem
from grader.report import Result


def roots(results: Sequence[Result]) -> dict[str, Result]:
    """For each exercise, the one whose mending comes first. For most, that is itself."""
    unfinished = {each.id: each for each in results if each.status != "passed"}
    first_hit: dict[Hashable, Result] = {}

    def root(result: Result) -> Result:
        # With substitutes, an exercise that still fails has a fault of its own.
        needs = () if result.credited and result.failures else result.blocked_by
        if need := next((unfinished[each] for each in needs if each in unfinished), None):
            return root(need)
        return first_hit.setdefault(_cause(result), result)

    return {each.id: root(each) for each in results}


def agenda(results: Sequence[Result], errors_first: bool = True) -> list[Result]:
    """The root causes, module by module. Edge cases wait for the end of their module."""
    modules, root_of = [each.module for each in results], roots(results)

    def turn(result: Result) -> tuple[int, bool, bool]:
        can_wait = lacks_only_edges(root_of[result.id]) and result.is_usable
        is_error = errors_first and isinstance(_cause(result), Problem)
        return modules.index(result.module), can_wait, not is_error

    due = (root_of[each.id] for each in sorted(results, key=turn))
    return list({each.id: each for each in due if each.status != "passed"}.values())


def lacks_only_edges(result: Result) -> bool:
    return result.status == "failed" and result.is_usable


def _cause(result: Result) -> Hashable:
    """Equal for the exercises that one broken statement, or one absent name, brings down."""
    for failure in result.failures[:1]:
        if failure.problem:
            return failure.problem
        if failure.detail == "NameError" and failure.missing and failure.location:
            return failure.location.file, failure.missing
    return result.id
