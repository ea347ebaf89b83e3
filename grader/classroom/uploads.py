"""The feedback as one zip for each platform, named so that it finds every file's student."""

import json
from collections.abc import Iterable, Mapping, Sequence
from pathlib import PurePath

from grader.classroom.names import one_line
from grader.classroom.publishing import outputs_of
from grader.classroom.results import Results
from grader.classroom.roster import Entry, Part
from grader.classroom.summary import Row
from grader.storage import zipped

_WRITABLE = (".py", ".ipynb", ".zip", ".html", ".txt", ".md")


def upload_names(entries: Iterable[Entry]) -> dict[str, str]:
    """By platform."""
    platforms = sorted({entry.students[0].platform for entry in entries if entry.prefix})
    return {platform: f"feedback/{platform}.zip" for platform in platforms}


def write_uploads(
    results: Results,
    entries: Sequence[Entry],
    rows: Iterable[Row],
    texts: Mapping[int, str],
    notices: list[str],
) -> None:
    """`texts` is by entry. Feedback whose score may yet change is left out."""
    held_back = {row.student for row in rows if row.grade.status in ("needs_review", "error")}
    for platform, name in upload_names(entries).items():
        files = {}
        for index, entry in enumerate(entries):
            student = entry.students[0]
            if student.platform != platform or not entry.prefix or student in held_back:
                continue
            page = (results.folder / outputs_of(student).page).read_bytes()
            # Moodle passes over a name that starts like a hidden file's.
            stem = one_line(entry.prefix, 1000).replace("\\", "").lstrip(".~")
            if platform == "moodle":
                files[f"{stem}_assignsubmission_file_feedback.html"] = page
            elif parts := [part for part in entry.parts if _suffix(part) in _WRITABLE]:
                last = max(parts, key=lambda part: part.order)
                content = _opening_as(_suffix(last), texts[index], page)
                files[f"{stem}_{last.order}_feedback{_suffix(last)}"] = content
            else:
                notices.append(
                    f"{name} leaves out {student.name}: Canvas would call the feedback "
                    f"{one_line(entry.parts[0].name)}. Send {outputs_of(student).page} yourself."
                )
        results.write(name, zipped(files))


def _suffix(part: Part) -> str:
    return PurePath(part.name).suffix.lower()


def _opening_as(suffix: str, text: str, page: bytes) -> bytes:
    """Canvas gives the feedback the name of the student's upload, so it must be of that kind."""
    if suffix == ".zip":
        return zipped({"feedback.html": page})
    if suffix == ".ipynb":  # a raw cell, so that nothing in it is run or rendered
        cells = [{"cell_type": "raw", "metadata": {}, "source": text}]
        text = json.dumps({"nbformat": 4, "nbformat_minor": 4, "metadata": {}, "cells": cells})
    elif suffix != ".txt":
        margin = "# " if suffix == ".py" else "    "
        text = "".join(f"{margin}{line}\n" for line in text.splitlines())
    return page if suffix == ".html" else text.encode()
