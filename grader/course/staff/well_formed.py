"""Turn down a malformed exercise definition at once, with the field and what it should hold."""

import inspect
from collections import Counter
from collections.abc import Callable, Mapping
from types import ModuleType
from typing import Any

from hypothesis.strategies import SearchStrategy

from grader.authoring import Call, Check, Exercise, Replacement, Script
from grader.bank.model import STATELESS_CHECK, UNCHANGED_CHECK
from grader.errors import UsageError

Rule = tuple[str, Callable[[Any], bool]]  # what a field must be, in words and as a test


def _list_of(kind: Any) -> Callable[[Any], bool]:
    return lambda value: isinstance(value, list | tuple) and all(isinstance(v, kind) for v in value)


def _is_sentences(value: Any) -> bool:
    return isinstance(value, Mapping) and all(
        callable(function) and isinstance(sentence, str) for function, sentence in value.items()
    )


_FUNCTION: Rule = ("a function", lambda value: value is None or callable(value))
_SENTENCES: Rule = ('a dict such as {function: "A sentence for the student."}', _is_sentences)
_SWITCH: Rule = ("True or False", lambda value: type(value) is bool)
_POSITIVE: Rule = ("a number above 0", lambda value: type(value) in (int, float) and value > 0)
_CHECK: dict[str, Rule] = {
    "inputs": (
        "a Hypothesis strategy of argument tuples, such as st.tuples(st.integers())",
        lambda value: value is None or isinstance(value, SearchStrategy),
    ),
    "always_try": (
        "a list of argument tuples, such as [(1, 2)], or [(1,)] for one argument",
        _list_of(tuple | Call | Script),
    ),
    "cases": ("a whole number, 0 or more", lambda value: type(value) is int and value >= 0),
    "law": _FUNCTION,
    "expect": _FUNCTION,
}
_EXERCISE = _CHECK | {
    "checks": ("a list of Check(...)", _list_of(Check)),
    "mistakes": _SENTENCES,
    "symptoms": _SENTENCES,
    "hints": ('a list of sentences, such as ["First...", "Then..."]', _list_of(str)),
    "needs": ('a list of ids, such as ["module.name"]', _list_of(str)),
    "may_change_arguments": _SWITCH,
    "exact_types": _SWITCH,
    "arrays": _SWITCH,
    "forbid": ('a list of names, such as ["sorted"]', _list_of(str)),
    "helpers": ("a list of modules, as after `from solutions import tools`", _list_of(ModuleType)),
    "cpu_seconds": _POSITIVE,
    "curve": (
        "the names of two axes",
        lambda value: value is None or (_list_of(str)(value) and len(value) == 2),
    ),
}


def require_well_formed(homes: list[ModuleType]) -> None:
    """`homes` are the modules that list EXERCISES."""
    files: dict[str, str] = {}
    for home in homes:
        if not (home.EXERCISES and _list_of(Exercise | Replacement)(home.EXERCISES)):
            raise UsageError(f"{home.__file__}: EXERCISES must be a list of Exercise(...).")
        for exercise in home.EXERCISES:
            file = _solution_file(exercise, home)
            if isinstance(exercise, Replacement):
                continue  # the exercise that it leads to is checked
            where = f"{home.__file__}: {exercise.id}"
            if files.setdefault(exercise.module, file) != file:
                raise UsageError(
                    f"{where}: the module `{exercise.module}` is already solved in "
                    f"{files[exercise.module]}. Give {file} another name."
                )
            require_fields(exercise, where)


def require_fields(exercise: Exercise, where: str) -> None:
    _require(exercise, _EXERCISE, where)
    _require(exercise, _own_rules(exercise), where)
    for check in exercise.checks:
        _require(check, {"name": ("text", lambda name: type(name) is str)} | _CHECK, where)
    names = [STATELESS_CHECK, UNCHANGED_CHECK, *(c.name for c in exercise.all_checks)]
    name, count = Counter(names).most_common(1)[0]
    if count > 1:
        raise UsageError(f"{where}: there is already a check named “{name}”.")


def _own_rules(exercise: Exercise) -> dict[str, Rule]:
    """Those that depend on the exercise's other fields."""
    names = [] if isinstance(exercise.solution, type) else exercise.parameters
    known, is_list = {*exercise.mistakes, *exercise.symptoms}, _list_of(Callable)
    marked = "a list of functions from `mistakes` or `symptoms`"
    return {
        "in_place": (
            f"the name of one of a function's parameters ({', '.join(names)})",
            lambda name: name is None or name in names,
        ),
        "slips": (marked, lambda slips: is_list(slips) and {*slips} <= known),
        "misconceptions": (
            f"{marked} that are not in `slips`",
            lambda each: is_list(each) and {*each} <= known - {*exercise.slips},
        ),
    }


def _solution_file(exercise: Exercise | Replacement, home: ModuleType) -> str:
    solution = exercise.solution
    module = inspect.getmodule(solution)
    is_top_level = getattr(module, getattr(solution, "__name__", ""), None) is solution
    if not (callable(solution) and is_top_level and getattr(module, "__file__", None)):
        raise UsageError(
            f"{home.__file__}: an Exercise starts with its solution, a top-level function or "
            f"class, not {solution!r}."
        )
    if module is home:
        raise UsageError(
            f"{home.__file__}: move the solution `{solution.__name__}` to a file of its own, such "
            f"as one in solutions/. It is run as a student's would be."
        )
    return inspect.getfile(solution)


def _require(definition: Exercise | Check, rules: dict[str, Rule], where: str) -> None:
    for field, (wanted, is_valid) in rules.items():
        if not is_valid(value := getattr(definition, field)):
            is_check = isinstance(definition, Check)
            owner = f" of the check {definition.name!r:.80}" if is_check else ""
            raise UsageError(f"{where}: `{field}`{owner} must be {wanted}, not {value!r:.200}.")
