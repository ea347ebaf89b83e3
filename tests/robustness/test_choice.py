"""Which code is graded, when a submission holds more than one file that could be meant."""

import io
import json
import shutil
from functools import partial
from textwrap import indent
from unittest.mock import Mock

import pytest

from grader.submission.candidates import Candidates
from grader.submission.files import File, Files
from grader.submission.summary import FileSummary
from grader.views.text import report_text
from tests.robustness.kit import (
    ACCURACY,
    COURSE,
    ERROR_RATE,
    RIGHT,
    STUB,
    WRONG,
    as_bytes,
    case,
    doing,
    exported,
    grade,
    notebook,
    scores,
    verify,
    zipped,
)

STUBS = STUB + STUB.replace("accuracy", "error_rate")
OLD = WRONG + ERROR_RATE
RATIO = "def ratio(a, b):\n    return a / b\n"
BAD_RATIO = RATIO.replace("a / b", "-1")
WITH_RATIO = "def accuracy(t, p):\n    return ratio(sum(map(int.__eq__, t, p)), len(t))\n"
USES_HELPER = "from helpers import ratio\n" + WITH_RATIO + ERROR_RATE
KIT = {
    "grade.py": "import grader",
    "assignments/metrics.py": STUBS,
    "assignments/__init__.py": "",
    "grader/runner.py": OLD,
    "labs/metrics_lab.py": OLD,
    "notebooks/metrics.ipynb": notebook("from grader import check", STUBS, "%%example\n" + OLD),
}
SIGMOID = "import math\ndef sigmoid(z):\n    return 1 / (1 + math.exp(-z))\n"

