"""The exercises of `distances`."""

import math
from collections.abc import Callable, Sequence
from functools import partial
from random import Random
from typing import Any

from grader.authoring import Call, Check, Exercise, Script, raises
from grader.exercises.laws.distances import is_a_metric, is_one_minus_a_metric, mirrors_the_text
from grader.exercises.mistakes import distances as mistakes
from grader.exercises.strategies import point_pairs, strings
from grader.exercises.strategies.numbers import constructed, seeded
from grader.exercises.strategies.point_pairs import widest_at, with_p
from grader.exercises.strategies.strings import AWKWARD, LOOKALIKES, with_any_n
from reference import distances

_METRIC = "is symmetric and obeys the triangle inequality"
_IN_A_ROW = "is right on similar calls in a row"
_EXTREMES = "handles equal, close, tiny and huge coordinates"
_AS_GIVEN = "takes case, spaces and Unicode as given"

_POINTS = [
    ([0.0], [1.0]),
    ([1.0], [-1.0]),
    ([3.0], [1.0]),
    ([0.0], [0.5]),
    ([0.0, 0.0], [3.0, 4.0]),
    ([0.0, 2.0], [1.5, 0.0]),
    ([1.0, -1.0], [0.0, 0.0]),
    ([1.0, 2.0], [2.0, 1.0]),
    ([1.0, 0.0], [0.0, 3.0]),
    ([2.0, 2.0], [1.0, 1.0]),
    ([0.0, 1.0, 0.0], [0.0, -2.0, 0.0]),
    ([0.12345678], [0.0]),
    widest_at(32, 33),
    widest_at(0, 130),
    widest_at(150, 300),
    widest_at(600, 601),
]
_EXTREME_POINTS = [
    ([0.0], [0.0]),
    ([1.5, -2.0], [1.5, -2.0]),
    ([1e8], [1e8]),
    ([1e8], [99999999.0]),
    ([1e8, 1.0], [1e8, 2.0]),
    ([1e8], [99999999.99]),
    ([1e8], [-1e8]),
    ([-1e8, 1e8, -1e8], [1e8, -1e8, 1e8]),
    ([0.0], [3e-6]),
    ([1e-5, 0.0], [0.0, 2e-5]),
    ([1.0], [1.00001]),
    ([0.001, 0.002], [0.0, 0.0]),
    ([1e-6] * 30, [0.0] * 30),
    ([1.1e-6] * 100, [1e-6] * 100),
]


def _norm(solution: Callable[..., float], **details: Any) -> Exercise:
    return Exercise(
        solution,
        expect=solution,
        inputs=constructed(point_pairs.ordinary, 9),
        always_try=_POINTS,
        cases=180,
        checks=[
            Check(_EXTREMES, seeded(point_pairs.extreme, 4), always_try=_EXTREME_POINTS),
            Check(_IN_A_ROW, seeded(point_pairs.one_change_at_a_time, 6), cases=6),
            Check(_METRIC, seeded(point_pairs.triangle, 5), cases=8, law=is_a_metric),
        ],
        **details,
    )


