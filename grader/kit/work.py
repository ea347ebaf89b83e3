"""Which files in a kit are the student's work. Every command in a kit grades these."""

from pathlib import Path

from grader.errors import UsageError
from grader.kit.folder import UPDATES
from grader.submission.files import SOURCES, Files, on_disk
from grader.submission.tree import Node, OnDisk, is_clutter, walk
from grader.workspace import LAUNCHER, Workspace, is_kit

SUBMISSION = "submission.zip"
_WORK_FOLDERS = ("assignments/", "notebooks/")
_NOT_WORK = {"grader", "docs", "labs", "build", UPDATES, LAUNCHER, SUBMISSION}


def own_kit(words: str) -> Path:
    """The kit's folder, for a command that makes sense only there."""
    if not (workspace := Workspace.find()).is_kit:
        raise UsageError(f"Run this in a kit, as: python {LAUNCHER} {words}")
    return workspace.root


def is_source(name: str) -> bool:
    return name.lower().endswith(SOURCES)


def work_paths(root: Path) -> dict[str, Path]:
    """Scripts and notebooks by path, and whatever lies among them, such as written answers.

    In a kit, what came with it to be read or run is left out.
    """
    skipped = _NOT_WORK if is_kit(root) else set()

    def skips(name: str, node: Node) -> bool:
        return name in skipped or is_clutter(node.name) or (node.is_folder and is_kit(root / name))

    names = (name for name, _ in walk(OnDisk(root, None), [], skips))
    return {
        name: root / name for name in names if is_source(name) or name.startswith(_WORK_FOLDERS)
    }


def work_files(root: Path) -> Files:
    return Files([on_disk(name, path) for name, path in work_paths(root).items()])
