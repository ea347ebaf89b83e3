"""`grader review`, without a browser: who gets in, what an edit does, and that nothing is lost."""

import html
import json
import re
import shutil
import subprocess
import sys
import tomllib
import urllib.request

import pytest

from grader.classroom.publishing import Publisher
from grader.cli import main
from grader.review.desk import ClassDesk
from grader.review.editing import TomlEdit
from grader.review.server import Site
from tests.classroom.tour import notebook

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="isolation needs Linux")

SQUARES = "def double(x): return x * x\n"
BONUS = {"student": "a", "add": 1, "reason": "A typo found."}


class Browser:
    def __init__(self, results):
        self.desk = ClassDesk(results)
        self.site = Site(self.desk)
        self.site.server.server_close()
        self.client, self.address = self.site.app.test_client(), self.site.address

    def get(self, path):
        return html.unescape(self.client.get(self.address + path).text)

    def ask(self, kind, old, new, **more):
        edit = {"kind": kind, "old": old, "new": new, **more}
        return self.client.post(f"{self.address}edit", json=edit).json

    def save(self, *edit, **more):
        answer = self.ask(*edit)
        return answer if "error" in answer else self.ask(*edit, save=True, **answer, **more)


def words(answer):
    return " ".join(re.sub("<.*?>", "", answer["html"]).split())


def test_only_the_holder_of_the_key_gets_in(room):
    room.hand_in("a")
    (room.work / "a/essay.html").write_text("Because.")
    room.settings("manual = { essay = 5 }")
    room.grade()
    browser = Browser(room.out)
    origin, key = browser.address.rstrip("/").rsplit("/", 1)
    [attachment] = re.findall(
        'sandbox src="(.*?)"', browser.get("staff/written/a.html?question=essay")
    )
    edit = {"kind": "override", "new": BONUS, "save": True}
    for top, headers in [
        *((f"{origin}/{wrong}", {}) for wrong in ("", "é/", f"{key[:-1]}/")),
        (f"{origin}/{attachment.split('/')[1]}/", {}),
        *((browser.address, {"Origin": each}) for each in ("null", "http://127.0.0.1:1")),
        *((browser.address, {"Host": each}) for each in ("example.test", "127.0.0.1")),
    ]:
        assert browser.client.get(f"{top}index.html", headers=headers).status_code == 403
        assert browser.client.post(f"{top}edit", json=edit, headers=headers).status_code == 403
    assert browser.client.post(f"{browser.address}edit", data=json.dumps(edit)).status_code == 415
    assert not (room.out / "overrides.toml").exists()
    for path in ("students/../index.html", ".private/open.html", "staff/students/b.html"):
        assert browser.client.get(browser.address + path).status_code == 404
    page = browser.client.get(browser.address)
    assert "Set-Cookie" not in page.headers and page.headers["Referrer-Policy"] == "no-referrer"
    assert "frame-ancestors 'none'" in page.headers["Content-Security-Policy"]
    with browser.client.get(origin + attachment) as file:
        assert file.text == "Because." and key not in attachment
        assert file.headers["Content-Security-Policy"].startswith("sandbox;")


def test_a_change_is_shown_before_it_is_saved(room):
    room.hand_in("a", SQUARES)
    for name in "bc":
        (room.work / name).mkdir()
        (room.work / name / "notes.py").write_text("x = 1")
    (room.course / "course.toml").write_text('definitions = ["tiny_course"]')
    room.grade()
    browser, before = Browser(room.out), room.published()
    missing, squares = ({"id": each.id, "comment": "x"} for each in browser.desk.summary.mistakes())
    answer = browser.ask("group", None, missing | {"score": 4}, save=True)
    assert "reaches 2 students, and changes 3 exercises. It lowers no score. b: 0 → 12" in words(
        answer
    )
    assert not answer["saved"] and room.published() == before
    browser.save("group", None, squares | {"score": 9})
    lower = "group", squares | {"score": 9}, squares | {"score": 4}
    answer = browser.ask(*lower, save=True)
    assert "lowers the score of 1 student:a: 29 → 24 (double 9 → 4)" in words(answer)
    assert not answer["saved"] and not browser.ask(*lower, save=True, seen="other")["saved"]
    assert browser.ask(*lower, save=True, seen=answer["seen"])["saved"]
    assert room.scores["a"] == "24" and "✓ answered" in room.published()["index.html"]
    assert "✓ answered" in room.staff("exercises/sums.double.html")
    for edit in browser.desk.history[::-1]:
        assert browser.save(*edit.undone, undo=True)["saved"]
    assert not browser.desk.history
    assert room.published() | {"overrides.toml": ""} == before | {"overrides.toml": ""}
    for new, message in [
        (squares | {"score": 11}, "`score` must lie between 0 and 10"),
        (squares | {"comment": "x" * 2001}, "A comment can have at most 2,000"),
    ]:
        assert browser.save("group", None, new)["error"].startswith(message)


