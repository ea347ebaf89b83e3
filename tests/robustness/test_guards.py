"""The guards stop every probe, and every probe succeeds without them."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest

from grader.errors import UsageError
from grader.sandbox.launcher import Sandbox
from tests.robustness import probing
from tests.robustness.kit import RIGHT, doing, grade, scores

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="the guards exist on Linux only")

NOBODY = 65534
WHERE = "import os, sys; assert sys.version_info >= (3, 11); print(os.path.dirname(os.__file__))"


def need_root():
    if os.geteuid():
        pytest.skip("needs root")


def need_landlock():
    from grader.worker import landlock

    if landlock.version() < landlock.MINIMUM_VERSION:
        pytest.skip("needs Landlock 3")


def as_user(user):
    if user == "root":
        need_root()
    if user == "root" or os.geteuid():
        return {}
    return {"user": NOBODY, "group": NOBODY, "extra_groups": []}


def python_for(identity):
    """An interpreter that this user can start, and its standard library."""
    for python in (os.path.realpath(sys.executable), "/usr/bin/python3"):
        try:
            found = subprocess.check_output([python, "-S", "-c", WHERE], text=True, **identity)
        except (OSError, subprocess.CalledProcessError):
            continue
        return os.path.realpath(python), Path(found.strip())
    pytest.skip("no Python 3.11 that an ordinary user can start")


@pytest.fixture(scope="module")
def probe(root):
    """Installs the project where everyone can read it, and runs the probes there."""
    base = Path(tempfile.mkdtemp())
    base.chmod(0o755)
    shutil.copy(probing.__file__, base)

    def install(user, place):
        python, library = python_for(as_user(user))
        packages = home = base / f"{user}-{place}"
        if place == "site-packages":  # in the standard library's folder, as pyenv and conda have it
            packages = home / "lib" / library.name / "site-packages"
        if not home.exists():
            for name in ("grader", "reference"):
                shutil.copytree(root / name, packages / name, ignore=lambda *_: {"exercises"})
            if place == "site-packages":
                (home / "bin").mkdir()
                shutil.copy(python, home / "bin" / "python3")
                for entry in [*library.iterdir(), *library.parent.glob("libpython*")]:
                    link = home / "lib" / entry.relative_to(library.parent)
                    if not link.exists():
                        link.symlink_to(entry)
        return (python if place == "checkout" else home / "bin" / "python3"), packages

    def run(user, place, before=(), **options):
        python, packages = install(user, place)
        targets = tempfile.mkdtemp(dir=base)
        identity = as_user(user)
        os.chown(targets, identity.get("user", -1), -1)
        command = [
            *before,
            python,
            "-S",
            base / "probing.py",
            packages,
            targets,
            json.dumps(options),
        ]
        output = subprocess.check_output(command, env={}, cwd=base, timeout=120, **identity)
        return json.loads(output)

    yield run
    shutil.rmtree(base)


@pytest.mark.parametrize("place", ["checkout", "site-packages"])
@pytest.mark.parametrize(
    ("user", "guard"), [("root", "landlock"), ("ordinary", "landlock"), ("root", "jail")]
)
def test_the_guards_stop_every_probe(probe, user, guard, place):
    if guard == "landlock":
        need_landlock()
    assert probe(user, place, landlock=guard == "landlock") == {
        "succeeded": list(probing.ALLOWED),
        "guards": ["seccomp", guard],
        "gaps": [],
    }


@pytest.mark.parametrize("place", ["checkout", "site-packages"])
@pytest.mark.parametrize("user", ["root", "ordinary"])
def test_every_probe_succeeds_unguarded(probe, user, place):
    found = probe(user, place, confine=False)
    assert found["succeeded"] == [*probing.FORBIDDEN, *probing.ALLOWED]
    for breach in ("metrics.py", "secret", "scratch folder", "socket", "grader", "process"):
        assert any(gap.startswith("student code") and gap.endswith(breach) for gap in found["gaps"])


def test_without_the_kernels_guards_no_probe_changes_a_file_or_starts_anything(probe):
    found = probe("ordinary", "checkout", fork=False)
    harmless = ["arrange a signal", "reach the grader's limits", "set the grader's priority"]
    assert found["succeeded"] == [*harmless, *probing.ALLOWED]
    assert found["gaps"] and not found["guards"]


def test_an_ordinary_user_without_landlock_is_not_called_isolated(probe):
    found = probe("ordinary", "checkout", landlock=False)
    assert found["succeeded"] == list(probing.ALLOWED)
    assert found["guards"] == ["seccomp"]
    assert "no Landlock" in found["gaps"][0]


def test_root_that_cannot_build_a_jail_still_runs_but_is_not_called_isolated(probe):
    if not (setpriv := shutil.which("setpriv")):
        pytest.skip("needs setpriv")
    found = probe("root", "checkout", [setpriv, "--bounding-set=-sys_chroot"], landlock=False)
    assert set(probing.ALLOWED) <= set(found["succeeded"])
    assert found["guards"] == ["seccomp"]
    assert "no Landlock" in found["gaps"][0]


@pytest.mark.parametrize("guard", ["landlock", "jail", None])
def test_a_real_bank_is_closed_and_the_report_says_so(open_runner, small, guard):
    {"landlock": need_landlock, "jail": need_root, None: bool}[guard]()
    exercise = small.course.find_one("accuracy")
    assert small.banks[exercise].size
    sandbox = Sandbox(confine=bool(guard), landlock=guard == "landlock")
    with open_runner(small.course, sandbox=sandbox) as runner:
        report = grade(runner, doing(f"open({str(small.banks.path(exercise))!r}).close()"))
    assert scores(report) == ((0, 10) if guard else (10, 10))
    assert report.isolated is bool(guard)


def test_without_guards_own_code_is_checked_and_other_peoples_is_refused(forkless):
    assert grade(forkless, RIGHT).score == 20
    with pytest.raises(UsageError, match=r"Linux container.*--unsafe-no-isolation"):
        forkless.require_isolation()
