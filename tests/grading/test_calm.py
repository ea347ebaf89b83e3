"""One cause is told once, and a report holds only what helps to mend the code."""

import json
import re

import pytest

from grader.commands.check import _last_lab
from grader.failure import Failure, Kind, Mark, Note, Problem, Stage
from grader.notebook.verdict import Checked
from grader.report import Report, Result
from grader.submission.files import Files
from grader.views.html import report_page
from grader.views.layout import Heading
from grader.views.reader import KIT_USER, UNSAVED, NotebookUser, Reader
from grader.views.terminal import coloured
from grader.views.text import joined, report_text
from grader.worker.location import Location
from grader.workloop.screen import Board
from tests.submissions.samples import SUBMISSIONS

RIGHT = (SUBMISSIONS / "plain_loops/logistic.py").read_text("utf-8")
MAIN = "is right on ordinary inputs"


def shown(runner, files, *names):
    exercises = [runner.course.find_one(name) for name in names]
    files = Files.of({name: text.encode() for name, text in files.items()})
    return report_text(runner.grade(files, exercises), KIT_USER)


def wrong(id, edges=False, **fields):
    failure = Failure(Kind.WRONG, id.partition(".")[2], "edge" if edges else MAIN, call="f()")
    failure = failure._replace(**fields)
    return Result(id, "failed", 10, checks={MAIN: edges, "edge": False}, failures=[failure])


def waiting(id, on):
    return Result(id, "failed", 10, checks={MAIN: False}, blocked_by=[on])


def text(*results):
    return report_text(Report(list(results)), KIT_USER)


@pytest.mark.parametrize("root", [wrong("m.root"), Result("m.root", "todo", 10)])
def test_what_waits_has_a_line_and_next_names_the_root(root):
    said = text(root._replace(partial_share=0.5), waiting("m.b", "m.root"), waiting("m.c", "m.b"))
    assert "up to 20 more points wait on `root`)" in said and said.count("\n-- ") == 1
    assert "also: b has 0 of 10, and waits on this.\n  also: c has 0 of 10" in said
    assert re.search(r"Next: (fix|write) root in m.py", said)


def test_a_fault_of_its_own_is_not_hidden_behind_an_earlier_one():
    later = wrong("m.b")._replace(credited=True, blocked_by=["m.a"])
    assert "b returned the wrong value" in text(wrong("m.a"), later)


def test_a_missing_import_is_told_once(runner):
    said = shown(runner, {"logistic.py": RIGHT.replace("import math", "")}, "sigmoid", "nll")
    assert said.count("raised NameError:") == 1 and "Add `import math`" in said
    assert "nll has 5 of 10, and lacks `math` too." in said


@pytest.mark.parametrize("file", ["logistic.py", "helpers.py"])
def test_next_names_the_helper_that_does_not_compile(runner, file):
    files = {"logistic.py": "", file: "def squash(z)\n    return 1\n"}
    files["logistic.py"] += "from helpers import squash\n" * (file == "helpers.py")
    files["logistic.py"] += "def sigmoid(z):\n    return squash(z)\n"
    said = shown(runner, files, "sigmoid")
    assert said.count("SyntaxError") == 1 and said.endswith(f"Next: fix the error at {file}:1.\n")


def test_an_absent_data_file_is_one_note(runner):
    cells = [RIGHT, "a0 = open('data.csv').read()", *(f"a{n + 1} = a{n}[1:]" for n in range(60))]
    notebook = {"nbformat": 4, "cells": [{"cell_type": "code", "source": c} for c in cells]}
    said = shown(runner, {"logistic.ipynb": json.dumps(notebook)}, "sigmoid")
    assert "10 of 10" in said and said.count("note:") == 1 and "data.csv" in said


def test_many_unrelated_skipped_statements_are_counted():
    problems = [Problem(Location("m.py", line=n), "OSError") for n in range(1, 62)]
    said = report_text(Report([Result("m.a", "passed", 10)], problems=problems))
    assert said.count("note:") == 4 and "m.py:6 and 55 more" in said


def test_one_exception_on_one_line_is_shown_on_its_clearest_call(runner):
    code = RIGHT + "\ndef nll(w, X, y):\n    return -math.log(likelihood(w, X, y))\n"
    said = shown(runner, {"logistic.py": code}, "nll")
    assert said.count("nll raised") == 1 and "rounded to 0" in said and len(said) < 1500


