"""Build an exercise's bank: draw fair cases, and answer them with the solution and each mistake."""

import dataclasses
import hashlib
import inspect
import json
import re
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Any

from grader.authoring import Check, Exercise, Expectation, Unfair
from grader.authoring.cases import plain, steps_of
from grader.bank.judge import wrong_step
from grader.bank.model import (
    ANOTHER_EXERCISE,
    NO_EXAMPLE,
    STATELESS_CHECK,
    UNCHANGED_CHECK,
    Bank,
    Batch,
    Judge,
)
from grader.bank.staff import conventions
from grader.bank.staff.conventions import Answered, with_reuse
from grader.bank.staff.draw import explore
from grader.bank.staff.slips import is_lookalike, on_its_own_arguments, slips
from grader.bank.staff.worked import worked_cases
from grader.errors import GraderFault
from grader.storage import freeze, thaw
from grader.worker.batches import replay, reseeder
from grader.worker.calls import EXACT_TYPES, IN_PLACE, Step, perform
from grader.worker.values import ITSELF, decode, encode, with_types

_DRAWS_PER_CASE = 30  # the most that a strategy may need, on average, for a new fair case
_PLAIN_FAILURES = 10


def build_bank(
    exercise: Exercise,
    seed: int = 0,
    *,
    siblings: Sequence[Exercise] = (),
    secret: str | None = None,
    stored: Sequence[Batch] = (),
    revealed: Sequence[Bank] = (),
    key: str = "",
) -> Bank:
    """The practice cases for `seed`, and with a `secret`, half as many again in every check.

    A check that `stored` holds keeps those inputs (the last, if it is there twice), and only
    their expectations are made anew.
    No secret case is drawn that a `revealed` bank holds.
    """
    builder = Builder(exercise, key)
    kept = {(batch.check, batch.secret): batch.cases for batch in stored}
    for is_secret in (False, True) if secret else (False,):
        groups: list[tuple[Check, list[Answered]]] = []
        for check in exercise.all_checks:
            if (check.name, is_secret) in kept:
                cases = builder.admit(check, kept[check.name, is_secret])
            elif is_secret:
                builder.leave_out(check, revealed)
                cases = builder.draw(check, f"secret {secret}", (check.cases + 1) // 2)
            else:
                cases = builder.admit(check, map(steps_of, check.always_try))
                cases += builder.draw(check, str(seed), check.cases)
            if not cases and not is_secret:
                raise GraderFault(f"The check “{check.name}” has no fair case")
            # Smallest first, so that a crash or a hang is shown on the smallest such input.
            groups.append((check, _by_size(cases)))
        if not is_secret:
            conventions.require_an_answer([expected for _, expected in groups[0][1]])
            conventions.require_one_type(exercise, [c for _, cases in groups for c in cases])
        # Second, because the last check may be one that a slow answer cannot finish.
        groups.insert(1, (Check(STATELESS_CHECK), _by_size(with_reuse(groups[0][1]))))
        for check, cases in groups:
            if cases:
                builder.add(check, cases, is_secret)
    return builder.finish(siblings)


class Builder:
    def __init__(self, exercise: Exercise, key: str = "") -> None:
        self.exercise = exercise
        self.flags = conventions.flags_of(exercise)
        self.seen: set[tuple[str, bytes]] = set()
        self.laws: dict[str, str] = {}
        self.ids = _ids_of(exercise.mistakes)
        self.bank = Bank(
            {
                "id": exercise.id,
                "key": key,
                "batches": [],
                "checks": [],
                "mistakes": [],
                "listed_mistakes": len(exercise.mistakes),
                "slips": list(map(self._id, exercise.slips)),
                "misconceptions": list(map(self._id, exercise.misconceptions)),
                "resemblance": exercise.resemblance,
                "symptoms": [(self._name(f), text) for f, text in exercise.symptoms.items()],
                "laws": self.laws,
            }
        )

    def admit(self, check: Check, cases: Iterable[list[Step]]) -> list[Answered]:
        """Those of `cases` that are new and fair, with what is expected of each step."""
        admitted = []
        for steps in cases:
            frozen = self._frozen(steps)
            if (check.name, frozen) in self.seen:
                continue
            self.seen.add((check.name, frozen))
            try:
                admitted.append((thaw(frozen), self.expectations(check, frozen)))
            except Unfair:
                continue
        return admitted

    def leave_out(self, check: Check, banks: Sequence[Bank]) -> None:
        cases = (case for bank in banks for batch in bank.batches for case in batch.cases)
        self.seen.update((check.name, self._frozen(case)) for case in cases)

    def _frozen(self, steps: list[Step]) -> bytes:
        return freeze([conventions.flagged(step, self.exercise, self.flags) for step in steps])

    def expectations(self, check: Check, frozen: bytes) -> list[Expectation]:
        expect = check.expect or self.exercise.expect or self.exercise.solution
        steps = thaw(frozen)
        if self.exercise.in_place:
            expect = conventions.answering_in_place(expect, self.exercise, self.flags)
            steps = [(*step[:4], step[4] % IN_PLACE) for step in steps]
        answers, _ = perform(expect, steps, thaw(frozen), reseeder(0), _as_expectation)
        for answer in answers:
            if not isinstance(answer, Expectation):
                raise GraderFault(
                    f"The solution or `expect` raised {decode(answer)!r} "
                    f"on {[step[:2] for step in thaw(frozen)]!r:.500} (arguments, keywords). "
                    "If that is the right answer, have `expect` return `raises(...)` for it. "
                    "If it is written for numpy arrays, set arrays=True."
                )
        return answers

    def draw(self, check: Check, seed: str, count: int) -> list[Answered]:
        drawn: list[Answered] = []

        def has_enough(case: Any) -> bool:
            drawn.extend(self.admit(check, [steps_of(case)]))
            return len(drawn) == count

        if check.inputs is not None and count:
            start = _number_from(seed, self.exercise.id, check.name)
            explore(check.inputs, has_enough, start, count * _DRAWS_PER_CASE)
        return drawn

    def batch(self, check: Check, cases: list[Answered], secret: bool = False) -> Batch:
        expected = [list(map(self._storable, expectations)) for _, expectations in cases]
        examples = [[_encoded_example(e) for e in expectations] for _, expectations in cases]
        self._require_plain(examples)
        return Batch(
            {
                "flags": self.flags,
                "check": check.name,
                "secret": secret,
                "law": self._name(check.law),
                "size": len(cases),
                "seed": _number_from(self.exercise.id, check.name, str(secret)) % 2**31,
                "calls": freeze([steps for steps, _ in cases]),
                "examples": freeze(with_types(examples) if self.flags & EXACT_TYPES else examples),
                "expected": freeze(expected),
            }
        )

    def _storable(self, expected: Expectation) -> tuple[Any, ...]:
        kind, judge = expected.kind, self._name(expected.judge)
        detail = plain(expected.detail) if kind == "judged" else expected.detail
        return kind, encode(expected.example), detail, judge, expected.text

    def _require_plain(self, examples: Any) -> None:
        """Only a description of another kind of answer is kept, so any of its type would pass."""
        for kind in re.findall(r'\{"opaque": "([^"]*)"', json.dumps(examples)):
            if kind != ITSELF.kind:
                raise GraderFault(
                    f"The solution returns <{kind}>, which cannot be compared. "
                    "Return numbers, strings or None, or lists, tuples, sets or dicts of them."
                )

    def add(self, check: Check, cases: list[Answered], secret: bool) -> None:
        batch = self.batch(check, cases, secret)
        if _lacks_examples(batch):
            self.bank.data["withholds_answers"] = True
        for index, example in enumerate(right_answers(self.exercise, batch)):
            # The runner passes an answer that equals the example without judging it.
            if wrong_step(self.bank, batch, index, list(map(decode, example))) is not None:
                raise GraderFault(
                    f"The check “{check.name}” fails its own example "
                    f"{example!r:.300} on {[step[:2] for step in batch.cases[index]]!r:.500}"
                )
        self.bank.batches.append(batch)

    def finish(self, siblings: Sequence[Exercise]) -> Bank:
        batches, mistakes = self.bank.batches, self.exercise.mistakes
        sentences, ids = list(mistakes.values()), list(self.ids.values())
        # Partial credit is confirmed on the secret ordinary cases.
        ordinary = [batch for batch in batches if batch.check == batches[0].check]

        def on_the_rest(mistake: Callable[..., Any], tried: list[Batch]) -> list[Any]:
            return [self.attempt(mistake, b) if b in tried else ({}, False) for b in batches[1:]]

        trials = []
        for mistake in mistakes:
            first = self.attempt(mistake, batches[0])
            # A mistake that is plain on ordinary inputs is diagnosed there.
            tried = ordinary if len(first[0]) >= _PLAIN_FAILURES else batches
            trials.append([first, *on_the_rest(mistake, tried)])
        # These are made from the solution, so their answers are a step away from right ones.
        general = _general_mistakes(self.exercise, siblings, batches[0])
        for id, slip, sentence in () if self.bank.data.get("withholds_answers") else general:
            is_another_exercise = id.startswith(ANOTHER_EXERCISE)
            # Slips show on ordinary inputs. The solution turning an input down is no evidence.
            wrong, _ = self.attempt(slip, batches[0])
            wrong = {i: [] if _is_exception(each[-1]) else each for i, each in wrong.items()}
            # Many mistakes lead to one constant answer, so that is no evidence either.
            # Another exercise's answers are kept all the same, since they must earn nothing.
            distinct = len({repr(each) for each in wrong.values() if each})
            if distinct > (0 if is_another_exercise else 1):
                sentences.append(sentence)
                ids.append(id)
                tried = ordinary if is_another_exercise else []
                trials.append([(wrong, False), *on_the_rest(slip, tried)])
        for position, batch in enumerate(batches):
            batch.data["mistaken"] = freeze([trial[position][0] for trial in trials])
        if self.exercise.working:
            batches[0].data["working"] = freeze(worked_cases(self.exercise.working, batches[0]))
        checks = list(dict.fromkeys(batch.check for batch in batches))
        if conventions.has_arguments_to_keep(batches[0].cases):
            checks.append(UNCHANGED_CHECK)
        only_changes = [
            any(changed for _, changed in trial) and not trial[0][0] for trial in trials
        ]
        return Bank(
            self.bank.data
            | {
                "batches": [batch.data for batch in batches],
                "checks": checks,
                "mistakes": list(zip(sentences, only_changes)),
                "mistake_ids": ids,
            }
        )

    def _id(self, marked: Callable[..., Any]) -> str:
        return self.ids.get(marked) or self._name(marked)  # a mistake's, or a symptom's

    def attempt(self, mistake: Callable[..., Any], batch: Batch) -> tuple[dict[int, Any], bool]:
        """The mistake's wrong answers by case, and whether it ever changes an argument."""
        wrong, changes = {}, False
        for index, (answers, changed) in enumerate(replay(mistake, batch.calls, batch.seed)):
            changes = changes or changed is not None
            if answers == batch.examples[index]:
                continue
            if wrong_step(self.bank, batch, index, list(map(decode, answers))) is not None:
                wrong[index] = list(map(_without_message, answers))
        return wrong, changes

    def _name(self, function: Judge | None) -> str:
        """Copy the function's file into the bank, and return the name it has there."""
        if function is None:
            return ""
        module, name = sys.modules[function.__module__], function.__name__
        if getattr(module, name, None) is not function:
            raise GraderFault(f"{function!r} must be a top-level function")
        if module.__name__ not in self.laws:
            self.laws[module.__name__] = inspect.getsource(module)
        return f"{module.__name__}:{name}"


def right_answers(exercise: Exercise, batch: Batch) -> list[list[Any]]:
    """The batch's examples, or where it holds none, the solution's encoded answers."""
    if not _lacks_examples(batch):
        return batch.examples
    return [answers for answers, _ in replay(exercise.solution, batch.calls, batch.seed)]


def _lacks_examples(batch: Batch) -> bool:
    return any(NO_EXAMPLE in example for example in batch.examples)


def withholds_answers(exercise: Exercise) -> bool:
    """Whether it gives no example for an ordinary case, so no other exercise may give one."""
    if not exercise.expect:
        return False
    builder, main = Builder(exercise), exercise.all_checks[0]
    try:
        cases = builder.admit(main, map(steps_of, main.always_try[:1])) or builder.draw(main, "", 1)
    except Exception:  # its own bank reports that
        return True
    return any(each.is_withheld for _, expected in cases for each in expected)


def _general_mistakes(
    exercise: Exercise, siblings: Sequence[Exercise], main: Batch
) -> Iterator[tuple[str, Callable[..., Any], str]]:
    """Those that no author lists, each with its id and its sentence."""
    yield from (("convention", *each) for each in conventions.breaches(exercise))
    if exercise.in_place or isinstance(exercise.solution, type):
        return  # the others call the solution once, on a copy
    for other in siblings:
        if is_lookalike(other, exercise) and not withholds_answers(other):
            sentence = f"That is what `{other.name}` returns, another exercise."
            yield ANOTHER_EXERCISE + other.name, on_its_own_arguments(other), sentence
    yield from ((f"slip {n}", *each) for n, each in enumerate(slips(exercise, main.cases)))


def _by_size(cases: list[Answered]) -> list[Answered]:
    return sorted(cases, key=lambda case: len(freeze(case[0])))


def _ids_of(mistakes: Mapping[Callable[..., Any], str]) -> dict[Callable[..., Any], str]:
    """Implementations that share a sentence are one mistake, named after the first of them."""
    ids: dict[str, str] = {}
    for number, (mistake, sentence) in enumerate(mistakes.items()):
        name = getattr(mistake, "__name__", "mistake")
        ids.setdefault(sentence, f"{name} {number}" if name in ids.values() else name)
    return {mistake: ids[sentence] for mistake, sentence in mistakes.items()}


def _as_expectation(answer: Any) -> Expectation:
    """Its example is a plain copy: an answer may be an array, or a list that changes later."""
    expectation = answer if isinstance(answer, Expectation) else Expectation("close", answer)
    return dataclasses.replace(expectation, example=decode(encode(expectation.example)))


def _encoded_example(expectation: Expectation) -> Any:
    if expectation.kind == "raises":
        return {"raised": ["", "", "", expectation.detail]}
    return NO_EXAMPLE if expectation.is_withheld else encode(expectation.example)


def _without_message(answer: Any) -> Any:
    # An exception's message can quote the mistake's code, which must not reach students.
    return {"raised": ["", "", "", answer["raised"][3]]} if _is_exception(answer) else answer


def _is_exception(answer: Any) -> bool:
    return type(answer) is dict and "raised" in answer


def _number_from(*words: str) -> int:
    return int.from_bytes(hashlib.sha256("\n".join(words).encode()).digest()[:16])
