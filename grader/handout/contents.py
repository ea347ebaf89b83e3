"""Every file of the kit, by path. Nothing here touches the kit's folder."""

import json
import time
from codecs import BOM_UTF8
from pathlib import Path
from posixpath import dirname
from string import Template

from grader import __version__
from grader.course.banks import Banks, Progress
from grader.course.course import PACKED_DATA, Course
from grader.course.index import ExerciseInfo
from grader.course.settings import settings_from
from grader.course.solutions import with_imported
from grader.course.staff.pack import distributions_of, pack
from grader.handout.lessons import LESSONS, lessons_for
from grader.handout.notebooks import NOTEBOOKS, notebook_files
from grader.handout.rules_text import with_rules
from grader.kit import libraries
from grader.kit.folder import Edition
from grader.kit.safety_copies import OPENED
from grader.kit.work import SUBMISSION
from grader.notebook.lab_files import FOLDER, READER, TOOLS, find_lab_file, lab_name, reads_a_table
from grader.storage import digest
from grader.worker.channel import PACKAGE
from grader.worker.compiler import outline
from grader.workspace import ENGINE

# A kit's engine. A package's subpackages, such as `staff`, go in only if they are listed too.
# A contract in pyproject.toml checks that these need nothing else.
KIT_PACKAGES = (
    *("grader", "grader.bank", "grader.commands", "grader.course", "grader.feedback"),
    *("grader.grading", "grader.kit", "grader.notebook", "grader.sandbox", "grader.submission"),
    *("grader.views", "grader.worker", "grader.worker.inspection", "grader.workloop"),
)
_KIT_FOLDERS = {
    *(package.replace(".", "/") for package in KIT_PACKAGES),
    *("grader/packed", "grader/packed/banks", "grader/views/templates"),
}
_WORKFLOW = ENGINE / "platforms" / "templates" / "handout-workflow.yml"
_IGNORED = (
    *("__pycache__/", ".venv/", ".pytest_cache/", ".ipynb_checkpoints/", "labs/pictures/"),
    *(OPENED, SUBMISSION),
)
_ABOUT_NOTEBOOKS = (
    "\n\nYou can work in notebooks instead. Open `notebooks/{}.ipynb` in Jupyter or Colab, and "
    "run its first cell.\nIt holds the lesson, the exercises and their checks. The commands "
    'below grade saved notebooks too.\nThe notebook\'s section "Your score" says how to hand in '
    "from Colab."
)
_ABOUT_LAB = "\n| `python grade.py lab {}` | Runs a lab on your own functions, and draws it. |"


def kit_files(
    banks: Banks, due: list[ExerciseInfo], notebooks: bool, kit_url: str, progress: Progress | None
) -> tuple[dict[str, bytes], list[str]]:
    """The files for the selected exercises, of which `due` are the latest; the lessons left out.

    `kit_url` is where a notebook on Colab fetches the kit.
    """
    course = banks.course
    modules = list(dict.fromkeys(each.module for each in course.with_needs(course.selected)))
    lessons = lessons_for(course, modules)
    labs = lab_files(course, modules)
    with_lab = [each.module for each in due if f"labs/{lab_name(each.module)}" in labs]
    requirements = (libraries.PYTEST | libraries.PAGES | _allowed_libraries(course)).values()
    words = {
        "title": f"Exercises: {course.homework}" if course.homework else "Exercises",
        "module": due[0].module,
        "exercise": due[0].name,
        "due": _due_table(course, due),
        "lessons": f" The lessons are in [{LESSONS}]({LESSONS})." if lessons.files else "",
        "notebooks": _ABOUT_NOTEBOOKS.format(due[0].module) if notebooks else "",
        "lab": _ABOUT_LAB.format(with_lab[0]) if with_lab else "",
        "version": __version__,
        "dependencies": "".join(f"\n    {json.dumps(name)}," for name in sorted({*requirements})),
    }
    engine = pack(banks, with_solutions=False, progress=progress)
    files = {
        **{path: data for path, data in engine.items() if dirname(path) in _KIT_FOLDERS},
        # The student's copy is to work with. Grading reads the other.
        **{
            place + name: course.data[name].read_bytes()
            for name in _data_for(course)
            for place in ("", f"grader/packed/{PACKED_DATA}/")
        },
        **_stubs(course, modules),
        **lessons.files,
        **labs,
        **{name: _filled(name, words) for name in ("README.md", "pyproject.toml", "grade.py")},
        ".github/workflows/check.yml": _WORKFLOW.read_bytes(),
        ".gitignore": "".join(f"{line}\n" for line in _IGNORED).encode(),
        ".gitattributes": b"*.bank binary\n",
    }
    if notebooks:
        files |= notebook_files(files, course, kit_url)
    return files, lessons.left_behind