# fmt: off
WORK_BEATS_A_STUB = {
    "a notebook in the kit": case(
        {"kit.zip": zipped(KIT | {"hw1.ipynb": notebook(RIGHT)})}, 10, 10, "Used hw1.ipynb"),
    "the kit's own notebook": case(
        KIT | {"notebooks/metrics.ipynb": notebook(RIGHT)}, 10, 10),
    "the kit's script": case(KIT | {"assignments/metrics.py": RIGHT}, 10, 10),
    "the untouched kit": case(KIT, 0, 0, "2 to do"),
    "the whole course": case(
        KIT | {"reference/metrics.py": RIGHT, "tests/submissions/a/metrics.py": RIGHT},
        0, 0, "2 to do"),
    "another name": case(
        {"metrics.py": STUBS, "metrics_solution.py": RIGHT}, 10, 10, "Used metrics_solution.py"),
    "another folder": case(KIT | {"my work/metrics.py": RIGHT}, 10, 10, "Used my work/metrics.py"),
    "a zip beside the kit": case(
        KIT | {"mine.zip": zipped({"metrics.py": RIGHT})}, 10, 10, "Used mine.zip/metrics.py"),
    "bodies of pass": case(
        {"metrics.py": STUBS.replace("raise NotImplementedError", "pass"), "hw.py": RIGHT},
        10, 10, "Used hw.py"),
    "a file for each exercise": case(
        {"q1.py": ACCURACY, "q2.py": ERROR_RATE}, 10, 10, "Used q2.py for error_rate."),
    "half in the stub's file": case(
        {"metrics.py": STUB + "def error_rate(t, p):\n    return 1 - accuracy(t, p)\n",
         "hw.ipynb": notebook(ACCURACY)}, 10, 10, "Used hw.ipynb for accuracy."),
    "each half calls the other's stub": case(
        {"metrics.py": ACCURACY + STUB.replace("accuracy", "error_rate"),
         "hw.ipynb": notebook(STUB, "def error_rate(t, p):\n    return 1 - accuracy(t, p)\n")},
        10, 10, "Used hw.ipynb for error_rate."),
    "a notebook imports from the kit's file": case(
        KIT | {"assignments/metrics.py": ACCURACY + STUB.replace("accuracy", "error_rate"),
               "hw.ipynb": notebook("from assignments.metrics import accuracy",
                                    "def error_rate(t, p):\n    return 1 - accuracy(t, p)\n")},
        10, 10, "Used hw.ipynb for error_rate."),
    "a notebook imports a helper from the stub's file": case(
        KIT | {"assignments/metrics.py": RATIO + STUBS, "notebooks/metrics.ipynb": notebook(
            "from assignments.metrics import *", WITH_RATIO, ERROR_RATE)},
        10, 10, "Used notebooks/metrics.ipynb for accuracy, error_rate."),
    "stubs imported over the work": case(
        {"metrics.py": STUB + ERROR_RATE,
         "hw.ipynb": notebook(ACCURACY, "from metrics import *")}, 10, 10, "Used hw.ipynb"),
    "an attempt below the stub's raise": case(
        {"metrics.py": STUB + "    return 1\n" + ERROR_RATE, "hw.py": RIGHT}, 10, 10, "Used hw.py"),
    "lambdas": case(
        {"metrics.py": STUB + ERROR_RATE,
         "hw.py": "accuracy = lambda t, p: sum(map(int.__eq__, t, p)) / len(t)"},
        10, 10, "Used hw.py"),
    "a def under try": case(
        {"hw.py": f"try:\n{indent(RIGHT, '  ')}except KeyError: pass"}, 10, 10, "Used hw.py"),
    "a method of an exercise's name": case(
        {"metrics.py": RIGHT,
         "model.py": "from metrics import accuracy\nclass M:\n    def accuracy(self): return 1"},
        10, 10),
    "work above the stub": case(RIGHT + STUBS, 10, 10),
    "an import above the stub": case(
        {"metrics.py": "from work import accuracy, error_rate\n" + STUBS, "work.py": RIGHT},
        10, 10),
    "a star above the stub": case(
        {"metrics.py": "from work import *\n" + STUBS, "work.py": RIGHT}, 10, 10),
    "the only work, in another module": case(
        {"logistic.py": SIGMOID + ACCURACY}, 10, 0, "Used logistic.py for metrics.py."),
    "all in another module, beside the stub": case(
        KIT | {"assignments/logistic.py": SIGMOID + RIGHT}, 10, 10, "Used assignments/logistic.py"),
    "a private copy beside the stub": case(
        KIT | {"assignments/logistic.py": SIGMOID + ACCURACY}, 10, 0, "Used assignments/logistic"),
    "a private copy beside the work": case(
        {"metrics.py": RIGHT, "logistic.py": SIGMOID + WRONG}, 10, 10, "not logistic.py"),
}

ONE_CANDIDATE = {
    **{
        f"a notebook and its export from {tool}": case(
            {"hw1.ipynb": notebook(*cells), "hw1.py": exported(cells, tool)},
            0, 10, "Used hw1.ipynb for metrics.py, not hw1.py.")
        for tool in ("Jupyter", "Colab")
        for cells in [("%matplotlib inline", "%%time\n" + WRONG, ("markdown", "# 2"), ERROR_RATE)]
    },
    "other comments and prints": case(
        {"a/metrics.py": OLD,
         "b/metrics.py": "# Mine\n" + OLD.replace("):\n", '):\n    "Doc."\n') + "print(1)"},
        0, 10, "Used a/metrics.py"),
    "a copy with less done": case(
        {"a/metrics.py": STUB + ERROR_RATE, "b/metrics.py": OLD}, 0, 10, "Used b/metrics.py"),
}

def copies(count):
    return {f"{n}/metrics.py": OLD.replace("-1", f"-1{n}") for n in range(count)}


