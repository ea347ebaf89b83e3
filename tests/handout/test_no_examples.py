"""An example is the whole answer to a claim, so a kit must hold none that a judge accepts."""

import contextlib
import re
import warnings

import pytest

from grader.bank.judge import is_allowed
from grader.bank.model import Bank
from grader.worker.values import decode


@pytest.fixture(scope="module")
def kit(cli, tmp_path_factory):
    """With `k_fold`, whose parameters begin like those of three claims."""
    home = tmp_path_factory.mktemp("claims")
    done = cli("handout", "kit", "--only", "claims", "k_fold", "--notebooks", "--no-zip", cwd=home)
    assert done.returncode == 0, done.stderr
    return home / "kit"


@pytest.fixture(scope="module")
def banks(kit):
    return {bank.id: bank for bank in map(Bank.load, kit.rglob("*.bank"))}


def literals_in(text, with_arguments=False):
    """The value of every bracket, and of the tuple around a bare `a, b`, in prose or in code."""
    opened = []
    for mark in re.finditer(r"[][()]", text):
        if mark[0] in "[(":
            opened.append(mark.start())
        elif opened:
            start = opened.pop()
            if with_arguments or not text[start - 1].isalnum():
                yield from parsed(text[start : mark.end()])
    for rest in re.findall(r"(?:return|=) (.*,.*)", text):
        yield from parsed(rest)


def parsed(text):
    """Numbers and brackets, with sums and products such as `[0] * 9 + [1]`."""
    if re.fullmatch(r"[][()\d\s.,e+*-]+", text) and "**" not in text:
        with contextlib.suppress(Exception), warnings.catch_warnings(action="ignore"):
            yield eval(text, {})


def proofs_among(values, banks):
    claims = [bank for bank in banks.values() if bank.withholds_answers]
    assert len(claims) == 8
    return {
        (bank.id, repr(value))
        for value in {repr(each): each for each in values}.values()
        for bank in claims
        if any(is_allowed(bank, value, case[0]) for case in bank.batches[0].expected)
    }


def test_the_search_finds_the_examples_in_the_solutions(root, banks):
    found = proofs_among(literals_in((root / "reference/claims.py").read_text("utf-8")), banks)
    assert len({exercise for exercise, _ in found}) >= 6  # two are too long to be written out


def test_no_text_on_the_claims_holds_an_example(kit, banks, course):
    files = [path for path in kit.rglob("claims*") if path.suffix in (".py", ".md", ".ipynb")]
    assert {path.parent.name for path in files} == {"assignments", "lessons", "labs", "notebooks"}
    texts = [path.read_text("utf-8") for path in files]
    for exercise in course.find("claims"):
        bank = banks[exercise.id]
        texts += [*exercise.hints, *bank.data["laws"].values(), repr(bank.symptoms)]
        texts.append(bank.batches[0].expected[0][0].text)
    assert not proofs_among(literals_in("\n".join(texts)), banks)


def test_no_other_stub_lesson_or_lab_holds_one(root, banks):
    """Any two numbers or three points might do for three of the claims, which are passed over."""
    files = [*root.glob("assignments/*.py"), *root.glob("docs/lessons/*.md")]
    text = "\n".join(path.read_text("utf-8") for path in [*files, *root.glob("labs/*.py")])
    found = proofs_among(literals_in(text, with_arguments=True), banks)
    by_chance = ("not_convex", "distances_disagree", "units_change_the_neighbor")
    assert not [each for each in found if not each[0].endswith(by_chance)]


def test_no_bank_holds_an_answer_to_a_claim(banks, course):
    names = {exercise.name for exercise in course.find("claims")}
    for bank in banks.values():
        assert not any(name in each.id for name in names for each in bank.mistakes)
        for batch in bank.batches if bank.withholds_answers else ():
            assert all(each.example is None for case in batch.expected for each in case)
            assert not any(map(any, batch.examples)) and not any(batch.mistaken)
    batches = banks["selection.k_fold"].batches
    stored = [a for b in batches for each in b.mistaken for case in each.values() for a in case]
    pairs = [each for each in map(decode, stored) if type(each) is tuple and len(each) == 2]
    assert stored and not proofs_among(pairs, banks)


def test_no_exercise_has_a_claim_for_a_substitute(course):
    needs = {need for exercise in course.exercises.values() for need in exercise.needs}
    assert needs and not any(need.startswith("claims.") for need in needs)
