"""Starter code, data files and chance, mostly on the worked example in examples/flowers."""

import json
import shutil
import subprocess
import sys

import pytest

from grader.course.banks import Banks
from grader.course.course import Course
from grader.errors import UsageError
from grader.runner import Runner
from grader.sandbox.launcher import Sandbox
from grader.submission.files import Files

DATA = "data/flowers.csv"


@pytest.fixture(scope="module")
def flowers(root, tmp_path_factory):
    ignore = shutil.ignore_patterns("__pycache__", ".grader", "practice-cases")
    return shutil.copytree(
        root / "examples/flowers", tmp_path_factory.mktemp("f") / "c", ignore=ignore
    )


@pytest.fixture(scope="module")
def kit(flowers):
    command = [sys.executable, "-m", "grader", "handout", "../kit", "--notebooks"]
    run = subprocess.run(command, cwd=flowers, capture_output=True, encoding="utf-8")
    assert run.returncode == 0 and "Left behind" not in run.stdout, run.stderr
    return flowers.parent / "kit"


@pytest.fixture(scope="module")
def packed(kit):
    """A packed course needs no import of its definitions, whose names other tests use too."""
    return Course(kit / "grader/packed")


@pytest.fixture(scope="module")
def grade(packed):
    with Runner(Banks(packed)) as runner:
        yield lambda **texts: runner.grade(
            Files.of({f"{n}.py": t.encode() for n, t in texts.items()})
        )


@pytest.fixture
def stub(flowers):
    return (flowers / "assignments/centroids.py").read_text("utf-8")


@pytest.fixture
def right(flowers):
    return (flowers / "solutions/centroids.py").read_text("utf-8")


def statuses(report):
    return [each.status for each in report.exercises]


def test_starter_code_is_to_do_whatever_its_comments_and_layout(kit, packed, grade, stub):
    relaid = (
        stub.replace("# Your code goes here.", "pass  #").replace(", ", ",").replace("Keep", "Go")
    )
    assert statuses(grade(centroids=relaid)) == ["todo", "todo"]
    with Runner(Banks(packed)) as runner:
        assert statuses(runner.grade(kit / "notebooks")) == ["todo", "todo"]


def test_starter_code_is_no_rival_to_work_in_other_files(grade, stub, right):
    first, second = right.split("def name_species")
    second = f"import numpy as np\nfrom centroids import *\ndef name_species{second}"
    assert grade(centroids=stub, one=first, two=second).score == 20
    assert grade(centroids=right + stub).score == 20


def test_a_judge_says_how_far_the_accuracy_falls_short(grade, right):
    result = grade(centroids=right.replace("X.std(axis=0)", "np.ones(2)")).exercises[1]
    assert "it must be at least 80%" in result.failures[0].diagnosis


def test_a_students_own_copy_of_the_data_changes_nothing(kit, flowers, right, tmp_path):
    mine = shutil.copytree(kit, tmp_path / "kit")
    assert (mine / DATA).read_bytes() == (flowers / DATA).read_bytes()
    (mine / DATA).write_text("spoilt")
    (mine / "assignments/centroids.py").write_text(right)
    command = [sys.executable, "grade.py", "check"]
    assert b"20 of 20" in subprocess.check_output(command, cwd=mine)


@pytest.mark.parametrize("options", [{}, {"landlock": False}, {"fork": False}])
def test_no_submission_changes_the_data_for_the_next(packed, right, options):
    spoil = f"""
import os
try:
    open({DATA!r}, "w").close()
except OSError:
    os.remove({DATA!r})
"""
    with Runner(
        Banks(packed), search=False, sandbox=Sandbox(["numpy"], data=packed.data, **options)
    ) as runner:
        last = packed.selected[1:]
        runner.grade(
            Files.of({"centroids.py": f"{spoil}\ndef name_species(x): return 0".encode()}), last
        )
        assert runner.grade(Files.of({"centroids.py": right.encode()}), last).score == 10


@pytest.mark.parametrize(
    "name",
    ["../kit/README.md", "/etc/hostname", "solutions/centroids.py", "data", "data/none.csv",
     ".grader/secret", "practice-cases/starters.json", "data/out.csv", "data/in.csv"],
)  # fmt: skip
def test_what_is_private_or_outside_is_no_data(kit, flowers, tmp_path, name):
    course = shutil.copytree(flowers, tmp_path / "course")
    (course / ".grader").mkdir(exist_ok=True)
    (course / ".grader/secret").write_text("secret")
    (course / "data/out.csv").symlink_to(flowers / DATA)
    (course / "data/in.csv").symlink_to(course / "solutions/centroids.py")
    (course / "course.toml").write_text(f"data = [{name!r}]")
    with pytest.raises(UsageError, match=f"`data`: {name!r}"):
        Course(course)