_NORMS = [
    _norm(
        distances.l1_distance,
        mistakes=mistakes.L1_DISTANCE,
        hints=[
            "Think of walking from a to b along a grid of streets, one direction at a time.",
            "Pair each entry of a with the entry of b in the same position.",
            "Take the absolute value of each pair's difference, and only then add them up.",
        ],
    ),
    _norm(
        distances.l2_distance,
        mistakes=mistakes.L2_DISTANCE,
        hints=[
            "This is Pythagoras' theorem, in any number of dimensions.",
            "Subtract the entries pair by pair before you square anything.",
            "Square each difference, add the squares, and take one square root at the very end.",
        ],
    ),
    _norm(
        distances.linf_distance,
        mistakes=mistakes.LINF_DISTANCE,
        hints=[
            "Only one coordinate matters: the one in which the points are furthest apart.",
            "A difference of -5 is further than a difference of 3.",
            "Take the absolute value of each difference first, and then the largest of those.",
        ],
    ),
    Exercise(
        distances.minkowski_distance,
        expect=distances.minkowski_distance,
        inputs=constructed(with_p(point_pairs.ordinary), 9),
        always_try=[
            *((*pair, p) for pair in _POINTS[:-4] for p in (3, 1.5)),
            *(([0.0, 0.0], [3.0, 4.0], p) for p in (1, 2, 1.001, 2.001, 10)),
            *((*pair, p) for pair, p in zip(_POINTS[-4:], (1, 2, 3, 1.5))),
        ],
        cases=150,
        checks=[
            Check(
                "handles p = math.inf",
                seeded(with_p(point_pairs.ordinary, lambda rng, size: math.inf), 6),
                always_try=[
                    *((*pair, math.inf) for pair in _POINTS),
                    ([1e8, 1e8], [-1e8, -1e8], math.inf),
                    ([3e-6], [0.0], math.inf),
                    ([1.0], [1.0], math.inf),
                ],
                cases=12,
            ),
            Check(
                _EXTREMES,
                seeded(with_p(point_pairs.extreme), 4),
                always_try=[(*pair, p) for pair in _EXTREME_POINTS for p in (1, 2, 9.5)],
                cases=20,
            ),
            Check(
                _IN_A_ROW,
                seeded(with_p(point_pairs.one_change_at_a_time), 6),
                always_try=[Script(*[([0.0, 0.0], [3.0, 4.0], p) for p in (2, 2.5, 1, 3, 2)])],
                cases=6,
            ),
            Check(_METRIC, seeded(with_p(point_pairs.triangle), 5), cases=8, law=is_a_metric),
        ],
        mistakes=mistakes.MINKOWSKI_DISTANCE,
        hints=[
            "With p = 1 and p = 2 you should get the first two distances of this module.",
            "Take each difference's absolute value before the power, and mind the brackets in "
            "the exponent 1 / p.",
            "The formula cannot be evaluated at infinity. Test for that case first, and give "
            "the largest absolute difference.",
        ],
        needs=["distances.l1_distance", "distances.l2_distance", "distances.linf_distance"],
    ),
]


def _expect_hamming(s: str, t: str) -> Any:
    return distances.hamming_distance(s, t) if len(s) == len(t) else raises(ValueError)


# The same characters in all, so only the boundary between the two strings tells the calls apart.
_MOVED_BOUNDARY = Script(("AB", "AB"), ("A", "BAB"), ("ABA", "B"), ("AB", "BA"), ("AB", "AB"))
_ONE_CHANGE = Script(("ABC", "ABC"), ("ABC", "ABD"), ("ABD", "ABD"), ("BAD", "ABD"), ("BAD", "BAD"))
_EMPTY = [("", ""), ("", "A"), ("A", ""), ("", "ABC"), ("ABA", "")]
_LONG = strings.word(Random(0), "ABCDEFGHIJKL", 600)

_HAMMING = Exercise(
    distances.hamming_distance,
    inputs=constructed(strings.equally_long, 20),
    always_try=[
        ("ABCDE", "AGDDF"),
        ("A", "A"),
        ("A", "B"),
        ("AB", "BA"),
        ("AA", "BB"),
        ("AAB", "AAA"),
        ("BAA", "AAA"),
        ("ABAB", "BABA"),
        ("ROBOT", "ROBOT"),
        strings.equally_long(Random(0), 130),
        ("AB" * 150, "BA" * 150),
        ("A" * 600 + "B", "A" * 601),
    ],
    cases=170,
    expect=_expect_hamming,
    checks=[
        Check(
            "raises ValueError if the lengths differ",
            seeded(strings.unequally_long, 6),
            always_try=[
                ("A", "AB"),
                ("AB", "A"),
                ("B", "AA"),
                *_EMPTY[1:],
                *(pair for pair in LOOKALIKES if len(pair[0]) != len(pair[1])),
                ("é", "ab"),
                ("😀", "ab"),
                ("A" * 300, "A" * 301),
                _MOVED_BOUNDARY,
            ],
            cases=10,
        ),
        Check(
            f"{_AS_GIVEN}, and handles empty strings",
            seeded(partial(strings.equally_long, alphabets=AWKWARD), 8),
            always_try=[
                ("", ""),
                ("日本😀", "日本😀"),
                ("e\u0301a", "\u00e9ab"),
                *(pair for pair in LOOKALIKES if len(pair[0]) == len(pair[1])),
            ],
        ),
        Check(_IN_A_ROW, always_try=[_ONE_CHANGE]),
        Check(_METRIC, seeded(strings.triangle, 12), cases=8, law=is_a_metric),
    ],
    mistakes=mistakes.HAMMING_DISTANCE,
    hints=[
        "Write one string above the other, and compare them column by column.",
        "Pairing up two strings of different lengths silently drops the extra characters.",
        "First compare the lengths, and raise ValueError if they differ. Then count the "
        "positions whose two characters are not equal.",
    ],
)