def edition_of(files: dict[str, bytes], course: Course, earlier: Edition | None) -> Edition:
    edition = Edition(
        written=max(time.time(), earlier.written + 1 if earlier else 0),
        digests={name: digest(data) for name, data in files.items()},
        starters={
            name: data.decode(errors="surrogateescape")
            for name, data in files.items()
            if name.startswith((f"{PACKAGE}/", NOTEBOOKS, f"{FOLDER}/"))
        },
        libraries=_allowed_libraries(course),
        exercises=[exercise.id for exercise in course.selected],
    )
    return earlier if earlier and earlier.digests == edition.digests else edition


def lab_files(course: Course, modules: list[str]) -> dict[str, bytes]:
    """Only these modules' labs, by path: another lab could give away a later homework."""
    found = [path for module in modules if (path := find_lab_file(course, lab_name(module)))]
    shared = [TOOLS, READER] if any(map(reads_a_table, found)) else [TOOLS] if found else []
    found += filter(None, (find_lab_file(course, name) for name in shared))
    return {f"{FOLDER}/{path.name}": path.read_bytes() for path in found}


def marked(stub: bytes, module: str, course: Course) -> bytes:
    """With a comment above each exercise that is due.

    A student's edited stub outlives the kit, so a comment says only what later kits keep true.
    """
    homeworks = {name: course.find(name) for name in course.settings.homeworks}
    is_whole_course = len(course.selected) == len(course.exercises)
    body, ending = stub.removeprefix(BOM_UTF8), "\r\n" if b"\r\n" in stub else "\n"
    lines = body.splitlines(keepends=True)
    for each in reversed(outline(f"{module}.py", stub)):
        exercise = course.exercises.get(f"{module}.{each.name}")
        names = [name for name, exercises in homeworks.items() if exercise in exercises]
        if names or (exercise in course.selected and not is_whole_course):
            comment = f"# Due in {' and '.join(names)}." if names else "# Due."
            lines.insert(each.location.line - 1, (" ".join(comment.split()) + ending).encode())
    return stub.removesuffix(body) + b"".join(lines)


def _due_table(course: Course, due: list[ExerciseInfo]) -> str:
    """`course.selected` holds all that has been handed out, and `due` the latest of it."""
    rows = ["| File | Due now | Points |", "|---|---|--:|"]
    for module in dict.fromkeys(exercise.module for exercise in due):
        own = [exercise for exercise in due if exercise.module == module]
        points = sum(course.points[exercise.id] for exercise in own)
        rows.append(f"| `assignments/{module}.py` | {_names(own)} | {points} |")
    written = course.settings.manual
    rows += (f"| Written answer | {name} | {points} |" for name, points in written.items())
    parts = ["\n".join(rows)]
    if written:
        parts.append("Staff mark written answers. Put each in `assignments/`, as text or a PDF.")
    if needed := [exercise for exercise in course.with_needs(due) if exercise not in due]:
        parts.append(f"These are not due now, but the ones above can use them: {_names(needed)}.")
    if len(due) < len(course.exercises):
        parts.append("In the files, a comment marks each exercise that is due.")
    return "\n\n".join(parts)


def _names(exercises: list[ExerciseInfo]) -> str:
    return ", ".join(f"`{exercise.name}`" for exercise in exercises)


def _filled(name: str, words: dict[str, str]) -> bytes:
    template = Path(__file__).with_name("templates") / f"{name}.in"
    return Template(template.read_text(encoding="utf-8")).substitute(words).encode()


def _stubs(course: Course, modules: list[str]) -> dict[str, bytes]:
    """These modules' stubs, the files beside them that they import, the helpers and the rules."""
    own = [course.stub_file(module) for module in modules]
    packages = filter(Path.is_file, (path.with_name("__init__.py") for path in own))
    paths = with_imported([*own, *packages], lambda file, name: file.parent.glob(f"{name}.py"))
    stubs = {path.stem: path.read_bytes() for path in reversed(paths)}  # the nearer counts
    for exercise in course.with_needs(course.selected):
        stubs |= {name: text.encode() for name, text in exercise.helpers.items()}
    if "__init__" not in stubs and any(map(course.is_built_in, modules)):
        stubs["__init__"] = course.stub_file("__init__").read_bytes()
    if rules := with_rules(stubs.get("__init__", b""), course):
        stubs["__init__"] = rules
    return {f"{PACKAGE}/{name}.py": marked(text, name, course) for name, text in stubs.items()}


def _data_for(course: Course) -> list[str]:
    """The course's data files, and those of each homework that has an exercise in the kit."""
    held = course.with_needs(course.selected)
    homeworks = course.table.get("homeworks", {})
    begun = [homeworks[name] for name in homeworks if any(e in held for e in course.find(name))]
    return [name for table in (course.table, *begun) for name in table.get("data", ())]


def _allowed_libraries(course: Course) -> dict[str, str]:
    """Each module outside the standard library that students may import, and its distribution."""
    settings = [settings_from(course.table, each) for each in (None, *course.settings.homeworks)]
    names = {name for each in (course.settings, *settings) for name in each.allow_imports}
    return {name: providers[0] for name, providers in distributions_of(names).items()}
