"""A kit and the grade agree, even where Hypothesis draws other cases."""

import shutil
import sys

import pytest

from grader.bank.model import Bank
from grader.bank.staff import build
from grader.cli import main
from grader.course.banks import HANDED_OUT_FOLDER, Banks
from grader.course.course import Course
from grader.course.staff import definitions
from grader.errors import UsageError

ID = "halves.halve"
DEFINITION = """
from hypothesis import strategies as st
from grader.authoring import Check, Exercise
from kept_answers.halves import halve
EXERCISES = [Exercise(halve, inputs=st.tuples(st.integers(1, 10**6)), cases=12, checks=[])]
"""
SOLUTION = 'def halve(n):\n    """Half of n."""\n    return n * 0.5 + 0 * abs(n)\n'


class Staff:
    """A course's folder, as it is used on one machine after another."""

    def __init__(self, home, monkeypatch):
        self.home, self.root, self.patch, self.machines = home, home / "course", monkeypatch, 0
        for name, text in {
            "course.toml": 'definitions = ["kept_definitions"]',
            "kept_definitions.py": DEFINITION,
            "kept_answers/halves.py": SOLUTION,
            "assignments/halves.py": SOLUTION.split("return")[0] + "raise NotImplementedError\n",
        }.items():
            (self.root / name).parent.mkdir(parents=True, exist_ok=True)
            (self.root / name).write_text(text)
        monkeypatch.setattr(sys, "path", [*sys.path])
        monkeypatch.setattr(sys, "dont_write_bytecode", True)
        self.explore = build.explore
        self.change_machine()

    def change_machine(self):
        """It has an empty cache, and a Hypothesis that draws differently."""
        self.machines += 1
        self.patch.setenv("GRADER_CACHE", str(self.home / f"cache{self.machines}"))
        self.patch.setattr(build, "explore", self.draw)
        self.forget()

    def draw(self, inputs, visit, start, limit):
        self.explore(inputs, visit, start + self.machines, limit)

    def forget(self):
        definitions._defined.cache_clear()
        for name in [name for name in sys.modules if name.startswith("kept_")]:
            del sys.modules[name]

    def upgrade(self):
        key = definitions._key
        self.patch.setattr(definitions, "_key", lambda sources: f"newer{key(sources)}")
        self.change_machine()

    def edit(self, old, new):
        (self.root / "kept_definitions.py").write_text(DEFINITION.replace(old, new))
        self.change_machine()

    def hand_out(self, kit="kit"):
        assert main(["handout", str(self.home / kit), "--course", str(self.root), "--no-zip"]) == 0
        return inputs(Bank.load(self.home / kit / f"grader/packed/banks/{ID}.bank"))

    def bank(self, **options):
        course = Course(self.root)
        return Banks(course, **options)[course.exercises[ID]]


def inputs(bank, secret=False):
    return {batch.check: batch.cases for batch in bank.batches if batch.secret == secret}


@pytest.fixture
def staff(tmp_path, monkeypatch):
    staff = Staff(tmp_path, monkeypatch)
    yield staff
    staff.forget()


@pytest.mark.parametrize("move", [Staff.change_machine, Staff.upgrade])
def test_grading_elsewhere_uses_the_kits_cases(staff, move):
    given = staff.hand_out()
    assert not (staff.root / ".grader").exists()  # which git would leave behind
    move(staff)
    assert inputs(staff.bank()) == inputs(staff.bank(official=True)) == given
    assert inputs(staff.bank(seed=1)) != given
    assert staff.hand_out("second kit") == given
    shutil.rmtree(staff.root / HANDED_OUT_FOLDER)
    assert inputs(staff.bank()) != given  # so this machine does draw differently


def test_a_changed_exercise_keeps_its_cases_until_it_is_handed_out_again(staff, capsys):
    given = staff.hand_out()
    secret = inputs(staff.bank(official=True), secret=True)
    staff.edit("1, 10**6", "-10**6, -1")
    assert inputs(staff.bank()) == inputs(staff.bank(official=True)) == given
    assert "need the update" not in capsys.readouterr().out
    newer = staff.hand_out()
    assert f"need the update:\n  {ID}" in capsys.readouterr().out
    assert all(step[0][0] < 0 for cases in newer.values() for case in cases for step in case)
    assert inputs(staff.bank()) == inputs(staff.bank(official=True)) == newer
    assert inputs(staff.bank(official=True), secret=True) == secret


def test_a_new_check_is_drawn_once(staff, monkeypatch):
    given = staff.hand_out()
    staff.edit("checks=[]", "checks=[Check('takes 0', always_try=[(0,)])]")
    for official in (False, True):
        assert inputs(staff.bank(official=official)).items() >= given.items()
    monkeypatch.delattr(build, "build_bank")
    assert "takes 0" in inputs(staff.bank()) and "takes 0" in inputs(staff.bank(official=True))


def test_a_first_kit_follows_official_banks_without_their_secrets(staff):
    graded_on = inputs(staff.bank(official=True))
    staff.change_machine()
    assert staff.hand_out() == graded_on
    assert not inputs(Bank.load(staff.root / HANDED_OUT_FOLDER / f"{ID}.bank"), secret=True)


def test_a_kit_of_which_the_course_has_no_copy_wins_over_official_banks(staff):
    given = staff.hand_out()
    shutil.rmtree(staff.root / HANDED_OUT_FOLDER)
    staff.upgrade()
    assert inputs(staff.bank(official=True)) != given
    assert staff.hand_out() == given == inputs(staff.bank(official=True))


def test_a_damaged_copy_is_named_and_a_deleted_one_is_drawn_anew(staff):
    given = staff.hand_out()
    copy = staff.root / HANDED_OUT_FOLDER / f"{ID}.bank"
    copy.write_bytes(copy.read_bytes()[:-1])
    with pytest.raises(UsageError, match=f"{copy.name} is damaged"):
        staff.bank()
    copy.unlink()
    staff.change_machine()
    assert staff.hand_out() != given