# Plain recursion makes 2,500 calls on two strings of 5 characters, and 13,000 on two of 6.
_EDIT = Exercise(
    distances.edit_distance,
    expect=distances.edit_distance,
    inputs=constructed(strings.pair, 5),
    always_try=[
        ("ROBOT", "BOT"),
        ("A", "A"),
        ("A", "B"),
        ("A", "AA"),
        ("AA", "A"),
        ("B", "AB"),
        ("AB", "B"),
        ("AB", "A"),
        ("AB", "BA"),
        ("ABA", "BAB"),
        ("ABC", "BCA"),
        ("ABA", "ABBA"),
        ("ABCD", "CDEF"),
        ("A", "BCADEFG"),
        ("AAAAAAB", "AB"),
    ],
    cases=150,
    checks=[
        Check(
            f"{_AS_GIVEN}, and handles empty strings",
            seeded(partial(strings.pair, alphabets=AWKWARD), 4),
            always_try=[*_EMPTY, ("日本😀", "日本😀"), *LOOKALIKES],
            cases=20,
        ),
        Check(_IN_A_ROW, always_try=[_MOVED_BOUNDARY, _ONE_CHANGE]),
        Check(_METRIC, seeded(strings.triangle, 4), cases=8, law=is_a_metric),
        Check(
            "handles strings of up to 100 characters",
            seeded(strings.pair, 24),
            always_try=[
                ("KITTEN", "SITTING"),
                ("INTENTION", "EXECUTION"),
                ("A" * 100, "B" * 100),
                ("A" * 99 + "B", "A" * 100),
                ("AB" * 15, "BA" * 15),
                ("C" * 100, "AC"),
                ("AC", "C" * 100),
                # The best alignment lies far from the table's diagonal.
                ("X" * 33 + "ABC" * 14, "ABC" * 14 + "Y" * 33),
                strings.pair(Random(1), 100, ["ACGT"]),
            ],
            cases=24,
        ),
    ],
    mistakes=mistakes.EDIT_DISTANCE,
    hints=[
        "Think about the last character of each string. If they match they cost nothing; if "
        "not, there are three things you can do.",
        "Each choice leaves the same problem on shorter prefixes, and the same prefixes come up "
        "again and again. Remember their answers.",
        "Fill a table with a row for each prefix of s and a column for each prefix of t, the "
        "empty ones included. A cell follows from its neighbours above, to the left and "
        "diagonally up.",
    ],
)

