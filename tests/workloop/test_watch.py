"""`grader watch`, in a real pseudo-terminal and in a pipe."""

import os
import re
import shutil
import subprocess
import sys

import pytest

from grader.failure import Failure, Kind
from grader.report import Result
from grader.views.reader import STAFF
from grader.views.terminal import coloured, columns, plain
from grader.views.text import TextLine, labelled
from grader.workloop.own_work import OwnWork
from grader.workloop.saves import Snapshot
from grader.workloop.screen import Board, screenful, wrapped
from grader.workspace import Workspace

pexpect = pytest.importorskip("pexpect", reason="needs a pseudo-terminal")
termios = pytest.importorskip("termios", reason="needs a pseudo-terminal")

WATCH = ["-m", "grader", "watch", "--only", "linear"]


@pytest.fixture
def watch(project):
    started = []

    def start(**variables):
        environment = os.environ | {"TERM": "xterm", "NO_COLOR": ""} | variables
        options = {"cwd": project.path, "env": environment, "encoding": "utf-8", "timeout": 60}
        started.append(pexpect.spawn(sys.executable, WATCH, dimensions=(24, 80), **options))
        started[-1].delaybeforesend = None
        started[-1].expect_exact("0/4 pass")
        return started[-1]

    yield start
    for terminal in started:
        terminal.close(force=True)


def screen_with(terminal, *words):
    """The next whole frame that holds all the words."""
    while True:
        terminal.expect(r"(?s)\x1b\[H(.*?)\x1b\[J")
        frame = re.sub(r"\x1b\[[\d;]*[mK]|\r", "", terminal.match[1])
        if all(word in frame for word in words):
            return frame


def test_a_session_from_wrong_to_right(project, watch):
    terminal = watch()
    project.save(project.wrong)
    assert "one change here" not in screen_with(terminal, "wrong value")  # the verdict comes first
    frame = screen_with(terminal, "[..x.] 0/4 pass", "one change here")
    assert "linear_classify returned the wrong value" in frame
    assert "After this: fit_one_vs_rest in linear.py" in frame

    terminal.send("\x1bOQ\x1b[Hh")  # F2 and Home end in Q and H, and are neither
    assert "Hint 2" not in screen_with(terminal, "Hint 1 of")

    project.save(project.right.replace("):", ")", 1))
    assert "wrong value" not in screen_with(terminal, "SyntaxError")

    project.save(project.right)
    frame = screen_with(terminal, "[..#.] 1/4 pass")
    assert "linear_classify passes." in frame and "fit_one_vs_rest is still to do" in frame
    assert "SyntaxError" not in frame and "Hint" not in frame

    terminal.send("q")
    terminal.expect(pexpect.EOF)
    assert termios.tcgetattr(terminal.child_fd)[3] & termios.ICANON
    assert terminal.wait() == 0


def test_a_hang_holds_up_neither_the_next_save_nor_quitting(project, watch):
    # With this limit the hang would outlast the test's patience, unless it is cut off.
    (project.path / "course.toml").write_text("[limits]\ncpu_factor = 40\n")
    hang = "def linear_classify(w, x):\n    import time\n    time.sleep(500)\n"
    terminal = watch(NO_COLOR="1")
    project.save(project.right)
    screen_with(terminal, "1/4 pass")
    project.save(hang)
    frame = screen_with(terminal, "Checking linear.linear_classify")
    assert "[????]" in frame and "passes" not in frame
    assert terminal.expect([pexpect.TIMEOUT, "pass"], timeout=0.3) == 0
    project.save(project.wrong)
    screen_with(terminal, "wrong value")
    assert not re.search(r"\x1b\[[\d;]*m", terminal.match[1])
    project.save(hang)
    screen_with(terminal, "Checking")
    terminal.send("q")
    terminal.expect(pexpect.EOF)
    assert terminal.wait() == 0


