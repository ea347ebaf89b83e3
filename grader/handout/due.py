"""Say which exercises are due: in a table for the README, and in a comment above each stub.

A student's edited stub outlives the kit, so a comment says only what later kits keep true.
"""

import re

from grader.course.course import Course
from grader.course.index import ExerciseInfo


def due_table(course: Course, due: list[ExerciseInfo]) -> str:
    """`course.selected` holds all that has been handed out, and `due` the latest of it."""
    rows = ["| File | Due now | Points |", "|---|---|--:|"]
    for module in dict.fromkeys(exercise.module for exercise in due):
        own = [exercise for exercise in due if exercise.module == module]
        points = sum(course.points[exercise.id] for exercise in own)
        rows.append(f"| `assignments/{module}.py` | {_names(own)} | {points} |")
    parts = ["\n".join(rows)]
    if needed := [exercise for exercise in course.with_needs(due) if exercise not in due]:
        parts.append(f"These are not due now, but the ones above can use them: {_names(needed)}.")
    if len(due) < len(course.exercises):
        parts.append("In the files, a comment marks each exercise that is due.")
    return "\n\n".join(parts)


def marked(stub: bytes, module: str, course: Course) -> bytes:
    homeworks = {name: course.find(name) for name in course.settings.homeworks}
    is_whole_course = len(course.selected) == len(course.exercises)
    for exercise in (each for each in course.exercises.values() if each.module == module):
        names = [name for name, exercises in homeworks.items() if exercise in exercises]
        if names or (exercise in course.selected and not is_whole_course):
            comment = f"# Due in {' and '.join(names)}." if names else "# Due."
            header = rb"(?m)^(?:@.*\n)*(?:def|class) %s\b" % exercise.name.encode()
            if found := re.search(header, stub):
                line = " ".join(comment.split()) + ("\r\n" if b"\r\n" in stub else "\n")
                stub = stub[: found.start()] + line.encode() + stub[found.start() :]
    return stub


def _names(exercises: list[ExerciseInfo]) -> str:
    return ", ".join(f"`{exercise.name}`" for exercise in exercises)