BAD_RATE = ERROR_RATE.replace("!=", "==")
COMPETING = {
    **{
        f"the work is in {name}": case(
            {"assignments/metrics.py": OLD, name: notebook(RIGHT)}, 10, 10,
            f"Used {name} for metrics.py, not assignments/metrics.py.")
        for name in ("hw1_Bak.ipynb", "second_draft.ipynb", "test_hw1.ipynb", "old/tests/x.ipynb")
    },
    "a duplicate from JupyterLab": case(
        KIT | {"notebooks/metrics.ipynb": notebook(OLD),
               "notebooks/metrics-Copy1.ipynb": notebook(RIGHT)},
        10, 10, "Used notebooks/metrics-Copy1.ipynb for metrics.py, not notebooks/metrics.ipynb."),
    "a stale notebook beside its export": case(
        {"hw1.ipynb": notebook(OLD), "hw1.py": RIGHT}, 10, 10, "Used hw1.py"),
    "only a helper function differs": case(
        {"a.py": BAD_RATIO + WITH_RATIO + ERROR_RATE, "b.py": RATIO + WITH_RATIO + ERROR_RATE},
        10, 10, "Used b.py"),
    "whole files count, and not their best parts": case(
        {"a.py": OLD, "b.py": ACCURACY + WRONG.replace("accuracy", "error_rate")},
        0, 10, "Used a.py for metrics.py, not b.py."),
    "a scrap with one function": case({"metrics.py": OLD, "try.py": ACCURACY}, 10, 10, "try.py"),
    "two versions of each part": case(
        {"q1a.py": WRONG, "q1b.py": ACCURACY, "q2a.py": BAD_RATE, "q2b.py": ERROR_RATE},
        10, 10, "Used q1b.py", "Used q2b.py"),
    "two helpers": case(
        {"metrics.py": USES_HELPER, "helpers.py": BAD_RATIO, "helpers (1).py": RATIO}, 10, 10),
    "a helper in two folders": case(
        {"metrics.py": USES_HELPER, "a/helpers.py": BAD_RATIO, "b/helpers.py": RATIO}, 10, 10),
    "four that fall short": case(copies(4), 0, 10, "Used 0/metrics.py"),
    "five that fall short": case(copies(5), 0, 10, review="5 different files could be metrics.py"),
    "five and a right one": case(copies(5) | {"z.py": RIGHT}, 10, 10, "Used z.py"),
    "identical copies": case({f"{n}/metrics.py": OLD for n in range(9)}, 0, 10, "wrong value"),
    "more helpers than are graded": case(
        {"metrics.py": USES_HELPER} | {f"{n}/helpers.py": f"{BAD_RATIO}# {n}" for n in range(17)},
        0, 10, review="not all were graded"),
}

PACKAGES = {
    "a package's file of the module's own name": case(
        {"metrics.py": "from .pkg.metrics import *", "pkg/metrics.py": RIGHT}, 10, 10, "Used pkg"),
    "two __init__ files": case(
        {"pkg/__init__.py": "", "pkg/sub/__init__.py": "from .metrics import *",
         "pkg/sub/metrics.py": OLD}, 0, 10, "wrong value"),
    **{
        line: case(
            {"pkg/__init__.py": "", "pkg/sub/__init__.py": "", "pkg/other/__init__.py": init,
             "pkg/sub/metrics.py": f"{line}\n{WITH_RATIO}{ERROR_RATE}", home: RATIO + code,
             "pkg/logistic.py": "", "pkg/decoy/tools.py": BAD_RATIO}, 10, 10)
        for line, home, code, init in [
            ("from ..sub.logistic import ratio", "pkg/sub/logistic.py", SIGMOID, ""),
            ("from ..other.logistic import ratio", "pkg/other/logistic.py", SIGMOID, ""),
            ("from ..sub.tools import ratio", "pkg/sub/tools.py", "", ""),
            ("from ..other.tools import *", "pkg/other/tools.py", "", ""),
            ("from ..tools import ratio", "pkg/tools.py", "", ""),
            ("from .. import tools; ratio = tools.ratio", "pkg/tools.py", "", ""),
            ("from ..other import tools as t; ratio = t.ratio", "pkg/other/tools.py", "", ""),
            ("from ..other import ratio", "pkg/other/tools.py", "", "from .tools import ratio"),
            ("from pkg.other import tools; ratio = tools.ratio", "pkg/other/tools.py", "",
             "def __getattr__(name): raise AttributeError(name)"),
            ("from ...lib.tools import ratio", "lib/tools.py", "", ""),
        ]
    },
}

