"""Each bundle, set up and run by its own scripts in the platform's folders."""

import ast
import functools
import json
import os
import shutil
import stat
import subprocess
import sys
import zipfile

import pytest

from grader.bank.model import Bank
from grader.cli import main
from grader.course.banks import Banks
from grader.course.course import Course
from grader.failure import Failure, Kind
from grader.platforms.job import PLATFORMS
from grader.report import Report, Result
from tests.platforms import samples
from tests.platforms.hosts import HOSTS, denying, grades_in, strict_json
from tests.robustness import kit

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="the platforms run Linux")

L1, L2, MINKOWSKI, HAMMING = (
    f"distances.{name}_distance" for name in ("l1", "l2", "minkowski", "hamming")
)
COURSE = f"""
[homeworks.hw1]
exercises = {json.dumps([L1, L2, MINKOWSKI, HAMMING])}
points = {{ hamming_distance = 20 }}
"""
FULL_MARKS = {L1: 10, L2: 10, MINKOWSKI: 10, HAMMING: 20}


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    folder = tmp_path_factory.mktemp("course")
    (folder / "course.toml").write_text(COURSE)
    return folder


@pytest.fixture(scope="module")
def bundle(cli, home):
    def write(platform, out, *options):
        return cli("bundle", platform, "--homework", "hw1", "--out", out, *options, cwd=home)

    return write


@pytest.fixture(scope="module")
def host_of(bundle, runner, tmp_path_factory):
    if not runner.isolation.holds:
        pytest.skip("student code cannot be isolated on this machine")
    hosts = {}

    def host_of(platform, *options):
        if (platform, options) not in hosts:
            folder = tmp_path_factory.mktemp(platform)
            out = folder / HOSTS[platform].out
            written = bundle(platform, out, *options)
            assert written.returncode == 0, written.stderr
            hosts[platform, options] = HOSTS[platform](out, folder / "root")
        return hosts[platform, options]

    return host_of


@pytest.fixture(scope="module")
def uploads(tmp_path_factory):
    return samples.classroom(tmp_path_factory.mktemp("class") / "in")


@pytest.fixture(scope="module")
def rows_of(cli, home, uploads, tmp_path_factory):
    """What `grader grade` gives the uploads, on a public bundle's terms or a private one's."""

    @functools.cache
    def rows_of(is_public):
        folder = tmp_path_factory.mktemp("grades")
        (folder / "course.toml").write_text("prerequisite_credit = false\n" + COURSE)
        options = ["--course", folder, "--practice"] if is_public else ["--course", home]
        options += ["--homework", "hw1", "--out", folder / "out"]
        graded = cli("grade", uploads["empty"].parent, *options)
        assert graded.returncode == 1, graded.stderr  # because of the empty one
        return grades_in(folder / "out")

    return rows_of


@pytest.mark.parametrize("platform", HOSTS)
@pytest.mark.long
def test_scores_are_those_of_grader_grade(platform, host_of, uploads, rows_of, tmp_path):
    host = host_of(platform)
    scores = {name: host.grade(each) for name, each in uploads.items()}
    is_public = platform == "classroom50"
    assert scores["right"] == scores["notebook"] == scores["kit"] == FULL_MARKS
    assert scores["copies"] == FULL_MARKS
    assert scores["buggy"] == FULL_MARKS | {L1: 3, MINKOWSKI: 3 if is_public else 10}
    assert not any(scores["empty"].values())
    assert scores["untouched"] == dict.fromkeys(FULL_MARKS, 0)
    assert scores["hostile"] == dict.fromkeys(FULL_MARKS, 0) | {MINKOWSKI: 10}

    host.grade(kit.write(tmp_path, {"distances.py.txt": "def l1_distance(u, v): ...", "a.py": "1"}))
    assert host.first_words().strip().startswith("distances.py.txt was not read")

    rows = rows_of(is_public)
    assert (rows["kit"]["status"], rows["copies"]["status"]) == ("graded", "graded")
    assert scores == {name: host.expected_from(row) for name, row in rows.items()}


def test_check_chooses_the_code_that_grade_and_the_bundles_do(cli, home, uploads, tmp_path):
    for upload, points, used in [
        (uploads["kit"], 50, "kit/hw1.ipynb"),
        (uploads["copies"], 50, "distances-2.py"),
    ]:
        cli("check", upload, "--homework", "hw1", "--json", tmp_path / "report.json", cwd=home)
        report = strict_json(tmp_path / "report.json")
        assert (report["score"], [*report["files"].values()]) == (points, [used])


