"""The feedback as one zip for each platform, named so that it finds every file's student."""

from collections.abc import Iterable, Mapping, Sequence

from grader.classroom.names import one_line
from grader.classroom.publishing import outputs_of
from grader.classroom.results import Results
from grader.classroom.roster import Entry
from grader.classroom.summary import Row
from grader.storage import zipped

# Canvas shows the file under the name of the student's upload, such as knn.py, so it is plain text.
_ENDINGS = {"canvas": "_feedback.txt", "moodle": "_assignsubmission_file_feedback.html"}


def upload_names(entries: Iterable[Entry]) -> dict[str, str]:
    """By platform."""
    platforms = sorted({entry.students[0].platform for entry in entries if entry.prefix})
    return {platform: f"feedback/{platform}.zip" for platform in platforms}


def write_uploads(
    results: Results, entries: Sequence[Entry], rows: Iterable[Row], texts: Mapping[int, str]
) -> None:
    """`texts` is by entry. Feedback whose score may yet change is left out."""
    held_back = {row.student for row in rows if row.grade.status in ("needs_review", "error")}
    for platform, name in upload_names(entries).items():
        files = {}
        for index, entry in enumerate(entries):
            student = entry.students[0]
            if student.platform != platform or not entry.prefix or student in held_back:
                continue
            page = results.folder / outputs_of(student).page
            content = texts[index].encode() if platform == "canvas" else page.read_bytes()
            # Moodle passes over a name that starts like a hidden file's.
            stem = one_line(entry.prefix, 1000).replace("\\", "").lstrip(".~")
            files[stem + _ENDINGS[platform]] = content
        results.write(name, zipped(files))
