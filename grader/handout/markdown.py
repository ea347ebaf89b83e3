"""Read a lesson's Markdown, and rewrite its links while the rest stays as it was written."""

import re
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from markdown_it import MarkdownIt
from markdown_it.rules_inline import StateInline, image, link
from markdown_it.token import Token

SOURCE_ATTRIBUTE = re.compile(r"""(?<=src=["'])[^"']+""")  # of a picture that is shown with HTML


class Hyperlink(NamedTuple):
    written: str
    label: str
    target: str
    is_picture: bool


def blocks_of(markdown: str) -> list[tuple[Token, int, int]]:
    """Each top-level block, with its first line and the line after it, counted from 0."""
    blocks = (token for token in _PARSER.parse(markdown) if not token.level)
    return [(token, token.map[0], token.map[1]) for token in blocks if token.map]


def links_in(markdown: str) -> Iterator[tuple[Hyperlink, range]]:
    """Each link and picture, with its paragraph's lines. One comes before any that it holds."""
    shared: dict[str, Any] = {}  # the parser collects the labels' definitions here
    for token in _PARSER.parse(markdown, shared):
        if token.type == "inline" and token.map:
            links: list[Hyperlink] = []
            _PARSER.parseInline(token.content, shared | {"links": links})
            for each in sorted(links, key=lambda each: -len(each.written)):
                yield each, range(*token.map)


def relinked(markdown: str, rewrite: Callable[[Hyperlink], str]) -> str:
    lines = re.split(r"(?<=\n)|(?<=\r)(?!\n)", markdown)
    for each, span in links_in(markdown):
        if (new := rewrite(each)) != each.written:
            # The parser has dropped the margin of each line.
            words = r"[\s>]+".join(map(re.escape, each.written.split()))
            paragraph = new.join(re.split(rf"(?<!!){words}", "".join(lines[n] for n in span)))
            lines[span.start : span.stop] = [paragraph, *[""] * (len(span) - 1)]
    return "".join(lines)


def _noting(rule: Callable[[StateInline, bool], bool]) -> Callable[[StateInline, bool], bool]:
    """The parser's tokens do not tell how a link was written, so its rule is watched."""

    def noting(state: StateInline, is_trial: bool) -> bool:
        start, earlier, is_picture = state.pos, len(state.tokens), rule is image
        matches = rule(state, is_trial)
        if matches and not is_trial and "links" in state.env:
            attributes = next(token.attrs for token in state.tokens[earlier:] if token.attrs)
            end = state.md.helpers.parseLinkLabel(state, start + is_picture)
            written, label = state.src[start : state.pos], state.src[start + is_picture + 1 : end]
            target = str(attributes["src" if is_picture else "href"])
            state.env["links"].append(Hyperlink(written, label, target, is_picture))
        return matches

    return noting


_PARSER = MarkdownIt().disable("code")  # some dialects indent notes, which may show pictures
_PARSER.inline.ruler.at("link", _noting(link))
_PARSER.inline.ruler.at("image", _noting(image))