@pytest.mark.parametrize("guard", ["landlock", "jail"])
def test_student_code_reaches_neither_source_nor_results(guard, host_of, runner, tmp_path):
    if not (os.geteuid() == 0 if guard == "jail" else guard in runner.isolation.guards):
        pytest.skip("the jail needs root, and Landlock a recent kernel")
    host = host_of("gradescope")
    packed = host.root / "source" / "engine" / "grader" / "packed"
    readable = [packed / "solutions" / "distances.py", packed / "banks" / f"{L1}.bank"]
    writable = [host.results_path, host.results_path.with_name("new")]
    submission = samples.hostile(tmp_path, readable, writable)
    host.grade(submission, preexec_fn=denying(landlock=guard == "jail"))
    assert f"Guards: seccomp, {guard}." in host.process.stdout
    assert "breaches: []" in host.results["tests"][0]["output"]

    unconfined = {}
    exec((submission / "assignments" / "distances.py").read_text(), unconfined)
    assert len(unconfined["breaches"]()) == 4
    writable[1].unlink()


def test_without_isolation_there_is_no_score(host_of, tmp_path):
    submission, bare = samples.spoilt(tmp_path), denying(landlock=True, seccomp=True)
    for host in (host_of("gradescope"), host_of("prairielearn")):
        assert "--unsafe-no-isolation" in host.run(submission, preexec_fn=bare).stderr
        assert host.gave_no_score()

    unsafe = host_of("prairielearn", "--unsafe-no-isolation")
    assert unsafe.grade(submission, preexec_fn=bare) == FULL_MARKS
    assert "without isolation" in unsafe.results["message"]
    assert host_of("classroom50").grade(submission, preexec_fn=bare) == FULL_MARKS


@pytest.mark.parametrize("platform", HOSTS)
def test_a_damaged_bundle_gives_no_score(platform, host_of, tmp_path):
    host = host_of(platform)
    bank = next(host.root.rglob(f"{HAMMING}.bank"))
    whole = bank.read_bytes()
    bank.write_bytes(whole[:-9])
    try:
        process = host.run(samples.spoilt(tmp_path))
    finally:
        bank.write_bytes(whole)
    assert "damaged" in process.stderr and host.gave_no_score()


@pytest.mark.parametrize("platform", ["gradescope", "prairielearn"])
def test_students_see_no_secret_case(platform, host_of, course, tmp_path):
    practice = Banks(course)[course.exercises[L2]]
    seen = {repr(list(s[0])) for batch in practice.batches for case in batch.cases for s in case}
    memorised = f"""
right_l2 = l2_distance
def l2_distance(u, v):
    if repr([u, v]) not in {seen!r}:
        print("LEAK", u, v)
        raise ValueError(f"LEAK {{u}} {{v}}")
    return right_l2(u, v)
"""
    host = host_of(platform)
    assert host.grade(samples.spoilt(tmp_path, memorised))[L2] == 0
    assert "fails on a secret case" in host.shown_to_student()
    for text in (host.shown_to_student(), host.process.stdout, host.process.stderr):
        assert "LEAK" not in text and "l2_distance([" not in text
    assert ("LEAK" in json.dumps(host.results)) == (platform == "gradescope")


def test_secret_cases_that_gradescope_will_show_are_retired(tmp_path):
    (tmp_path / "course.toml").write_text("")

    def written(*options):
        out = tmp_path / "hw.zip"
        call = ["bundle", "gradescope", "--course", tmp_path, "--only", L1, "--out", out, *options]
        assert main(list(map(str, call))) == 0
        with zipfile.ZipFile(out) as archive:
            [bank] = (name for name in archive.namelist() if name.endswith(f"{L1}.bank"))
            return archive.read(bank), json.loads(archive.read("engine/bundle.json"))["is_final"]

    first, is_final = written()
    assert not is_final and written("--final") == (first, True)
    assert written()[0] != first

    failed = Result(L1, "failed", 10, failures=[Failure(Kind.WRONG, "f", "a check", secret=True)])
    for is_final, visibility in [(False, "hidden"), (True, "after_published")]:
        platform = PLATFORMS["gradescope"](tmp_path, is_final)
        platform.finish(Report([failed]))
        tests = strict_json(tmp_path / platform.results_file)["tests"]
        assert tests[-1]["visibility"] == visibility


def test_gradescope_results_are_valid_while_grading(host_of, tmp_path):
    host = host_of("gradescope")
    slow = (
        "\ndef hamming_distance(u, v):\n    import os, time\n    time.sleep(0.4)\n    os._exit(0)\n"
    )
    host.hand_in(samples.spoilt(tmp_path, slow))
    seen = set()
    with subprocess.Popen(host.command(), cwd=host.root, env=host.environment) as process:
        while process.poll() is None:
            if host.results_path.exists():
                results = strict_json(host.results_path)
                seen.add((sum(host.scores(results).values()), "incomplete" in results["output"]))
    assert (30, True) in seen
    assert "incomplete" not in strict_json(host.results_path)["output"]


