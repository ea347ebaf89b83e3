"""The second half of `distances`: those between strings."""

from collections.abc import Callable, Sequence
from functools import partial
from random import Random
from typing import Any

from grader.authoring import Call, Check, Exercise, Script, raises
from grader.exercises.distances import string_inputs as strings
from grader.exercises.distances import string_mistakes as mistakes
from grader.exercises.distances import working
from grader.exercises.distances.laws import is_a_metric, is_one_minus_a_metric, mirrors_the_text
from grader.exercises.distances.string_inputs import AWKWARD, LOOKALIKES, with_any_n
from grader.exercises.shared import diagnosed_by
from grader.exercises.shared.numbers import constructed, seeded
from reference import distances

METRIC = "is symmetric and obeys the triangle inequality"
IN_A_ROW = "is right on similar calls in a row"
_AS_GIVEN = "takes case, spaces and Unicode as given"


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
        Check(IN_A_ROW, always_try=[_ONE_CHANGE]),
        Check(METRIC, seeded(strings.triangle, 12), cases=8, law=is_a_metric),
    ],
    **diagnosed_by(mistakes.HAMMING_DISTANCE),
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
        Check(IN_A_ROW, always_try=[_MOVED_BOUNDARY, _ONE_CHANGE]),
        Check(METRIC, seeded(strings.triangle, 4), cases=8, law=is_a_metric),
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
    **diagnosed_by(mistakes.EDIT_DISTANCE),
    working=working.edit_distance,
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
        Check(IN_A_ROW, seeded(strings.one_change_to_text_or_n, 14), cases=6),
        Check(
            "mirrors the n-grams of a mirrored text",
            seeded(strings.mirrored_text, 8),
            cases=6,
            law=mirrors_the_text,
        ),
    ],
    **diagnosed_by(mistakes.NGRAMS),
    working=working.ngrams,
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
                IN_A_ROW,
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
        **diagnosed_by(mistakes.JACCARD_SIMILARITY),
        working=working.jaccard_similarity,
        hints=[
            "Turn each string into its set of n-grams, using the n that you were given.",
            "Python's sets can give you what two of them share, and all that is in either.",
            "Divide the size of the intersection by the size of the union. If the union is "
            "empty, the answer is 1.0.",
        ],
    ),
    _jaccard(
        distances.jaccard_distance,
        Check(METRIC, seeded(strings.triangle, 8), cases=8, law=is_a_metric),
        needs=["distances.jaccard_similarity"],
        **diagnosed_by(mistakes.JACCARD_DISTANCE),
        working=working.jaccard_distance,
        hints=[
            "A string is at distance 0 from itself. What is its similarity to itself?",
            "The distance is the share of the n-grams that only one of the two strings has.",
            "Subtract the similarity from 1, and remember to pass n on.",
        ],
    ),
]