TWO_UTILS = {"pkg/utils.py": "from operator import eq", "pkg/sub/utils.py": RATIO}
USES_BOTH = WITH_RATIO.replace("int.__eq__", "eq") + ERROR_RATE
PACKAGES |= {
    f"two helpers of one name: {lines}": case(
        TWO_UTILS | {home: f"{lines}\n{USES_BOTH}"}, 10, 10)
    for home, lines in [
        ("pkg/sub/metrics.py", "from ..utils import eq; from .utils import ratio"),
        ("pkg/sub/metrics.py", "from pkg.utils import eq; from pkg.sub.utils import ratio"),
        ("pkg/metrics.py", "from utils import eq; from sub.utils import ratio"),
        ("pkg/metrics.py", "from . import utils as a; from .sub import utils as b; "
                           "eq, ratio = a.eq, b.ratio"),
        ("metrics.py", "import pkg.utils, pkg.sub.utils; "
                       "eq, ratio = pkg.utils.eq, pkg.sub.utils.ratio"),
    ]
}

RENAMED_HELPERS = {
    name: case({"metrics-1.py": USES_HELPER, name: RATIO}, 10, 10, "Used metrics-1.py")
    for name in ("helpers-1.py", "helpers (2).py", "Copy of helpers.py", "helpers_1.py",
                 "helpers.py.py", "lib/helpers-3.py")
} | {
    "the helper of the same upload": case(
        {"metrics-1.py": USES_HELPER, "helpers.py": BAD_RATIO, "helpers-1.py": RATIO},
        10, 10, "Used metrics-1.py"),
    "the helper beside the work": case(
        KIT | {"assignments/logistic.py": "", "assignments/helpers.py": "def ratio(a, b): ...",
               "mine/hw.py": USES_HELPER, "mine/helpers.py": RATIO}, 10, 10, "Used mine/hw.py"),
    "a helper outside the zip": case(
        {"a.zip": zipped({"x/y/metrics.py": USES_HELPER}), "helpers.py": RATIO}, 10, 10),
}

