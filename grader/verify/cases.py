"""Is a bank large and varied enough that only a real solution can pass it?"""

import ast
import sys
from collections.abc import Iterator, Sequence
from typing import Any

from grader.authoring import Exercise
from grader.bank.judge import wrong_step
from grader.bank.model import STATELESS_CHECK, Bank, Batch
from grader.feedback.render import literal
from grader.grading.run import CheckResult
from grader.storage import freeze
from grader.verify.findings import CONSTANTS, ENOUGH, LAWS, PREREQUISITES, VARIED, Finding
from grader.verify.local import LocalSession
from grader.worker.values import decode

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


def too_few_cases(exercise: Exercise, count: int) -> Iterator[Finding]:
    fewest = FEWEST_COSTLY_CASES if is_costly(exercise) else FEWEST_CASES
    if count < fewest:
        text = f"It has {count} distinct cases. Aim for {fewest}: raise `cases`, or widen `inputs`."
        yield Finding(ENOUGH, exercise.id, text, is_warning=True)


def unvaried_inputs(exercise: Exercise, bank: Bank, parameters: list[str]) -> Iterator[Finding]:
    batches = {batch.check: batch for batch in bank.batches}
    for check in exercise.all_checks:
        size = batches[check.name].size
        if check.inputs is not None and 2 * size < check.cases:
            text = (
                f"The check “{check.name}” asks for {check.cases} cases, but has only {size} that "
                "are distinct and fair. Widen its `inputs`, or lower its `cases`."
            )
            yield Finding(VARIED, exercise.id, text)
    if isinstance(exercise.solution, type):
        parameters = []
    for name, values in _values_by_argument(bank, parameters).items():
        if len(values) == 1:
            text = f"No case varies {name}, so an answer that ignores it passes."
            yield Finding(VARIED, exercise.id, text)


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


def passing_constants(bank: Bank) -> Iterator[Finding]:
    """The other checks count only with the main one, so a constant that fails it earns 0."""
    main = bank.batches[0]
    # A class's constant is one answer for each method.
    tables = [
        {step[3]: decode(answer) for step, answer in zip(case, example)}
        for case, example in zip(main.cases, main.examples)
    ]
    for table in [*tables, *({"": constant} for constant in _COMMON_CONSTANTS)]:
        if _always_right(bank, main, table):
            shown = literal(list(table.values())[-1])
            text = f"Always answering {shown:.80} passes the main check. Widen its `inputs`."
            yield Finding(CONSTANTS, bank.id, text)
            return


def _always_right(bank: Bank, batch: Batch, by_method: dict[str, Any]) -> bool:
    return all(
        wrong_step(bank, batch, index, [by_method.get(step[3]) for step in case]) is None
        for index, case in enumerate(batch.cases)
    )


def equivalent_prerequisites(bank: Bank, needs: Sequence[Exercise]) -> Iterator[Finding]:
    main = bank.batches[0]
    first = main.excerpt([(0, 0)])
    for need in needs:
        session = LocalSession(need.solution)
        if CheckResult(bank, first, session).passed and CheckResult(bank, main, session).passed:
            text = (
                f"{need.id} passes its main check, so a student who calls it earns these points "
                "from its substitute, with no work. Take it out of `needs`."
            )
            yield Finding(PREREQUISITES, bank.id, text)


def unportable_laws(exercise: Exercise, bank: Bank) -> Iterator[Finding]:
    """A law's whole file goes into the bank, and so to students."""
    private = {getattr(each, "__module__", "") for each in (exercise.solution, *exercise.mistakes)}
    advice = "Move its laws, judges and symptoms to a file of their own."
    for module, source in bank.data["laws"].items():
        if module in private:
            text = f"It holds a solution or a known mistake, and students get a copy. {advice}"
            yield Finding(LAWS, module, text)
        elif foreign := sorted(filter(_is_foreign, set(_imports_in(source)))):
            yield Finding(LAWS, module, f"It imports {', '.join(foreign)}. {advice}")


def _imports_in(source: str) -> Iterator[str]:
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and node.module == "grader":
            yield from (f"grader.{alias.name}" for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield "." * node.level + (node.module or "")


def _is_foreign(module: str) -> bool:
    return module != "grader.answers" and module.partition(".")[0] not in sys.stdlib_module_names
