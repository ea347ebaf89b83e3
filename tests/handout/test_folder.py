import pytest

from grader.errors import UsageError
from grader.handout.folder import KitFolder
from grader.kit.folder import Edition
from grader.storage import digest


def write(folder, course, files):
    digests = {name: digest(data) for name, data in files.items()}
    return KitFolder(folder, course).update(files, Edition(1.0, digests, {}, {}, []))


def test_a_lesson_that_no_longer_belongs_is_taken_out(course, tmp_path):
    names = ["docs/lessons/hw3_answers.md", "docs/lessons/edited.md"]
    write(tmp_path, course, dict.fromkeys(names, b"text"))
    (tmp_path / names[1]).write_text("mine")
    assert write(tmp_path, course, {}).kept == names[1:]
    assert [(tmp_path / name).exists() for name in names] == [False, True]


def test_only_an_untouched_stub_is_brought_up_to_date(course, tmp_path):
    (tmp_path / "assignments").mkdir()
    (tmp_path / "assignments/early.py").write_bytes(b"work")
    names = [f"assignments/{name}.py" for name in ("early", "edited", "untouched")]
    write(tmp_path, course, dict.fromkeys(names, b"stub 1"))
    (tmp_path / names[1]).write_bytes(b"work")
    for version in (b"stub 2", b"stub 3"):
        changes = write(tmp_path, course, dict.fromkeys(names, version))
        assert [(tmp_path / name).read_bytes() for name in names] == [b"work", b"work", version]
        assert changes.kept == names[:2]


@pytest.mark.parametrize(
    "name, text, message",
    [
        ("grader/theirs.py", "", "did not write it"),
        (".grader/secret", "", "holds secret cases"),
        (".kit.json", "[", "is damaged"),
        (".kit.json", '{"format": 99}', "has format 99"),
    ],
)
def test_a_folder_that_is_not_safe_to_write_is_refused(course, tmp_path, name, text, message):
    (tmp_path / name).parent.mkdir(exist_ok=True)
    (tmp_path / name).write_text(text)
    with pytest.raises(UsageError, match=message):
        KitFolder(tmp_path, course)


def test_the_courses_own_folder_is_refused(course, root):
    with pytest.raises(UsageError, match="holds the course"):
        KitFolder(root, course)
