"""Gradebooks as people save them: one column changes, and not a byte besides."""

import pytest

from grader.classroom.gradebook import Gradebook
from grader.classroom.roster import Student
from grader.classroom.summary import Row
from grader.errors import UsageError

CANVAS = """Student|ID|SIS User ID|SIS Login ID|Section|HW 1 (71)|HW 2 (72)|Current Score
|||||Manual Posting||
    Points Possible|||||30~00|50~00|(read only)
"One, Student"|11|0042|one|A|{}|12~50|25~00
"Twö, Student"|12|0043|two|A|5~00||
"Three, Student"|13|0044|three|A|EX||
"Four, Student"|14|0045|four|A|||
"""
MOODLE = """Identifier,Full name,Email address,Group,Grade,Maximum Grade,Feedback comments
Participant 11,Student One,one@example.org,Team 1,{},30.00,"Good,
and ""quick""."
Participant 12,Student Two,two@example.org,Team 1,{},30.00,
Participant 13,Student Three,three@example.org,Team 2,{},30.00,
"""


def canvas(grade="", separator=",", mark="."):
    return CANVAS.format(grade).replace("|", separator).replace("~", mark)


def student(name, platform="folder", id="", email=""):
    return Student(name, platform, id, email, given_name=name)


@pytest.fixture
def fill(tmp_path):
    def fill(text, scores, column=None, homework="hw1", maximum=30, scale=False):
        path = tmp_path / "book.csv"
        path.write_bytes(text if isinstance(text, bytes) else text.encode())
        rows = [Row(who, "graded", score, (), None, "", "") for who, score in scores.items()]
        fill.notices = []
        return Gradebook(path, maximum, column, homework, scale).filled(rows, fill.notices)

    return fill


@pytest.mark.parametrize(("separator", "mark"), [",.", ";,", ";.", "\t,"])
@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("above", ["", "\ufeff", "\ufeffGrades, spring\n\n"])
def test_canvas_in_every_dialect(fill, separator, mark, ending, above):
    def saved(grade):
        return (above + canvas(grade, separator, mark)).replace("\n", ending)

    ids = {"11": 27.5, "12": None, "13": 9, "99": 1}
    scores = {student(f"s{id}", "canvas", id): score for id, score in ids.items()}
    expected = saved("27~5")
    if separator != ",":  # a comma needs no quotes there
        expected = expected.replace('"One, Student"', "One, Student")
    assert fill(saved(""), scores) == expected
    assert fill.notices == [
        "Gradebook: no row fits s99, so no grade is entered.",
        "Gradebook: Three, Student is excused; left unchanged.",
        "Gradebook: no submission, so no change, for Four, Student.",
    ]


@pytest.mark.parametrize(
    "who",
    [
        student("ONE"),
        student("0042"),
        student("student_one"),
        student("Anybody", "gradescope", "0042", "one@example.org"),
    ],
)
def test_other_downloads_find_their_canvas_row(fill, who):
    assert fill(canvas(), {who: 0}) == canvas("0")


@pytest.mark.parametrize(
    "students",
    [
        [student("one"), student("0042")],
        [student("Student One", "gradescope", "11")],
        [student("Student One", "gradescope", "0042", "two")],
        [student("one", "canvas", "0042")],
    ],
)
def test_a_doubtful_match_changes_nothing(fill, students):
    assert fill(canvas(), dict.fromkeys(students, 9)) == canvas()
    assert "no grade is entered" in fill.notices[0]


@pytest.mark.parametrize(
    ("name", "id", "grades"),
    [
        ("Student One", "11", (9, "", "")),
        ("Participant", "12", ("", 9, "")),
        ("Team 1", "13", (9, 9, "")),
        ("Team 3", "13", ("", "", "")),
        ("Student One", "77", ("", "", "")),
    ],
)
def test_moodle(fill, name, id, grades):
    assert fill(MOODLE.format("", "", ""), {student(name, "moodle", id): 9}) == MOODLE.format(
        *grades
    )


def test_moodle_in_another_language(fill):
    book = "ID;Vollständiger Name;Bewertung;Bestwertung\nTeilnehmer/in11;Student One;{};30,00\n"
    scores = {student("Student One", "moodle", "11"): 7.5}
    for first in ("ID", "Kennung"):
        text = book.replace("ID", first)
        assert fill(text.format(""), scores, column="Bewertung") == text.format("7,5")


def test_moodles_gradebook_export(fill):
    book = "First name,Last name,Email address,Assignment: A (Real),Course total (Real)\n"
    book += "Student,One,one@example.org,{},-"
    assert fill(book.format("-"), {student("Student One", "moodle", "5"): 9}) == book.format(9)


def test_columns_moved_and_ids_made_decimal(fill):
    book = "HW (1),ID,Student\n60,,Points Possible\n{},11.0,One\n"
    assert fill(book.format(""), {student("a", "canvas", "11"): 9}, scale=True) == book.format(18)


def test_scaling_and_replacing(fill):
    filled = fill(canvas(), {student("one"): 20}, column="hw 2", scale=True)
    assert filled == canvas().replace("12.50", "33.33")
    assert "One, Student (was 12.50)" in fill.notices[0]


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        (canvas(), {"homework": None}, r"needs --column TITLE.*HW 1 \(71\), HW 2"),
        (canvas(), {"column": "HW 3 (71)"}, "Did you mean"),
        (canvas(), {"column": "ID"}, "no one grade column"),
        (canvas(), {"maximum": 40}, "out of 30.00, and these exercises are out of 40"),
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
