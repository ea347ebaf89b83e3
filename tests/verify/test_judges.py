"""A judge may answer with a sentence, and an exercise may keep every right answer to itself."""

import pytest

from grader.course.banks import Banks
from grader.course.course import Course
from grader.verify.cases import equivalent_prerequisites

SOLUTIONS = """
def with_sum(n):
    return [n - 7001, 7001]

def halves(n):
    return [n / 2, n / 2]
"""
STUBS = "def with_sum(n):\n    ...\n\ndef halves(n):\n    ...\n"
JUDGES = """
def adds_up(answer, n):
    return sum(answer) == n or f"Your sum is {sum(answer)}; it must be {n}."
"""
EXERCISES = """
from exercises.judges import adds_up

numbers = st.tuples(st.integers(1, 900))
EXERCISES = [
    Exercise(
        with_sum, inputs=numbers, cases=40, expect=lambda n: satisfying(adds_up, n, text="a list")
    ),
    Exercise(
        halves,
        inputs=numbers,
        cases=40,
        expect=lambda n: satisfying(adds_up, n, text="a list", example=halves(n)),
    ),
]
"""


@pytest.fixture(scope="module")
def toy(write_course):
    folder = write_course(SOLUTIONS, STUBS, EXERCISES)
    (folder / "exercises" / "judges.py").write_text(JUDGES)
    return Course(folder)


@pytest.fixture(scope="module")
def grade(toy, open_runner):
    with open_runner(toy, official=True) as runner:
        yield lambda name, body: runner.check({"toy.py": f"def {name}(n):\n    {body}\n"}, name)


@pytest.mark.parametrize("name", ["with_sum", "halves"])
def test_a_sentence_turns_the_answer_down_and_is_shown(grade, name):
    [right], [wrong] = grade(name, "return [n]").exercises, grade(name, "return [n, 1]").exercises
    assert not right.failures
    [failure] = wrong.failures
    n = int(failure.call.removeprefix(f"{name}(").removesuffix(")"))
    assert failure.diagnosis == f"Your sum is {n + 1}; it must be {n}."
    assert (failure.expected == "a list") == (name == "with_sum")
    assert bool(failure.marks) == (name == "halves")


@pytest.mark.parametrize("body", ["return None", "return ()", "return []"])
def test_nothing_passes_for_the_missing_example(grade, body):
    [result] = grade("with_sum", body).exercises
    assert result.failures and result.score == 0


def test_a_secret_cases_sentence_stays_secret(toy, grade):
    main = Banks(toy, 0, True)[toy.find("toy.with_sum")[0]].batches[0]
    known = [case[0][0][0] for case in main.cases]
    report = grade("with_sum", f"return [n] if n in {known} else [0]")
    assert "Your sum is 0" in str(report.to_dict())
    assert "Your sum" not in str(report.redacted().to_dict())


@pytest.mark.parametrize("name", ["toy.with_sum", "toy.halves"])
def test_no_bank_holds_a_withheld_answer(toy, name):
    for batch in Banks(toy)[toy.find(name)[0]].batches:
        assert "7001" not in repr([batch.examples, batch.expected, batch.mistaken])


def test_verify_refuses_a_substitute_that_would_give_one(toy):
    needs = [toy.definitions()["toy.with_sum"]]
    [flaw] = equivalent_prerequisites(Banks(toy)[toy.find("toy.halves")[0]], needs)
    assert "its substitute would hand this exercise one" in flaw.text
