"""Canvas names each file of a download `<name>_[LATE_]<user id>_<file id>_<file name>`.

A group's name can end in a number and a file's name can start with one, so a name can have several
readings. The gradebook and the rest of the download decide between them.
"""

import os
import re
from collections import Counter
from collections.abc import Callable, Collection, Sequence
from itertools import takewhile
from typing import NamedTuple

Knows = Callable[[str, str], bool]  # whether the gradebook has this name under this id

_ID = re.compile(r"[1-9][0-9]{0,19}")
_ONLINE = ("text.html", "link.html")
_ANONYMOUS = re.compile(
    r"(?:(?:[^ .]*_)??(?P<late>LATE|late)_|[^ .]*?_)??anon_(?P<id>[A-Za-z0-9]+)_"
    r"(?:(?P<number>[0-9]{1,20})_(?P<file>.+)|(?:text|link)\.html)",
    re.DOTALL,
)


class Upload(NamedTuple):
    name: str
    user: str  # empty under anonymous grading
    late: bool
    file_id: int  # 0 for a text or a link
    file: str


def readings(name: str) -> list[Upload]:
    """Every way to take a file's name apart, the shortest student's name first."""
    pieces = name[:1000].split("_")
    for first in range(1, len(pieces) - 1):
        run = len(list(takewhile(_ID.fullmatch, pieces[first:-1])))
        is_online = run > 0 and "_".join(pieces[first + run :]) in _ONLINE
        if re.search("[ .]", pieces[first - 1]):
            break
        if is_online:
            return [_upload(pieces[: first + run - 1], pieces[first + run - 1], 0, "")]
        if run > 1 and pieces[first + run] != "LATE":
            found = [
                _upload(pieces[:at], pieces[at], int(pieces[at + 1]), "_".join(pieces[at + 2 :]))
                for at in range(first, first + run - 1)
            ]
            return found[:1] if found[0].late else found
        if pieces[first - 1] == "anon" and (match := _ANONYMOUS.fullmatch(name[:1000])):
            number, file = int(match["number"] or 0), match["file"] or ""
            return [Upload(f"anon_{match['id']}", "", bool(match["late"]), number, file)]
    return []


def _upload(before: list[str], user: str, file_id: int, file: str) -> Upload:
    late = before[-1] in ("LATE", "late")
    name = "_".join(before[:-1] if late else before)
    if name == "anon":  # an anonymous id can be all digits
        return Upload(f"anon_{user}", "", late, file_id, file)
    return Upload(name or f"anon_{user}", user, late, file_id, file)


def likeliest(names: Sequence[str], modules: Collection[str], knows: Knows) -> list[list[Upload]]:
    """For each file of a download, the readings that nothing speaks against."""
    every = [readings(name) for name in names]
    clear = [found[0] for found in every if len(found) == 1]
    people = {(upload.name, upload.user) for upload in clear}
    lengths = {len(str(upload.file_id)) for upload in clear if upload.file_id}
    files = {(each.file_id, each.file) for found in every for each in found}
    uses = Counter(file_id for file_id, _ in files)
    tests: list[Callable[[Upload], bool]] = [
        lambda each: knows(each.name, each.user),
        lambda each: (each.name, each.user) in people,
        lambda each: uses[each.file_id] == 1,
        lambda each: each.file_id > int(each.user),  # a school has far more files than people
        lambda each: len(str(each.file_id)) in lengths,
        lambda each: bool(re.search(r"(team|group|pair)_[0-9]{1,3}$", each.name)),
        lambda each: _is_module(each.file, modules),
    ]
    for found in every:
        for test in tests:
            if len(found) > 1:
                found[:] = list(filter(test, found)) or found
    return every


def is_plain(uploads: Collection[Upload], knows: Knows) -> bool:
    """Whether these can only be Canvas's, and not an instructor's own, as lab_1_1001_knn.py is."""
    if any(e.late or not (e.file_id and e.user) or knows(e.name, e.user) for e in uploads):
        return True
    people = {(each.name, each.user) for each in uploads}
    # Canvas gives each person one id, each file another, and a number to a repeated file name.
    is_consistent = (
        len({each.user for each in uploads}) == len(people)
        and len({each.file_id for each in uploads}) == len(uploads)
        and len({(each.user, each.file) for each in uploads}) == len(uploads)
    )
    # Files that all start with one word, such as hw, may be those of different students.
    return is_consistent and (
        len({name for name, _ in people}) > 1
        or len(people) == len(uploads)
        or any(re.search(r"-[1-7]\.", each.file) for each in uploads)
    )


def _is_module(file: str, modules: Collection[str]) -> bool:
    return re.sub(r"-[0-9]$", "", os.path.splitext(file)[0].lower()) in modules
