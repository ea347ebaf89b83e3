"""Find copies of private code in any text, whatever their layout, comments and variable names."""

import keyword
import re
from collections.abc import Iterable, Iterator

from grader.handout.private_code import Passage

# Anyone might write a shorter passage, so it counts only under the function's own name.
_DISTINCTIVE_TOKENS = 14

# Brackets, commas and quotes are left out, since formatters and JSON add and change them.
_TOKEN = re.compile(r"""\w+|[^\s\w(),;"'\\`]""")
_COMMENT = re.compile("#.*")
_MARGIN = re.compile(r"""(?m)^(?:[ \t"]*(?:#+|>+|\.\.\.))+""")
_KEYWORDS = {word: chr(0xE000 + number) for number, word in enumerate(keyword.kwlist)}


class CopyFinder:
    def __init__(self, passages: Iterable[Passage]) -> None:
        tokenised = ((passage, _tokens(passage.text)) for passage in passages)
        self._passages = [
            (passage, tokens, _shape(tokens))
            for passage, tokens in tokenised
            if len(tokens) >= _DISTINCTIVE_TOKENS or (passage.name and tokens)
        ]

    def copies_in(self, text: str) -> Iterator[str]:
        """The description of each passage that `text` holds, as code or commented out."""
        text = text.replace("\\n", "\n")  # as in a notebook, or a string
        tokens = _tokens(text) + _tokens(_MARGIN.sub("", text))
        shape = _shape(tokens)
        for passage, wanted, wanted_shape in self._passages:
            start = -1
            while (start := shape.find(wanted_shape, start + 1)) >= 0:
                if _is_renaming(tokens[start : start + len(wanted)], wanted, passage) and (
                    len(wanted) >= _DISTINCTIVE_TOKENS
                    or (
                        _function_at(tokens, shape, start) == passage.name
                        and not passage.name.startswith("__")
                    )
                ):
                    yield passage.description
                    break


def _tokens(text: str) -> list[str]:
    return _TOKEN.findall(_COMMENT.sub("", text))


def _shape(tokens: list[str]) -> str:
    """One character a token, with all names alike, so that `str.find` does the searching."""
    return "".join([_KEYWORDS.get(t) or ("a" if t.isidentifier() else t[0]) for t in tokens])


def _is_renaming(found: list[str], wanted: list[str], passage: Passage) -> bool:
    renamed: dict[str, str] = {}
    return all(
        renamed.setdefault(old, new) == new if old in passage.variables else old == new
        for old, new in zip(wanted, found)
    )


def _function_at(tokens: list[str], shape: str, position: int) -> str:
    header = shape.rfind(_KEYWORDS["def"], 0, position)
    return tokens[header + 1] if header >= 0 else ""
