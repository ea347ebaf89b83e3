"""The grader's own files: a bank's key, a full disk, and dev.py's options."""

import os
import subprocess
import sys
from types import ModuleType

import pytest

from grader.course.staff import definitions


@pytest.mark.parametrize(
    ("name", "text", "is_same"),
    [
        ("grader.bank.x", '"""Other."""\ndef f():\n    """Why."""\n    return (1)  # new\n', True),
        ("grader.bank.x", "def f():\n    return 2\n", False),
        ("own", "def f():\r\n    return 1\r\n", True),
        ("own", 'def f():\n    """An example is audited."""\n    return 1\n', False),
    ],
)
def test_a_banks_key_follows_what_could_change_it(tmp_path, name, text, is_same):
    def key_of(source):
        module = ModuleType(name)
        module.__file__ = tmp_path / "x.py"
        module.__file__.write_bytes(source.encode())
        return definitions._key({module})

    assert (key_of(text) == key_of("def f():\n    return 1\n")) is is_same


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs a device that is always full")
def test_a_full_disk_is_named(cli):
    done = cli("check", "reference", "--only", "accuracy", "--json", "/dev/full")
    assert done.returncode == 2 and "No space left on device: '/dev/full'" in done.stderr


@pytest.mark.parametrize(("option", "code"), [("--help", 0), ("--hlep", 2)])
def test_an_option_is_not_taken_for_a_workspace(root, tmp_path, option, code):
    done = subprocess.run(
        [sys.executable, root / "dev.py", "learn", option],
        cwd=tmp_path,
        env=os.environ | {"DEV_VENV": str(tmp_path / "venv")},
        capture_output=True,
        timeout=60,
    )
    assert done.returncode == code and b"usage:" in done.stdout + done.stderr
    assert not list(tmp_path.iterdir())