def test_private_bundles_hold_the_official_bank_but_not_its_secret(host_of, home):
    for host in (host_of("gradescope"), host_of("prairielearn")):
        secret = (home / ".grader" / "secret").read_bytes().strip()
        files = [path for path in host.root.rglob("*") if path.is_file()]
        assert not any(secret in path.read_bytes() for path in files)
        official = Bank.load(home / ".grader" / "banks" / f"{L1}.bank")
        assert Bank.load(next(host.root.rglob(f"{L1}.bank"))).data == official.data


def function_bodies(source):
    """With the names left out, so that a copy under another name is found too."""
    functions = (n for n in ast.walk(ast.parse(source)) if isinstance(n, ast.FunctionDef))
    bodies = (ast.unparse(f.body[bool(ast.get_docstring(f)) :]) for f in functions)
    return {body for body in bodies if len(body) > 40}


def test_the_public_bundle_holds_no_solution_mistake_or_secret_case(host_of, root):
    private = [*root.glob("reference/**/*.py"), *root.glob("grader/exercises/*/*mistakes.py")]
    hidden = set().union(*(function_bodies(path.read_bytes()) for path in private))

    def leaks(folder):
        banks = [Bank.load(path) for path in folder.rglob("*.bank")]
        sources = [path.read_bytes() for path in folder.rglob("*.py")]
        sources += [source for bank in banks for source in bank.data["laws"].values()]
        has_secrets = any(batch.secret for bank in banks for batch in bank.batches)
        return any(hidden & function_bodies(source) for source in sources), has_secrets

    # Other exercises' banks carry other laws.
    for path in root.glob("grader/exercises/*/*laws.py"):
        assert not hidden & function_bodies(path.read_bytes())
    public = host_of("classroom50").bundle
    assert leaks(public) == (False, False)
    assert leaks(host_of("prairielearn").bundle) == (True, True)
    assert not [*public.rglob("*.pyc"), *public.rglob("exercises"), *public.rglob("solutions")]


def test_the_zip_is_private_and_its_scripts_can_run(host_of):
    path = host_of("gradescope").bundle
    assert stat.S_IMODE(path.stat().st_mode) == 0o600
    with zipfile.ZipFile(path) as archive:
        for name in ("setup.sh", "run_autograder"):
            assert archive.getinfo(name).external_attr >> 16 & 0o777 == 0o755
            assert b"\r" not in archive.read(name)


def test_writing_again_keeps_the_instructors_edits(bundle, host_of, tmp_path):
    out = shutil.copytree(host_of("prairielearn").bundle, tmp_path / "question")
    info = strict_json(out / "info.json") | {"title": "Distances"}
    info["externalGradingOptions"]["image"] = "course/image"
    (out / "info.json").write_text(json.dumps(info))
    (out / "question.html").write_text("mine")
    assert bundle("prairielearn", out, "--only", L1).returncode == 0
    assert strict_json(out / "info.json") == info
    assert (out / "question.html").read_text() == "mine"
    assert [path.name for path in out.rglob("*.bank")] == [f"{L1}.bank"]


def test_other_files_are_neither_overwritten_nor_published(bundle, host_of, tmp_path):
    private = host_of("prairielearn").bundle
    notes = tmp_path / "notes.txt"
    notes.write_text("mine")
    for platform, out in ("classroom50", private), ("classroom50", notes), ("gradescope", notes):
        refused = bundle(platform, out)
        assert refused.returncode == 2 and "--out" in refused.stderr
    assert notes.read_text() == "mine" and not (private / "autograder.py").exists()


def test_the_plan_follows_the_course_within_the_platforms_limits(tmp_path):
    from grader.commands.staff.bundle import plan_for
    from grader.errors import UsageError
    from grader.platforms.job import PLATFORMS

    def plans(settings):
        (tmp_path / "course.toml").write_text(settings)
        return [plan_for(kind(), Course(tmp_path), unsafe=False) for kind in PLATFORMS.values()]

    assert [plan.seconds for plan in plans("")] == [540, 540, 720]
    assert [plan.seconds for plan in plans("limits.submission_seconds = 900")] == [900, 540, 720]
    pinned = f"pytest=={pytest.__version__}"
    for kind, plan in zip(PLATFORMS.values(), plans('allow_imports = ["pytest", "sqlite3"]')):
        assert plan.requirements == [pinned]
        assert pinned in "".join(kind().instructions(plan))
    with pytest.raises(UsageError, match="no_such_package"):
        plans('allow_imports = ["no_such_package"]')
