"""Try the stubs that hold code, as they are and with their commented-out code put back."""

import contextlib
import copy
import inspect
import re
import textwrap
from collections.abc import Iterator
from importlib.util import decode_source

from grader.course.banks import Banks
from grader.course.index import ExerciseInfo
from grader.course.staff.stubs import sections_of
from grader.errors import UsageError
from grader.runner import Runner
from grader.submission.files import Files
from grader.verify.findings import Claim, Flaw
from grader.worker.parsing import parses
from grader.worker.starter import bare, starters_in

_EARLY_EXIT = re.compile(r"(?m)^( +)(raise NotImplementedError(\(.*\))?$|return\b.*(?=\n+\1\w))")


def solved_stubs(banks: Banks) -> Iterator[Flaw]:
    """A kit holds whole files, so this covers their exercises that are not yet due, too."""
    course, stubs = banks.course, {}
    for module in {each.module: None for each in course.with_needs(course.selected)}:
        with contextlib.suppress(UsageError, SyntaxError, ValueError):  # see the signatures
            stubs[module] = decode_source(course.stub_file(module).read_bytes())
    exercises = [each for each in course.exercises.values() if each.module in stubs]
    for each in exercises:
        if _is_spelt_out(course.definitions()[each.id].solution, each, stubs[each.module]):
            yield Flaw(Claim.STUBS, "", f"The stub of {each.id} has every line of the solution.")
    given = {m: starters_in(text) for m, text in stubs.items()}
    yield from _earning(banks, stubs, exercises, "The")
    stubs = {m: _uncommented(text) for m, text in stubs.items()}
    differ = {m: starters_in(text).items() - given[m].items() for m, text in stubs.items()}
    if tried := [each for each in exercises if each.name in dict(differ[each.module])]:
        yield from _earning(banks, stubs, tried, "With its disabled code, the")


def _earning(
    banks: Banks, stubs: dict[str, str], exercises: list[ExerciseInfo], start: str
) -> Iterator[Flaw]:
    banks = copy.copy(banks)
    # As if they were a student's work, or they would only be to do.
    lifted = (each._replace(starters=(), forbid=()) for each in exercises)
    banks.course = banks.course.select(lifted).with_settings(partial_credit=False)
    beside = (banks.course.root / banks.course.settings.stubs).glob("*.py")
    files = {path.name: path.read_bytes() for path in beside}
    files |= {f"{module}.py": text.encode() for module, text in stubs.items()}
    with Runner(banks, search=False) as runner:
        for result in runner.grade(Files.of(files)).exercises:
            if result.status == "passed" or next(iter(result.checks.values()), False):
                text = f"{start} stub of {result.id} earns {result.score} points."
                yield Flaw(Claim.STUBS, "", f"{text} Is the solution still in it?")


def _uncommented(stub: str) -> str:
    """With the comments that are lines of code, and with the code below an early exit."""

    def code(comment: re.Match[str]) -> str:
        line = comment[1] + comment[2]
        trials = (f"{start}{line.strip()}{end}" for start in ("", "if 1: 0\n") for end in ("", "0"))
        is_code = re.match(r"\s+(.*([=(]|:$)|(return|break|continue)\b)", line)
        return line if is_code and any(map(parses, trials)) else comment[0]

    going_on = _EARLY_EXIT.sub(r"\1pass", stub)
    text = re.sub(r"(?m)^([ \t]*)#+ ?(.+)", code, going_on)
    return text if parses(text) else going_on


def _is_spelt_out(solution: object, exercise: ExerciseInfo, stub: str) -> bool:
    """Whether comments or strings give all the lines that the starter code lacks."""
    source = textwrap.dedent(inspect.getsource(solution))  # type: ignore[arg-type]
    lines = bare(starters_in(source).get(exercise.name, "")).split("\n")
    given = _squeezed(bare(starters_in(stub).get(exercise.name, "")))
    lacking = {_squeezed(line) for line in lines if not re.match(r" *(def |class |@)", line)}
    lacking = {line for line in lacking if line not in given}
    section = dict(sections_of(stub) if parses(stub) else ()).get(exercise.name, "")
    return bool(lacking) and all(line in _squeezed(section) for line in lacking)


def _squeezed(code: str) -> str:
    return re.sub(r"""[\s#()'"]""", "", code)