def test_the_queue_has_doubts_then_zeros_then_the_largest_groups(room):
    for name in "abc":
        room.hand_in(name, SQUARES)
    room.hand_in("odd", "def steps(n): return [(n % 3, 7)]")
    (room.work / "nothing.py").write_text("def double(x): return x * x")
    (room.work / "renamed.py.txt").write_text(room.right)
    (room.work / "torn.zip").touch()
    room.grade()
    browser = Browser(room.out)

    def walk():
        page, seen = browser.get("todo.html"), []
        while (url := re.search('rel="next" href="/.*?/(.*?)"', page)[1]) != "todo.html":
            seen.append(url.partition(".html")[0].rpartition("/")[2])
            page = browser.get(url)
        return seen

    assert walk()[:5] == ["renamed", "torn", "nothing", "sums.steps", "sums.double"]
    assert 'name="exercise"' not in browser.get("staff/students/torn.html")  # only the total helps
    browser.save("override", None, {"student": "torn", "score": 7, "reason": "By mail."})
    assert room.scores["torn"] == "7" and walk()[:2] == ["renamed", "nothing"]
    assert "1 of 2 left" in browser.get("todo.html")
    pages = [room.published()["index.html"], room.staff("students/renamed.html")]
    pages += [room.staff(f"exercises/sums.{name}.html") for name in ("double", "quadruple")]
    assert not re.search(r"needs_review|Hand in|\b0 groups|\[\[|accept\.|<form", "".join(pages))


def test_a_file_is_chosen_after_the_download_and_the_folders_have_moved(room, tmp_path):
    (room.work / "a").mkdir()
    (room.work / "a/sums.py.txt").write_text(room.right)
    (room.work / "a/sums2.py.txt").write_text(room.right + SQUARES)
    room.grade()
    shutil.rmtree(room.work)
    (tmp_path / "new").mkdir()
    room.out = room.out.rename(tmp_path / "new/out")
    room.course = room.course.rename(tmp_path / "elsewhere")
    room.forget_course()
    browser = Browser(room.out)
    page = browser.get("compare.html?a=a&b=a")
    assert f'<pre class="gap"> </pre><pre class="differs">{SQUARES.strip()}</pre>' in page
    choice = browser.desk.rows["a"][0].grade.doubts[0].choices[0].fields
    assert "has moved" in browser.save("use", None, choice)["error"]
    room.course.rename(tmp_path / "new/course")
    assert "a: 0 → 30" in words(browser.ask("use", None, choice)) and room.scores == {"a": "0"}
    browser.save("use", None, choice)
    assert (room.scores, room.statuses) == ({"a": "30"}, {"a": "graded"})
    Browser(room.out).save("use", choice, None)
    assert (room.scores, room.statuses) == ({"a": "0"}, {"a": "needs_review"})


