"""No renaming, packing or extra copy lowers right work's score, or calls for review."""

import io
import os
import random
from functools import partial

import pytest

from grader.submission.files import File, Files
from tests.robustness.kit import ERROR_RATE, as_bytes, exported, notebook, zipped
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


STEMS = ["hw1", "Untitled3", "my work", "hw1_Bak", "second_draft", "test_hw1"]
FOLDERS = ["", "", "src/", "assignments/", "José/final/", "old/", "tests/"]
FORMS = [["script"], ["notebook"], ["Colab"], ["notebook", "Jupyter"], ["notebook", "Colab"]]
DAMAGE = [
    lambda text: text,
    lambda text: text,
    lambda text: text[: len(text) * 2 // 3],
    lambda text: text.replace("return", "retrun", 1),
    lambda text: text.replace("def error_rate", "def rate").replace("def ratio", "def share"),
    lambda text: text.encode("utf-16"),
    lambda text: "",
]
SEEDS = int(os.environ.get("UPLOAD_SEEDS", "40"))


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
    """A list of (path, bytes, order)."""

    def sometimes(share=0.35):
        return chance.random() < share

    def saved(work):
        files = written(work, (sometimes(), chance.choice(STEMS), chance.choice(FORMS)))
        files = renamed(files, chance.choice([*MARKS, "", "", "", ""]))
        return below(chance.choice(FOLDERS), files)

    files, first = saved(RIGHT), saved(OLDER)
    if sometimes():
        name = chance.choice(sorted(files))
        files[name] = files[name].replace("\n", "\r\n").encode("utf-8-sig")
    for _ in range(chance.choice([0, 1, 1, 2, 3])):
        copy = {path: chance.choice(DAMAGE)(text) for path, text in saved(OLDER).items()}
        copy = renamed(copy, chance.choice(["_backup", "-Copy1"])) if sometimes() else copy
        files = {path: data for path, data in copy.items() if sometimes(0.8)} | files
    if sometimes():
        files = WHOLE_KIT | files
    if sometimes():
        files = below("hw/", files)
    if sometimes():
        files = {"hw.zip": zipped(files | {"__MACOSX/._metrics.py": "\0"})}
        first = {"hw.zip": zipped(first)}
    uploads = [first, files] if sometimes(0.2) else [files]
    return [
        (path, data, order * (len(uploads) > 1))
        for order, upload in enumerate(uploads, 1)
        for path, data in as_bytes(upload).items()
    ]


@pytest.mark.parametrize("seed", range(SEEDS))
def test_right_work_has_full_marks_and_no_review_whatever_lies_beside_it(small, seed):
    upload = any_upload(random.Random(seed))
    files = Files([File(p, len(data), partial(io.BytesIO, data), n) for p, data, n in upload])
    report = small.grade(files, small.course.find("metrics") + small.course.find("logistic"))
    said = [file.path for file in files.sources], report.notes, report.problems
    assert (report.score, report.review) == (40, []), said
