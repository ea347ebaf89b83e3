"""A built-in exercise can be given another definition."""

import re

import pytest

from grader.course.banks import Banks
from grader.course.course import Course
from grader.errors import UsageError
from grader.submission.files import Files

LOGISTIC = ["grader.exercises.logistic.definitions"]
MEAN = "from reference import logistic\ndef nll(w, X, y): return logistic.nll(w, X, y) / len(y)\n"
REPLACED = "EXERCISES = [Replacement(nll)]"
OVERFLOWS = """
import math
def nll(w, X, y):
    scores = [sum(a * b for a, b in zip(w, row)) for row in X]
    return sum(math.log(1 + math.exp(z)) - t * z for z, t in zip(scores, y)) / len(y)
"""


@pytest.mark.long
def test_the_documented_mean_loss(open_runner, own_course, course, root, command):
    page = (root / "docs/writing-exercises.md").read_text(encoding="utf-8")
    solution, stub, definitions = re.findall(r"(?s)```python\n# \w+/\w+\.py\n(.*?)```", page)
    listing = definitions.splitlines()[-1]
    mean = Course(own_course(solution, listing, stub, module="logistic", first=LOGISTIC))
    code, printed = command("verify", "--course", mean.root, "--only", "nll")
    assert code == 0 and "may call it: logistic.nll_gradient" in printed, printed
    [nll], [gradient] = mean.find("nll"), mean.find("nll_gradient")
    old, banks = Banks(course)[course.find_one("nll")], Banks(mean)
    assert [each.cases for each in banks[nll].batches[2:]] == [b.cases for b in old.batches[2:]]
    assert banks[nll].checks == old.checks
    assert not any("mean" in each.sentence for each in banks[nll].mistakes if each.is_listed)
    with open_runner(mean, search=False) as runner:
        assert runner.grade(mean.solution_files(), [nll, gradient]).score == 20
        summed, unchanged = runner.grade(root / "reference", [nll, gradient]).exercises
        [unstable] = runner.grade(Files.of({"logistic.py": OVERFLOWS.encode()}), [nll]).exercises
    assert (summed.status, unchanged.status) == ("failed", "passed")
    assert 6 <= unstable.score < 10 and "overflow" in unstable.failures[0].diagnosis.lower()
    (mean.root / "assignments/logistic.py").unlink()
    with pytest.raises(UsageError, match="`nll` is replaced, so it needs a new stub"):
        mean.stub_file("logistic")


@pytest.mark.parametrize(
    ("definitions", "module", "words"),
    [
        (REPLACED, "mine", "in a file named logistic.py"),
        ("EXERCISES = [Replacement(nll, hint='a')]", "logistic", "not `hint`"),
        ("EXERCISES = [Replacement(nll, hints='a')]", "logistic", "`hints` must be a list"),
    ],
)
def test_a_wrong_replacement_is_named(own_course, definitions, module, words):
    with pytest.raises(UsageError, match=words):
        Course(own_course(MEAN, definitions, module=module, first=LOGISTIC))
