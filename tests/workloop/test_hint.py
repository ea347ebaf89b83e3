from grader.course.course import Course
from grader.views.reader import STAFF
from grader.views.text import joined
from grader.workloop.hints import next_hints
from grader.workloop.own_work import OwnWork
from grader.workspace import Workspace


def next_hint(course, project, name="linear_classify"):
    work = OwnWork(Workspace.find(), course, project.assignments)
    return joined(next_hints(work, work.path, course.find_one(name), STAFF)[0][-1])


def test_each_call_shows_one_more_hint_and_each_project_counts_alone(
    project, cli, course, tmp_path
):
    hints = course.find_one("sigmoid").hints

    def shown(folder):
        output = cli("hint", "sigmoid", cwd=folder).stdout
        return [hint for hint in hints if hint in output]

    assert shown(project.path) == hints[:1]
    assert shown(project.assignments) == hints[:2]
    assert [shown(project.path) for _ in hints[1:]][-1] == hints
    (tmp_path / "other" / "assignments").mkdir(parents=True)
    assert shown(tmp_path / "other") == hints[:1]


def test_a_mistyped_id_gets_the_near_match(cli):
    result = cli("hint", "sigmod")
    assert result.returncode == 2 and "Did you mean `sigmoid`?" in result.stderr


def test_hints_give_the_idea_then_the_place_then_the_change(project, course, monkeypatch):
    monkeypatch.chdir(project.path)
    general = course.find_one("linear_classify").hints
    project.save(project.wrong)

    *ideas, place, change = (next_hint(course, project) for _ in range(len(general) + 2))
    assert [each.partition(": ")[2] for each in ideas] == list(general)
    assert "^^^" in place and "a comparison is wrong" in place and "> 0.5" not in place
    assert "- " in change and "> 0.5" in change
    project.save(project.right.replace("a * b", "a + b"))
    assert next_hint(course, project).startswith("Hint 1 of")


def test_hints_skip_what_already_passes(project, course, monkeypatch):
    monkeypatch.chdir(project.path)
    project.save(project.right)
    assert next_hint(course, project) == "linear_classify passes, so it needs no hint."
    naive = "import math\ndef sigmoid(z):\n    return 1 / (1 + math.exp(-z))\n"
    (project.assignments / "logistic.py").write_text(naive)
    assert next_hint(course, project, "sigmoid").endswith(course.find_one("sigmoid").hints[1])


def test_a_course_can_withhold_the_change(project, cli, monkeypatch):
    monkeypatch.chdir(project.path)
    (project.path / "course.toml").write_text("reveal_fix = false\n")
    project.save(project.wrong)
    course = Course(project.path)
    for _ in range(4):
        next_hint(course, project)
    output = cli("hint", "linear_classify", cwd=project.path).stdout
    assert "a comparison is wrong" in output and "Hint 4 of 4" in output
    assert "> 0.5" not in output and "This change" not in output
