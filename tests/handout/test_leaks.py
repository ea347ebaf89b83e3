"""Each way for an answer to reach the kit is found."""

import html
import inspect
import io
import json
import textwrap
import zipfile
from dataclasses import replace
from functools import cache, partial

import pytest

from grader.bank.model import Bank
from grader.course.banks import Banks
from grader.course.course import Course
from grader.exercises.metrics import mistakes
from grader.handout.copies import CopyFinder, private_passages
from grader.handout.leaks import find_leaks
from reference import distances

SOLUTION = inspect.getsource(distances.edit_distance)
DISGUISED = SOLUTION.replace("edit_distance", "edits").replace("above", "previous")
ANEW = "def sigmoid(z):\n    return 0.5 + tanh(z / 2) / 2"


def notebook(kind, source):
    return json.dumps({"cells": [{"cell_type": kind, "source": source.splitlines(True)}]}, indent=1)


def zipped(text):
    with zipfile.ZipFile(stream := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("inside.txt", text)
    return stream.getvalue()


def test_every_solution_and_mistake_is_recognised_in_its_own_file(course):
    exercises = course.definitions().values()
    finder = CopyFinder(private_passages(exercises, ()))
    texts = (path.read_text(encoding="utf-8") for path in course.solutions.values())
    found = {each.description for text in texts for each in finder.copies_in(text)}
    missed = [e.id for e in exercises if not any(d.endswith(f"of {e.id}") for d in found)]
    assert missed == []
    assert "mistake for metrics.precision" in " ".join(
        each.description for each in finder.copies_in(inspect.getsource(mistakes))
    )


class Holder:
    def __call__(self):
        return distances.edit_distance


@pytest.mark.parametrize(
    "held",
    [{"f": distances.edit_distance}, [cache(distances.edit_distance)], partial(Holder()), Holder],
)
def test_a_helper_is_private_however_it_is_held(course, held):
    exercise = replace(course.definitions()["metrics.recall"], mistakes={lambda a, b: held: "No."})
    (found,) = CopyFinder(private_passages([exercise], ())).copies_in(DISGUISED)
    assert found.description == "`edit_distance`, part of a known mistake for metrics.recall"


def test_each_form_is_found_and_named(course):
    stub = course.stub_file("logistic").read_text(encoding="utf-8")
    bank = Banks(course)[course.find_one("sigmoid")].data
    blank = "    raise NotImplementedError"
    leaky = {
        "docs/lessons/plain.md": f"```python\n{SOLUTION}```",
        "docs/lessons/renamed.md": DISGUISED,
        "docs/lessons/commented.txt": textwrap.indent(DISGUISED, "# "),
        "docs/lessons/notebook.ipynb": json.dumps(DISGUISED.splitlines(True), indent=1),
        "docs/lessons/page.html": html.escape(DISGUISED).replace("return", "<b>return</b>"),
        "docs/lessons/anew.md": ANEW,
        "labs/distances_lab.py": DISGUISED,
        "labs/anew_lab.py": "sigmoid = lambda z: 0.5 + tanh(z / 2) / 2",
        "notebooks/copy.ipynb": notebook("code", DISGUISED),
        "notebooks/anew.ipynb": notebook("code", ANEW),
        "notebooks/magic.ipynb": notebook("code", f"%%time\n{ANEW}"),
        "notebooks/prose.ipynb": notebook("markdown", f"```python\n{ANEW}\n```"),
        "notebooks/class.ipynb": notebook("code", "class KNNClassifier:\n    k = len([1])"),
        "docs/lessons/slides.pptx": zipped(DISGUISED),
        "docs/lessons/compiled.pyc": b"\xa7\r\r\n\0\0",
        "assignments/helpers.py": DISGUISED,
        "assignments/logistic.py": stub.replace(blank, f"{blank}\n    # return 0.5 + z / 4", 1),
        "assignments/linear.py": "linear_classify = lambda w, x: 1",
        "assignments/knn.py": "from reference.knn import *",
        "assignments/metrics.py": f"def recall(a, b):\n    # return tp / (tp + fn)\n{blank}",
        "grader/packed/banks/law.bank": Bank(bank | {"laws": {"my_laws": DISGUISED}}).to_bytes(),
        "grader/packed/banks/secret.bank": Bank(
            bank | {"batches": [bank["batches"][0] | {"secret": True}]}
        ).to_bytes(),
    }
    clean = {
        "docs/lessons/stub.md": stub,
        "notebooks/stub.ipynb": notebook("code", stub),
        "assignments/selection.py": course.stub_file("selection").read_bytes(),
    }
    kit = {k: v.encode() if isinstance(v, str) else v for k, v in (leaky | clean).items()}
    leaks = find_leaks(kit, course)
    named = {path for path in kit if any(leak.startswith(path) for leak in leaks)}
    assert named == leaky.keys()
    in_laws = " ".join(leak for leak in leaks if leak.startswith("my_laws, which the banks embed"))
    assert "distances.edit_distance" in in_laws


@pytest.fixture
def own_course(tmp_path):
    files = {
        "course.toml": 'definitions = ["definitions"]',
        "solutions/tiny.py": "def double(n):\n    return 2 * n\n",
        "assignments/tiny.py": "def double(n):\n    raise NotImplementedError\n",
        "lessons/tiny.md": "Add it to itself.",
        "definitions.py": (
            "from hypothesis.strategies import integers, tuples\n"
            "from grader.authoring import Exercise\n"
            "from solutions.tiny import double\n"
            "EXERCISES = [Exercise(double, inputs=tuples(integers(0, 99)), cases=5)]\n"
        ),
        ".grader/secret": "5ec2e7" * 10,
    }
    for name, text in files.items():
        (tmp_path / "course" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "course" / name).write_text(text)
    return tmp_path / "course"


def test_a_leak_stops_the_command_before_it_writes(own_course, cli, tmp_path, monkeypatch):
    monkeypatch.setenv("GRADER_CACHE", str(tmp_path / "cache"))
    stub, notes = own_course / "assignments/tiny.py", own_course / "lessons/README.md"
    blank = stub.read_text()
    stub.write_text(
        blank.replace("    raise", '    """\n    >>> double(2)\n    5\n    """\n    raise')
    )
    result = cli("handout", tmp_path / "kit", cwd=own_course)
    assert result.returncode == 2 and "would give wrong grades" in result.stderr

    stub.write_text("def double(n):\n    return n + n\n")
    notes.write_text((own_course / ".grader/secret").read_text())
    result = cli("handout", tmp_path / "kit", cwd=own_course)
    assert result.returncode == 2 and not (tmp_path / "kit").exists()
    assert "The stub of tiny.double earns 10 points." in result.stderr
    assert "docs/lessons/README.md holds the course's secret." in result.stderr

    stub.write_text(blank)
    notes.unlink()
    assert cli("handout", tmp_path / "kit", cwd=own_course).returncode == 0
    assert [path.name for path in (tmp_path / "kit/docs/lessons").iterdir()] == ["tiny.md"]


def test_answers_that_were_tried_in_the_folder_stop_the_next_run(own_course, cli, tmp_path):
    kit, answer = tmp_path / "kit", "def double(n):\n    return n + n\n"
    assert cli("handout", kit, cwd=own_course).returncode == 0
    stub = (kit / "assignments/tiny.py").read_text()
    (kit / "notes.txt").write_text("Ask about n = 0.")
    for name in ("assignments/tiny.py", "notebooks/Untitled.ipynb", "tried/mine.py"):
        (kit / name).parent.mkdir(exist_ok=True)
        (kit / name).write_text(answer)
        result = cli("handout", kit, cwd=own_course)
        assert result.returncode == 2 and name in result.stderr
        assert (kit / name).read_text() == answer
        (kit / name).unlink()
    assert cli("handout", kit, cwd=own_course).returncode == 0
    assert (kit / "assignments/tiny.py").read_text() == stub and (kit / "notes.txt").exists()


def test_a_kit_lacks_the_data_of_a_later_homework(cli, tmp_path):
    (tmp_path / "course.toml").write_text(
        'data = ["all.csv"]\n'
        'homeworks.hw1 = { exercises = ["sigmoid"], data = ["first.csv"] }\n'
        'homeworks.hw2 = { exercises = ["accuracy"], data = ["second.csv"] }\n'
    )
    for name in ("all", "first", "second"):
        (tmp_path / f"{name}.csv").write_text("1,2")
    for homework, names in {"hw1": ["all", "first"], "hw2": ["all", "first", "second"]}.items():
        assert cli("handout", "kit", "--homework", homework, cwd=tmp_path).returncode == 0
        assert sorted(path.stem for path in (tmp_path / "kit").rglob("*.csv")) == sorted(names * 2)
        assert sorted(Course(tmp_path / "kit/grader/packed").data) == [f"{n}.csv" for n in names]


def test_a_law_file_that_imports_the_course_is_not_handed_out(own_course, cli, tmp_path):
    (own_course / "laws.py").write_text("import solutions\ndef holds(answers, calls): return True")
    listing = own_course / "definitions.py"
    listing.write_text("import laws\n" + listing.read_text().replace("=5", "=5, law=laws.holds"))
    result = cli("handout", tmp_path / "kit", cwd=own_course)
    assert result.returncode == 2 and "laws: It imports solutions" in result.stderr
