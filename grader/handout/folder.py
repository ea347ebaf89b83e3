"""Write the kit on the staff's machine: a folder, and a zip that is safe to unpack over work."""

import os
import time
from pathlib import Path

from grader.course.banks import OFFICIAL_FOLDER
from grader.course.course import Course
from grader.errors import UsageError
from grader.handout.lessons import LESSONS
from grader.handout.notebooks import NOTEBOOKS
from grader.kit.folder import EDITION, MANIFEST, Changes, Edition, Folder, is_engine
from grader.kit.safety_copies import OPENED
from grader.storage import digest, write_atomically, zipped

_OUR_ZIP = b"Written by grader handout. Unzip it, and run: python grade.py"
_NOT_HANDED_ON = (".git", "__pycache__")


class KitFolder(Folder):
    def __init__(self, path: Path, course: Course) -> None:
        if (path.exists() and not path.is_dir()) or path.suffix.lower() == ".zip":
            raise UsageError(f"{path} is a file's name. Name a folder: the zip goes beside it.")
        for private in (course.root, *course.solutions.values()):
            if private.resolve().is_relative_to(path.resolve()):
                raise UsageError(
                    f"The kit cannot go in {path}, which holds the course ({private})."
                )
        if (path / OFFICIAL_FOLDER).exists():
            raise UsageError(
                f"{path / OFFICIAL_FOLDER} holds secret cases. Move it out of the kit."
            )
        engine = path / "grader"
        if engine.is_symlink() or (engine.exists() and not (path / MANIFEST).exists()):
            raise UsageError(f"{engine} exists, and `grader handout` did not write it.")
        super().__init__(path)

    def foreign_files(self, files: dict[str, bytes]) -> list[str]:
        """Those that somebody else wrote or edited here, and that writing `files` would keep."""
        found: list[str] = []
        for home, folders, names in os.walk(self.path):
            is_environment = "pyvenv.cfg" in names
            folders[:] = [f for f in folders if f not in _NOT_HANDED_ON and not is_environment]
            paths = (Path(home, name) for name in names if not is_environment)
            found += (path.relative_to(self.path).as_posix() for path in paths if path.is_file())
        return [
            name
            for name in sorted({*found} - {MANIFEST, OPENED})
            if not (is_engine(name) or self.is_untouched(name, digest(files.get(name, b""))))
        ]

    def update(self, files: dict[str, bytes], edition: Edition) -> Changes:
        files = files | {EDITION: edition.to_bytes()}
        changes = self.plan(files)
        retired = self.retired(edition)
        lessons = [name for name in retired if name.startswith(LESSONS)]
        changes.kept.extend(name for name in lessons if not self.is_untouched(name))
        self.remove([*filter(is_engine, retired), *filter(self.is_untouched, lessons)])
        self.write(files, changes, edition)
        # Or answers that staff tried here, and then removed, would be taken for lost work.
        (self.path / OPENED).unlink(missing_ok=True)
        return changes

    def write_zips(self, files: dict[str, bytes], edition: Edition) -> dict[Path, bool]:
        """Each zip's path, beside the folder, and whether it was ours to write.

        Unzipping one can replace no work. The kit's lacks the files that students edit, which
        grade.py lays out from the edition, and the manifest, which belongs to each folder.
        The notebooks, for students who cannot run grade.py, lie in a folder with the date.
        """
        top, date = self.path.resolve().name, time.localtime(edition.written)
        dated = f"{top}-notebooks-{time.strftime('%Y-%m-%d-%H%M%S', date)}"
        whole = files | {EDITION: edition.to_bytes()}
        zips = {
            top: {f"{top}/{n}": data for n, data in whole.items() if n not in edition.starters},
            f"{top}-notebooks": {
                f"{dated}/{Path(n).name}": data
                for n, data in files.items()
                if n.startswith(NOTEBOOKS)
            },
        }
        written = {}
        for name in filter(zips.get, zips):
            path = self.path.resolve().with_name(f"{name}.zip")
            is_ours = path.is_file() and path.read_bytes().endswith(_OUR_ZIP)
            written[path] = is_ours or not path.exists()
            if written[path]:
                write_atomically(path, zipped(zips[name], date[:6], _OUR_ZIP))
        return written
