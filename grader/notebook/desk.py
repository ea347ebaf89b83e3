"""The course and the student's files, with a runner that stays warm from one cell to the next."""

import atexit
import contextlib
import io
from collections.abc import Sequence
from functools import cached_property, partial
from pathlib import Path

from grader.course.banks import Banks
from grader.course.course import Course
from grader.course.index import ExerciseInfo
from grader.errors import GraderFault
from grader.kit.start import open_kit
from grader.kit.work import is_source, work_paths
from grader.report import Report
from grader.runner import Runner
from grader.submission.files import File, Files, on_disk
from grader.submission.tree import is_clutter
from grader.views.reader import UNSAVED
from grader.workspace import Workspace


class Desk:
    def __init__(self, course: Course | None = None) -> None:
        self.workspace = workspace = Workspace.find()
        self.root = workspace.root
        if workspace.is_kit and workspace.packed_course:
            open_kit(self.root)
        self.course = course or Course(workspace.course).with_starters(())  # stubs are work here
        # Beside the workspace's work, these are searched, but not to the bottom.
        others = [self.root / "notebooks", self.root, Path.cwd()]
        self.extra_folders = [] if workspace.is_kit else others
        atexit.register(self.close)

    @cached_property
    def runner(self) -> Runner:
        return Runner(Banks(self.course))

    def close(self) -> None:
        if runner := vars(self).pop("runner", None):
            runner.close()

    def grade(self, files: Files, exercises: Sequence[ExerciseInfo]) -> Report:
        try:
            with contextlib.suppress(GraderFault):
                if (report := self.runner.grade(files, exercises)).score is not None:
                    return report.redacted()
            self.close()  # its processes may have been killed while the kernel was idle
            return self.runner.grade(files, exercises).redacted()
        except BaseException:
            self.close()  # an interrupt can leave a message half sent
            raise

    def paths(self) -> dict[str, Path]:
        """The student's files on disk."""
        work = self.workspace.work
        found = work_paths(work).values() if work.is_dir() else ()
        paths = {path.relative_to(self.root).as_posix(): path for path in found}
        for folder in filter(Path.is_dir, self.extra_folders):
            inside = folder.relative_to(self.root) if folder.is_relative_to(self.root) else Path()
            for path in sorted(folder.iterdir()):
                if is_source(path.name) and not is_clutter(path.name) and path.is_file():
                    paths[(inside / path.name).as_posix()] = path
        return paths

    def files(self, notebook: bytes | None = None, is_preferred: bool = True) -> Files:
        """The files on disk. A preferred `notebook` wins each module that it has an exercise of."""
        found = [on_disk(name, path) for name, path in self.paths().items()]
        if notebook is None:
            return Files(found)
        unsaved = File(f"notebooks/{UNSAVED}", len(notebook), partial(io.BytesIO, notebook))
        return Files([*found, unsaved], preferred=unsaved if is_preferred else None)
