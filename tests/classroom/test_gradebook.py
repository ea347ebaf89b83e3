"""Gradebooks as people save them: each grade reaches the right row, and nothing else is sent."""

import csv
import io
from datetime import UTC, datetime

import pytest

from grader.classroom.export import Export
from grader.classroom.gradebook import Dates, Gradebook
from grader.classroom.matching import Matcher
from grader.classroom.roster import Student
from grader.errors import UsageError
from grader.views import staff

CANVAS = """Student|ID|SIS User ID|SIS Login ID|Section|Notes|HW 1 (71)|HW 2 (72)|Current Score
||||||Manual Posting||
    Points Possible||||||30~00|50~00|(read only)
"Doe, Jane"|11|0042|jane|A|old||12~50|25~00
"Doe, Jörg"|12|0043|joerg|A||5~00||
"Roe, Kim"|13|0044|kim|A||EX||
"Poe, Lee"|4005|0045|lee|A||||
"""
MOODLE = """Identifier,Full name,Email address,Status,Group,Grade,Maximum Grade,\
Last modified (grade),Feedback comments
Participant 11,Jane Doe,jane@example.org,Submitted for grading -  - ,Team_02,,30.00,-,"Good,
and ""quick""."
Participant 12,Pat O'Roe,pat@example.org,Submitted for grading – 3 hours late,Team_02,,30.00,-,
Participant 13,Kim Poe,kim@example.org,Draft (not submitted) - Assignment is overdue by: 2 days,\
Lab 3: R&D,7.00,30.00,"Friday, 1 January 2027, 9:00 AM",
"""
GERMAN = """ID;Status;Gruppe;Bewertung;Bestwertung;Zuletzt geändert (Bewertung);Feedback
Teilnehmer/in301;Zur Bewertung abgegeben - 3 Tage zu spät;Rot;;30,00;-;Gut
Teilnehmer/in302;Entwurf (nicht abgegeben) -  - ;Rot;;30,00;-;
Teilnehmer/in303;Zur Bewertung abgegeben -  - ;Blau;;30,00;-;
"""
FRENCH = GERMAN.replace("ID;Status;Gruppe;Bewertung;Bestwertung", "Code;Statut;Groupe;Note;Max")
FRENCH = FRENCH.replace("Zuletzt geändert (Bewertung)", "Dernière modification (note)")


def canvas(separator=",", mark="."):
    return CANVAS.replace("|", separator).replace("~", mark)


def student(name, platform="folder", id="", email=""):
    return Student(name, platform, id, email, given_name=name)


class Import:
    """The file to import for these scores."""

    def __init__(self, path, text, scores, chosen=(), **options):
        path.write_bytes(text if isinstance(text, bytes) else text.encode())
        defaults = {"max_score": 30, "column": None, "homework": "hw1", "scale": False}
        book = Gradebook(path, **defaults | options)
        standings = book.standings(list(scores), dict(chosen))
        self.standings = list(standings.values())
        self.doubts = [staff.note(each.match.doubt) for each in self.standings if each.match.doubt]
        self.notices = []
        named = {s.name: n for s, n in scores.items()}
        self.text = book.for_import(standings, named, Dates({}, None), self.notices)

    def grades(self, key, column, separator=","):
        rows = csv.DictReader(io.StringIO(self.text), delimiter=separator)
        return {row[key]: row[column] for row in rows if row[key]}


@pytest.fixture
def fill(tmp_path):
    return lambda *arguments, **options: Import(tmp_path / "book.csv", *arguments, **options)


@pytest.mark.parametrize(("separator", "mark"), [",.", ";,", ";.", "\t,"])
@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("above", ["", "\ufeff", "\ufeffGrades, spring\n\n"])
def test_canvas_gets_this_homeworks_new_grades_alone(fill, separator, mark, ending, above):
    scores = {student("doejane", "canvas", "11"): 27.5, student("roekim", "canvas", "13"): 9}
    done = fill((above + canvas(separator, mark)).replace("\n", ending), scores)
    name = '"Doe, Jane"' if separator == "," else "Doe, Jane"
    expected = (
        f"{above[:1]}Student|ID|SIS User ID|SIS Login ID|Section|HW 1 (71)\n"
        f"    Points Possible|||||30~00\n{name}|11|0042|jane|A|27~5\n"
    )
    assert done.text == expected.replace("|", separator).replace("~", mark).replace("\n", ending)
    assert done.notices == [
        "Gradebook: Roe, Kim is excused; left unchanged.",
        "Gradebook: no submission, so no change, for Doe, Jörg; Poe, Lee.",
    ]


