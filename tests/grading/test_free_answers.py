"""Answers that take no understanding earn nothing, on every exercise.

The answers are scripted, and judged in this process, so that thousands of them can be tried.
"""

from functools import cache
from random import Random

import pytest

from grader.bank.model import Bank, Batch
from grader.bank.staff.build import right_answers
from grader.course.banks import Banks
from grader.course.course import Course
from grader.feedback.points import credit_for
from grader.grading.run import ExerciseRun
from grader.grading.session import Replies
from grader.storage import freeze, thaw
from grader.verify.local import LocalSession, run_locally
from grader.worker.values import decode, encode
from tests.submissions.samples import SUBMISSIONS

COURSE = Course(SUBMISSIONS)
on_every_exercise = pytest.mark.parametrize("exercise", COURSE.selected, ids=lambda e: e.name)


@cache
def main_check(exercise_id, with_secrets=False):
    """A bank of the ordinary cases alone. With secrets, every third case is one."""
    bank = Banks(COURSE)[COURSE.exercises[exercise_id]]
    whole = bank.batches[0]
    if bank.withholds_answers:
        examples = right_answers(COURSE.definitions()[exercise_id], whole)
        whole = Batch(whole.data | {"examples": freeze(examples)})

    def part(cases, secret):
        rows = {key: thaw(whole.data[key]) for key in ("calls", "examples", "expected")}
        data = {key: freeze([values[case] for case in cases]) for key, values in rows.items()}
        mistaken = [
            {n: each[c] for n, c in enumerate(cases) if c in each} for each in whole.mistaken
        ]
        return (
            whole.data | data | {"size": len(cases), "secret": secret, "mistaken": freeze(mistaken)}
        )

    batches = [whole.data]
    if with_secrets:
        batches = [
            part([case for case in range(whole.size) if (case % 3 == 2) == secret], secret)
            for secret in (False, True)
        ]
    return Bank(bank.data | {"batches": batches})


class Scripted(LocalSession):
    """Ends each case with `answer(batch, case)`. A class's earlier steps are right."""

    def __init__(self, bank, answer):
        super().__init__(answer)
        self.batches = {batch.calls: batch for batch in bank.batches}

    def run(self, calls, size, seed, trace=False):
        batch = self.batches[calls]
        answers = [
            [*right[:-1], encode(self._target(batch, case))]
            for case, right in enumerate(batch.examples)
        ]
        return Replies(answers, {}, {}, [], [])


def earned(exercise, answer, with_secrets=False):
    bank = main_check(exercise.id, with_secrets)
    run = ExerciseRun(bank, lambda: Scripted(bank, answer), 0.0)
    assert not run.main_passed
    return credit_for(exercise, run, search=False)


def right(batch, case):
    return decode(batch.examples[case][-1])


def arguments(batch, case):
    return [value for step in batch.cases[case] for value in step[0] if type(value) is not bytes]


def commonest(batch):
    answers = [repr(each[-1]) for each in batch.examples]
    return right(batch, answers.index(max(answers, key=answers.count)))


@on_every_exercise
@pytest.mark.long
def test_a_constant_earns_nothing(exercise):
    for constant in (0, 1, 0.5, [], None, commonest(main_check(exercise.id).batches[0])):
        assert earned(exercise, lambda *_, constant=constant: constant)[0] == 0, constant


@on_every_exercise
@pytest.mark.long
def test_an_argument_handed_back_earns_nothing(exercise):
    batch = main_check(exercise.id).batches[0]
    for position in range(min(len(arguments(batch, case)) for case in range(batch.size))):
        assert earned(exercise, lambda *at, n=position: arguments(*at)[n])[0] == 0, position


@on_every_exercise
@pytest.mark.long
def test_random_answers_earn_nothing(exercise):
    rng = Random(exercise.id)

    def like_the_answer(batch, case, draw):
        answer = right(batch, case)
        return [draw() for _ in answer] if type(answer) is list else draw()

    def from_an_argument(batch, case, position):
        pools = [each for each in arguments(batch, case) if type(each) is list and each] or [[0]]
        return like_the_answer(batch, case, lambda: rng.choice(pools[position % len(pools)]))

    guesses = {
        "0 or 1": lambda *at: like_the_answer(*at, lambda: rng.randrange(2)),
        "a fraction": lambda *at: like_the_answer(*at, rng.random),
        "another case's": lambda batch, _: right(batch, rng.randrange(batch.size)),
        **{f"from list {n}": lambda *at, n=n: from_an_argument(*at, n) for n in range(3)},
    }
    assert [name for name, guess in guesses.items() if earned(exercise, guess)[0]] == []


@pytest.mark.parametrize("name", ["predict", "linear_classify"])
@pytest.mark.long
def test_a_lucky_run_of_coin_tosses_earns_nothing(name):
    exercise, rng = COURSE.find_one(name), Random(0)
    assert not any(earned(exercise, lambda *_: rng.randrange(2))[0] for _ in range(200))


@on_every_exercise
@pytest.mark.filterwarnings("ignore")  # a fit warns of inputs that were not made for it
@pytest.mark.long
def test_the_answer_to_another_exercise_earns_nothing(exercise):
    bank = main_check(exercise.id)
    for other in COURSE.selected:
        count = len(other.parameters)
        is_alike = other.parameters[: len(exercise.parameters)] == exercise.parameters[:count]
        is_fit = [each.name.startswith("fit_") for each in (other, exercise)]
        if is_alike and other.id != exercise.id and not other.is_class and len(set(is_fit)) == 1:
            solution = COURSE.definitions()[other.id].solution
            run = run_locally(bank, lambda *args, f=solution, n=count, **_: f(*args[:n]))
            # `recall` is a right answer to `sensitivity`.
            assert run.main_passed or credit_for(exercise, run, search=False)[0] == 0, other.id


@on_every_exercise
@pytest.mark.long
def test_a_table_of_the_practice_cases_earns_nothing(exercise):
    rng = Random(exercise.id)
    practice = main_check(exercise.id, True).batches[0]
    usual, has_no_examples = commonest(practice), main_check(exercise.id).withholds_answers
    fallbacks = [lambda: None, lambda: usual, lambda: right(practice, rng.randrange(practice.size))]
    for kept in (1, 0.8, 0.4):
        for fallback in fallbacks:

            def table(batch, case, kept=kept, fallback=fallback):
                is_known = not batch.secret and case * 0.618 % 1 < kept
                return right(batch, case) if is_known else fallback()

            share, reason = earned(exercise, table, with_secrets=True)
            assert share == 0
            # Without examples there is no partial credit, so none is lost and no reason given.
            if kept == 1 and fallback is fallbacks[0] and not has_no_examples:
                assert reason.kind == "memorised"