SOLUTIONS = """
import numpy as np

def penalty(w, strength):
    total = 0.0
    for weight in w:
        total += weight * weight
    return strength * total

def scaled(x):
    with open("factor.txt") as file:
        return x * int(file.read())

def noisy(x):
    return x + np.random.default_rng().random() + np.random.rand()

def crashes(x):
    return x / 0
"""
EXERCISES = """
numbers = st.integers(1, 99)
def doubled(w, strength):
    return 2 * penalty(w, strength)
EXERCISES = [
    Exercise(penalty, inputs=st.tuples(st.lists(numbers, min_size=2), numbers),
        cases=20, mistakes={doubled: "Twice."}),
    Exercise(scaled, inputs=st.tuples(numbers), cases=5),
    Exercise(noisy, inputs=st.tuples(numbers), cases=5),
    Exercise(crashes, inputs=st.tuples(numbers), cases=5),
]
"""
STARTER = """
def penalty(w, strength):
    total = 0.0
    for weight in w:
        # Square it.
        # Then add it.
        total += weight + weight
    return strength * total
"""
BLANK = "".join(f"def {name}(x):\n    pass\n" for name in ("scaled", "noisy", "crashes"))


@pytest.fixture
def toy(write_course):
    folder = write_course(SOLUTIONS, STARTER + BLANK, EXERCISES)
    (folder / "factor.txt").write_text("2")
    with open(folder / "course.toml", "a") as file:
        file.write('allow_imports = ["numpy"]\ndata = ["factor.txt"]\n')
    return folder


def test_verify_scores_mistakes_explains_chance_and_reports_only_what_ran(toy, cli):
    printed = cli("verify", "--only", "penalty", "noisy", cwd=toy).stdout
    assert "toy.penalty: 5 of 10 for “Twice.”" in printed
    assert "Its answer depends on chance" in printed
    assert (
        "ok    The stubs score nothing" in printed and "warn  Every exercise has hints" in printed
    )
    printed = cli("verify", "--only", "crashes", cwd=toy).stdout
    assert "skip  The solutions score everything (not checked for toy.crashes)" in printed
    assert "Branches" not in printed


def test_grading_follows_the_data_and_gives_nothing_for_starter_code(toy, cli, tmp_path):
    scaled = "def scaled(x):\n    return x * 2\n"
    touched = STARTER.replace("# Square it.", "print(w, weight, total, strength)")
    slipped = STARTER.replace("weight + weight", "float(weight) * float(weight + 1)")
    for name, text in zip("abc", [STARTER + scaled, touched.replace("= 0.0", "= 0"), slipped]):
        (tmp_path / "class" / name).mkdir(parents=True)
        (tmp_path / "class" / name / "toy.py").write_text(text)

    def graded():
        options = "--out", tmp_path / "out", "--only", "penalty", "scaled"
        assert (run := cli("grade", tmp_path / "class", *options, cwd=toy)).returncode == 0, (
            run.stderr
        )
        reports = (tmp_path / f"out/students/{name}.json" for name in "abc")
        return [
            [(e["status"], e["score"]) for e in json.loads(p.read_bytes())["exercises"]]
            for p in reports
        ]

    assert graded() == [
        [("todo", 0), ("passed", 10)],
        [("failed", 0), ("failed", 0)],
        [("failed", 5), ("failed", 0)],
    ]
    (toy / "factor.txt").write_text("3")
    assert graded()[0][1][0] == "failed"


@pytest.mark.parametrize(
    "body",
    [
        "    return strength * sum(x**2 for x in w)",
        "    raise NotImplementedError\n    return 0\n    return strength * sum(x**2 for x in w)",
        "    g = 0\n    # Go\n    # for x in w:\n    #   g += strength * x**2\n    return g",
        STARTER.partition(":\n")[2].replace("weight + weight", "0  # total += weight * weight"),
    ],
)
def test_a_stub_that_gives_the_answer_is_refused_before_it_is_due(toy, cli, tmp_path, body):
    (toy / "assignments/toy.py").write_text(f"def penalty(w, strength):\n{body}\n{BLANK}")
    run = cli("handout", tmp_path / "kit", "--only", "scaled", cwd=toy)
    assert run.returncode == 2 and "stub of toy.penalty" in run.stderr, run.stderr


def test_numpy_is_seeded_for_each_call():
    script = """
import marshal, numpy as np
from grader.worker.batches import replay
draw = lambda: [np.random.rand(), np.random.default_rng().random(), np.random.RandomState().rand()]
calls = marshal.dumps([[((), {}, "", "", 0)]])
a, b, c = (next(replay(draw, calls, seed))[0][0] for seed in (1, 1, 2))
print(a == b, len({*a, *c}))
"""
    assert subprocess.check_output([sys.executable, "-c", script]).split() == [b"True", b"6"]