LFS = "version https://git-lfs.github.com/spec/v1\noid sha256:4d7a21\nsize 812\n"
OTHER = {"logistic.py": SIGMOID}
UNREADABLE = {
    name: case(OTHER | files, 0, 0, review=review)
    for name, (files, review) in {
        "UTF-16": ({"metrics.py": RIGHT.encode("utf-16")}, "saved as UTF-16"),
        "UTF-16 with no mark": ({"hw.py": RIGHT.encode("utf-16-le")}, "hw.py: It is not text"),
        "UTF-16 beside the stub": (
            {"metrics.py": STUBS, "metrics (1).py": RIGHT.encode("utf-16")}, "metrics (1).py"),
        ".py.txt": ({"metrics.py.txt": RIGHT}, "metrics.py.txt was not read"),
        ".txt beside the stub": ({"metrics.py": STUBS, "metrics.txt": RIGHT}, "metrics.txt"),
        **{name: ({name: RIGHT}, f"{name} was not read") for name in (
            "metrics.py~", "metrics.py (1)", "hw.ipynb.crdownload", "Metrics.PNG")},
        "a PDF": ({"Metrics.pdf": "%PDF"}, "Metrics.pdf was not read"),
        "a cut-off notebook": (KIT | {"hw.ipynb": notebook(RIGHT)[:-9]}, "not valid JSON"),
        "an empty notebook file": ({"hw.ipynb": ""}, "not valid JSON"),
        "a notebook named .py": ({"metrics.py": notebook(RIGHT)}, "that was renamed"),
        "rich text": ({"metrics.py": "{\\rtf1\\ansi " + RIGHT.replace("\n", "\\\n")}, "renamed"),
        "a damaged zip": ({"a.zip": zipped({"metrics.py": RIGHT})[:-30]}, "not a readable zip"),
        "an empty file": ({"metrics.py": ""}, "metrics.py is empty"),
        "an empty file beside the stub": (KIT | {"metrics (1).py": ""}, "(1).py is empty"),
        **{f"a pointer as {name}": ({name: LFS}, f"{name}: It holds no Python code")
           for name in ("metrics.py", "hw.py")},
        "an error message": ({"metrics.py": "404: Not Found"}, "holds no Python code"),
        **{name: ({"a.zip": zipped({name: "x"})}, f"{name} was not read")
           for name in (".metrics.py.icloud", "metrics.gdoc")},
        "a rar": ({"hw.rar": "Rar!"}, "hw.rar cannot be opened"),
    }.items()
} | {
    "only a PDF beside the kit": case(KIT | {"hw1.pdf": "%PDF"}, 0, 0, review="hw1.pdf"),
    "all in a folder of drafts": case(
        {"draft/hw.py": RIGHT.encode("utf-16")}, 0, 0, review="UTF-16"),
    "a notebook in UTF-16": case({"hw.ipynb": notebook(RIGHT).encode("utf-16")}, 10, 10, "Used"),
    "a helper": case(
        {"metrics.py": USES_HELPER, "helpers.py": RATIO.encode("utf-16")}, 0, 10,
        review="helpers.py"),
    **{f"a helper as {name}: {text[:7]}": case(
        {"metrics.py": USES_HELPER, name: text}, 0, 10, review=name)
       for name, text in [("helpers.txt", RATIO), ("helpers.py.txt", RATIO),
                          (".helpers.py.icloud", "x"), ("helpers.py", ""), ("helpers.py", LFS)]},
    **{f"a helper that was not handed in, {how}": case(
        {"metrics.py": code, "notes.txt": ""}, 0, 10, "nor allowed by the course: helpers.")
       for how, code in {"by name": USES_HELPER,
                         "relatively": USES_HELPER.replace("from ", "from ."),
                         "in a function": doing("import helpers")}.items()},
    "empty files that nothing needs": case(
        {"metrics.py": OLD, "__init__.py": "", "logistic.py": "", "x.py": ""}, 0, 10, "wrong"),
    "beside full marks": case({"metrics.py": RIGHT, "hw.ipynb": "{"}, 10, 10),
    "another module's": case({"metrics.py": OLD, "logistic.ipynb": "{"}, 0, 10, "wrong value"),
    "a report and data beside the code": case(
        {"metrics.py": OLD, "metrics.pdf": "", "data.tar.gz": ""}, 0, 10, "wrong value"),
    "lessons and notes beside the kit": case(
        KIT | {"docs/lessons/metrics.md": STUBS, "README.md": "accuracy", "logistic.py~": ""},
        0, 0, "2 to do"),
    "a report beside another module": case(
        OTHER | {"report.pdf": ""}, 0, 0, "metrics.py is missing."),
    "a lone file whose function is misspelt": case(
        {"q1.py": WRONG.replace("accuracy", "acuracy")}, 0, 0,
        "q1.py has no definition of `accuracy`. Is it misspelt as `acuracy`?"),
}
# fmt: on

TABLE = WORK_BEATS_A_STUB | ONE_CANDIDATE | COMPETING | PACKAGES | RENAMED_HELPERS | UNREADABLE


@pytest.mark.parametrize("name", TABLE)
def test_score_and_message(name, small):
    verify(grade(small, TABLE[name].files), TABLE[name])


def test_a_notebook_that_is_too_large_is_reviewed_and_never_read(small):
    files = Files([File("hw1.ipynb", 51 << 20, opener=None)])
    too_large = "hw1.ipynb: It is larger than the limit of 50 MB."
    report = small.grade(files, small.course.find("metrics"))
    verify(report, case("", 0, 0, too_large, review=too_large))


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ({"metrics.py": RIGHT.encode("utf-16")}, "UTF-16"),
        ({"metrics.py": USES_HELPER, "helpers.py": RATIO.encode("utf-16")}, "UTF-16"),
        ({"metrics.py": "#" * (3 << 20)}, "larger than"),
        ({"hw.ipynb": "{"}, "not valid JSON"),
    ],
)
def test_a_file_that_cannot_be_read_is_reported_once(small, files, cause):
    [line] = [line for line in report_text(grade(small, files)).splitlines() if cause in line]
    assert line.count([*files][-1]) == 1


