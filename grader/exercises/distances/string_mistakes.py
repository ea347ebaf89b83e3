"""Likely mistakes in distances between strings."""

from collections import Counter
from collections.abc import Callable
from functools import partial
from itertools import zip_longest
from typing import Any

from grader.exercises.shared import Misconception, Mistakes, Slip
from reference import distances


def _ignoring_case(solution: Callable[..., Any]) -> Mistakes:
    def mistake(*args: Any, **kwargs: Any) -> Any:
        return solution(*(a.lower() if isinstance(a, str) else a for a in args), **kwargs)

    return {mistake: 'Upper and lower case are merged. "a" and "A" are different characters.'}


def _differing(s: str, t: str) -> int:
    return sum(x != y for x, y in zip_longest(s, t))


def _if_lengths_differ(answer: int | None) -> Callable[[str, str], int | None]:
    return lambda s, t: _differing(s, t) if len(s) == len(t) else answer


_ANYWHERE = "This asks whether a character occurs anywhere. Compare position by position."
_RAISE = "Strings of different lengths have no Hamming distance: raise ValueError."

HAMMING_DISTANCE: Mistakes = {
    lambda s, t: len(s) - distances.hamming_distance(s, t): (
        "This counts the positions that agree. The distance counts those that differ."
    ),
    lambda s, t: distances.hamming_distance(s, t) / max(1, len(s)): Slip(
        "This is the fraction of positions that differ, as in SciPy. Here it is their number."
    ),
    lambda s, t: sum(x != y for x, y in zip(s, t)): f"The longer string is cut short. {_RAISE}",
    _differing: f"The longer string's extra characters are counted as differences. {_RAISE}",
    _if_lengths_differ(0): f"You return 0 when the lengths differ. {_RAISE}",
    _if_lengths_differ(-1): f"You return -1 when the lengths differ. {_RAISE}",
    _if_lengths_differ(None): f"You return nothing when the lengths differ. {_RAISE}",
    **_ignoring_case(distances.hamming_distance),
    lambda s, t: distances.hamming_distance(s, t) and _differing(s[:-1], t[:-1]): (
        "The last position is never compared. Check where the loop ends."
    ),
    lambda s, t: distances.hamming_distance(s, t) and _differing(s[1:], t[1:]): (
        "The first position is never compared. Indices start at 0."
    ),
    lambda s, t: min(1, distances.hamming_distance(s, t)): (
        "The count never gets past 1. Does it add up, and is it returned only after the loop?"
    ),
    lambda s, t: distances.hamming_distance(s, t) and _differing(s[:1], t[:1]): (
        "Only the first position is compared. Is the `return` inside the loop?"
    ),
    lambda s, t: sum(x != y for x in s for y in t): (
        "Every character of s is compared with every character of t. Only those at the same "
        "position belong together."
    ),
    lambda s, t: sum(x not in t for x in s): _ANYWHERE,
    lambda s, t: len(set(s) - set(t)): _ANYWHERE,
    lambda s, t: len(set(s) ^ set(t)): _ANYWHERE,
}


def _edits(
    s: str,
    t: str,
    replace: int = 1,
    keep: int = 0,
    swap: int = 2,
    borders: tuple[int, int] = (1, 1),
    gaps: tuple[int, int] = (1, 1),
) -> int:
    """The usual table, with a price for each kind of step. Pairs are (insert, delete)."""
    table = [[j * borders[0] for j in range(len(t) + 1)]]
    for i, old in enumerate(s):
        above, row = table[i], [(i + 1) * borders[1]]
        for j, new in enumerate(t):
            diagonal = above[j] + (keep if old == new else replace)
            cost = min(row[j] + gaps[0], above[j + 1] + gaps[1], diagonal)
            if swap == 1 and i and j and old == t[j - 1] and new == s[i - 1]:
                cost = min(cost, table[i - 1][j - 1] + swap)
            row.append(cost)
        table.append(row)
    return table[-1][-1]


