"""`grader list`: name the course's exercises, with their points, homeworks and rules."""

from argparse import Namespace

from grader.course.course import Course
from grader.report import escaped
from grader.wording import counted
from grader.workspace import Workspace


def run(arguments: Namespace) -> int:
    course = Course(arguments.course or Workspace.find().course, arguments.homework, arguments.only)
    homeworks = {
        homework: {exercise.id for name in names for exercise in course.find(name)}
        for homework, names in course.settings.homeworks.items()
    }
    rows = []
    for exercise in course.selected:
        remarks = [homework for homework, ids in homeworks.items() if exercise.id in ids]
        if exercise.id in course.solutions:
            remarks.append("replaced")
        if exercise.arrays:
            remarks.append("arrays")
        if exercise.forbid:
            remarks.append(f"forbids {', '.join(exercise.forbid)}")
        rows.append((exercise.id, course.points[exercise.id], "; ".join(remarks)))
    if course.homework or not arguments.only:
        rows += ((name, points, "written") for name, points in course.settings.manual.items())
    width = max((len(name) for name, _, _ in rows), default=0)
    for name, points, remark in rows:
        print(escaped(f"{name:<{width}}  {points:>3}  {remark}".rstrip(), 1000))
    total = sum(points for _, points, _ in rows)
    print(f"{counted(len(course.selected), 'exercise')}, {total} points.")
    return 0