def test_a_pipe_gets_plain_lines_and_a_replaced_folder_is_followed(project):
    pipes = dict.fromkeys(("stdin", "stdout"), subprocess.PIPE)
    with subprocess.Popen([sys.executable, *WATCH], cwd=project.path, text=True, **pipes) as child:

        def until(words):
            lines = [child.stdout.readline()]
            while lines[-1] and words not in lines[-1]:
                lines.append(child.stdout.readline())
            return "".join(lines)

        try:
            assert until("0/4 pass") == (
                "-- linear.squared_error\n"
                "squared_error is still to do. Write it in linear.py, and save.\n\n"
                "[....] 0/4 pass\n"
            )
            project.assignments.rename(project.path / "old")
            assert "assignments is not a folder" in until("[xxxx]")
            shutil.copytree(project.path / "old", project.assignments)
            project.save(project.right)
            text = until("1/4 pass")
            assert "[..#.]" in text and "\x1b" not in text
        finally:
            child.communicate("q", timeout=60)
    assert child.returncode == 0


@pytest.mark.parametrize("paint", [plain, coloured])
@pytest.mark.parametrize("width, height", [(79, 24), (200, 50), (39, 12), (10, 4), (1, 1)])
def test_the_page_fits_any_screen(course, paint, width, height):
    exercise = course.selected[0]
    failure = Failure(
        Kind.WRONG,
        "sigmoid",
        "main",
        call=f"sigmoid({[0.125] * 900})",
        got="漢字" * 300,
        diagnosis="Check the sign.",
        printed="line\n" * 3,
    )
    board = Board(course.selected, STAFF)
    board.results[exercise.id] = Result(exercise.id, "failed", 10, failures=[failure])
    hints = [labelled(f"Hint {n} of 3: ", f"{'word ' * 30}\n  second line") for n in (1, 2, 3)]
    rows = [re.sub(r"\x1b\[\d*m", "", row) for row in screenful(board, hints, paint, width, height)]
    assert 0 < len(rows) <= height
    assert max(map(columns, rows)) <= width
    if height >= 24:
        shown = "\n".join(rows)
        assert "Check the sign." in shown and "Hint 3 of" in shown and "q quit" in shown
        assert rows[0].startswith("[x??")  # a mark for each exercise


@pytest.mark.parametrize(
    "lead, text, most, rows",
    [
        ("hint: ", "one two three four", 9, ["hint: one two", "      three four"]),
        ("hint: ", "one two three four five", 2, ["hint: one two", "      three f..."]),
        ("", "漢字" * 5, 9, ["漢字" * 4, "漢字"]),
        ("", "x" * 17, 9, ["x" * 16, "x"]),
        ("", "      ^^^ one change here", 1, ["      ^^^ one..."]),
    ],
)
def test_wrapping(lead, text, most, rows):
    lines = wrapped(TextLine(text, "bad", lead), 16, most)
    assert [line.lead + line.text for line in lines] == rows
    assert {line.style for line in lines} == {"bad"}


def test_a_pass_on_credit_leads_to_the_broken_exercise(course):
    sigmoid, nll = course.find_one("sigmoid"), course.find_one("nll")
    board = Board(course.selected, STAFF, nll)
    board.results[nll.id] = Result(nll.id, "passed", 10, blocked_by=[sigmoid.id], credited=True)
    assert board.current == sigmoid


def test_a_prerequisite_that_breaks_unedited_still_gets_the_blame(project):
    file = project.assignments / "logistic.py"
    code = (
        "import math\nHALF = 0.5\n"
        "def sigmoid(z):\n    return 0.5 + HALF * math.tanh(z / 2)\n"
        "def predict_proba(w, x):\n    return sigmoid(sum(a * b for a, b in zip(w, x)))\n"
    )
    file.write_text(code)
    command = ["-m", "grader", "watch", "--only", "sigmoid", "predict_proba"]
    options = {"cwd": project.path, "env": os.environ | {"TERM": "xterm"}, "encoding": "utf-8"}
    with pexpect.spawn(sys.executable, command, timeout=60, **options) as terminal:
        screen_with(terminal, "2/2 pass")
        file.write_text(code.replace("HALF = 0.5", "HALF = -0.5").replace("a * b", "b * a"))
        assert "-- logistic.sigmoid" in screen_with(terminal, "[x#] 1/2 pass")


@pytest.mark.filterwarnings("error")
def test_an_edit_is_put_down_to_the_definition_that_holds_it(project, course):
    def saved(code):
        project.save(code)
        return Snapshot(OwnWork(Workspace.find(), course, project.assignments))

    before = saved(project.right)
    assert not saved(f"{project.right}'''\n{project.wrong}'''\n").edited_since(before)
    for edit in project.wrong, project.right.replace("):", ")"), project.right.replace(">", "is"):
        assert saved(edit).edited_since(before) == {"linear_classify"}
