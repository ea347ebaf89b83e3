"""The staff's pages as the server draws them. The templates know this as `live`."""

import difflib
from collections import Counter
from collections.abc import Iterator, Mapping
from itertools import zip_longest
from typing import NamedTuple

from grader.classroom.graded import Piece
from grader.classroom.scoring import Case
from grader.report import escaped
from grader.review.desk import ClassDesk
from grader.review.tasks import Queue

_MOST_COMPARED = 3000  # lines of each file
_LONGEST_TEXT = 100_000  # bytes; a longer one gets a frame of its own


class Pages(NamedTuple):
    """A name that is not the class's raises LookupError."""

    desk: ClassDesk
    queue: Queue
    root: str  # the address of the class page's folder, with the key
    files: str  # that of the students' attachments, without it
    nonce: str
    url: str  # of this page, from the root
    query: Mapping[str, str]

    def page(self, folder: str, name: str) -> str:
        desk, draw = self.desk, self.desk.publisher.page
        match folder, name:
            case "", "index":
                return desk.publisher.class_page(desk.summary, self)
            case "", "todo" | "decisions":
                return draw(name, self)
            case "", "compare":
                return self._comparison()
            case "students", _ if name in desk.rows:
                return (desk.results.folder / folder / f"{name}.html").read_text("utf-8")
            case "staff/students", _:
                row, case = desk.rows[name]
                return desk.publisher.student_page(case, row, self)
            case "staff/exercises", _:
                rate = {each.exercise: each for each in desk.summary.rates()}[name]
                return draw("exercise", self, rate=rate)
            case "staff/written", _ if self.query.get("question") in desk.run.points:
                return self._written(name, self.query["question"])
        raise LookupError(name)

    @property
    def full_names(self) -> dict[str, str]:
        standings = self.desk.scorer.standings
        return {name: each.full_name or name for name, each in standings.items()}

    def text_of(self, piece: Piece) -> str:
        """Nothing if the browser is to show it."""
        path = self.desk.results.kept(piece.key)
        is_short = piece.kind == "text/plain" and path.stat().st_size <= _LONGEST_TEXT
        text = path.read_text("utf-8-sig", "replace") if is_short else ""
        return "" if "\0" in text else escaped(text.expandtabs(4), _LONGEST_TEXT)

    def _written(self, name: str, question: str) -> str:
        desk = self.desk
        row, case = desk.rows[name]
        marks = (each for own in desk.scorer.decisions.overrides.values() for each in own)
        used = Counter((m.score, m.reason) for m in marks if m.exercise == question and m.reason)
        # What most students have was handed out: the question itself, or a notebook's lesson.
        peers = [each for each in desk.cases if _has_notebook(each) == _has_notebook(case)]
        counts = Counter(key for each in peers for key in {p.key for p in each.graded.written})
        given = {key for key, count in counts.items() if count > max(2, len(peers) / 2)}
        values = {"question": question, "used": used.most_common(), "given": given}
        return desk.publisher.page("written", self, row=row, pieces=case.graded.written, **values)

    def _comparison(self) -> str:
        """Of the files `left` and `right` of the students `a` and `b`."""
        sides: list[dict[str, object]] = []
        texts: list[list[str]] = []
        for who, side in (("a", "left"), ("b", "right")):
            row, case = self.desk.rows[self.query.get(who, "")]
            files: dict[str, list[str]] = {}
            for listing in (*case.graded.code.listings, *case.graded.code.rivals):
                lines = escaped(listing.text.expandtabs(4), len(listing.text) * 4).split("\n")
                files.setdefault(listing.part.file, []).extend([*lines, ""])
            is_same = bool(sides) and self.query["a"] == self.query["b"]
            usual = [name for name in files if not is_same or name != sides[0]["file"]]
            usual.sort(key=lambda name: self.query.get("module", "") not in name)
            file = next((f for f in (self.query.get(side), *usual, *files) if f in files), "")
            sides.append({"student": row.student, "files": list(files), "file": file})
            texts.append(files.get(file, []))
        is_cut = max(map(len, texts)) > _MOST_COMPARED
        rows = list(_aligned(*(text[:_MOST_COMPARED] for text in texts)))
        return self.desk.publisher.page("compare", self, sides=sides, rows=rows, is_cut=is_cut)


def _has_notebook(case: Case) -> bool:
    return any(".ipynb, cell" in piece.where for piece in case.graded.written)


def _aligned(left: list[str], right: list[str]) -> Iterator[tuple[bool, str | None, str | None]]:
    """Pairs of lines, each with whether they are the same but for spaces."""
    bare = (["".join(line.split()) for line in lines] for lines in (left, right))
    for kind, a, b, c, d in difflib.SequenceMatcher(None, next(bare), next(bare)).get_opcodes():
        yield from ((kind == "equal", *pair) for pair in zip_longest(left[a:b], right[c:d]))