EDIT_DISTANCE: Mistakes = {
    partial(_edits, replace=2): Slip(
        "A replacement costs 2 here, as if it were a delete and an insert. It is a single edit."
    ),
    **dict.fromkeys(
        [partial(_edits, borders=borders) for borders in ((0, 0), (0, 1), (1, 0))],
        "Dropping characters from the start is free here. Turning k characters into the empty "
        "string takes k edits, so look at your base cases, or the table's first row and column.",
    ),
    **dict.fromkeys(
        [partial(_edits, gaps=gaps) for gaps in ((999, 1), (1, 999))],
        "Inserts or deletes are missing from the choices. Each step takes the cheapest of three.",
    ),
    **dict.fromkeys(
        [partial(_edits, gaps=gaps) for gaps in ((0, 0), (0, 1), (1, 0))],
        "An insert or a delete costs nothing here. Each of the three edits costs 1.",
    ),
    partial(_edits, replace=0, keep=1): (
        "Equal characters cost 1 here, and different ones nothing. It is the other way round."
    ),
    lambda s, t: abs(len(s) - len(t)): Misconception(
        "This is the difference of the lengths, as if replacing a character were free. It costs 1."
    ),
    lambda s, t: sum(x != y for x, y in zip(s, t)): Misconception(
        "This compares the strings position by position, as far as the shorter one goes. "
        "Inserts and deletes are edits too."
    ),
    partial(_edits, swap=1): Slip(
        "Swapping two neighbours counts as one edit here. Only inserts, deletes and "
        "replacements are allowed."
    ),
    lambda s, t: max(len(s), len(t)): Misconception(
        "This is the length of the longer string. Keeping a character that already matches "
        "costs nothing."
    ),
    _differing: Misconception(
        "This compares the strings position by position. One insert or delete shifts all that "
        "follows, which can save many edits."
    ),
    lambda s, t: _edits(s[:-1], t[:-1]): (
        "The last character of each string is left out. The table needs a row and a column for "
        "the empty prefix, besides one for each character."
    ),
    **_ignoring_case(distances.edit_distance),
}


def _windows(text: str, n: int, before: int, after: int) -> list[str]:
    padded = "$" * before + text + "$" * after
    return [padded[i : i + n] for i in range(len(padded) - n + 1)]


def _padded(text: str, n: int) -> list[str]:
    return _windows(text, n, n - 1, n - 1)


_BAD_GRAMS: dict[Callable[[str, int], set[str]], str] = {
    lambda text, n: set(_windows(text, n, 0, 0)): Slip(
        'The text is not padded. It needs n - 1 "$" on each side before it is cut into n-grams.'
    ),
    lambda text, n: set(_windows(text, n, 1, 1)): Slip(
        'The text is padded with one "$" on each side, whatever n is. It needs n - 1.'
    ),
    lambda text, n: set(_windows(text, n, 2, 2)): Slip(
        'The text is padded with two "$" on each side, which suits only n = 3. It needs n - 1.'
    ),
    lambda text, n: set(_windows(text, n, n, n)): Slip(
        'There are too many "$", so one n-gram is all padding. Each side needs n - 1.'
    ),
    lambda text, n: set(_padded(text, n)[:-1]): (
        "The last n-gram is missing. The final window ends on the padded text's last character."
    ),
}


def _with_short_ends(text: str, n: int) -> set[str]:
    return set(_padded(text, n)) | {"$" * length for length in range(1, n)}


NGRAMS: Mistakes = {
    **_BAD_GRAMS,
    lambda text, n: set(_windows(text, n, n - 1, 0)): (
        "The n-grams that reach into the padding at the end are missing. Pad both sides, and "
        "slide the window over the whole padded text."
    ),
    _padded: Slip(
        "These are the right n-grams, but in a list. The answer is a set, without repeats."
    ),
    lambda text, n: set(_padded(text, n)) if text else set(): (
        "The empty text is padded like any other, so for n above 1 it has an n-gram."
    ),
    **_ignoring_case(distances.ngrams),
    lambda text, n: set(_windows(text, n, 0, n - 1)): (
        "The n-grams that reach into the padding at the start are missing. Pad both sides."
    ),
    lambda text, n: set(_padded(text, n)[1:]): "The first n-gram is missing. Indices start at 0.",
    lambda text, n: set(_padded(text, n)[::n]): (
        "The window moves n characters at a time. N-grams overlap: it moves by one."
    ),
    lambda text, n: {gram[:-1] for gram in _padded(text, n)}: (
        "Each piece has n - 1 characters. A slice stops before its end index."
    ),
    lambda text, n: set("".join(_padded(text, n))): (
        "These are single characters, as when a set is updated with a string. Add each n-gram "
        "as one item."
    ),
    _with_short_ends: (
        "The window runs off the end of the padded text, which gives pieces shorter than n. Stop "
        "at the last full one."
    ),
    lambda text, n: set(_padded(text, n)[: max(0, len(text) - n + 1)]): (
        "The window stops too early: its range comes from the text before it was padded."
    ),
}


def _shared_fraction(a: set[str], b: set[str]) -> float:
    return len(a & b) / len(a | b) if a or b else 1.0


def _on_sets(
    formula: Callable[[set[str], set[str]], float],
    grams: Callable[[str, int], set[str]] = distances.ngrams,
) -> Callable[..., float]:
    return lambda s, t, n=3: formula(grams(s, n), grams(t, n))


