"""`grader solution`: the model answer beside the student's, once theirs passes."""

import ast
import shutil
import sys
from argparse import Namespace
from itertools import zip_longest

from grader.commands.check import graded, own_work
from grader.course.course import Course
from grader.course.index import ExerciseInfo
from grader.errors import UsageError
from grader.report import Report, escaped
from grader.submission.files import Files
from grader.views.terminal import Paint, columns, paint_for
from grader.views.text import result_text
from grader.worker import syntax
from grader.worker.location import Definition, Location, in_force
from grader.worker.reach import reachable
from grader.workloop.own_work import source_of

_GAP = "  | "


def run(arguments: Namespace) -> int:
    work = own_work(arguments)
    exercise, paint = work.course.find_one(arguments.id), paint_for(sys.stdout)
    if work.course.is_packed:
        raise UsageError("This copy holds no solutions; that needs the full course.")
    files = work.files()
    report = graded(work.course.select([exercise]), files)
    [result] = report.exercises
    if result.status != "passed":
        print(result_text(result, work.reader, paint), end="\n\n")
        print(f"The model answer is shown once your {exercise.name} passes.")
        return report.exit_code
    own, model = own_answer(report, files), model_answer(work.course, exercise)
    print(*_side_by_side(["Yours", *own], ["The model answer", *model], paint), sep="\n")
    return 0


def own_answer(report: Report, files: Files) -> list[str]:
    """The code of the report's one exercise."""
    [result] = report.exercises
    found = in_force(each for each in report.outline if each.location.file == result.file)
    for file in files.sources:
        if result.name in found and escaped(file.path) == report.files.get(result.file):
            text = "\n".join(source_of(found[result.name], file.data))
            return escaped(text.expandtabs(4), 20_000).splitlines()
    return [f"See {result.where}"]


def model_answer(course: Course, exercise: ExerciseInfo) -> list[str]:
    """With the helpers and constants from its file that it uses, but no other exercise."""
    file = course.solutions.get(exercise.id) or course.solutions[exercise.module]
    data = file.read_bytes()
    body = (node for node in ast.parse(data).body if not isinstance(node, syntax.IMPORTS))
    nodes = {name: node for node in body for name in syntax.bound_names(node)}
    if exercise.name not in nodes:
        return [f"See {file}"]
    helpers = nodes.keys() - set(course.modules[exercise.module])

    def used_by(node: ast.stmt) -> list[ast.stmt]:
        return [nodes[name] for name in sorted(syntax.names_read(node) & helpers)]

    lines = []
    for node in reachable([nodes[exercise.name]], used_by):
        start = Location(file.name, line=syntax.first_line(node))
        whole = Definition("", start, node.end_lineno or 0, syntax.docstring_lines(node))
        lines += ["", *source_of(whole, data)]
    return lines[1:]


def _side_by_side(left: list[str], right: list[str], paint: Paint) -> list[str]:
    """Two texts, each with its title first; one below the other if the window is too narrow."""
    room = max(map(columns, left))
    if room + len(_GAP) + max(map(columns, right)) >= shutil.get_terminal_size().columns:
        return [paint("bold", left[0]), *left[1:], "", paint("bold", right[0]), *right[1:]]
    pairs = zip_longest(left, right, fillvalue="")
    title, *rows = (f"{own}{' ' * (room - columns(own))}{_GAP}{x}".rstrip() for own, x in pairs)
    return [paint("bold", title), *rows]
