"""The labs of a kit: the built-in ones, and the instructor's own laid over them."""

from collections.abc import Iterable

from grader.course.course import Course
from grader.notebook.lab_files import FOLDER, TOOLS, find_lab_file, lab_name


def lab_files(course: Course, modules: Iterable[str]) -> dict[str, bytes]:
    """Only these modules' labs, by path: another lab could give away a later homework."""
    found = [path for module in modules if (path := find_lab_file(course, lab_name(module)))]
    if found and (tools := find_lab_file(course, TOOLS)):
        found.append(tools)
    return {f"{FOLDER}/{path.name}": path.read_bytes() for path in found}
