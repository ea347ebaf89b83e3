"""Is a bank so large and varied that only a real solution passes it, and each mistake is named?"""

import ast
import inspect
import sys
import textwrap
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

from grader.authoring import Exercise
from grader.bank.judge import wrong_step
from grader.bank.model import STATELESS_CHECK, Bank, Batch
from grader.bank.staff.build import right_answers, withholds_answers
from grader.course.course import Course
from grader.course.index import ExerciseInfo
from grader.failure import Kind
from grader.feedback.explain import Explainer
from grader.feedback.points import credit_for
from grader.feedback.render import literal
from grader.grading.run import CheckResult, replay
from grader.report import Result
from grader.storage import freeze
from grader.verify.findings import Claim, Flaw
from grader.verify.local import LocalSession, run_locally
from grader.worker.reach import imports_of
from grader.worker.syntax import names_read
from grader.worker.values import Raised, decode

FEWEST_CASES = 200
FEWEST_COSTLY_CASES = 12
_COMMON_CONSTANTS: list[Any] = [None, 0, 1, [], ""]


def is_costly(exercise: Exercise) -> bool:
    """Whether it has more than the default time, as one that fits a model does."""
    return exercise.cpu_seconds > Exercise.cpu_seconds


def distinct_cases(bank: Bank) -> int:
    """The engine's own scripts only repeat other cases, so they do not count."""
    batches = [batch for batch in bank.batches if batch.check != STATELESS_CHECK]
    return len({freeze(case) for batch in batches for case in batch.cases})


def too_few_cases(exercise: Exercise, count: int) -> Iterator[Flaw]:
    fewest = FEWEST_COSTLY_CASES if is_costly(exercise) else FEWEST_CASES
    if count < fewest and exercise.cases:  # with none to draw, `always_try` lists every input
        text = f"It has {count} distinct cases. Aim for {fewest}: raise `cases`, or widen `inputs`."
        yield Flaw(Claim.ENOUGH, exercise.id, text, is_warning=True)


def unvaried_inputs(exercise: Exercise, bank: Bank, parameters: list[str]) -> Iterator[Flaw]:
    batches = {batch.check: batch for batch in bank.batches}
    for check in exercise.all_checks:
        size = batches[check.name].size
        if check.inputs is not None and 2 * size < check.cases:
            text = (
                f"The check “{check.name}” asks for {check.cases} cases, but has only {size} that "
                "are distinct and fair. Widen its `inputs`, or lower its `cases`."
            )
            yield Flaw(Claim.VARIED, exercise.id, text, is_warning=True)
    if isinstance(exercise.solution, type):
        parameters = []
    source = textwrap.dedent(inspect.getsource(exercise.solution))
    unread = {f"`{name}`" for name in {*parameters} - names_read(ast.parse(source))}
    for name, values in _values_by_argument(bank, parameters).items():
        if len(values) == 1 and name not in unread:
            text = f"No case varies {name}, so an answer that ignores it passes."
            yield Flaw(Claim.VARIED, exercise.id, text)


def _values_by_argument(bank: Bank, parameters: list[str]) -> dict[str, set[bytes]]:
    """An argument that is left out counts as one more value: its default."""
    calls: dict[str, list[dict[str, Any]]] = {}
    for batch in bank.batches:
        for args, kwargs, _, method, _ in (step for case in batch.cases for step in case):
            names = [f"`{name}`" for name in parameters]
            names += (f"argument {position + 1}" for position in range(len(names), len(args)))
            given = dict(zip(names, args)) | {f"`{name}`": each for name, each in kwargs.items()}
            calls.setdefault(method, []).append(given)
    values = {}
    for method, every in calls.items():
        always = [] if method else [f"`{name}`" for name in parameters]
        for name in dict.fromkeys([*always, *(name for given in every for name in given)]):
            label = f"{name} of `{method}`" if method else name
            values[label] = {freeze(given.get(name, ...)) for given in every}
    return values


def passing_constants(exercise: Exercise, bank: Bank) -> Iterator[Flaw]:
    """The other checks count only with the main one, so a constant that fails it earns 0."""
    main = bank.batches[0]
    # A class's constant is one answer for each method.
    tables = [
        {step[3]: decode(answer) for step, answer in zip(case, example)}
        for case, example in zip(main.cases, right_answers(exercise, main))
    ]
    if bank.withholds_answers and not isinstance(exercise.solution, type):
        tables = []  # finding an example is the task, and one that serves every call is right
    for table in [*tables, *({"": constant} for constant in _COMMON_CONSTANTS)]:
        if _always_right(bank, main, table):
            shown = literal(list(table.values())[-1])
            text = f"Always answering {shown:.80} passes the main check. Widen its `inputs`."
            yield Flaw(Claim.CONSTANTS, bank.id, text)
            return


