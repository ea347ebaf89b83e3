"""`grader solution` shows the model answer only to a student whose own passes."""

import json

import pytest

from grader.cli import main
from grader.commands.staff.solution import model_answer, own_answer
from grader.submission.files import Files


@pytest.mark.parametrize("columns", [300, 40])
def test_the_model_answer_waits_for_a_pass(project, course, capsys, monkeypatch, columns):
    monkeypatch.chdir(project.path)
    monkeypatch.setenv("COLUMNS", str(columns))
    model = model_answer(course, course.find_one("linear_classify"))
    last = model[-1].strip()
    for code in ("", project.wrong):
        project.save(code)
        assert main(["solution", "linear_classify"]) == 1
        assert last not in capsys.readouterr().out
    project.save(project.right)
    assert main(["solution", "linear_classify"]) == 0
    shown = capsys.readouterr().out
    assert last in shown and project.right.splitlines()[1] in shown
    assert ("The model answer" in shown.splitlines()[0]) == (columns == 300)


def test_every_exercise_has_a_model_answer_to_show(course):
    for exercise in course.selected:
        lines = model_answer(course, exercise)
        assert any(line.startswith((f"def {exercise.name}(", "class ")) for line in lines[:3])
        compile("\n".join(lines), exercise.id, "exec")


def test_the_students_text_stays_text(course, runner):
    code = b'def recall(a, b):\r\n    """Mine."""\r\n    return "\x1b[2J"\r\nprint(1)\r\n'
    files = Files.of({"metrics.py": code})
    lines = own_answer(runner.grade(files, course.find("recall")), files)
    assert lines == ["def recall(a, b):", r'    return "\x1b[2J"']


@pytest.mark.parametrize("name", ["linear.py", "linear.ipynb"])
def test_an_old_version_in_a_string_is_not_shown_as_the_students(project, capsys, name):
    code = f"{project.right}\n'''\n{project.wrong}'''\n"
    cells = [{"cell_type": "code", "source": text} for text in ("import math", code)]
    path = project.path / name
    path.write_text(code if name.endswith(".py") else json.dumps({"nbformat": 4, "cells": cells}))
    assert main(["solution", "linear_classify", str(path)]) == 0
    shown = capsys.readouterr().out
    assert project.right.splitlines()[1] in shown and project.wrong.splitlines()[1] not in shown
