"""An interrupted grader leaves nothing behind, and two graders can share a cache."""

import contextlib
import json
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

from grader.bank.model import Bank
from tests.robustness.kit import COURSE, RIGHT, SPIN, doing, write

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")

FORKLESS = """import functools, sys
from grader import runner
runner.Sandbox = functools.partial(runner.Sandbox, fork=False)
from grader.cli import main
sys.exit(main())"""


@pytest.fixture
def start(root, small, tmp_path):
    """Starts `grader check`, with a temporary folder of its own, as a terminal would."""
    started = []
    (tmp_path / "tmp").mkdir()

    def run(*arguments, program=("-m", "grader"), **environment):
        command = [sys.executable, *program, "check", tmp_path / "in", *arguments]
        environment = os.environ | {"TMPDIR": str(tmp_path / "tmp")} | environment
        pipe = subprocess.PIPE
        options = {"stdout": pipe, "stderr": pipe, "text": True, "start_new_session": True}
        restore = signal.signal(signal.SIGINT, signal.default_int_handler)  # not inherited ignored
        started.append(subprocess.Popen(command, cwd=root, env=environment, **options))
        signal.signal(signal.SIGINT, restore)
        return started[-1]

    yield run
    for process in started:
        for pid in living(process):
            os.kill(pid, signal.SIGKILL)
        process.communicate()


def living(grader):
    """The processes of the session that this grader leads."""
    found = []
    for path in Path("/proc").glob("[0-9]*"):
        with contextlib.suppress(OSError):
            if os.getsid(int(path.name)) == grader.pid and (path / "cmdline").read_bytes():
                found.append(int(path.name))
    return found


def wait_for(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def patient_course(folder):
    settings = 'definitions = ["small_course"]\n[limits]\ncpu_factor = 400'
    definitions = (COURSE / "small_course.py").read_bytes()
    return write(folder / "course", {"course.toml": settings, "small_course.py": definitions})


@pytest.mark.parametrize("fork", [True, False])
@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGKILL], ids=["Ctrl-C", "SIGKILL"])
def test_an_interrupted_grader_leaves_no_worker_and_no_file(start, tmp_path, number, fork):
    stubborn = "signal.signal(signal.SIGINT, signal.SIG_IGN)\nopen('running', 'w').close()\n"
    write(tmp_path, {"in/metrics.py": doing(stubborn + SPIN, "import signal"), "out/a.json": "old"})
    arguments = ["--course", patient_course(tmp_path), "--only", "accuracy"]
    program = ("-m", "grader") if fork else ("-c", FORKLESS)
    grader = start(*arguments, "--json", tmp_path / "out" / "a.json", program=program)
    wait_for(lambda: list(tmp_path.glob("tmp/*/jail/scratch/running")))
    assert len(living(grader)) == (3 if fork else 2)
    (os.killpg if number == signal.SIGINT else os.kill)(grader.pid, number)
    output, errors = grader.communicate(timeout=60)
    assert not output and "Traceback" not in errors
    assert grader.returncode == (130 if number == signal.SIGINT else -9)
    wait_for(lambda: not living(grader))
    assert [path.read_text() for path in (tmp_path / "out").iterdir()] == ["old"]
    if fork or number == signal.SIGINT:  # otherwise no process is left to remove the scratch folder
        assert not list((tmp_path / "tmp").iterdir())


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGKILL], ids=["Ctrl-C", "SIGKILL"])
def test_an_interrupted_build_leaves_only_whole_banks(start, root, tmp_path, number):
    write(tmp_path, {"in/metrics.py": (root / "reference" / "metrics.py").read_bytes()})
    grader = start("--only", "metrics", GRADER_CACHE=str(tmp_path / "cache"))
    wait_for(lambda: list(tmp_path.glob("cache/banks/*.bank")))
    (os.killpg if number == signal.SIGINT else os.kill)(grader.pid, number)
    assert "Traceback" not in grader.communicate(timeout=60)[1]
    wait_for(lambda: not living(grader))
    assert all(Bank.load(path).size for path in (tmp_path / "cache" / "banks").iterdir())
    assert not list((tmp_path / "tmp").iterdir())


def test_a_suspended_grader_does_not_take_its_worker_for_a_sleeper(start, tmp_path):
    wait = "if first: first.pop(); open('running', 'w').close(); time.sleep(0.3)"
    # The reply is more than the channel holds, so the worker waits until the grader reads on.
    wait += "; sys._getframe(3).f_locals['console'].debugger_calls.add(('x' * 10**6, 0, 1))"
    write(tmp_path, {"in/metrics.py": doing(wait, "import sys, time\nfirst = [1]")})
    grader = start("--course", COURSE, "--only", "accuracy")
    wait_for(lambda: list(tmp_path.glob("tmp/*/jail/scratch/running")))
    time.sleep(0.1)
    grader.send_signal(signal.SIGSTOP)
    time.sleep(1.8)
    grader.send_signal(signal.SIGCONT)
    assert grader.communicate(timeout=60)[0].startswith("Score: 10 of 10")


def test_two_graders_fill_one_cache_at_once(start, tmp_path):
    write(tmp_path, {"in/metrics.py": RIGHT})
    outputs = [tmp_path / "a.json", tmp_path / "b.json"]
    arguments = ["--course", COURSE, "--only", "metrics", "--json"]
    graders = [start(*arguments, out, GRADER_CACHE=str(tmp_path / "cache")) for out in outputs]
    assert [grader.wait(timeout=120) for grader in graders] == [0, 0]
    first, second = (json.loads(path.read_text()) for path in outputs)
    assert first == second and first["score"] == 20
    banks = sorted(Bank.load(path).id for path in (tmp_path / "cache" / "banks").iterdir())
    assert banks == ["metrics.accuracy", "metrics.error_rate"]


def test_work_that_is_called_off_ends_while_large_results_are_on_their_way():
    code = """from grader.parallel import in_parallel
for _ in range(4):
    results = in_parallel(bytes, [5_000_000] * 50, 2)
    next(results)
    results.close()
"""
    subprocess.run([sys.executable, "-c", code], timeout=60, check=True)


def test_a_right_submission_needs_one_worker_with_the_self_test(open_runner, small):
    with open_runner(small.course) as runner:
        tested = runner.sandbox.latest
        assert runner.check({"metrics.py": RIGHT}, "metrics").exit_code == 0
        assert runner.sandbox.latest is tested
        runner.check({"metrics.py": RIGHT}, "metrics")
        assert runner.sandbox.latest is not tested


@pytest.mark.parametrize(("words", "status"), [(["list"], 0), (["hint", "?"], 2), (["-h"], 0)])
def test_the_quick_exit_loses_no_output_status_or_cleaning(root, words, status):
    script = """import atexit, sys
from grader import cli
main = cli.main
cli.main = lambda: atexit.register(print, 'cleaned', file=sys.stderr) and main()
sys.exit(cli.program())"""
    command, buffered = [sys.executable, "-c", script, *words], {"PYTHONUNBUFFERED": ""}
    done = subprocess.run(command, cwd=root, env=os.environ | buffered, capture_output=True)
    assert done.returncode == status and b"cleaned" in done.stderr
    assert bool(done.stdout) == (status == 0)
