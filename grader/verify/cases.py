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
from grader.bank.model import STATELESS_CHECK, Bank, Mistake
from grader.bank.staff.build import right_answers, withholds_answers
from grader.course.index import ExerciseInfo
from grader.failure import Kind
from grader.feedback.explain import Explainer
from grader.feedback.render import literal
from grader.grading.run import ExerciseRun, replay
from grader.storage import freeze
from grader.verify.findings import Claim, Flaw
from grader.verify.local import LocalSession
from grader.worker.reach import imports_of
from grader.worker.syntax import names_read
from grader.worker.values import Raised, decode

FEWEST_CASES = 200
FEWEST_COSTLY_CASES = 12
_COMMON_CONSTANTS: list[Any] = [None, 0, 1, [], ""]


def distinct_cases(bank: Bank) -> int:
    """The engine's own scripts only repeat other cases, so they do not count."""
    batches = [batch for batch in bank.batches if batch.check != STATELESS_CHECK]
    return len({freeze(case) for batch in batches for case in batch.cases})


def too_few_cases(exercise: Exercise, bank: Bank) -> Iterator[Flaw]:
    is_costly = exercise.cpu_seconds > Exercise.cpu_seconds  # as one that fits a model is
    count, fewest = distinct_cases(bank), FEWEST_COSTLY_CASES if is_costly else FEWEST_CASES
    if count < fewest and exercise.cases:  # with none to draw, `always_try` lists every input
        text = f"It has {count} distinct cases. Aim for {fewest}: raise `cases`, or widen `inputs`."
        yield Flaw(Claim.ENOUGH, exercise.id, text, is_warning=True)
    sizes = {batch.check: batch.size for batch in bank.batches}
    for check in exercise.all_checks:
        if check.inputs is not None and 2 * sizes[check.name] < check.cases:
            text = (
                f"The check “{check.name}” asks for {check.cases} cases, but has only "
                f"{sizes[check.name]} that are distinct and fair. Widen its `inputs`, or lower its "
                "`cases`."
            )
            yield Flaw(Claim.VARIED, exercise.id, text, is_warning=True)


def unvaried_arguments(exercise: Exercise, bank: Bank, parameters: list[str]) -> Iterator[Flaw]:
    """An argument that is left out counts as one more value: its default."""
    parameters = [] if isinstance(exercise.solution, type) else parameters
    read = names_read(ast.parse(textwrap.dedent(inspect.getsource(exercise.solution))))
    calls: dict[str, list[dict[str, Any]]] = {}
    for batch in bank.batches:
        for args, kwargs, _, method, _ in (step for case in batch.cases for step in case):
            names = [*parameters, *(f"argument {n + 1}" for n in range(len(parameters), len(args)))]
            calls.setdefault(method, []).append(dict(zip(names, args)) | kwargs)
    for method, every in calls.items():
        for name in dict.fromkeys([*parameters, *(name for given in every for name in given)]):
            is_unread = name in parameters and name not in read
            if not is_unread and len({freeze(given.get(name, ...)) for given in every}) == 1:
                shown = f"`{name}`" + (f" of `{method}`" if method else "")
                text = f"No case varies {shown}, so an answer that ignores it passes."
                yield Flaw(Claim.VARIED, exercise.id, text)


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
        answers = ([table.get(step[3]) for step in case] for case in main.cases)
        if all(wrong_step(bank, main, *each) is None for each in enumerate(answers)):
            shown = literal(list(table.values())[-1])
            text = f"Always answering {shown:.80} passes the main check. Widen its `inputs`."
            yield Flaw(Claim.CONSTANTS, bank.id, text)
            return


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


def unnamed(
    mistake: Callable[..., Any], known: Mistake, info: ExerciseInfo, run: ExerciseRun
) -> Iterator[Flaw]:
    """Read the feedback that a student would get, whose `run` was that of a known mistake."""
    is_harmless, failures = all(run.checks.values()), Explainer(info, run).failures()
    is_named = any(each.mistake == known.id for each in failures)
    errors = [each for each in map(run.main.wrong_answer, run.main.wrong) if type(each) is Raised]
    if len(errors) == run.main.batch.size:
        trouble = f"raises on every ordinary case, so it seems to be broken: {errors[0]}"
    elif is_harmless:
        trouble = "loses no points. Add a case to `always_try` on which it goes wrong."
    elif is_named or (known.only_changes and any(f.kind is Kind.CHANGED for f in failures)):
        return
    elif said := [each.diagnosis for each in failures if each.diagnosis]:
        trouble = f"is told “{said[0]}” Add a case to `always_try` that tells them apart."
    else:
        trouble = "gets no diagnosis."
    name = getattr(mistake, "__name__", type(mistake).__name__)
    if code := getattr(mistake, "__code__", None):
        name += f" ({Path(code.co_filename).name}:{code.co_firstlineno})"
    text = f"{name}, “{known.sentence}”, {trouble}"
    yield Flaw(Claim.MISTAKES, info.id, text, is_warning=not is_harmless)