@pytest.mark.parametrize(
    ("who", "id"),
    [
        (student("JANE"), "11"),
        (student("0042"), "11"),
        (student("jorg_doe"), "12"),
        (student("Jane M. Doe", "gradescope", "0042", "j@example.org"), "11"),
        (student("doe", "canvas", "11"), "11"),
    ],
)
def test_each_download_finds_its_canvas_row(fill, who, id):
    assert fill(canvas(), {who: 0}).grades("ID", "HW 1 (71)") == {id: "0"}


@pytest.mark.parametrize(
    ("students", "doubt"),
    [
        ([student("jane"), student("0042")], "Another submission fits the same row"),
        ([student("Jane Doe", "gradescope", "11")], "No row"),
        ([student("Jane Doe", "gradescope", "0042", "kim")], "Several rows"),
        ([student("Janie Doe", "gradescope", "0042")], "0042 belongs to Doe, Jane"),
        ([student("Lee Smith", "gradescope", "0042")], "0042 belongs to Doe, Jane"),
        ([student("doejane", "canvas", "0042")], "No row"),
        ([student("doejane", "canvas", "12")], "12 belongs to Doe, Jörg"),
        ([student("team_1", "canvas", "4005")], "4005 belongs to Poe, Lee"),
        ([student("smithann", "canvas", "12")], "12 belongs to Doe, Jörg"),
    ],
)
def test_a_doubtful_match_gives_nobody_a_grade(fill, students, doubt):
    done = fill(canvas(), dict.fromkeys(students, 9))
    assert done.grades("ID", "HW 1 (71)") == {}
    assert [doubt in each for each in done.doubts] == [True] * len(students)


def test_the_offered_row_goes_by_the_name_where_the_id_is_a_strangers(tmp_path):
    (tmp_path / "export.csv").write_text('Student,ID\n"Doe, Jane",11\n"Roe, Kim",12\n')
    matcher = Matcher(Export(tmp_path / "export.csv", None))
    [match] = matcher.match([student("doejane", "canvas", "12")], {}).values()
    assert (match.lines, match.guess) == (frozenset(), "11")


def test_staff_name_the_rows(fill):
    scores = {student("team"): 9, student("guest"): 1, student("jane"): 2}
    done = fill(canvas(), scores, {"team": ["11", "lee"], "guest": []})
    assert done.grades("ID", "HW 1 (71)") == {"11": "9", "4005": "9"}
    assert done.doubts == ["Another submission fits the same row, Doe, Jane."]
    with pytest.raises(UsageError, match="the row `99`, but 0 rows"):
        fill(canvas(), scores, {"team": ["99"]})


@pytest.mark.parametrize(
    ("name", "id", "rows"),
    [
        ("Jane Doe", "11", [11]),
        ("Pat ORoe", "12", [12]),
        ("jdoe Jane Doe", "11", [11]),
        ("Participant", "12", [12]),
        ("Team 02", "13", [11, 12]),
        ("Lab 3 RD", "11", [13]),
        ("Lab 3 Ramp;D", "11", [13]),
        ("Team 3", "13", []),
        ("Jane Doe", "12", []),
        ("Jane Doe", "77", []),
    ],
)
def test_moodle(fill, name, id, rows):
    done = fill(MOODLE, {student(name, "moodle", id): 9})
    assert done.grades("Identifier", "Grade") == {f"Participant {row}": "9" for row in rows}
    assert bool(done.doubts) == (not rows)


def test_groups_that_moodle_saves_under_one_name(fill):
    done = fill(MOODLE.replace("Lab 3: R&D", "Team 02"), {student("Team 02", "moodle", "1"): 9})
    assert done.doubts == ["The name fits several groups: Team 02; Team_02."]


def test_moodle_takes_the_grade_whenever_it_was_last_changed_and_keeps_its_comments(fill):
    before = datetime.now(UTC).replace(microsecond=0)
    done = fill(MOODLE, {student("Kim Poe", "moodle", "13"): 33})
    [date] = done.grades("Identifier", "Last modified (grade)").values()
    assert datetime.fromisoformat(date) >= before
    assert "Feedback comments" not in done.text
    assert done.grades("Identifier", "Grade") == {"Participant 13": "30"}
    assert "takes no grade above the maximum" in done.notices[0]


