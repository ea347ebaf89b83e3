"""A malformed definition is turned down with its cause."""

import math
import re
from types import ModuleType

import pytest
from hypothesis import strategies as st

from grader.authoring import Check, Exercise
from grader.course.staff.well_formed import require_well_formed
from grader.errors import UsageError
from reference.logistic import sigmoid

INPUTS = st.tuples(st.just(0.0))


def home_of(exercises):
    home = ModuleType("home")
    vars(home).update(EXERCISES=exercises, __file__="home.py")
    return home


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"inputs": [1, 2]}, "`inputs` must be a Hypothesis strategy"),
        ({"always_try": [0.5]}, "or [(1,)] for one argument"),
        ({"hints": "Think."}, "`hints` must be a list"),
        ({"needs": "a.b"}, "`needs` must be a list"),
        ({"mistakes": [math.tanh]}, "`mistakes` must be a dict"),
        ({"mistakes": {"Wrong.": math.tanh}}, "`mistakes` must be a dict"),
        ({"cpu_seconds": 0}, "`cpu_seconds` must be a number above 0"),
        ({"checks": Check("a")}, "`checks` must be a list"),
        ({"checks": [Check("a", cases=1.5)]}, "`cases` of the check 'a' must be a whole number"),
        ({"checks": [Check("a"), Check("a")]}, "already a check named “a”"),
    ],
)
def test_a_wrong_field_is_named(fields, message):
    with pytest.raises(UsageError, match=f"home.py: logistic.sigmoid: .*{re.escape(message)}"):
        require_well_formed([home_of([Exercise(sigmoid, **{"inputs": INPUTS} | fields)])])


@pytest.mark.parametrize("solution", ["sigmoid", lambda z: z, None, 0.5])
def test_a_solution_is_a_top_level_definition(solution):
    with pytest.raises(UsageError, match="starts with its solution"):
        require_well_formed([home_of([Exercise(solution, inputs=INPUTS)])])


@pytest.mark.parametrize("listed", [[], [sigmoid], Exercise(sigmoid, inputs=INPUTS)])
def test_exercises_is_a_list_of_exercises(listed):
    with pytest.raises(UsageError, match="EXERCISES must be a list"):
        require_well_formed([home_of(listed)])


def test_a_module_has_one_solution_file(cli, trees):
    (trees / "solutions" / "trees.py").rename(trees / "solutions" / "metrics.py")
    file = trees / "exercises" / "trees.py"
    file.write_text(file.read_text().replace("solutions.trees", "solutions.metrics"))
    run = cli("verify", cwd=trees)
    assert run.returncode == 2
    assert "the module `metrics` is already solved in" in run.stderr


def test_a_solution_lives_apart_from_its_definition(cli, write_course):
    folder = write_course("", "", "def f(x): pass\nEXERCISES = [Exercise(f, inputs=st.none())]")
    assert "move the solution `f` to a file of its own" in cli("verify", cwd=folder).stderr


def test_a_path_in_definitions_is_corrected(cli, tmp_path):
    (tmp_path / "course.toml").write_text('definitions = ["./exercises/trees.py"]')
    assert "write `exercises.trees` for" in cli("verify", cwd=tmp_path).stderr
