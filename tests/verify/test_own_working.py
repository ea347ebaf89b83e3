"""An instructor's working: what `verify` says of it, and what a bank and a Replacement keep."""

from dataclasses import replace

import pytest
from hypothesis import strategies as st

from grader.authoring import Exercise, Replacement
from grader.bank.staff.build import build_bank
from grader.course.staff.replace import replaced
from grader.errors import GraderFault
from grader.verify.cases import unshown_working


def cube(n):
    return n**3


CUBE = Exercise(cube, inputs=st.tuples(st.integers(4, 999)), cases=6)


def test_a_bank_keeps_values_for_practice_cases_alone():
    exercise = replace(CUBE, working=lambda n: {"square": n * n, "digits": set(str(n))})
    bank = build_bank(exercise, secret="s")
    main, *others = bank.batches
    assert len(main.working) == main.size and not list(unshown_working(exercise, bank))
    for index, [stages] in main.working.items():
        [n] = main.cases[index][0][0]
        assert stages == {"square": n * n, "digits": sorted(set(str(n)))}
    assert any(each.secret for each in others) and not any(each.working for each in others)


@pytest.mark.parametrize(
    ("working", "words"),
    [
        (lambda n: {"half": n / 0}, "`working` raised ZeroDivisionError"),
        (lambda: {}, "`working` raised TypeError"),
        (lambda n: [n], r"`working` returned \["),
        (lambda n: {"rows": [range(n)]}, "<range object>"),
        (lambda n: {n: n}, "from each stage's name"),
    ],
)
def test_a_working_that_a_bank_cannot_hold_is_named(working, words):
    with pytest.raises(GraderFault, match=words):
        build_bank(replace(CUBE, working=working))


@pytest.mark.parametrize("stages", [{}, {"a": 2, "b": 2}, {"a": float("inf")}, {"a": [3] * 9}])
def test_a_working_that_is_never_shown_gets_a_warning(stages):
    exercise = replace(CUBE, working=lambda n: stages)
    [flaw] = unshown_working(exercise, build_bank(exercise))
    assert flaw.is_warning and "never shown" in flaw.text


def test_a_replacement_has_its_own_working_or_none():
    old, working = replace(CUBE, working=lambda n: {"square": n * n}), lambda n: {"twice": 2 * n}
    assert replaced(old, Replacement(cube)).exercise.working is None
    assert replaced(old, Replacement(cube, working=working)).exercise.working is working
