"""A kit holds only the lessons of its own modules."""

import pytest

from grader.course.course import Course
from grader.handout.lessons import lessons_for


def test_only_a_modules_lessons_and_their_pictures_are_chosen(tmp_path):
    (tmp_path / "course.toml").write_text(
        '[homeworks.hw2]\nexercises = ["recall"]\n[homeworks.hw3]\nexercises = ["knn"]\n'
    )
    shipped = {
        "README.md": "[Metrics](metrics.md) [Answers](hw3_answers.md) ![](logo.png)",
        "metrics.md": "[Notes](my%20notes.md#top), [next](knn.md), [work](hw3_answers.md), "
        "[key](art/key.png), [k][key] ![A curve][ROC]\n\n[roc]: art/a%20b.png\n[key]: art/key.png",
        "metrics/README.md": '<img src="../art/roc.svg"> <a href="solutions.md">All</a>',
        "public/data/table.csv": "1,2",
        "art/roc.svg": "<svg/>",
        "art/a b.png": "",
        "logo.png": "",
        "hw2.md": "",
    }
    left = ["hw3_answers.md", "metrics_answers.md", "metrics.answers.md", "hw3.md", "art/key.png"]
    left += ["my notes.md", "metrics/solutions.md", "metrics/key.png", "hw2/answers.md"]
    for name, text in (shipped | dict.fromkeys(left, "")).items():
        (tmp_path / "lessons" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "lessons" / name).write_text(text)
    lessons = lessons_for(Course(tmp_path, "hw2"), ["metrics"])
    assert lessons.files.keys() == {f"docs/lessons/{name}" for name in shipped}
    assert {*left} == {*lessons.left_behind}  # and no built-in lesson
    assert lessons.files["docs/lessons/README.md"] == b"[Metrics](metrics.md) Answers ![](logo.png)"


@pytest.mark.parametrize(
    "written, handed_out",
    [
        ('See [the key](key.md "All answers").', "See the key."),
        ("> See [the\r\n> key](<key.md>).\r\n\r\nEnd", "> See the\nkey.\r\n\r\nEnd"),
        ("[a][key], [key]\n\n[key]: key.md", "a, key\n\n[key]: key.md"),
        ("[![](shown.png)](key.md)", "![](shown.png)"),
        ("[a](key.md)\n```\n[a](key.md)\n```", "a\n```\n[a](key.md)\n```"),
        ("`![](key.png)` <!-- ![](key.png) -->", "`![](key.png)` <!-- ![](key.png) -->"),
    ],
)
def test_links_are_read_as_markdown_has_them(tmp_path, written, handed_out):
    (tmp_path / "lessons").mkdir()
    for name in ("metrics.md", "key.md", "key.png", "shown.png"):
        (tmp_path / "lessons" / name).write_bytes(written.encode())
    lessons = lessons_for(Course(tmp_path), ["metrics"])
    assert lessons.files["docs/lessons/metrics.md"].decode() == handed_out
    assert "key.png" in lessons.left_behind
    assert ("shown.png" in lessons.left_behind) == ("shown.png" not in written)
