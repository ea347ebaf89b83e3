"""The manual's links lead somewhere, and its commands are ones that the program takes."""

import re
import shlex
from itertools import pairwise
from pathlib import Path
from types import SimpleNamespace

import pytest
from markdown_it import MarkdownIt

from grader import cli

ROOT = Path(__file__).parent.parent
MANUAL = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
COMMAND = re.compile(r"(?m)^(?:\s*- )?(grader|python grade\.py) (.+)")


def tokens(page):
    for block in MarkdownIt("commonmark").enable("table").parse(page.read_text("utf-8")):
        yield block
        yield from block.children or []


def anchors(page):
    titles = [title.content for tag, title in pairwise(tokens(page)) if tag.type == "heading_open"]
    return {re.sub(r"[^\w -]", "", title).lower().replace(" ", "-") for title in titles}


@pytest.mark.parametrize("page", [*MANUAL, ROOT / "CHANGELOG.md"], ids=lambda page: page.name)
def test_every_relative_link_leads_somewhere(page):
    for token in tokens(page):
        link = token.attrs.get("href") or token.attrs.get("src")
        if link and "://" not in link:
            path, _, anchor = link.partition("#")
            target = page.parent / path if path else page
            assert target.exists(), link
            assert not anchor or anchor in anchors(target), link


def test_every_command_parses(monkeypatch, capsys):
    parsers = {}
    for program, is_kit in [("grader", False), ("python grade.py", True)]:
        workspace = SimpleNamespace(command=program, packed_course=is_kit)
        monkeypatch.setattr(cli.Workspace, "find", lambda found=workspace: found)
        parsers[program] = cli.parser()

    code = [t for page in MANUAL for t in tokens(page) if t.type in ("fence", "code_inline")]
    commands = [(token, *found) for token in code for found in COMMAND.findall(token.content)]
    assert {program for _, program, _ in commands} == set(parsers)
    for token, program, line in commands:
        words = shlex.split(line, comments=True) or ["check"]
        if words[0] == "pytest":  # the rest is pytest's to read
            words = words[:1]
        try:
            parsers[program].parse_args(words)
        except SystemExit as stop:
            error = capsys.readouterr().err
            # A sentence may name a command without the arguments that it needs.
            is_named = token.type == "code_inline" and "arguments are required" in error
            assert stop.code == 0 or is_named, f"{program} {line}\n{error}"
