"""What a student hands in besides code: texts, documents, pictures, and a notebook's prose."""

import base64
import html
import json
import re
from collections.abc import Iterable, Iterator
from typing import Any

from grader.submission.files import MAX_FILE_BYTES, MEGABYTE, SOURCES, File, Files
from grader.worker.notebooks import CannotRead, read_cells

TYPED = "Typed text"  # where such a piece is said to be
PICTURES = {".png": "image/png", ".jpg": "image/jpeg", ".jpeg": "image/jpeg", ".gif": "image/gif"}
PICTURES |= {".webp": "image/webp", ".svg": "image/svg+xml"}
_DOCUMENTS = dict.fromkeys((".txt", ".md", ".tex", ".rst"), "text/plain")
_DOCUMENTS |= {".pdf": "application/pdf", ".html": "text/html", ".htm": "text/html"}
_DOCUMENTS |= dict.fromkeys(
    (".doc", ".docx", ".odt", ".rtf", ".pages", ".heic"), "application/octet-stream"
)
_MOST_FILES, _MOST_BYTES, _MOST_PIECES = 100, 100 * MEGABYTE, 1000

Found = tuple[str, str, bytes]  # where it is, its media type, and its content


def within_limits(files: Iterable[File]) -> list[File]:
    """As many as are worth a copy in the results, the smallest first."""
    kept, room = [], _MOST_BYTES
    for file in sorted(files, key=lambda file: (file.size, file.path))[:_MOST_FILES]:
        if file.size <= min(room, MAX_FILE_BYTES[".ipynb"]):
            kept.append(file)
            room -= file.size
    return kept


def written_in(files: Files) -> Iterator[Found]:
    """What is past the limits is still named, with no media type, and its size for its content."""
    kinds = _DOCUMENTS | PICTURES
    wanted = [f for f in files.others if f.suffix in kinds and not f.stem.lower().endswith(SOURCES)]
    wanted += (file for file in files.sources if file.suffix == ".ipynb")
    kept, left_out = within_limits(wanted), []
    for file in sorted(wanted, key=lambda file: (file.suffix == ".ipynb", file.path)):
        if file not in kept:
            left_out.append(file)
        elif file.suffix in kinds:
            yield file.path, kinds[file.suffix], file.data_or_nothing()
        elif len(pieces := list(_in_notebook(file))) <= _MOST_PIECES:
            yield from pieces
        else:
            left_out.append(file)
    yield from ((file.path, "", b"%d" % file.size) for file in left_out[:_MOST_FILES])


def typed_in(pages: Iterable[File]) -> Iterator[Found]:
    """Only the words of what was typed into Canvas or Moodle."""
    for page in within_limits(pages):
        body = page.data_or_nothing().decode(errors="replace").rpartition("</head>")[2]
        body = re.sub(r"<(?=br|/p>|/div>|/li>|/tr>|/h\d>)", "\n<", body)
        lines = html.unescape(re.sub("<[^<>]*>", "", body)).splitlines()
        yield TYPED, "text/plain", "\n".join(filter(str.strip, lines)).encode()


def _in_notebook(file: File) -> Iterator[Found]:
    try:
        texts = read_cells(file.data_or_nothing())
    except CannotRead:  # grading says so
        return
    for number, ((kind, text), cell) in enumerate(zip(texts, json.loads(file.data)["cells"]), 1):
        where = f"{file.path}, cell {number}"
        if kind != "code" and text.strip():
            yield where, "text/plain", text.encode(errors="replace")
        yield from ((where, *picture) for picture in _pictures(cell))


def _pictures(cell: Any) -> Iterator[tuple[str, bytes]]:
    """Saved plots, and pictures that were pasted into the text."""
    try:
        bundles = [each.get("data", {}) for each in cell.get("outputs", ())]
        for bundle in (*bundles, *cell.get("attachments", {}).values()):
            for kind in [each for each in PICTURES.values() if each in bundle][:1]:
                data = "".join(bundle[kind]).encode()
                yield kind, data if kind == PICTURES[".svg"] else base64.b64decode(data)
    except (AttributeError, TypeError, ValueError):  # the cell is damaged
        return
