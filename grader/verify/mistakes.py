"""Hand in each known mistake, and read the feedback that a student would get for it."""

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from grader.authoring import Exercise
from grader.bank.model import Bank
from grader.course.index import ExerciseInfo
from grader.failure import Kind
from grader.feedback.explain import Explainer
from grader.grading.run import CheckResult
from grader.verify.findings import MISTAKES, Finding
from grader.verify.local import run_locally
from grader.worker.values import Raised


def unnamed_mistakes(exercise: Exercise, info: ExerciseInfo, bank: Bank) -> Iterator[Finding]:
    for mistake, (id, sentence, only_changes, _) in zip(exercise.mistakes, bank.mistakes):
        run = run_locally(bank, mistake)
        if error := _constant_error(run.main):
            trouble = f"raises on every ordinary case, so it seems to be broken: {error}"
        elif all(run.checks.values()):
            trouble = "loses no points. Add a case to `always_try` on which it goes wrong."
        else:
            failures = Explainer(info, run).failures()
            said = list(dict.fromkeys(each.diagnosis for each in failures if each.diagnosis))
            if any(each.mistake == id for each in failures):
                continue
            if only_changes and any(each.kind is Kind.CHANGED for each in failures):
                continue
            trouble = "gets no diagnosis."
            if said:
                trouble = f"is told “{said[0]}” Add a case to `always_try` that tells them apart."
        yield Finding(MISTAKES, info.id, f"{_name_of(mistake)}, “{sentence}”, {trouble}")


def _constant_error(main: CheckResult) -> Raised | None:
    answers = [main.wrong_answer(index) for index in main.wrong]
    is_constant = len(answers) == main.batch.size and all(type(a) is Raised for a in answers)
    return answers[0] if is_constant else None


def _name_of(mistake: Callable[..., Any]) -> str:
    name = getattr(mistake, "__name__", type(mistake).__name__)
    code = getattr(mistake, "__code__", None)
    return f"{name} ({Path(code.co_filename).name}:{code.co_firstlineno})" if code else name
