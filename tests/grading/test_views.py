"""One layout serves every view, and each reader is spoken to in words that fit."""

import ast
import html
import json
import re

import pytest

from grader.failure import Failure, Kind, Mark, Note, TraceRow
from grader.notebook.verdict import Checked
from grader.report import Report, Result
from grader.submission.files import Files
from grader.views import github, layout, sentences, staff
from grader.views.html import report_page
from grader.views.reader import KIT_USER, STAFF, NotebookUser
from grader.views.text import report_text
from grader.worker.location import Location

WRONG = "def accuracy(y, p):\n    return 2\n"


def notebook(code):
    return json.dumps({"nbformat": 4, "cells": [{"cell_type": "code", "source": code}]}).encode()


def words_of(page):
    return html.unescape(re.sub(r"(?s)<style>.*?</style>|<[^>]*>", "", page))


def views(report, reader):
    checked = Checked("work", report, reader, [], [])
    return [
        report_text(report, reader),
        words_of(report_page(report, reader)),
        github.markdown(report, reader, 100_000),
        repr(checked),
        words_of(checked._repr_html_()),
    ]


def failing(*failures, notes=()):
    return Report([Result("a.b", "failed", 10, failures=list(failures), notes=list(notes))])


def test_every_view_shows_the_same_things_in_the_same_order_and_as_text():
    said = [f"<b>{number}</b>&amp;" for number in range(9)]
    mark = Mark(Location("a.py", line=3), "", said[5], "", said[6])
    failure = Failure(Kind.WRONG, "b", said[0], "", *said[1:4], printed=said[4], marks=[mark])
    report = failing(failure._replace(diagnosis=said[7]), notes=[Note("worded", detail=said[8])])
    for shown in views(report, KIT_USER):
        assert re.findall(r"<b>\d</b>&amp;", shown) == said


def test_a_row_that_is_added_to_the_layout_reaches_every_view(monkeypatch):
    monkeypatch.setattr(layout, "evidence", lambda *_: layout.Rows({"stages": "0.4, 1.1"}))
    failure = Failure(Kind.WRONG, "b", "main", call="b()", trace=[TraceRow(2, {"total": "17"})])
    for shown in views(failing(failure), STAFF):
        assert re.search(r"(?s)stages\s*0.4, 1.1.*total.*17", shown)


def test_a_kits_user_is_offered_only_what_a_kit_has(runner):
    report = runner.grade(Files.of({"metrics.py": WRONG.encode()}), runner.course.find("accuracy"))
    for shown in views(report, KIT_USER)[:3]:
        assert "python grade.py hint accuracy" in shown and "grader hint" not in shown
    assert "For a hint" not in report_text(report, STAFF)


def test_a_notebooks_user_hears_of_no_script(runner):
    files = Files.of({"logistic.ipynb": notebook("def sigmoid(z):\n    return 2\n")})
    report = runner.grade(files, runner.course.find("accuracy") + runner.course.find("sigmoid"))
    for shown in views(report, KIT_USER)[:3]:
        assert "Next: hand in a metrics.ipynb" in shown
        assert not re.search(r"\w\.py|Used", shown)
    assert "Used logistic.ipynb for logistic.py" in report_text(report, STAFF)


def test_a_notebook_that_cannot_be_loaded_is_named_as_it_is(runner):
    report = runner.grade(Files.of({"metrics.ipynb": b"{"}), runner.course.find("accuracy"))
    assert "metrics.py" not in report_text(report, KIT_USER)


def test_a_file_with_another_name_is_still_pointed_out(runner):
    report = runner.grade(Files.of({"hw.ipynb": notebook(WRONG)}), runner.course.find("accuracy"))
    shown = report_text(report, KIT_USER)
    assert "Used hw.ipynb for metrics" in shown and 'hint("accuracy")' in shown


@pytest.mark.parametrize("reader", [STAFF, KIT_USER, NotebookUser()])
def test_every_kind_of_failure_and_note_has_its_words(reader):
    for kind in Kind:
        assert sentences.headline(Failure(kind, "a.py", detail="why"), reader)
    for kind in sentences.NOTES:
        assert sentences.note(Note(kind, ("a", "b", "c"), Location("a.py"), "why"), reader)


def test_the_notes_that_have_words_are_those_that_the_engine_makes(root):
    made, texts = set(), set()
    for path in set((root / "grader").rglob("*.py")) - {root / "grader/views/sentences.py"}:
        for node in ast.walk(ast.parse(path.read_bytes())):
            match node:
                case ast.Call(ast.Name("Note"), [kind, *_]):
                    made |= {n.value for n in ast.walk(kind) if isinstance(n, ast.Constant)}
                case ast.MatchAs(ast.MatchOr(kinds), "kind"):  # a worker chose among these
                    made |= {each.value.value for each in kinds if path.stem == "program"}
                case ast.Constant(str(text)):
                    texts.add(text)
    assert {"credited", "used_instead", "nested_def"} <= made
    assert made <= sentences.NOTES.keys() | staff.NOTES.keys() and sentences.NOTES.keys() <= texts
