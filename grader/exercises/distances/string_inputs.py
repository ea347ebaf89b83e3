"""Strings, alone and in pairs. The builders take `(rng, size)`: see `numbers`.

Small alphabets, and strings that are a few edits apart, make the distances vary.
"""

from collections.abc import Callable, Sequence
from random import Random
from string import ascii_uppercase, punctuation

from grader.authoring import Call, Script
from grader.exercises.shared.numbers import row_count

Pair = tuple[str, str]

CAPITALS = ["AB", "ABC", "ABC", "ACGT", "BORT", ascii_uppercase]
AWKWARD = [
    "aAbB",
    "ab ",
    "a1 .,-'",
    "a \t\n",
    "a#_^*|",
    'a\\"%{}',
    "eéèÉ",
    "αβΣσς",
    "日本語",
    "a😀😁🐍",
]

# Each pair is made equal, or changes length, under some well-meant cleaning of text.
LOOKALIKES = [
    ("a", "A"),
    ("é", "É"),
    ("é", "e"),
    ("é", "è"),
    ("\u00e9", "e\u0301"),
    ("\u00c5", "\u212b"),
    ("\ufb01", "fi"),
    ("\uff21", "A"),
    ("ß", "ss"),
    ("σ", "ς"),
    ("a ", " a"),
    ("a ", "a"),
    (" ", ""),
    ("a b", "ab"),
    ("a  b", "a b"),
    ("a b", "a_b"),
    ("a b", "a\tb"),
    ("a b", "a\u00a0b"),
    ("a\n", "a"),
    ("a\r\n", "a\n"),
    ("a\u200b", "a"),
    ("a\0", "a"),
    ("a.", "a!"),
    ("a?", "ab"),
    ("01", "1"),
    ("12", "13"),
    ("日本", "日文"),
    ("a", "\u0161"),
    ("😀", "😁"),
    ("😀a", "\uf600a"),
]
# Padding with any of these in place of "$" would make up n-grams that the texts share.
FALSE_PADDING = [
    *((f"{mark}{mark}a{mark}{mark}", "a") for mark in " #_^*\0"),
    ("a".join(2 * mark for mark in punctuation.replace("$", "")), "a"),
]


def word(rng: Random, alphabet: str, length: int) -> str:
    return "".join(rng.choice(alphabet) for _ in range(length))


def _replaced(rng: Random, alphabet: str, text: str) -> str:
    """`text` with at least one character changed."""
    changed = rng.sample(range(len(text)), rng.randint(1, len(text)))
    letters = list(text)
    for at in changed:
        letters[at] = rng.choice(alphabet.replace(text[at], ""))
    return "".join(letters)


def _edited(rng: Random, alphabet: str, text: str) -> str:
    for _ in range(rng.randint(1, 2 + len(text) // 3)):
        at, new = rng.randint(0, len(text)), rng.choice(alphabet)
        head, tail = text[:at], text[at:]
        inserted, deleted, replaced = new + tail, tail[1:], new + tail[1:]
        swapped = tail[:2][::-1] + tail[2:]
        text = head + rng.choice([inserted, deleted, replaced, swapped])
    return text or alphabet[0]


def _either_way(rng: Random, s: str, t: str) -> Pair:
    return rng.choice([(s, t), (t, s)])


def _length(rng: Random, size: int) -> int:
    # There are few short strings, and the small sizes reach them anyway.
    return row_count(rng, size, least=1 if size < 5 else 3)


def equally_long(rng: Random, size: int, alphabets: Sequence[str] = CAPITALS) -> Pair:
    alphabet = rng.choice(alphabets)
    s = word(rng, alphabet, _length(rng, size))
    return s, s[1:] + s[:1] if rng.randrange(6) == 5 else _replaced(rng, alphabet, s)


def unequally_long(rng: Random, size: int) -> Pair:
    s, t = equally_long(rng, size)
    return _either_way(rng, s, rng.choice((s, t)) + word(rng, s, rng.choice((1, 1, 2, 5))))


def pair(rng: Random, size: int, alphabets: Sequence[str] = CAPITALS) -> Pair:
    """Two strings of 1 to `size` characters, most often a few edits apart."""
    alphabet = rng.choice(alphabets)
    s = word(rng, alphabet, _length(rng, size))
    if rng.randrange(4) == 3:
        return _either_way(rng, s, word(rng, alphabet, rng.randint(1, size)))
    return _either_way(rng, s, _edited(rng, alphabet, s)[:size])


def triangle(rng: Random, size: int) -> Script:
    """The calls that `laws.is_a_metric` reads, on equally long strings."""
    s, t = equally_long(rng, size, ["ABC"])
    u = _replaced(rng, "ABC", t)
    return Script((s, t), (t, s), (t, u), (s, u))


def text_and_n(rng: Random, size: int, alphabets: Sequence[str] = CAPITALS) -> tuple[str, int]:
    """n is from 2 to 7, and no more than the text's length."""
    text = word(rng, rng.choice(alphabets), row_count(rng, size, least=2))
    return text, rng.randint(2, min(len(text), rng.choice((3, 7))))


def mirrored_text(rng: Random, size: int) -> Script:
    text, n = text_and_n(rng, size)
    return Script((text, n), (text[::-1], n))


def one_change_to_text_or_n(rng: Random, size: int) -> Script:
    text, n = text_and_n(rng, size)
    return Script((text, n), (text, 2 if n > 2 else 3), (text[:-1] + "Z", n), (text, n))


def with_any_n(build: Callable[[Random, int], Pair]) -> Callable[[Random, int], Call]:
    """A builder of calls in which n is left out, given by position or given by keyword."""

    def build_call(rng: Random, size: int) -> Call:
        s, t = build(rng, size)
        n = rng.choice((2, 2, 3, 1, 4, 4, 5, 6))
        return rng.choice([Call(s, t), Call(s, t, n), Call(s, t, n=n)])

    return build_call


def one_change_to_pair_or_n(rng: Random, size: int) -> Script:
    s, t = pair(rng, size, ["ABC"])
    u = _replaced(rng, "ABC", t)
    return Script((s, t, 2), (s, t), Call(s, t, n=4), (s, t), (s, u), (t, u), (s, t, 2))
