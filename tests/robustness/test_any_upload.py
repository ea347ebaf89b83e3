"""Whatever students and platforms do to a right submission, it never quietly scores less."""

import io
import random
from functools import partial
from typing import NamedTuple

import pytest

from grader.submission.files import File, Files
from tests.robustness.kit import ERROR_RATE, exported, notebook, zipped
from tests.robustness.test_choice import BAD_RATIO, KIT, RATIO, SIGMOID, WITH_RATIO

PREDICT = "def predict_proba(w, x):\n    return sigmoid(sum(a * b for a, b in zip(w, x)))\n"
RIGHT = {
    "metrics": ["from helpers import ratio  # précis", WITH_RATIO, ERROR_RATE],
    "logistic": [SIGMOID, PREDICT],
    "helpers": [RATIO],
}
OLDER = {
    "metrics": ["from helpers import ratio", WITH_RATIO.replace("len(t)", "1"), ERROR_RATE],
    "logistic": [SIGMOID.replace("-z", "z"), PREDICT],
    "helpers": [BAD_RATIO],
}
WHOLE_KIT = KIT | {"assignments/logistic.py": "def sigmoid(z): ...\ndef predict_proba(w, x): ..."}
MARKS = ["-1", " (1)", "(2)", " copy", "-6f9619ff-8b86-d011-b42d-00c04fc964ff", ".py"]


class Upload(NamedTuple):
    files: list  # (path, bytes, order)
    is_unclear: bool  # whether a person would have to ask, too


def written(work, style):
    """The files in which a student of this style keeps the work."""
    together, name, form = style
    parts = {name: work["metrics"] + work["logistic"]} if together else work
    files = {"helpers.py": work["helpers"][0]}
    for stem, cells in parts.items():
        if stem == "helpers":
            continue
        if "notebook" in form:
            files[f"{stem}.ipynb"] = notebook("%matplotlib inline", *cells, "sum = 0")
        for tool in {"Jupyter", "Colab"}.intersection(form):
            files[f"{stem}.py"] = exported([("markdown", "$\\u$\nText"), *cells], tool)
        if "script" in form:
            files[f"{stem}.py"] = "\n".join(cells)
    return files


def renamed(files, mark):
    return {f"{mark}.".join(path.rsplit(".", 1)): data for path, data in files.items()}


def below(folder, files):
    return {folder + path: data for path, data in files.items()}


def any_upload(chance):
    def sometimes(share=0.35):
        return chance.random() < share

    forms = [["script"], ["notebook"], ["Colab"], ["notebook", "Jupyter"], ["notebook", "Colab"]]
    style = sometimes(), chance.choice(["hw1", "Untitled3", "my work"]), chance.choice(forms)
    files, older = written(RIGHT, style), written(OLDER, style)
    is_unclear = False
    if sometimes():
        name = chance.choice(sorted(files))
        encoding = chance.choice(["utf-8-sig", "cp1252", "utf-16", "utf-16-le"])
        files[name] = files[name].replace("\n", "\r\n").encode(encoding)
        is_unclear |= "16" in encoding and name.endswith(".py")
    if sometimes():
        files = renamed(files, chance.choice(MARKS))
    if sometimes():
        files = below(chance.choice(["src/", "assignments/", "José/final/"]), files)
    attempt = chance.choice(["none", "none", "set aside", "uploaded", "unmarked"])
    if attempt == "set aside":
        files |= below("old/", older) if sometimes() else renamed(older, "_backup")
    elif attempt == "unmarked":
        files = chance.choice([older, renamed(older, " (3)"), below("a/", older)]) | files
        is_unclear = True
    if sometimes():
        files = WHOLE_KIT | files
    if sometimes():
        files = below("hw/", files)
    if sometimes():
        files = {"hw.zip": zipped(files | {"__MACOSX/._metrics.py": "\0"})}
        older = {"hw.zip": zipped(older)}
    uploads = [older, files] if attempt == "uploaded" else [files]
    return Upload(
        [
            (path, data.encode() if isinstance(data, str) else data, order * (len(uploads) > 1))
            for order, upload in enumerate(uploads, 1)
            for path, data in upload.items()
        ],
        is_unclear,
    )


def graded(runner, upload):
    files = [File(p, len(data), partial(io.BytesIO, data), n) for p, data, n in upload.files]
    return runner.grade(
        Files(files), runner.course.find("metrics") + runner.course.find("logistic")
    )


@pytest.mark.parametrize("seed", range(80))
def test_full_marks_or_review_and_review_only_where_it_is_unclear(small, seed):
    upload = any_upload(random.Random(seed))
    report = graded(small, upload)
    said = [path for path, *_ in upload.files], report.review, report.notes, report.problems
    assert report.score == 40 or report.review, said
    assert upload.is_unclear or not report.review, said