def _shared_over(size: Callable[[set[str], set[str]], int]) -> Callable[..., float]:
    return _on_sets(lambda a, b: len(a & b) / size(a, b) if size(a, b) else float(a == b))


def _with_repeats(s: str, t: str, n: int = 3) -> float:
    a, b = Counter(_padded(s, n)), Counter(_padded(t, n))
    return (a & b).total() / (a | b).total() if a or b else 1.0


_BAD_SIMILARITIES: Mistakes = {
    **{_on_sets(_shared_fraction, grams): sentence for grams, sentence in _BAD_GRAMS.items()},
    _on_sets(lambda a, b: len(a & b) / (len(a) + len(b)) if a or b else 1.0): (
        "The denominator adds the sizes of the two sets, which counts every shared n-gram twice. "
        "It should be the size of their union."
    ),
    _on_sets(lambda a, b: 2 * len(a & b) / (len(a) + len(b)) if a or b else 1.0): (
        "This is Dice's measure, which divides by the mean size of the two sets. Jaccard's "
        "divides by the size of their union."
    ),
    _with_repeats: Slip("An n-gram that occurs twice is counted twice. In a set it counts once."),
    lambda s, t, n=3: distances.jaccard_similarity(s, t): (
        "The argument n is ignored, and 3 is always used. Pass it on."
    ),
    _on_sets(lambda a, b: len(a & b) / len(a | b)): (
        "With n = 1, two empty strings have no n-grams, so the union is empty. Such strings are "
        "identical: deal with them before you divide."
    ),
    _on_sets(lambda a, b: len(a & b) / max(1, len(a | b))): (
        "Two empty sets are treated as having nothing in common. They are identical, so their "
        "similarity is 1 and their distance 0."
    ),
    **dict.fromkeys(
        [
            _shared_over(lambda a, b: len(a)),
            _shared_over(lambda a, b: len(b)),
            _shared_over(lambda a, b: max(len(a), len(b))),
            _shared_over(lambda a, b: min(len(a), len(b))),
        ],
        "The shared n-grams are divided by the size of one set. Divide by the size of the union.",
    ),
    _shared_over(lambda a, b: len(a ^ b)): (
        "The denominator leaves out the shared n-grams. The union holds those too."
    ),
    _on_sets(lambda a, b: len(a & b)): "The shared n-grams are counted, but never divided.",
    _on_sets(lambda a, b: len(a and b) / len(a or b) if a or b else 1.0): (
        "`and` and `or` just pick one of the two sets. Intersection and union are other operators."
    ),
    _on_sets(_shared_fraction, lambda text, n: set(text)): Misconception(
        "This compares the strings' sets of characters. Compare their sets of n-grams."
    ),
    _on_sets(lambda a, b: _shared_fraction(a, b) if a and b else 1.0): (
        "One empty set is treated like two. It shares nothing with a set that has n-grams."
    ),
}


def _one_minus(similarity: Callable[..., float]) -> Callable[..., float]:
    return lambda s, t, n=3: 1 - similarity(s, t, n)


JACCARD_SIMILARITY: Mistakes = {
    **_BAD_SIMILARITIES,
    distances.jaccard_distance: (
        "This is the Jaccard distance. The similarity is the shared fraction, which is 1 for "
        "equal strings."
    ),
    **_ignoring_case(distances.jaccard_similarity),
}

JACCARD_DISTANCE: Mistakes = {
    distances.jaccard_similarity: (
        "This is the Jaccard similarity, which the lecture's slides call the distance. A distance "
        "is 0 for equal strings, and grows as they share less."
    ),
    **{_one_minus(mistake): sentence for mistake, sentence in _BAD_SIMILARITIES.items()},
    **_ignoring_case(distances.jaccard_distance),
    **dict.fromkeys(
        [
            _on_sets(lambda a, b: len(a - b) / max(1, len(a | b))),
            _on_sets(lambda a, b: len(b - a) / max(1, len(a | b))),
        ],
        "Only the n-grams that one of the strings lacks are counted. Those that the other lacks "
        "count too.",
    ),
    _on_sets(lambda a, b: (1 - len(a & b)) / len(a | b) if a or b else 0.0): (
        "The shared count is subtracted from 1 before the division. Subtract the whole fraction."
    ),
    _on_sets(lambda a, b: len(a ^ b)): "The unshared n-grams are counted, but never divided.",
    _on_sets(lambda a, b: 1 / _shared_fraction(a, b)): (
        "This is 1 divided by the similarity. The distance is 1 minus it."
    ),
}