def _always_right(bank: Bank, batch: Batch, by_method: dict[str, Any]) -> bool:
    return all(
        wrong_step(bank, batch, index, [by_method.get(step[3]) for step in case]) is None
        for index, case in enumerate(batch.cases)
    )


def unshown_working(exercise: Exercise, bank: Bank) -> Iterator[Flaw]:
    if exercise.working and not bank.batches[0].working:
        text = (
            "Its `working` is never shown. Add to `always_try` a small case in which no table is "
            "square, and no stage is empty or equals another."
        )
        yield Flaw(Claim.WORKING, exercise.id, text, is_warning=True)


def equivalent_prerequisites(bank: Bank, needs: Sequence[Exercise]) -> Iterator[Flaw]:
    main = bank.batches[0]
    batches = [main.excerpt([(0, 0)]), main]  # one call rules out most
    for need in needs:
        if withholds_answers(need):
            text = (
                f"{need.id} gives no example, but its substitute would hand this exercise one. "
                "Take it out of `needs`."
            )
            yield Flaw(Claim.PREREQUISITES, bank.id, text)
        elif all(each.passed for each in replay(bank, batches, LocalSession(need.solution), 0.0)):
            text = (
                f"{need.id} passes its main check, so a student who calls it earns these points "
                "from its substitute, with no work. Take it out of `needs`."
            )
            yield Flaw(Claim.PREREQUISITES, bank.id, text)


def unportable_laws(exercise: Exercise, bank: Bank) -> Iterator[Flaw]:
    """A law's whole file goes into the bank, and so to students."""
    private = {getattr(each, "__module__", "") for each in (exercise.solution, *exercise.mistakes)}
    advice = "Move its laws, judges and symptoms to a file of their own."
    for module, source in bank.data["laws"].items():
        if module in private:
            text = f"It holds a solution or a known mistake, and students get a copy. {advice}"
            yield Flaw(Claim.LAWS, module, text)
        elif foreign := _foreign_imports(source):
            yield Flaw(Claim.LAWS, module, f"It imports {', '.join(foreign)}. {advice}")


def _foreign_imports(source: str) -> list[str]:
    names = {
        each for each in imports_of(source) if each.split(".")[0] not in sys.stdlib_module_names
    }
    if "grader.answers" in names:
        names -= {"grader", *(each for each in names if f"{each}.".startswith("grader.answers."))}
    return sorted(each for each in names if each.rpartition(".")[0] not in names)


def unnamed_mistakes(exercise: Exercise, info: ExerciseInfo, bank: Bank) -> Iterator[Flaw]:
    """Hand in each known mistake, and read the feedback that a student would get for it."""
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
        text = f"{_name_of(mistake)}, “{sentence}”, {trouble}"
        yield Flaw(Claim.MISTAKES, info.id, text, is_warning=not all(run.checks.values()))


def scores_of_mistakes(exercise: Exercise, course: Course, bank: Bank) -> Iterator[str]:
    info, points = course.exercises[bank.id], course.points[bank.id]
    for mistake, sentence in exercise.mistakes.items():
        run = run_locally(bank, mistake)
        may_earn = course.settings.partial_credit and not run.main_passed
        share = credit_for(info, run, search=False).share if may_earn else 0.0
        status: Any = "passed" if all(run.checks.values()) else "failed"
        result = Result(bank.id, status, points, checks=run.checks, partial_share=share)
        yield f"{bank.id}: {result.score} of {points} for “{sentence}”"


def _constant_error(main: CheckResult) -> Raised | None:
    answers = [main.wrong_answer(index) for index in main.wrong]
    is_constant = len(answers) == main.batch.size and all(type(a) is Raised for a in answers)
    return answers[0] if is_constant else None


def _name_of(mistake: Callable[..., Any]) -> str:
    name = getattr(mistake, "__name__", type(mistake).__name__)
    code = getattr(mistake, "__code__", None)
    return f"{name} ({Path(code.co_filename).name}:{code.co_firstlineno})" if code else name
