"""A course cannot ship unsound."""

import subprocess
import sys

import pytest

from grader import storage
from grader.answers import close
from grader.course.banks import Banks
from grader.course.course import Course
from grader.errors import GraderFault, UsageError
from grader.verify.quick import require_sound
from grader.worker.values import decode, encode

DOUBLE = "def double(x): return 2 * x\n"
STUB = (
    'def double(x):\n    """\n    >>> double(2)\n    {}\n    """\n    raise NotImplementedError\n'
)


def listed(name="double", strategy="st.integers(0, 999)", more=""):
    fields = f"inputs=st.tuples({strategy}), cases=20, hints=['Try.'], {more}"
    return f"EXERCISES = [Exercise({name}, {fields})]"


def test_a_stub_that_contradicts_its_solution_stops_every_command(own_course, command, tmp_path):
    folder = own_course(DOUBLE, listed(), STUB.format(4))
    require_sound(Course(folder), is_exported=True)  # passing once is no excuse after an edit
    (folder / "assignments/toy.py").write_text(STUB.format(5))
    (tmp_path / "class/a").mkdir(parents=True)
    (tmp_path / "class/a/toy.py").write_text(DOUBLE)
    out = tmp_path / "out"
    for call in (
        ["handout", out],
        ["bundle", "classroom50", "--out", out],
        ["grade", tmp_path / "class", "--out", out],
    ):
        code, printed = command(*call, "--course", folder)
        assert (code, out.exists()) == (2, False), call
        assert "`double(2)` shows 5, but gives 4" in printed


@pytest.mark.parametrize(
    ("solution", "stub", "words"),
    [
        ("def double(x): return x < 0", "", "Always answering False"),
        (DOUBLE, STUB.format(5).replace("raise", "y = 0; raise"), "shows 5"),
        (DOUBLE, "def double(x, y): raise NotImplementedError", "The stub has"),
        ("import os\ndef double(x): return x + os.path.isabs(__file__)", "", "wrong value"),
    ],
)
def test_other_flaws_that_would_give_wrong_grades(own_course, solution, stub, words):
    with pytest.raises(UsageError, match=words):
        require_sound(Course(own_course(solution, listed(), stub)))


def test_an_own_module_is_not_held_to_the_built_in_stub_of_its_name(own_course):
    folder = own_course("def accuracy(x): return x + 1", listed("accuracy"), module="metrics")
    (folder / "assignments/metrics.py").unlink()
    require_sound(Course(folder))
    with pytest.raises(UsageError, match="is missing"):
        Course(folder).stub_file("metrics")


def test_an_unchanged_course_is_not_even_imported(own_course):
    folder = own_course(DOUBLE, listed(), STUB.format(4))
    require_sound(Course(folder))
    script = (
        "import sys; from grader.course.course import Course; from grader.verify import quick\n"
        "quick.require_sound(Course()); print('hypothesis' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", script], cwd=folder).strip() == b"False"


def test_verify_refuses_the_solved_stub_that_handout_would(own_course, command):
    stub = STUB.format(4).replace("    raise", "    return x + x\n    raise")
    code, printed = command("verify", "--course", own_course(DOUBLE, listed(), stub))
    assert (code, "The stub of toy.double earns 10 points" in printed) == (1, True)


def test_revealed_cases_are_kept_for_their_own_results_and_used_for_no_others(own_course):
    course = Course(own_course(DOUBLE, listed()))

    def cases(banks, secret):
        batches = banks[course.selected[0]].batches
        return {repr(case) for each in batches if each.secret == secret for case in each.cases}

    seen, kept = set(), []
    for _ in range(3):
        banks = Banks(course, official=True)
        assert len(cases(banks, True)) >= 10 and seen.isdisjoint(cases(banks, True))
        assert cases(banks, False) == cases(Banks(course), False)
        seen |= cases(banks, True)
        kept.append((cases(banks, True), banks.reveal()))
    for expected, draws in kept:
        banks = Banks(course, official=True)
        banks.keep(draws)
        assert cases(banks, True) == expected


def test_a_bundle_holds_no_revealed_case(own_course, command, tmp_path):
    course = Course(own_course(DOUBLE, listed(), STUB.format(4)))
    banks = Banks(course, official=True)
    revealed = banks[course.selected[0]].batches[-2]
    banks.reveal()
    command("bundle", "prairielearn", "--out", tmp_path / "out", "--course", course.root)
    packed = Course(next((tmp_path / "out").rglob("packed")))
    fresh = Banks(packed)[packed.selected[0]].batches[-2]
    assert fresh.secret and revealed.secret and not any(c in revealed.cases for c in fresh.cases)


@pytest.mark.parametrize(
    ("got", "want", "agree"),
    [
        (10_000_009, 10_000_000, False),
        (10_000_009.0, 10_000_000, False),
        (10_000_000.5, 10_000_000, False),
        (10_000_000.001, 10_000_000, True),
        ([{1: 10**30 + 1}], [{1: 10**30}], False),
        (10**30, 10**30, True),
        (3.0, 3, True),
        (2.9999999999, 3, True),
        (1e-17, 0, True),
        (1e30, 10**30, True),
        (10_000_009, 1e7, True),
    ],
)
def test_two_ints_are_compared_exactly(got, want, agree):
    assert close(decode(encode(got)), decode(encode(want))) is agree


@pytest.mark.parametrize(
    ("solution", "strategy", "words"),
    [
        (DOUBLE, "st.integers(1, 99).map(np.arange)", "set arrays=True"),
        (DOUBLE, "st.integers(1, 99).map(lambda n: [bytearray(n)])", "not the bytearray"),
        (DOUBLE, "st.fractions()", "not the Fraction"),
        ("def double(x): return range(x)", "st.integers(0, 99)", "<range object>"),
        ("def double(x): x.sort()", "st.lists(st.integers())", "in_place="),
    ],
)
def test_what_a_bank_cannot_hold_is_refused(own_course, solution, strategy, words):
    course = Course(own_course(solution, "import numpy as np\n" + listed(strategy=strategy)))
    with pytest.raises(GraderFault, match=words):
        Banks(course)[course.selected[0]]


def test_exact_types_do_not_insist_on_an_accident(own_course):
    definitions = listed(strategy="st.lists(st.floats(0, 1))", more="exact_types=True")
    course = Course(own_course("def double(x): return 2 * sum(x)", definitions))
    with pytest.raises(GraderFault, match="an int on some cases and a float on others"):
        Banks(course)[course.selected[0]]


def test_a_cache_that_cannot_be_written_is_named_and_grading_goes_on(
    open_runner, own_course, tmp_path, monkeypatch, capsys
):
    (tmp_path / "file").touch()  # nothing can be made below a file, even by root
    monkeypatch.setenv("GRADER_CACHE", str(tmp_path / "file" / "cache"))
    course = Course(own_course(DOUBLE, listed()))
    require_sound(course)
    with open_runner(course) as runner:
        assert runner.grade(course.solution_files()).score == 10
    assert capsys.readouterr().err.count(f"the cache {storage.cache_folder()} cannot") == 1


def test_a_solution_may_import_a_sub_package(open_runner, own_course):
    folder = own_course("from .parts.sums import add\ndef double(x): return add(x, x)", listed())
    parts = next(folder.glob("solutions_*")) / "parts"
    parts.mkdir()
    (parts / "sums.py").write_text("def add(a, b): return a + b")
    course = Course(folder)
    with open_runner(course) as runner:
        assert runner.grade(course.solution_files()).score == 10