def test_an_editor_a_grade_and_a_crash_beside_it_lose_nothing(room, monkeypatch):
    room.hand_in("a")
    room.grade()
    browser = Browser(room.out)
    room.decide('# By hand.\n[[override]]\nstudent = "a"\nadd = -5\nreason = "Late."')
    browser.save("override", None, BONUS)
    assert room.scores == {"a": "26"}
    room.hand_in("b")
    seen = browser.desk.work_version
    room.grade()
    assert "New work" in browser.save("override", BONUS, None, work=seen)["error"]
    assert "students/b.html" in browser.get("index.html")
    with monkeypatch.context() as patch:
        patch.setattr(Publisher, "publish_class", lambda *_: open(room.out / "absent").close())
        assert "It is saved" in browser.save("override", None, BONUS | {"student": "b"})["error"]
    Browser(room.out)
    assert room.scores == {"a": "26", "b": "31"}
    browser.save("override", BONUS, BONUS | {"add": 2})
    assert "no longer in" in browser.save("override", BONUS, BONUS | {"add": 3})["error"]
    assert room.scores["a"] == "27" and "# By hand." in room.published()["overrides.toml"]
    room.decide("score = ")
    assert "is not valid TOML" in browser.get("index.html")


def test_the_command_serves_until_it_is_killed(room):
    room.hand_in("a")
    room.grade()
    command = [sys.executable, "-m", "grader", "review", room.out, "--no-browser"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            address = re.search(r"http://127\.0\.0\.1:\S+", server.stdout.readline())[0]
            edit = json.dumps({"kind": "override", "new": BONUS, "save": True}).encode()
            request = urllib.request.Request(
                f"{address}edit", edit, {"Content-Type": "application/json"}
            )
            with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(
                request
            ) as answer:
                assert json.load(answer)["saved"]
        finally:
            server.kill()
    assert room.scores == {"a": "31"} and room.grade().code == 0 and room.scores == {"a": "31"}


@pytest.mark.parametrize("sample", ["format-1.zip", "format-2.zip"])
def test_earlier_results_are_reviewed_after_one_grade(room, root, tmp_path, capsys, sample):
    shutil.unpack_archive(root / "tests/stored" / sample, stored := tmp_path / "stored")
    room.course, room.work, room.out = (stored / name for name in ("course", "class", "results"))
    for folder, message in (
        (room.work, "holds no results"),
        (room.out, "Repeat its `grader grade`"),
    ):
        assert main(["review", str(folder), "--no-browser"]) == 2
        assert message in capsys.readouterr().err
    room.grade("--homework", "hw1")
    text, before = room.published()["overrides.toml"], float(room.scores["right"])
    Browser(room.out).save("override", None, BONUS | {"student": "right"})
    assert float(room.scores["right"]) == before + 1
    assert room.published()["overrides.toml"].startswith(text)


def test_a_mark_stays_until_the_written_answer_changes(room):
    room.settings("manual = { essay = 5 }")
    room.hand_in("a", SQUARES)
    (path := room.work / "a/essay.ipynb").write_text(notebook("Rare classes."))
    (room.work / "b").mkdir()
    (room.work / "b/essay.txt").write_text("No code, sorry.")
    room.grade()
    browser, url = Browser(room.out), "staff/written/a.html?question=essay"
    assert "Rare classes." in browser.get(url) and browser.get(url).count("<img") == 2
    assert "No code, sorry." in browser.get(url.replace("a.html", "b.html"))
    browser.save("override", None, {"student": "a", "exercise": "essay", "score": 4})
    room.hand_in("a")
    for change, status, shown in [
        (lambda: path.write_text(notebook("Rare classes.", "x = 2")), "graded", "Rare classes."),
        (path.unlink, "graded", "from an earlier submission"),
        (lambda: path.write_text(notebook("Rare classes.")), "graded", "Rare classes."),
        (lambda: path.write_text(notebook("Skew.")), "needs_review", "The answer has changed"),
    ]:
        change()
        room.grade()
        assert (room.statuses["a"], room.scores["a"]) == (status, "34")
        assert shown in browser.get(url)


@pytest.mark.parametrize(
    ("code", "typed"),
    [
        ("a_11_901_sums.py", "a_11_text.html"),
        ("a_1_assignsubmission_file_sums.py", "a_1_assignsubmission_onlinetext/onlinetext.html"),
    ],
)
def test_what_was_typed_into_the_platform_is_marked_as_text(room, code, typed):
    room.settings("manual = { essay = 5 }")
    (room.work / code).write_text(room.right)
    (path := room.work / typed).parent.mkdir(exist_ok=True)
    path.write_text("<head><title>x</title></head><p>1 &lt; <b>2</b>.</p><p>Rare.<br>So.</p>")
    room.grade()
    browser = Browser(room.out)
    assert ">1 < 2.\nRare.\nSo.</div>" in browser.get("staff/written/a.html?question=essay")
    browser.save("override", None, {"student": "a", "exercise": "essay", "score": 4})
    assert room.grade().code == 0
    for text in ("Skew.", "Noise."):
        path.write_text(text)
        room.decide(re.search(r"accept\..*", room.grade().out)[0])
        assert room.grade().code == 0


def test_a_lesson_is_folded_though_few_students_work_in_notebooks(room):
    room.settings("manual = { essay = 5 }")
    for name in "abcdefg":
        room.hand_in(name)
    for name in "abc":
        (room.work / name / "essay.ipynb").write_text(notebook(f"By {name}."))
    room.grade()
    page = Browser(room.out).get("staff/written/a.html?question=essay")
    assert "<summary>Why can a high" in page and "<summary>By a." not in page


HAND_WRITTEN = '''# Week 3.
row."a" = "1"  # asked the office

[[group]]  # the common one
id = "sums.double/1"
comment = """
[[override]]
in a string"""
# score = 10

# Agreed with the lecturer.
[[override]]
student = 'a'   # Ann
add = 1
reason = "Why."
accept.abc = "a"
accept.def = "b"

[[group]]
id = "sums.double/2"
comment = "Last."'''
OTHER_FORMS = """override = [{student = "a", add = 1, reason = "Why."}]  # inline
group = [{id = "sums.double/2", comment = "Last."}]
[accept]  # as a table
abc = "a"
def = "b"
[row]
a = "1"
"""


def decisions(data):
    table = tomllib.loads(re.sub("\r\n?", "\n", data.decode("utf-8-sig")))
    entries = [(kind, each) for kind in ("override", "group") for each in table.get(kind, [])]
    lines = [
        (kind, {key: value})
        for above in (table, *(each for _, each in entries))
        for kind in ("accept", "use", "row")
        for key, value in above.pop(kind, {}).items()
    ]
    return sorted(entries + lines, key=str)


@pytest.mark.parametrize(
    "data",
    [
        HAND_WRITTEN.encode(),
        HAND_WRITTEN.replace("\n", "\r\n").encode("utf-8-sig"),
        HAND_WRITTEN.replace("\n", "\r").encode(),
        OTHER_FORMS.encode(),
    ],
    ids=["plain", "windows", "old mac", "other forms"],
)
@pytest.mark.parametrize(
    "edit",
    [
        TomlEdit("override", {"student": "a", "add": 1, "reason": "Why."}, None),
        TomlEdit(
            "override",
            {"student": "a", "add": 1, "reason": "Why."},
            {"student": "a", "reason": '"Ø" \\', "score": 2.5},
        ),
        TomlEdit("override", None, BONUS),
        TomlEdit("group", {"id": "sums.double/2", "comment": "Last."}, None),
        TomlEdit("accept", {"abc": "a"}, None),
        TomlEdit("accept", None, {"123": "c"}),
        TomlEdit("row", {"a": "1"}, {"a": ["2", "3"]}),
        TomlEdit("row", {"a": "1"}, None),
        TomlEdit("row", None, {'b. "B"': []}),
    ],
)
def test_an_edit_leaves_the_rest_of_the_file_alone(data, edit):
    expected = [each for each in decisions(data) if each != (edit.kind, edit.old)]
    expected += [(edit.kind, edit.new)] if edit.new else []
    edited = edit.applied_to(data)
    assert decisions(edited) == sorted(expected, key=str)
    assert re.findall(rb"#[^\r\n]*", edited) == re.findall(rb"#[^\r\n]*", data)
    assert edited.count(b"\r\n") in (0, edited.count(b"\n"))
    assert len(decisions(edit.undone.applied_to(edited))) == len(decisions(data))
