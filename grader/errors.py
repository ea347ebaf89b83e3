"""The two ways in which a command can fail without a submission being at fault."""

from collections.abc import Iterable


class UsageError(Exception):
    """A wrong call or a bad input file. The message is shown as it is."""


class GraderFault(Exception):
    """A fault of the grader or the course. It is never turned into a zero."""


class Killed(GraderFault):
    """Something other than the grader ended a worker, as when the machine runs out of memory."""


def nearest(word: str, choices: Iterable[str]) -> str:
    """The choice that `word` may be a misspelling of; empty if there is none."""
    import difflib

    by_lower_case = {choice.lower(): choice for choice in choices}
    near = difflib.get_close_matches(word.lower(), by_lower_case, n=1, cutoff=0.7)
    return by_lower_case[near[0]] if near else ""


def did_you_mean(word: str, choices: Iterable[str]) -> str:
    """A sentence naming the near match, with a leading space; empty if there is none."""
    return f" Did you mean `{near}`?" if (near := nearest(word, choices)) else ""