def uploads(*pairs):
    """In the order of uploading."""
    contents = [next(iter(as_bytes(dict([pair])).items())) for pair in pairs]
    return Files(
        [
            File(name, len(data), partial(io.BytesIO, data), order)
            for order, (name, data) in enumerate(contents, 901)
        ]
    )


@pytest.mark.parametrize(
    ("pairs", "expected", "is_reviewed"),
    [
        ([("metrics.py", OLD), ("metrics-1.py", RIGHT)], (10, 10), False),
        ([("metrics.py", RIGHT), ("metrics-1.py", OLD)], (0, 10), False),
        ([("metrics.py", OLD), ("metrics.py", RIGHT)], (10, 10), False),
        ([("metrics.py", RIGHT), ("metrics-1.py", STUBS)], (10, 10), False),
        ([("metrics.py", OLD), ("hw1.ipynb", notebook(RIGHT))], (10, 10), False),
        ([("metrics.py", RIGHT), ("notes.ipynb", notebook(OLD))], (10, 10), False),
        ([("metrics.py", OLD), ("fix.py", ACCURACY)], (10, 10), False),
        ([("metrics.py", OLD), ("metrics-1.txt", RIGHT)], (0, 10), True),
        ([("metrics.py", OLD), ("metrics-1.py", "")], (0, 10), True),
        ([("metrics.py", ""), ("metrics-1.py", OLD)], (0, 10), False),
        ([("metrics.py", OLD), ("fixed.rar", "Rar!")], (0, 10), True),
        ([("metrics.py", OLD), ("metrics.html", OLD), ("essay.txt", "No.")], (0, 10), False),
        ([("a.zip", zipped({"metrics.py": OLD})), ("b.zip", zipped({"metrics.py": RIGHT}))],
         (10, 10), False),
        ([("metrics.py", USES_HELPER), ("helpers.py", BAD_RATIO), ("helpers-1.py", RATIO)],
         (10, 10), False),
        ([("a.zip", zipped({"metrics.py": USES_HELPER, "helpers.py": BAD_RATIO})),
          ("a-1.zip", zipped({"metrics.py": USES_HELPER, "helpers.py": RATIO}))], (10, 10), False),
    ],
)  # fmt: skip
def test_a_later_upload_beats_an_earlier_one(small, pairs, expected, is_reviewed):
    report = small.grade(uploads(*pairs), small.course.find("metrics"))
    assert (scores(report), bool(report.review)) == (expected, is_reviewed)


@pytest.mark.parametrize(
    ("files", "use"),
    [
        ({"a/metrics.py": OLD, "b/metrics.py": RIGHT}, "b/metrics.py"),
        ({"metrics.py": OLD, "hw.ipynb": notebook(RIGHT)}, "hw.ipynb"),
        ({"x/metrics.py": OLD, "x/metrics-1.py": RIGHT}, "x/metrics-1.py"),
        ({"q1a.py": WRONG, "q1b.py": ACCURACY, "q2.py": ERROR_RATE}, "q1b.py"),
        ({"metrics.py": STUBS, "metrics.py.txt": RIGHT}, "metrics.py.txt"),
        ({"metrics.py": USES_HELPER, "helpers.txt": RATIO}, "helpers.txt"),
        ({"metrics.py": USES_HELPER, "helpers.py.txt": RATIO}, "helpers.py.txt"),
        ({"metrics.py": USES_HELPER, "helpers.py": BAD_RATIO, "helpers-1.py": RATIO},
         "helpers-1.py"),
    ],
)  # fmt: skip
def test_staff_settle_it_by_naming_a_file(small, files, use):
    submission = Files.of(as_bytes(files))
    submission.use = [use]
    report = small.grade(submission, small.course.find("metrics"))
    assert (report.score, report.review) == (20, [])


