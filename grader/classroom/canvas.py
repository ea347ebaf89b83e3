"""Canvas names each file of a download `<name>_[LATE_]<user id>_<file id>_<file name>`.

A group's name can end in a number and a file's name can start with one, so a name can have several
readings. The gradebook or another file of the download can settle it. Otherwise staff are asked.
"""

import re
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


def possible(names: Sequence[str], knows: Knows) -> list[list[Upload]]:
    """For each file, the readings that are left open. The first serves until staff have looked."""
    every = [readings(name) for name in names]
    people = {found[0][:2] for found in every if len(found) == 1}
    for found in every:
        if len(found) > 1:
            named = [each for each in found if knows(*each[:2]) or each[:2] in people]
            found[:] = named or [each for each in found if knows("", each.user)] or found
            # A school has far more files than people.
            found.sort(key=lambda each: (each.file_id <= int(each.user), -len(each.name)))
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
