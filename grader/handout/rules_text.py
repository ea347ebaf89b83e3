"""Tell students the course's own rules, in the kit's `assignments/__init__.py`."""

import ast
import sys
import textwrap
from codecs import BOM_UTF8
from collections.abc import Iterator

from grader.course.course import Course
from grader.course.index import ExerciseInfo
from grader.course.settings import Limits
from grader.wording import listed

_HEADING = "This course's own rules, which go before any that differs, here or in another file"
_ON_FIELDS = {
    "arrays": "In {}, vectors and tables come as numpy arrays, and you may return arrays. Code "
    "that is written for lists is accepted too.",
    "may_change_arguments": "In {}, you may change the arguments.",
    "exact_types": "In {}, types must be exact: a tuple does not do for a list, and bools, ints "
    "and floats do not do for each other.",
}
_ON_LIMITS = {
    "cpu_factor": "Each exercise has {:g} times its default CPU time.",
    "top_level_seconds": "A top-level statement is stopped after {:g} s of CPU time.",
    "submission_seconds": "All of your work must be graded within {:g} s.",
    "memory_mb": "Your code has {} MB of memory.",
}


def with_rules(source: bytes, course: Course) -> bytes:
    """The module, with the rules put into its docstring, after the first paragraph."""
    if not (rules := list(_rules(course, course.with_needs(course.selected)))):
        return source
    bullets = (
        textwrap.fill(rule, 100, initial_indent="    * ", subsequent_indent=" " * 6)
        for rule in rules
    )
    source = source.removeprefix(BOM_UTF8)
    tree, lines = ast.parse(source), source.splitlines(keepends=True)
    docstring = ast.get_docstring(tree) or ""
    first, last = (tree.body[0].lineno - 1, tree.body[0].end_lineno) if docstring else (0, 0)
    opening, _, rest = docstring.partition("\n\n")
    text = "\n\n".join(filter(None, [opening, "\n".join([_HEADING, *bullets]), rest]))
    text = text.replace("\\", "\\\\").replace('"""', r"\"\"\"")
    return b"".join([*lines[:first], f'"""{text}\n"""\n'.encode(), *lines[last:]])


def _rules(course: Course, exercises: list[ExerciseInfo]) -> Iterator[str]:
    settings, definitions = course.settings, course.definitions()

    def where(chosen: list[str]) -> str:
        return "every exercise" if len(chosen) == len(exercises) > 1 else listed(chosen)

    forbidden: dict[str, list[str]] = {}
    for name in dict.fromkeys(name for each in exercises for name in each.forbid):
        chosen = [each.name for each in exercises if name in each.forbid]
        forbidden.setdefault(where(chosen), []).append(name)
    for place, names in forbidden.items():
        yield f"In {place}, do not use {listed(names, 'or')}."
    if forbidden:
        yield (
            "An answer that calls one of these is wrong, also under another name or through a "
            "helper of yours. A function of your own may have such a name."
        )
    allowed = {*settings.allow_imports, *("numpy" for each in exercises if each.arrays)}
    if packages := sorted(allowed - sys.stdlib_module_names):
        yield f"You may also import {listed(packages)}."
    if helpers := dict.fromkeys(f"{name}.py" for each in exercises for name in each.helpers):
        yield f"You may import from {listed(helpers)}, which you need not hand in."
    for field, sentence in _ON_FIELDS.items():
        # Where the course file can set a field, the index has the value that holds.
        ruled = (each if hasattr(each, field) else definitions[each.id] for each in exercises)
        if chosen := [each.name for each in ruled if getattr(each, field)]:
            yield sentence.format(where(chosen))
    for each in exercises:
        if changed := definitions[each.id].in_place:
            yield f"`{each.name}` must change `{changed}` in place. What it returns is ignored."
    if not settings.partial_credit:
        yield "There is no partial credit: an answer that is wrong on ordinary inputs earns 0."
    if not settings.prerequisite_credit:
        yield "An exercise that calls a wrong earlier one can lose points too."
    if settings.manual:
        questions = ", ".join(f"{name} ({points})" for name, points in settings.manual.items())
        yield f"Staff mark these written questions, whose points count too: {questions}."
    for name, sentence in _ON_LIMITS.items():
        if (limit := getattr(settings.limits, name)) != getattr(Limits(), name):
            yield sentence.format(limit)