@pytest.mark.parametrize(
    ("files", "use"),
    [
        ({"a/metrics.py": OLD, "b/metrics.py": RIGHT}, "a/metrics.py"),
        ({"metrics.py": USES_HELPER, "helpers.py": RATIO, "helpers-1.py": BAD_RATIO},
         "helpers-1.py"),
    ],
)  # fmt: skip
def test_the_staffs_choice_stands_against_a_better_file(small, files, use):
    submission = Files.of(as_bytes(files))
    submission.use = [use]
    report = small.grade(submission, small.course.find("metrics"))
    assert (scores(report), report.review) == ((0, 10), [])


@pytest.mark.parametrize("stale", [OLD, RIGHT], ids=["wrong", "right but lacking the helper"])
def test_a_stale_earlier_module_does_not_lower_a_later_one(small, stale):
    later = "from metrics import ratio\n" + SIGMOID.replace("1 / (", "ratio(1, ")
    files = {"metrics.py": stale, "new/metrics.py": RIGHT + RATIO, "logistic.py": later}
    [result] = grade(small, files, "logistic.sigmoid").exercises
    assert (result.score, result.credited) == (10, False)


def test_one_exercise_is_graded_from_the_file_that_is_best_for_its_module(small):
    files = {"a.py": "def accuracy(t, p): return 2\n" + BAD_RATE, "b.py": OLD}
    exercise = small.course.exercises["metrics.accuracy"]
    assert [result.file for result in grade(small, files, exercise.id).exercises] == ["b.py"]
    assert small.best_program(Files.of(as_bytes(files)), exercise).file_of(exercise) == "b.py"


def test_a_copy_that_hangs_leaves_time_for_the_right_one(open_runner, tmp_path):
    shutil.copytree(COURSE, tmp_path, dirs_exist_ok=True)
    # Only the deadline can end the hang.
    settings = 'definitions = ["small_course"]\n[limits]\nsubmission_seconds = 6\ncpu_factor = 100'
    (tmp_path / "course.toml").write_text(settings)
    files = {"metrics.py": doing("while True: pass"), "z.py": RIGHT}
    with open_runner(tmp_path) as runner:
        assert scores(grade(runner, files)) == (10, 10)


def test_identical_copies_and_stubs_start_no_more_workers(small, monkeypatch):
    def workers_for(files):
        grade(small, files)  # so that compiling is left out
        with monkeypatch.context() as patch:
            patch.setattr(small.sandbox, "worker", counted := Mock(wraps=small.sandbox.worker))
            grade(small, files)
        return counted.call_count

    assert workers_for(KIT | {"a/metrics.py": OLD, "b/hw.py": OLD}) == workers_for(OLD) > 0


def test_a_file_that_only_uses_an_exercise_is_not_compiled(small):
    files = Files.of(as_bytes({"metrics.py": RIGHT, "plot.py": "from metrics import accuracy"}))
    read = Mock(return_value=FileSummary())
    assert Candidates(files, small.course.modules, {}, read).first().aliases
    assert not read.called


def test_a_preferred_file_wins_even_with_a_stub(small):
    files = Files.of(as_bytes({"live.ipynb": notebook(STUB, ERROR_RATE), "metrics.py": RIGHT}))
    files.preferred = files.sources[0]
    report = small.grade(files, small.course.find("metrics"))
    assert [result.status for result in report.exercises] == ["todo", "passed"]
    assert not report.review


def test_a_bug_in_a_borrowed_exercise_costs_points_once(small):
    files = {
        "logistic.py": "def sigmoid(z): ...\n"
        "def predict_proba(w, x):\n    return sigmoid(w[0] * x[0] + w[1] * x[1])\n",
        "hw.py": "def sigmoid(z):\n    return 7\n",
    }
    assert scores(grade(small, files, "logistic")) == (0, 10)


def test_only_the_files_in_use_are_listed(small):
    report = grade(small, {"metrics.py": USES_HELPER, "helpers-1.py": RATIO, "plot.py": "1"})
    assert json.loads(report.to_json())["files"] == {n: n for n in ("metrics.py", "helpers-1.py")}
