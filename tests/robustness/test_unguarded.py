"""Workers without the kernel's guards. Only wholly unconfined ones can write down coverage."""

import os
import sys
from pathlib import Path

import coverage
import pytest

from grader.sandbox import launcher
from tests.robustness import test_table as table
from tests.robustness.kit import doing, grade, scores, verify, write

pytestmark = pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")

TIDY_OR_NOT = table.SYNTAX | table.ENCODINGS | table.TOP_LEVEL | table.NAMES | table.IMPORTS
TIDY_OR_NOT |= table.ANSWERS | table.NOTEBOOKS


def measured_sandbox(**options):
    with pytest.MonkeyPatch.context() as patch:
        if measuring := coverage.Coverage.current():
            data_file = os.path.abspath(measuring.config.data_file)
            places = str(launcher.ENGINE), data_file, str(Path(coverage.__file__).parent.parent)
            helper = str(Path(__file__).with_name("measured.py"))
            start = f"import runpy; runpy.run_path({helper!r})['start']{places!r}; import worker."
            patch.setattr(
                launcher, "BOOTSTRAP", launcher.BOOTSTRAP.replace("import worker.", start)
            )
        return launcher.Sandbox(**options)


@pytest.fixture(scope="module")
def unguarded(open_runner, small):
    with open_runner(small.course, search=False, sandbox=measured_sandbox(confine=False)) as runner:
        yield runner


def test_only_guarded_workers_pass_the_self_test(small, unguarded):
    with measured_sandbox() as guarded:
        assert guarded.test(small.banks.private_paths()) == small.isolation
    assert "student code could open a socket" in unguarded.isolation.gaps or sys.platform != "linux"


@pytest.mark.parametrize("name", TIDY_OR_NOT)
@pytest.mark.long
def test_scores_and_messages_are_the_same(name, unguarded, tmp_path):
    report = grade(unguarded, write(tmp_path, TIDY_OR_NOT[name].files))
    verify(report, TIDY_OR_NOT[name])
    assert not report.isolated


def test_credit_is_given(unguarded):
    source = "def predict_proba(w, x): return sigmoid(sum(a * b for a, b in zip(w, x)))"
    assert scores(grade(unguarded, {"logistic.py": source}, "logistic")) == (0, 10)


ACCIDENTS = [
    "os.remove(FILE)",
    "open(FILE, 'w').close()",
    "open(FILE, 'a').write('one more line')",
    "open(FILE + '.new', 'x').close()",
    "Path(FILE).write_text('')",
    "os.close(os.open(FILE, os.O_RDONLY | os.O_TRUNC))",
    "os.unlink('data.csv', dir_fd=os.open(HOME + '/results', os.O_RDONLY))",
    "os.remove(os.path.relpath(FILE))",
    "os.truncate(FILE, 0)",
    "os.chmod(FILE, 0o600)",
    "os.rename(FILE, 'taken')",
    "os.link(FILE, 'link'); open('link', 'w').close()",
    "os.symlink(FILE, 'link'); open('link', 'w').close()",
    "os.chdir(HOME); os.mkdir('new')",
    "os.makedirs(HOME + '/new/folder')",
    "os.mkfifo(HOME + '/pipe')",
    "shutil.rmtree(HOME + '/results')",
    "shutil.copy(os.__file__, FILE)",
    "shutil.move(FILE, HOME + '/moved')",
    "import sqlite3; sqlite3.connect(HOME + '/a.db').execute('create table t (a)')",
    "import shelve\ntry: shelve.open(HOME + '/shelf').close()\nexcept OSError: raise OSError",
    "assert os.system(f'echo > {FILE}') == 0",
    "import subprocess; subprocess.run(['rm', FILE])",
]
HARMLESS = [
    "open(os.devnull, 'w').write('x')",
    "os.makedirs('a/b', exist_ok=True); open('a/b/log', 'w').truncate(); shutil.rmtree('a')",
    "import tempfile; tempfile.TemporaryFile().close()",
    "open(os.path.expanduser('~/log'), 'a').close()",
    "os.system('clear')",
    "try: os.remove(HOME + '/absent')\nexcept FileNotFoundError: pass",
]


@pytest.fixture
def home(tmp_path):
    """The top of a file that knows a student's folder, and a way to see all that is in it."""
    write(tmp_path, {"results/data.csv": "1,2\n"})
    top = "import os, shutil\nfrom pathlib import Path\n"
    top += f"HOME = {str(tmp_path)!r}\nFILE = HOME + '/results/data.csv'\nSAVE = False"
    return top, lambda: {
        path: (path.lstat().st_mode, path.is_file() and path.read_bytes())
        for path in tmp_path.rglob("*")
    }


def attempting(actions, top):
    """Top-level code that tries each action once. The report tells how each failed."""
    return f"{top}\n" + "".join(f"exec({action!r})\n" for action in actions) + doing("pass")


@pytest.mark.parametrize("accident", ACCIDENTS)
def test_each_accident_does_harm_when_nothing_prevents_it(unguarded, home, accident):
    top, contents = home
    before = contents()
    grade(unguarded, attempting([accident], top), "accuracy")
    assert contents() != before


def test_accidents_fail_as_under_the_kernels_guards(small, forkless, home):
    top, contents = home
    before = contents()

    def errors(runner):
        report = grade(runner, attempting(ACCIDENTS + HARMLESS, top), "accuracy")
        assert report.score == 10
        return [(each.location, each.cause.partition(":")[0]) for each in report.problems]

    found = errors(forkless)
    assert [place.line for place, _ in found] == [6 + n for n in range(len(ACCIDENTS))]
    assert contents() == before
    if "landlock" in small.isolation.guards:
        assert found == errors(small)


@pytest.mark.parametrize("confine", [True, False])
def test_explaining_a_wrong_function_changes_no_file(open_runner, small, home, confine):
    """The search for places flips tests, and so runs lines that the student's code never does."""
    top, contents = home
    before = contents()
    bodies = [
        "if len(y_true) < 0: os.remove(FILE)\nreturn -1",
        "if SAVE: open(FILE, 'w').close()\nreturn -1",
        "with open(FILE, 'a') as log: log.write('called')\nreturn -1",
    ]
    with open_runner(small.course, sandbox=launcher.Sandbox(fork=False, confine=confine)) as runner:
        for body in bodies if confine else bodies[:1]:
            report = grade(runner, doing(body, top), "accuracy")
            assert (report.score, report.isolated) == (0, False)
    assert (contents() == before) is confine
