"""How far apart are two vectors, or two strings?

Lesson: docs/lessons/distances.md

The vectors `a` and `b` are lists of floats of the same length, at least 1. Their entries can be as
large as 1e8 and still close to each other.

Strings are compared exactly as given, character by character: case and spaces count. They may be
empty, and may hold any Unicode character except "$".

By default: be within 1e-6, leave arguments unchanged, keep no state between calls, and use only
the standard library and your own files. The full rules are in assignments/__init__.py.
"""


def l1_distance(a: list[float], b: list[float]) -> float:
    """The Manhattan distance: the sum of |a_j - b_j|.

    >>> round(l1_distance([0.0, 2.0], [1.5, 0.0]), 3)
    3.5
    """
    raise NotImplementedError


def l2_distance(a: list[float], b: list[float]) -> float:
    """The Euclidean distance: the square root of the sum of (a_j - b_j)^2.

    >>> round(l2_distance([0.0, 2.0], [1.5, 0.0]), 3)
    2.5
    """
    raise NotImplementedError


def linf_distance(a: list[float], b: list[float]) -> float:
    """The l-infinity distance: the largest |a_j - b_j|.

    >>> round(linf_distance([0.0, 2.0], [2.5, 0.0]), 3)
    2.5
    """
    raise NotImplementedError


def minkowski_distance(a: list[float], b: list[float], p: float) -> float:
    """The l-p distance: (the sum of |a_j - b_j|^p)^(1/p).

    p is any real number from 1 to 10, or `math.inf`, which gives the l-infinity distance.

    >>> round(minkowski_distance([0.0, 2.0], [1.5, 0.0], 3), 3)
    2.249
    >>> import math
    >>> round(minkowski_distance([0.0, 2.0], [2.5, 0.0], math.inf), 3)
    2.5
    """
    raise NotImplementedError


def hamming_distance(s: str, t: str) -> int:
    """The number of positions at which s and t differ.

    If their lengths differ, raise ValueError, with any message. Two empty strings give 0.

    >>> round(hamming_distance("ABCDE", "AGDDF"))
    3
    """
    raise NotImplementedError


def edit_distance(s: str, t: str) -> int:
    """The fewest edits that turn s into t. An edit inserts, deletes or replaces one character.

    Swapping two neighbouring characters is not a single edit. Either string may be empty.
    One check uses strings of up to 100 characters, too long to try every sequence of edits.

    >>> round(edit_distance("ROBOT", "BOT"))
    2
    """
    raise NotImplementedError


def ngrams(text: str, n: int) -> set[str]:
    """The set of all n-character substrings of `text`, once padded with n - 1 "$" on each side.

    n >= 1, and may exceed the length of the text. With n = 1 there is no padding, so the empty
    text gives the empty set.

    >>> sorted(ngrams("BOT", 3))
    ['$$B', '$BO', 'BOT', 'OT$', 'T$$']
    >>> sorted(ngrams("", 3))
    ['$$$']
    """
    raise NotImplementedError


def jaccard_similarity(s: str, t: str, n: int = 3) -> float:
    """The number of n-grams that s and t share, divided by the number that are in either.

    The n-grams are the sets that `ngrams` gives, padding included, and n >= 1. If both sets are
    empty, return 1.0.

    >>> round(jaccard_similarity("ROBOT", "BOT"), 3)  # 3 / 9
    0.333
    >>> round(jaccard_similarity("AB", "AC", n=2), 3)  # 1 / 5
    0.2
    """
    raise NotImplementedError


def jaccard_distance(s: str, t: str, n: int = 3) -> float:
    """1 minus the Jaccard similarity of the n-grams of s and t; so 0.0 if both sets are empty.

    The figure of 3 / 9 that the lecture's slides give this name is the similarity.

    >>> round(jaccard_distance("ROBOT", "BOT"), 3)  # 6 / 9
    0.667
    """
    raise NotImplementedError
