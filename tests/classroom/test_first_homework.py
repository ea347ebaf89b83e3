"""docs/first-homework.md, followed to the letter."""

import re
import shlex
import sys
import zipfile
from pathlib import Path

import pytest

from grader.cli import main
from grader.review.desk import ClassDesk
from grader.review.editing import TomlEdit
from tests.submissions.samples import METRICS

EXPORT = """Student,ID,Section,hw1 (71),Quiz (72)
    Points Possible,,,80.00,10.00
"Doe, Jane",11,A,,9.00
"Poe, Lee",12,A,,
"Roe, Kim",13,A,,
"""
RECALL = "\ndef precision(y_true, y_pred):\n    return recall(y_true, y_pred)\n"


def download(root):
    right = (root / "tests/submissions/plain_loops/metrics.py").read_text("utf-8")
    with zipfile.ZipFile("submissions.zip", "w") as archive:
        archive.writestr("doejane_11_901_metrics.py", right + RECALL)
        archive.writestr("poelee_12_902_metrics-1.py", right)
        archive.writestr("roekim_13_903_metrics.py.txt", right)
    Path("export.csv").write_text(EXPORT)
    settings = Path("course.toml")
    settings.write_text(settings.read_text().replace('["metrics"]', str(METRICS)))


def click_as_the_page_says():
    desk = ClassDesk(Path("results/hw1"))
    choice = desk.rows["roekim"][0].grade.doubts[0].choices[0]
    [mistake] = [each for each in desk.summary.mistakes() if each.example.cause[0] == "mistake"]
    group = {"id": mistake.id, "comment": "More on Monday.", "score": 4}
    for edit in (TomlEdit("group", None, group), TomlEdit(choice.kind, None, choice.fields)):
        with desk.locked():
            desk.save(edit, desk.effects(edit)[1])


@pytest.mark.skipif(sys.platform != "linux", reason="isolation needs Linux")
def test_from_init_to_the_gradebook_and_the_feedback(root, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    page = (root / "docs/first-homework.md").read_text("utf-8")
    codes, outputs = [], []
    for block in re.findall(r"(?s)```sh\n(.*?)```", page):
        for program, *arguments in map(shlex.split, block.splitlines()):
            if program == "cd":
                monkeypatch.chdir(*arguments)
                download(root)
            elif arguments[0] == "review":
                click_as_the_page_says()
            else:
                codes.append(main(arguments))
                outputs.append(capsys.readouterr().out)
    assert codes == [0, 0, 0, 1, 0, 1]
    assert (tmp_path / "kit.zip").exists()
    assert "needs review: roekim" in outputs[3]
    assert "Ran code for 0 of 3" in outputs[4]
    assert "precision returned the wrong value" in outputs[5]
    assert Path("results/hw1/gradebook.csv").read_text().splitlines() == [
        "Student,ID,Section,hw1 (71)",
        "    Points Possible,,,80.00",
        '"Doe, Jane",11,A,74',
        '"Poe, Lee",12,A,80',
        '"Roe, Kim",13,A,80',
    ]
    with zipfile.ZipFile("results/hw1/feedback/canvas.zip") as archive:
        assert len(archive.namelist()) == 3
        assert "on Monday" in archive.read("doejane_11_901_feedback.py").decode()