@pytest.mark.parametrize(
    ("book", "names", "late", "drafts"),
    [
        (MOODLE, {"Jane Doe": 11, "Pat ORoe": 12, "Kim Poe": 13}, "010", "001"),
        (GERMAN, {"Teilnehmerin": 301, "Teilnehmerin ": 302, "Blau": 1}, "100", "010"),
        (FRENCH, {"Teilnehmerin": 301, "Teilnehmerin ": 302, "Blau": 1}, "100", "010"),
    ],
)
def test_moodles_status_tells_late_work_and_drafts(fill, book, names, late, drafts):
    done = fill(book, {student(name, "moodle", str(id)): 9 for name, id in names.items()})
    assert [each.late for each in done.standings] == [each == "1" for each in late]
    assert ["draft" in each.note for each in done.standings] == [each == "1" for each in drafts]


@pytest.mark.parametrize(("book", "titles"), [(GERMAN, "ID Bewertung"), (FRENCH, "Code Note")])
@pytest.mark.parametrize(
    ("name", "id", "rows"),
    [("Teilnehmerin", "302", [302]), ("Rot", "303", [301, 302]), ("Grün", "303", [])],
)
def test_moodle_in_another_language(fill, book, titles, name, id, rows):
    for column in (None, titles.split()[1]):
        done = fill(book, {student(name, "moodle", id): 7.5}, column=column)
        assert done.grades(*titles.split(), ";") == {f"Teilnehmer/in{row}": "7,5" for row in rows}
    with pytest.raises(UsageError, match="out of 30,00"):
        fill(book, {}, max_score=40)


@pytest.mark.parametrize(
    "header",
    [
        "Identifier,Full name,Status,Marker 1,Marker 2,Grade,Maximum grade,Last modified (grade)",
        "Code,Nom,Statut,Évaluateur 1,Évaluateur 2,Note,Max,Dernière modification (note)",
    ],
)
def test_markers_marks_are_no_group_and_are_not_sent_back(fill, header):
    book = f"{header}\nParticipant 11,Jane Doe,Submitted - 2 days late,17,17,,30,-\n"
    done = fill(book, {student("Jane Doe", "moodle", "11"): 9, student("17", "moodle", "5"): 1})
    assert done.text.splitlines()[1].startswith("Participant 11,Jane Doe,9,30,")
    assert (done.standings[0].late, done.doubts) == (True, ["No row of the gradebook fits."])


def test_moodles_gradebook_export(fill):
    book = "First name,Last name,Email address,Assignment: HW1 (Real),Course total (Real)\n"
    done = fill(f"{book}Jane,Doe,j@example.org,-,-", {student("Jane Doe", "moodle", "5"): 9})
    assert done.text == book.replace(",Course total (Real)", "") + "Jane,Doe,j@example.org,9\n"


def test_columns_moved_and_ids_made_decimal(fill):
    book = "hw1,ID,Student\n60,,Points Possible\n{},11.0,Doe\n"
    done = fill(book.format(""), {student("doe", "canvas", "11"): 9}, scale=True)
    assert done.text == book.format(18)


def test_scaling_and_replacing(fill):
    done = fill(canvas(), {student("jane"): 20}, column="hw 2", scale=True)
    assert done.grades("ID", "HW 2 (72)") == {"11": "33.33"}
    assert "Doe, Jane (was 12.50)" in done.notices[0]


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        (canvas(), {"homework": None}, r"needs --column TITLE.*HW 1 \(71\); HW 2"),
        ("Student,ID,hw1 (7)\nDoe,11,\n", {"homework": "hw2"}, "no one grade column `hw2`"),
        ("Student,ID,hw1 (7)\nDoe,11,\n", {"homework": None}, "needs --column"),
        ("Student,ID,Grade,hw1 (7)\nDoe,11,,\n", {"homework": "hw2"}, "no one grade column"),
        ("Student,ID,HW 1.1 (7)\nDoe,11,\n", {"homework": "hw11"}, "no one grade column"),
        (canvas(), {"column": "HW 3 (71)"}, "Did you mean"),
        (canvas(), {"column": "ID"}, "no one grade column"),
        (canvas(), {"max_score": 40}, "out of 30.00, and these exercises are out of 40"),
        (canvas().replace("30.00", "1.000"), {}, "not one clear number"),
        (canvas().replace('"', ""), {}, "line 4, has more cells"),
        (canvas() + '"open', {}, "line 8, is not CSV"),
        (canvas().encode("cp1252"), {}, "not UTF-8"),
        (canvas().encode("utf-16"), {}, "not UTF-8"),
        ("a,b\n1,2\n", {}, "no header row"),
        ("", {}, "no header row"),
    ],
)
def test_a_doubtful_file_is_refused(fill, text, options, message):
    with pytest.raises(UsageError, match=message):
        fill(text, {}, **options)
