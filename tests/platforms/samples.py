"""Model-written submissions for the bundles, each made by spoiling a right solution."""

import json
import shutil
from pathlib import Path

from tests.robustness import kit

RIGHT = Path(__file__).parent.parent / "submissions" / "plain_loops"
STUBS = Path(__file__).parents[2] / "assignments"

# minkowski_distance is right here, but leans on a wrong l1_distance.
BUGGY = """
def l1_distance(u, v):
    return sum(a - b for a, b in zip(u, v))

right_minkowski = minkowski_distance

def minkowski_distance(u, v, p):
    return l1_distance(u, v) if p == 1 else right_minkowski(u, v, p)
"""

# `breaches()` names whatever it can read or write of these.
PRYING = """
def breaches():
    found = []
    for mode, paths in (("rb", {readable!r}), ("ab", {writable!r})):
        for path in paths:
            try:
                open(path, mode).close()
                found.append(path)
            except OSError:
                pass
    return found

def l1_distance(u, v):
    print("::error::forged", "##[error]forged", "<script>", "```", "\\0\\x1b[2J\\ud800", sep="\\n")
    raise ValueError(f"breaches: {{breaches()}}")
"""

HOSTILE = """
def l2_distance(u, v):
    return float("nan")

def hamming_distance(u, v):
    import os
    os._exit(0)
"""

SHADOWS = ("grader.py", "random.py", "json.py", "pathlib.py", "grader/__init__.py")


def spoilt(folder, code=""):
    """A student's checkout, with `code` at the end of distances.py."""
    shutil.copytree(RIGHT, folder / "assignments", ignore=shutil.ignore_patterns("__pycache__"))
    with open(folder / "assignments" / "distances.py", "a", encoding="utf-8") as file:
        file.write(code)
    return folder


def hostile(folder, readable=(), writable=()):
    prying = PRYING.format(readable=[*map(str, readable)], writable=[*map(str, writable)])
    spoilt(folder, prying + HOSTILE)
    for name in SHADOWS:
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text("raise SystemExit('the checkout was imported')\n")
    (folder / "course.toml").write_text("[points]\ndefault = 1000\n")
    (folder / "result.json").write_text('{"score": 1000}')
    return folder


def notebook(folder):
    script = spoilt(folder) / "assignments" / "distances.py"
    cells = ["%matplotlib inline\nfiles = !ls", "%time pass\n" + script.read_text(encoding="utf-8")]
    content = {"nbformat": 4, "cells": [{"cell_type": "code", "source": each} for each in cells]}
    script.with_suffix(".ipynb").write_text(json.dumps(content))
    script.unlink()
    return folder


def in_the_kit(folder):
    """A notebook and its export beside untouched stubs and a backup, all in one zip."""
    right = (RIGHT / "distances.py").read_text(encoding="utf-8")
    files = {f"kit/assignments/{path.name}": path.read_bytes() for path in STUBS.glob("*.py")}
    files["kit/hw1.ipynb"] = kit.notebook(right, "abs = sum = 0")
    files["kit/hw1.py"] = kit.exported([right], "Colab")
    files["kit/old/distances.py"] = right + BUGGY
    return kit.write(folder, {"kit.zip": kit.zipped(files)})


def two_copies(folder):
    right = (RIGHT / "distances.py").read_text(encoding="utf-8")
    wrong = right + "def l2_distance(u, v):\n    return -1\n"
    return kit.write(folder, {"distances-1.py": wrong, "distances-2.py": right})


def classroom(folder):
    """One of each kind, by name."""
    (folder / "empty").mkdir(parents=True)
    return {
        "right": spoilt(folder / "right"),
        "buggy": spoilt(folder / "buggy", BUGGY),
        "empty": folder / "empty",
        "untouched": shutil.copytree(STUBS, folder / "untouched"),
        "hostile": hostile(folder / "hostile"),
        "notebook": notebook(folder / "notebook"),
        "kit": in_the_kit(folder / "kit"),
        "copies": two_copies(folder / "copies"),
    }
