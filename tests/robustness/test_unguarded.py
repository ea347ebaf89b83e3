"""Forked workers with no guards, as on macOS. Only these can write down their coverage."""

import os
import sys
from pathlib import Path

import coverage
import pytest

from grader.runner import Runner
from grader.sandbox import launcher
from tests.robustness import test_table as table
from tests.robustness.kit import grade, scores, verify, write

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
def unguarded(small):
    with Runner(small.banks, search=False, sandbox=measured_sandbox(confine=False)) as runner:
        yield runner


def test_only_guarded_workers_pass_the_self_test(small, unguarded):
    with measured_sandbox() as guarded:
        assert guarded.test(small.banks.private_paths()) == small.isolation
    assert "student code could open a socket" in unguarded.isolation.gaps or sys.platform != "linux"


@pytest.mark.parametrize("name", TIDY_OR_NOT)
def test_scores_and_messages_are_the_same(name, unguarded, tmp_path):
    report = grade(unguarded, write(tmp_path, TIDY_OR_NOT[name].files))
    verify(report, TIDY_OR_NOT[name])
    assert not report.isolated


def test_credit_is_given(unguarded):
    source = "def predict_proba(w, x): return sigmoid(sum(a * b for a, b in zip(w, x)))"
    assert scores(grade(unguarded, {"logistic.py": source}, "logistic")) == (0, 10)