@pytest.mark.parametrize(
    "call", [f"f({[[0.5] * 9] * 900})", "\n".join(["f(1)"] * 400), f"f({'x' * 9000!r})"]
)
def test_a_call_fits_on_a_screen_and_the_whole_is_one_command_away(call):
    report, reader = Report([wrong("m.f", call=call)]), Reader("grader")
    said = report_text(report, reader)
    assert len(said) < 1000 and said.count("\n") <= 24 and "grader check --only f --full" in said
    assert call.replace("'", "&#39;") in report_page(report, reader)
    reader.wants_all = True
    assert call in report_text(report, reader)


def test_full_prints_a_call_that_can_be_pasted(cli, tmp_path):
    code = RIGHT + "\nright = nll\ndef nll(w, X, y):\n    return right(w, X[:200], y[:200])\n"
    (tmp_path / "logistic.py").write_text(code)
    said = cli("check", tmp_path, "--only", "nll", "--full").stdout
    assert eval(re.search(r"call +(.*)", said)[1], {"nll": lambda w, X, y: len(X)}) > 200


@pytest.mark.parametrize("kind", [Kind.WRONG, Kind.RAISED])
def test_a_cell_names_one_place_and_no_line_number(kind):
    mark = Mark(Location(UNSAVED, 1, 13), "", "g[j] = e * x[j]", "")
    result = wrong("m.f", kind=kind, location=Location(UNSAVED, 1, 14), marks=[mark])
    checked = Checked("f", Report([result]), NotebookUser([7]), [], [])
    for said in repr(checked), checked._repr_html_():
        assert said.count("cell [7]") == 1 and "line 1" not in said


def test_the_working_under_a_cell_names_the_cell_and_no_line_number():
    stages = [Stage("scores", [0.5], Location(UNSAVED, 1, 4), "z")]
    result = wrong("m.f", location=Location(UNSAVED, 1, 6), working=stages)
    said = repr(Checked("f", Report([result]), NotebookUser([7]), [], []))
    assert "your `z`, cell [7]" in said and "line" not in said


def test_no_row_praises_and_none_accuses_a_return():
    said = text(wrong("m.a", source="return w"), wrong("m.b", edges=True))
    assert "ordinary" not in said and "return w" not in said
    assert 'fails     the check "edge"' in said
    hidden = Report([wrong("m.a", secret=True)]).redacted()
    assert "fails     on ordinary inputs" in report_text(hidden)


def test_an_override_leaves_no_word_that_contradicts_it():
    report = Report([wrong("m.a")._replace(notes=[Note("worded", detail="It earns half.")])])
    full, part = (
        report_text(report, heading=Heading("Score", n, {"m.a": n}, {"m.a": 10})) for n in (10, 7)
    )
    assert "10 of 10" in full and "wrong value" not in full and "half" not in full + part
    assert "wrong value" in part


def test_next_leaves_edge_cases_to_the_end_of_the_module():
    first, later = wrong("m.a", edges=True), Result("n.c", "todo", 10)
    assert "Next: write b" in text(first, Result("m.b", "todo", 10), later)
    assert "Next: fix a" in text(first, Result("m.b", "passed", 10), later)


def test_watch_moves_on_and_comes_back(course):
    first, second, other = map(course.find_one, ["sigmoid", "predict_proba", "accuracy"])
    board = Board([first, second, other], KIT_USER, first)
    board.results = {each.id: Result(each.id, "todo", 10) for each in (second, other)}
    board.results[first.id] = wrong(first.id, edges=True)
    assert board.current == second
    assert "\x1b[32msigmoid passes on ordinary inputs." in joined(board.verdict(), coloured)
    board.results[second.id] = Result(second.id, "passed", 10, blocked_by=[first.id], credited=True)
    assert board.current == first


def test_the_last_screen_leads_to_the_last_lab(course, monkeypatch):
    monkeypatch.setattr("grader.commands.check._LAST_MODULE", "knn")
    assert _last_lab(course) == "knn" and not _last_lab(course.select(course.find("knn_classify")))
    exercise = course.selected[0]
    passed = Result(exercise.id, "passed", 10)
    board = Board([exercise], reader := Reader("python grade.py", "tables"))
    board.results[exercise.id] = passed
    for said in joined(board.verdict()), report_text(Report([passed]), reader):
        assert "python grade.py lab tables --csv FILE" in said
    assert text(passed).endswith("Everything passes.\n")
    monkeypatch.setattr("grader.commands.check.find_lab_file", lambda *_: None)
    assert not _last_lab(course)


def test_a_modules_counts_are_coloured():
    said = report_text(Report([Result("m.a", "passed", 10), wrong("m.b")]), paint=coloured)
    assert "\x1b[32m1 passed\x1b[0m, \x1b[31m1 failed\x1b[0m" in said
