"""Tell students the course's own rules, in the kit's `assignments/__init__.py`."""

import ast
import re
import sys
import textwrap
from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

from grader.course.course import Course
from grader.course.index import ExerciseInfo
from grader.course.settings import Limits, Settings
from grader.wording import listed
from grader.worker.channel import PACKAGE

HEADING = "This course's own rules"
RULES_FILE = f"{PACKAGE}/__init__.py"

_SEE = f'But see "{HEADING}".'
_REMINDER = re.compile(rb"As everywhere:[^\"]*?(The full rules are in)")
_BULLET = re.compile(r"(?m)^    \* .*\n(?:      .*\n)*")


class _Rule(NamedTuple):
    sentence: str
    overrules: str = ""  # a pattern for the usual rules that must point to this one
    strikes: str = ""  # a pattern for the words in them that no longer hold


def with_rules(stubs: dict[str, bytes], course: Course) -> dict[str, bytes]:
    """The stubs, by path, with the course's helpers and with rules that agree with its settings."""
    exercises = course.with_needs(course.selected)
    helpers = {name: text for each in exercises for name, text in each.helpers.items()}
    stubs = stubs | {f"{PACKAGE}/{name}.py": text.encode() for name, text in helpers.items()}
    if RULES_FILE not in stubs and any(course.is_built_in(each.module) for each in exercises):
        stubs[RULES_FILE] = course.stub_file("__init__").read_bytes()
    rules = [*_on_names(course, exercises), *_on_calls(course, exercises)]
    rules += [*_on_points(course.settings), *_on_limits(course.settings.limits)]
    if not rules:
        return stubs
    text = stubs.get(RULES_FILE, b"").decode("utf-8-sig").replace("\r\n", "\n")
    for rule in rules:
        text = _BULLET.sub(partial(_amended, rule), text)
    section = "".join(_bullet(rule.sentence) for rule in rules)
    stubs = {path: _REMINDER.sub(rb"\1", data) for path, data in stubs.items()}
    return stubs | {RULES_FILE: _with_section(text, f"{HEADING}\n{section}").encode()}


def _on_names(course: Course, exercises: list[ExerciseInfo]) -> Iterator[_Rule]:
    imports = "Use the standard library"
    forbidden: dict[str, list[str]] = {}
    for name in dict.fromkeys(name for each in exercises for name in each.forbid):
        chosen = [each for each in exercises if name in each.forbid]
        forbidden.setdefault(_where(chosen, exercises), []).append(name)
    for place, names in forbidden.items():
        yield _Rule(f"In {place}, do not use {listed(names, 'or')}.", imports)
    if forbidden:
        yield _Rule(
            "An answer that calls one of these is wrong, also under another name or through a "
            "helper of yours. A function of your own may have such a name.",
            "Only behaviour counts",
        )
    allowed = {*course.settings.allow_imports, *("numpy" for each in exercises if each.arrays)}
    if packages := sorted(allowed - sys.stdlib_module_names):
        sentence = f"You may also import {listed(packages)}."
        yield _Rule(sentence, imports, r",? and nothing else( \(no numpy\))?")
    if helpers := dict.fromkeys(f"{name}.py" for each in exercises for name in each.helpers):
        yield _Rule(f"You may import from {listed(helpers)}, which you need not hand in.")


def _on_calls(course: Course, exercises: list[ExerciseInfo]) -> Iterator[_Rule]:
    definitions, unchanged = course.definitions(), "Leave your arguments"
    if chosen := [each for each in exercises if each.arrays]:
        yield _Rule(
            f"In {_where(chosen, exercises)}, vectors and tables come as numpy arrays, and you may "
            "return arrays. Code that is written for lists is accepted too.",
            "A vector is a list",
        )
    if chosen := [each for each in exercises if definitions[each.id].may_change_arguments]:
        yield _Rule(f"In {_where(chosen, exercises)}, you may change the arguments.", unchanged)
    for each in exercises:
        if name := definitions[each.id].in_place:
            sentence = f"`{each.name}` must change `{name}` in place. What it returns is ignored."
            yield _Rule(sentence, unchanged)
    if chosen := [each for each in exercises if definitions[each.id].exact_types]:
        yield _Rule(
            f"In {_where(chosen, exercises)}, types must be exact: a tuple does not do for a list, "
            "and bools, ints and floats do not do for each other.",
            "A tuple does for a list",
        )


def _on_points(settings: Settings) -> Iterator[_Rule]:
    if not settings.partial_credit:
        yield _Rule(
            "There is no partial credit: an answer that is wrong on ordinary inputs earns nothing.",
            r"\bslip\b|up to half",
            ".*",
        )
    if not settings.prerequisite_credit:
        yield _Rule("An exercise that calls a wrong earlier one can lose points too.")
    if settings.manual:
        questions = ", ".join(f"{name} ({points})" for name, points in settings.manual.items())
        yield _Rule(f"Staff mark these written questions, whose points count too: {questions}.")


def _on_limits(limits: Limits) -> Iterator[_Rule]:
    sentences = {
        "cpu_factor": "Each exercise has {:g} times its default CPU time.",
        "top_level_seconds": "A top-level statement is stopped after {:g} s of CPU time.",
        "submission_seconds": "All of your work must be graded within {:g} s.",
        "memory_mb": "Your code has {} MB of memory.",
    }
    for name, sentence in sentences.items():
        if getattr(limits, name) != getattr(Limits(), name):
            yield _Rule(sentence.format(getattr(limits, name)))


def _where(chosen: list[ExerciseInfo], every: list[ExerciseInfo]) -> str:
    return "every exercise" if len(chosen) == len(every) > 1 else listed(e.name for e in chosen)


def _amended(rule: _Rule, bullet: re.Match[str]) -> str:
    text = " ".join(bullet[0].split()[1:])
    if not (rule.overrules and re.search(rule.overrules, text)):
        return bullet[0]
    if not (text := re.sub(rule.strikes, "", text)):
        return ""
    return _bullet(text if text.endswith(_SEE) else f"{text} {_SEE}")


def _bullet(text: str) -> str:
    return textwrap.fill(text, 100, initial_indent="    * ", subsequent_indent="      ") + "\n"


def _with_section(source: str, section: str) -> str:
    """The module's source, with `section` at the end of its docstring."""
    tree = ast.parse(source)
    docstring, lines = ast.get_docstring(tree, clean=False), source.split("\n")
    first, last = (tree.body[0].lineno - 1, tree.body[0].end_lineno) if docstring else (0, 0)
    text = f"{docstring.rstrip()}\n\n{section}" if docstring else section
    text = text.replace("\\", "\\\\").replace('"""', r"\"\"\"")
    return "\n".join([*lines[:first], f'"""{text}"""', *lines[last:]])
