"""A course's solutions as one submission, so that a worker loads them as it loads a student's."""

from collections.abc import Callable, Iterable, Mapping
from pathlib import Path

from grader.course.index import ExerciseInfo
from grader.submission.files import File, Files
from grader.worker.reach import imports_of, reachable


def as_submission(solutions: Mapping[str, Path], exercises: Iterable[ExerciseInfo]) -> Files:
    """`solutions` has the file of each module, and by id, that of each replaced exercise."""
    folders = list(dict.fromkeys(path.parent for path in solutions.values()))
    if len(folders) == 1:
        return _exactly(_sources_in(folders[0]))
    # Each folder stays a package of its own, so that a replaced exercise changes no other
    # solution's answers. Each module then only gathers its exercises from them.
    names = [folder.name for folder in folders]
    packages = {
        folder: name if name.isidentifier() and names.count(name) == 1 else f"solutions_{number}"
        for number, (folder, name) in enumerate(zip(folders, names))
    }
    contents = {
        f"{package}/{path}": data
        for folder, package in packages.items()
        for path, data in _sources_in(folder).items()
    }
    for exercise in exercises:
        file = solutions.get(exercise.id) or solutions[exercise.module]
        line = f"from .{packages[file.parent]}.{file.stem} import {exercise.name}\n"
        contents[file.name] = contents.get(file.name, b"") + line.encode()
    return _exactly(contents)


def given_helpers(exercises: Iterable[ExerciseInfo]) -> dict[str, File]:
    """The files that the course gives to students, by the name that imports each."""
    texts = {f"{name}.py": text for each in exercises for name, text in each.helpers.items()}
    return {file.stem: file for file in Files.of({p: t.encode() for p, t in texts.items()}).sources}


def with_imported(
    files: list[Path], files_named: Callable[[Path, str], Iterable[Path]]
) -> list[Path]:
    """These files of the course's, and all that any word in one of their imports stands for."""

    def imported(file: Path) -> list[Path]:
        try:
            words = ".".join(imports_of(file.read_bytes())).split(".")
        except (SyntaxError, ValueError):  # whoever reads the file next reports that
            return []
        return sorted(path for word in set(words) if word for path in files_named(file, word))

    return reachable(files, imported)


def _exactly(contents: dict[str, bytes]) -> Files:
    files = Files.of(contents)
    files.is_exact = True
    return files


def _sources_in(folder: Path) -> dict[str, bytes]:
    """The folder's own files, and those of each subfolder that one of them imports."""
    found = sorted(folder.glob("*.py"))
    if any(folder.glob("*/**/*.py")):  # parsing takes time, and few courses have subfolders
        found = with_imported(found, lambda _, name: folder.glob(f"{name}/**/*.py"))
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in found}
