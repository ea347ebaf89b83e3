"""An endless loop is located while it runs, and when it is stopped, on every system."""

import pytest

from grader.cli import main
from grader.grading.stops import what_happened
from grader.report import Result
from grader.sandbox import worker
from grader.sandbox.launcher import Sandbox
from grader.views.reader import STAFF
from grader.views.text import joined
from grader.worker.location import Location
from grader.workloop.screen import Board

ENDLESS = "def sigmoid(z):\n    print('here')\n    while True: pass\n"


@pytest.fixture
def endless(tmp_path, monkeypatch):
    monkeypatch.setattr(worker, "_SLOW_STEP_SECONDS", 0.02)
    monkeypatch.chdir(tmp_path)
    (tmp_path / "course.toml").write_text("[limits]\ncpu_factor = 0.15\n")
    (tmp_path / "logistic.py").write_text(ENDLESS)
    return tmp_path


def test_check_says_where_it_is_before_the_verdict(endless, capsys):
    assert main(["check", ".", "--only", "sigmoid"]) == 1
    printed = capsys.readouterr()
    assert "sigmoid is still running, at logistic.py:3." in printed.err
    assert "sigmoid ran out of time" in printed.out


def test_a_worker_is_asked_without_signals_as_on_windows(open_runner, endless, monkeypatch):
    monkeypatch.setattr(worker, "WHERE_ARE_YOU", None)
    heard = []
    with open_runner(only=["sigmoid"], sandbox=Sandbox(fork=False)) as runner:
        report = runner.grade(endless, on_slow=lambda *notice: heard.append(notice))
    [failure] = report.exercises[0].failures
    assert heard == [("logistic.sigmoid", Location("logistic.py", line=3))]
    assert failure.location == Location("logistic.py", line=3) and "here" in failure.printed


def test_watch_shows_the_line_until_the_verdict_is_in(course):
    board = Board(course.selected, STAFF)
    board.slow["logistic.sigmoid"] = Location("\x1b[2Jlogistic.py", line=3)
    assert r"still running, at \x1b[2Jlogistic.py:3" in joined(board.verdict())
    board.results["logistic.sigmoid"] = Result("logistic.sigmoid", "passed", 10)
    assert "still running" not in joined(board.verdict())


def test_a_crash_on_windows_is_named():
    assert what_happened(worker.Stopped("exit", 2, 3221225725, [])).endswith("(stack overflow)")
