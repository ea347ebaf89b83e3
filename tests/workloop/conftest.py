import shutil

import pytest

from grader.storage import cache_folder

RIGHT = "def linear_classify(w, x):\n    return int(sum(a * b for a, b in zip(w, x)) > 0.5)\n"


class Project:
    """A student's folder, with the stubs in it."""

    right = RIGHT
    wrong = RIGHT.replace("> 0.5", "< 0.5")

    def __init__(self, path):
        self.path = path
        self.assignments = path / "assignments"
        self.stub = (self.assignments / "linear.py").read_text(encoding="utf-8")

    def save(self, code):
        """Add `code` to linear.py's stubs, and save as many editors do: by replacing the file."""
        draft = self.assignments / "linear.py~"
        draft.write_text(f"{self.stub}\n\n{code}", encoding="utf-8")
        draft.replace(self.assignments / "linear.py")


@pytest.fixture
def project(root, tmp_path, monkeypatch):
    ignore = shutil.ignore_patterns("__pycache__")
    shutil.copytree(root / "assignments", tmp_path / "project" / "assignments", ignore=ignore)
    # Banks are shared with other tests; what is remembered about projects is not.
    cache = tmp_path / "cache"
    cache.mkdir()
    for name in ("banks", "indexes"):
        (cache_folder() / name).mkdir(parents=True, exist_ok=True)
        (cache / name).symlink_to(cache_folder() / name)
    monkeypatch.setenv("GRADER_CACHE", str(cache))
    return Project(tmp_path / "project")
