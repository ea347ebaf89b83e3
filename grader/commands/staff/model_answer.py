"""One exercise's code, the student's and the course's, laid out for comparing."""

import ast
import re
from itertools import zip_longest

from grader.course.course import Course
from grader.course.index import ExerciseInfo
from grader.report import escaped
from grader.submission.files import File
from grader.views.paint import Paint
from grader.worker.notebooks import read_cells
from grader.worker.syntax import first_line
from grader.workloop.wrapping import columns

_DOCSTRING = re.compile(r'(?ms)(?<=:\n)[ \t]+r?""".*?"""\n+')
_GAP = "  | "


def model_answer(course: Course, exercise: ExerciseInfo) -> list[str]:
    """With the helpers from its file that it uses, but no other exercise."""
    file = course.solutions.get(exercise.id) or course.solutions[exercise.module]
    text = file.read_text(encoding="utf-8-sig")
    nodes = {name: node for node in ast.parse(text).body for name in _names_bound_by(node)}
    if exercise.name not in nodes:
        return [f"See {file}"]
    shown, lines = [exercise.name], text.splitlines()
    for name in shown:
        used = (each.id for each in ast.walk(nodes[name]) if isinstance(each, ast.Name))
        helpers = nodes.keys() - {*shown, *course.modules[exercise.module]}
        shown += [each for each in dict.fromkeys(used) if each in helpers]
    blocks = []
    for node in dict.fromkeys(nodes[name] for name in shown):
        blocks.append("\n".join(lines[first_line(node) - 1 : node.end_lineno]))
    return _DOCSTRING.sub("", "\n\n".join(blocks) + "\n").splitlines()


def _names_bound_by(node: ast.stmt) -> list[str]:
    if isinstance(node, (ast.FunctionDef, ast.ClassDef)):
        return [node.name]
    targets = node.targets if isinstance(node, ast.Assign) else []
    return [target.id for target in targets if isinstance(target, ast.Name)]


def own_answer(file: File, exercise: ExerciseInfo) -> list[str]:
    """Found by its indentation, because a student's source is parsed in the sandbox only."""
    if file.suffix == ".ipynb":
        text = "\n#\n".join(source for kind, source in read_cells(file.data) if kind == "code")
    else:
        text = file.data.decode("utf-8-sig", "replace")
    text = _DOCSTRING.sub("", text.replace("\r\n", "\n") + "\n")
    pattern = rf"(?m)^(?:(?:def|class) +{exercise.name}\b|{exercise.name} *=).*\n(?:[ \t)].*\n|\n)*"
    found = re.findall(pattern, text)
    worked = [each for each in found if "raise NotImplementedError" not in each] or found
    block = worked[-1].rstrip() if worked else f"See {file.path}"
    return escaped(block.expandtabs(4), 20_000).splitlines()


def side_by_side(texts: dict[str, list[str]], width: int, paint: Paint) -> list[str]:
    """Two texts under their titles; one below the other if the window is too narrow."""
    left, right = ([paint("bold", title), *lines] for title, lines in texts.items())
    room = max(map(columns, left))
    if room + len(_GAP) + max(map(columns, right)) > width:
        return [*left, "", *right]
    return [
        f"{own}{' ' * (room - columns(own))}{paint('dim', _GAP)}{model}".rstrip()
        for own, model in zip_longest(left, right, fillvalue="")
    ]
