"""Tell students the course's own rules, in the kit's `assignments/__init__.py`."""

import ast
import re
import sys
import textwrap
from collections.abc import Callable, Iterable, Iterator

from grader.course.course import Course
from grader.course.index import ExerciseInfo
from grader.course.settings import Limits
from grader.worker.channel import PACKAGE

HEADING = "This course's own rules"
RULES_FILE = f"{PACKAGE}/__init__.py"

_SEE = f'But see "{HEADING}".'
_REMINDER = re.compile(rb"As everywhere:[^\"]*?(The full rules are in)")
_BULLET = re.compile(r"(?m)^    \* .*\n(?:      .*\n)*")


def with_rules(stubs: dict[str, bytes], course: Course) -> dict[str, bytes]:
    """The stubs, by path, with the course's helpers and with rules that agree with its settings."""
    exercises = course.with_needs(course.selected)
    helpers = {name: text for each in exercises for name, text in each.helpers.items()}
    stubs = stubs | {f"{PACKAGE}/{name}.py": text.encode() for name, text in helpers.items()}
    has_built_in = any(path.parent.name == "reference" for path in course.solutions.values())
    if RULES_FILE not in stubs and has_built_in:
        stubs[RULES_FILE] = course.stub_file("__init__").read_bytes()
    rules = list(_rules(course, exercises))
    if not rules:
        return stubs
    text = stubs.get(RULES_FILE, b"").decode("utf-8-sig").replace("\r\n", "\n")
    for sentence, overruled in rules:
        text = _BULLET.sub(_amending(overruled, sentence), text)
    section = "".join(_bullet(sentence) for sentence, _ in rules)
    stubs = {path: _REMINDER.sub(rb"\1", data) for path, data in stubs.items()}
    return stubs | {RULES_FILE: _with_section(text, f"{HEADING}\n{section}").encode()}


def _rules(course: Course, exercises: list[ExerciseInfo]) -> Iterator[tuple[str, str]]:
    """Each rule, and a pattern for the usual rules that it overrules."""
    settings, definitions = course.settings, course.definitions()

    def where(chosen: Iterable[ExerciseInfo]) -> str:
        names = [each.name for each in chosen]
        return "every exercise" if len(names) == len(exercises) > 1 else _listed(names)

    forbidden: dict[str, list[str]] = {}
    for name in dict.fromkeys(name for each in exercises for name in each.forbid):
        forbidden.setdefault(where(e for e in exercises if name in e.forbid), []).append(name)
    for place, names in forbidden.items():
        yield f"In {place}, do not use {_listed(names, 'or')}.", "Use the standard library"
    if forbidden:
        yield (
            "An answer that calls one of these is wrong, also under another name or through a "
            "helper of yours. A function of your own may have such a name.",
            "Only behaviour counts",
        )
    if allowed := [name for name in settings.allow_imports if name not in sys.stdlib_module_names]:
        yield f"You may also import {_listed(allowed)}.", "Use the standard library"
    if chosen := [each for each in exercises if each.arrays]:
        yield (
            f"In {where(chosen)}, vectors and tables come as numpy arrays, and you may return "
            "arrays. Code that is written for lists is accepted too.",
            "A vector is a list",
        )
    if chosen := [each for each in exercises if definitions[each.id].may_change_arguments]:
        yield f"In {where(chosen)}, you may change the arguments.", "Leave your arguments"
    for each in exercises:
        if parameter := definitions[each.id].in_place:
            yield (
                f"`{each.name}` must change `{parameter}` in place. What it returns is ignored.",
                "Leave your arguments",
            )
    if chosen := [each for each in exercises if definitions[each.id].exact_types]:
        yield (
            f"In {where(chosen)}, types must be exact: a tuple does not do for a list, and bools, "
            "ints and floats do not do for each other.",
            "A tuple does for a list",
        )
    if helpers := dict.fromkeys(f"{name}.py" for each in exercises for name in each.helpers):
        yield f"You may import from {_listed(helpers)}, which you need not change or hand in.", ""
    if not settings.partial_credit:
        yield (
            "There is no partial credit: an answer that is wrong on ordinary inputs earns nothing.",
            r"(?i)\bslip\b|up to half",
        )
    if not settings.prerequisite_credit:
        yield "An exercise that calls a wrong earlier one can lose points too.", ""
    yield from _limits(settings.limits)
    if settings.manual:
        questions = ", ".join(f"{name} ({points})" for name, points in settings.manual.items())
        yield f"Staff mark these written questions, whose points count too: {questions}.", ""


def _limits(limits: Limits) -> Iterator[tuple[str, str]]:
    usual = Limits()
    if limits.cpu_factor != usual.cpu_factor:
        yield f"Each exercise has {limits.cpu_factor:g} times its usual CPU time.", "CPU time"
    if limits.top_level_seconds != usual.top_level_seconds:
        yield f"A top-level statement is stopped after {limits.top_level_seconds:g} s of CPU.", ""
    if limits.submission_seconds != usual.submission_seconds:
        yield f"All of your work must be graded within {limits.submission_seconds:g} s.", ""
    if limits.memory_mb != usual.memory_mb:
        yield f"Your code has {limits.memory_mb} MB of memory.", r"\d MB"


def _amending(pattern: str, rule: str) -> Callable[[re.Match[str]], str]:
    def amended(bullet: re.Match[str]) -> str:
        text = " ".join(bullet[0].split()[1:])
        if not (pattern and re.search(pattern, text)):
            return bullet[0]
        if rule.startswith("There is no partial credit"):
            return ""
        if rule.startswith("You may also import"):
            text = re.sub(r",? and nothing else( \(no numpy\))?", "", text)
        return _bullet(text if text.endswith(_SEE) else f"{text} {_SEE}")

    return amended


def _bullet(text: str) -> str:
    return textwrap.fill(text, 100, initial_indent="    * ", subsequent_indent="      ") + "\n"


def _listed(names: Iterable[str], last: str = "and") -> str:
    *others, final = (f"`{name}`" for name in names)
    return f"{', '.join(others)} {last} {final}" if others else final


def _with_section(source: str, section: str) -> str:
    """The module's source, with `section` at the end of its docstring."""
    tree = ast.parse(source)
    docstring, lines = ast.get_docstring(tree, clean=False), source.split("\n")
    first, last = (tree.body[0].lineno - 1, tree.body[0].end_lineno) if docstring else (0, 0)
    text = f"{docstring.rstrip()}\n\n{section}" if docstring else section
    text = text.replace("\\", "\\\\").replace('"""', r"\"\"\"")
    return "\n".join([*lines[:first], f'"""{text}"""', *lines[last:]])