_NGRAMS = Exercise(
    distances.ngrams,
    expect=distances.ngrams,
    inputs=constructed(strings.text_and_n, 14),
    always_try=[
        ("BOT", 3),
        ("ROBOT", 3),
        ("AB", 2),
        ("AAA", 2),
        ("ABAB", 2),
        ("ABCD", 4),
        ("ABCDEFGHIJKLMNO", 12),
        (_LONG[:130], 2),
        (_LONG, 4),
    ],
    cases=170,
    checks=[
        Check(
            "handles empty or short text, and n = 1",
            always_try=[
                *((text, n) for text in ("", "A", "AB", "ABA") for n in (1, 2, 3, 5)),
                ("ROBOT", 1),
                ("a A", 1),
                ("AB", 25),
            ],
        ),
        Check(
            _AS_GIVEN,
            seeded(partial(strings.text_and_n, alphabets=AWKWARD), 8),
            always_try=[("aA", 2), *((t + s, 2) for s, t in LOOKALIKES)],
            cases=20,
        ),
        Check(_IN_A_ROW, seeded(strings.one_change_to_text_or_n, 14), cases=6),
        Check(
            "mirrors the n-grams of a mirrored text",
            seeded(strings.mirrored_text, 8),
            cases=6,
            law=mirrors_the_text,
        ),
    ],
    mistakes=mistakes.NGRAMS,
    hints=[
        "There are two steps: pad the text, then slide a window of n characters along it.",
        "The padding lets the first and last characters appear in as many windows as the others.",
        "A padded text of length m has m - n + 1 windows. Collect them in a set.",
    ],
)


def _jaccard(
    solution: Callable[..., float], law: Check, needs: Sequence[str], **details: Any
) -> Exercise:
    return Exercise(
        solution,
        expect=solution,
        inputs=constructed(with_any_n(strings.pair), 12),
        always_try=[
            ("ROBOT", "BOT"),
            ("A", "A"),
            ("A", "B"),
            ("AB", "AC"),
            ("AB", "CB"),
            ("AB", "AC", 2),
            Call("AB", "AC", n=2),
            ("AB", "BA", 1),
            ("AB", "ABC", 1),
            ("AA", "AAA", 2),
            ("A", "AB", 4),
            ("ABCDEFGHIJKLMNO", "ABCDEFGHIJKLMNP", 12),
            (_LONG[:130], _LONG[20:110]),
            (_LONG[:400], _LONG[100:], 4),
            (_LONG, _LONG + "Z"),
        ],
        cases=150,
        checks=[
            Check(
                "handles empty strings",
                always_try=[*_EMPTY, *((*pair, n) for pair in _EMPTY for n in (1, 2))],
            ),
            Check(
                _AS_GIVEN,
                seeded(with_any_n(partial(strings.pair, alphabets=AWKWARD)), 8),
                always_try=[
                    *(pair for pair in LOOKALIKES if all(pair)),
                    *strings.FALSE_PADDING,
                ],
                cases=25,
            ),
            Check(
                _IN_A_ROW,
                seeded(strings.one_change_to_pair_or_n, 8),
                always_try=[_MOVED_BOUNDARY, _ONE_CHANGE],
                cases=5,
            ),
            law,
        ],
        needs=needs,
        **details,
    )


EXERCISES = [
    *_NORMS,
    _HAMMING,
    _EDIT,
    _NGRAMS,
    _jaccard(
        distances.jaccard_similarity,
        Check(
            "is symmetric, and 1 minus it is a distance",
            seeded(strings.triangle, 8),
            cases=8,
            law=is_one_minus_a_metric,
        ),
        needs=["distances.ngrams"],
        mistakes=mistakes.JACCARD_SIMILARITY,
        hints=[
            "Turn each string into its set of n-grams, using the n that you were given.",
            "Python's sets can give you what two of them share, and all that is in either.",
            "Divide the size of the intersection by the size of the union. If the union is "
            "empty, the answer is 1.0.",
        ],
    ),
    _jaccard(
        distances.jaccard_distance,
        Check(_METRIC, seeded(strings.triangle, 8), cases=8, law=is_a_metric),
        needs=["distances.jaccard_similarity"],
        mistakes=mistakes.JACCARD_DISTANCE,
        hints=[
            "A string is at distance 0 from itself. What is its similarity to itself?",
            "The distance is the share of the n-grams that only one of the two strings has.",
            "Subtract the similarity from 1, and remember to pass n on.",
        ],
    ),
]
