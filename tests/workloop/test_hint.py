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
