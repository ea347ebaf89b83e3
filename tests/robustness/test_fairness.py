"""Exercises are independent, slow code is paid for once, and a busy machine changes no score."""

import os
import signal
import subprocess
import sys
import tracemalloc

import pytest

from grader.course.course import Course
from grader.feedback.render import call_text
from grader.sandbox.budget import Budget, Usage
from grader.sandbox.launcher import Sandbox
from grader.sandbox.worker import Worker
from grader.submission.files import Files
from grader.views.reader import Reader
from grader.views.text import failure_lines, report_text
from grader.worker.location import Location
from tests.robustness.kit import (
    ACCURACY,
    COURSE,
    ERROR_RATE,
    RIGHT,
    SPIN,
    case,
    doing,
    grade,
    scores,
    verify,
    write,
)

BURN = """import time
def burn(seconds):
    end = time.process_time() + seconds
    while time.process_time() < end: pass
"""


def course_with(small, folder, settings):
    write(folder, {"course.toml": f'definitions = ["small_course"]\n{settings}'})
    write(folder, {"small_course.py": (COURSE / "small_course.py").read_bytes()})
    return Course(folder)


@pytest.fixture
def stops(monkeypatch):
    """The limit, in seconds, of each worker that had to be stopped."""
    limits, stop = [], Worker.stop

    def noting(worker, *arguments, **options):
        limits.append(worker._budget.seconds)
        stop(worker, *arguments, **options)

    monkeypatch.setattr(Worker, "stop", noting)
    return limits


def test_an_endless_statement_is_paid_for_once(small, stops):
    assert scores(grade(small, f"{SPIN}\n{RIGHT}")) == (10, 10)
    assert stops == [0.5]


def test_an_endless_function_gets_one_budget_after_a_short_try(small, stops):
    assert scores(grade(small, doing(SPIN))) == (0, 10)
    assert stops[:2] == [0.5 / 8, 0.5] and sum(stops) < 2 * 0.5


@pytest.mark.parametrize("slow", ["burn(0.1)", "pass"])
def test_a_statement_that_may_be_long_is_left_out_for_a_pass_that_does_not_need_it(small, slow):
    # Each exercise is right only if the training has left its mark, or has not, as it expects.
    source = (
        f"{BURN}RATE = 1 / 10\ndef train():\n    RATE; {slow}; open('mark', 'w')\n    return 1\n"
    )
    source += "w = train()\nimport os\n" + doing("assert os.path.exists('mark')")
    header = ERROR_RATE.splitlines(keepends=True)[0]
    for check in ("assert RATE and not os.path.exists('mark')", "assert w == 1"):
        changed = source.replace(header, f"{header}    {check}\n")
        assert scores(grade(small, changed)) == (10, 10)
    assert scores(grade(small, changed.replace("w == 1", "not os.listdir()"), "error_rate")) == (
        10,
    )


@pytest.mark.parametrize(
    ("prepare", "use"),
    [
        ("Store.table[0] = 1", "if not Store.table: return -1"),
        ("burn.is_warm = True", "if not hasattr(burn, 'is_warm') or not burn.is_warm: return -1"),
        ("getattr(Store, 'tab' + 'le')[0] = 1", "if not vars(Store).get('table'): return -1"),
        ("globals()['LATE'] = 1", "if not globals().get('LATE'): return -1"),
        (
            "import sys; sys.setrecursionlimit(1234)",
            "import sys; 1 / (sys.getrecursionlimit() == 1234)",
        ),
        ("open('weights', 'w').close()", "open('weights').close()"),
    ],
)
def test_a_slow_statement_is_not_skipped_at_a_right_answers_cost(small, prepare, use):
    source = (
        f"{BURN}class Store:\n    table = {{}}\ndef train():\n    burn(0.05); {prepare}\ntrain()\n"
    )
    source += ACCURACY + ERROR_RATE.replace(":\n", f":\n    {use}\n")
    assert scores(grade(small, source)) == (10, 10)


@pytest.mark.parametrize(("factor", "score"), [(1, 10), (2, 5)])
def test_a_slow_statement_that_feeds_a_needed_variable_is_kept(
    open_runner, small, tmp_path, factor, score
):
    source = f"{BURN}{ACCURACY}TABLE = {{}}\npairs = burn(0.05) or [(0, {factor})]\n"
    source += "TABLE.update(pairs)\n" + ERROR_RATE.replace(
        "return", "return TABLE.get(0, 3 - %d) *"
    )
    with open_runner(course_with(small, tmp_path, "partial_credit = true"), search=False) as runner:
        assert scores(grade(runner, source % factor)) == (10, score)


def test_a_long_chain_of_top_level_statements_costs_nothing(small):
    chain = "".join(f"x{n + 1} = x{n} + accuracy([1], [1])\n" for n in range(3000))
    assert scores(grade(small, f"{RIGHT}x0 = 0\n{chain}")) == (10, 10)


def test_skipping_a_slow_statement_invents_no_error(small):
    source = f"{BURN}{RIGHT}results = burn(0.05) or [1]\nprint(results[0])\n"
    verify(grade(small, source), case("", 10, 10))


def test_an_unseeded_generator_repeats_too(small):
    source = doing("random.seed(); return random.Random().random()", "import random")
    first, second = (grade(small, source).exercises[0].failures[0].got for _ in range(2))
    assert first == second


PREDICT_PROBA = "def predict_proba(w, x): return sigmoid(w[0] * x[0] + w[1] * x[1])\n"


@pytest.mark.parametrize(("credit", "score", "hangs"), [("true", 10, 1), ("false", 0, 2)])
def test_an_endless_prerequisite_is_named(
    open_runner, small, tmp_path, stops, credit, score, hangs
):
    source = f"def sigmoid(z):\n    {SPIN}\n{PREDICT_PROBA}"
    with open_runner(course_with(small, tmp_path, f"prerequisite_credit = {credit}")) as runner:
        report = grade(runner, {"logistic.py": source}, "logistic")
    assert (scores(report), stops.count(0.5)) == ((0, score), hangs)
    assert report.exercises[1].blocked_by == ["logistic.sigmoid"]
    assert "never ends" in report_text(report)


@pytest.mark.parametrize(("runner", "asks"), [("small", 6000), ("forkless", 600)])
def test_reaching_a_substitute_is_not_the_students_time(runner, asks, request):
    # On its own function this takes a tenth of the limit, and on a substitute several limits.
    source = f"""def sigmoid(z): return 0.25
def predict_proba(w, x):
    z = w[0] * x[0] + w[1] * x[1]
    for step in range({asks}):
        sigmoid(z + step * 1e-7)
    return sigmoid(z)
"""
    report = grade(request.getfixturevalue(runner), {"logistic.py": source}, "logistic")
    assert scores(report) == (0, 10)


def test_an_endless_loop_over_a_substitute_has_the_usual_limit():
    budget = Budget(15, 0.0, 0.0, per_step=False)
    for tenths in range(1, 1000):  # nearly all of its time goes to asking and answering
        half = Usage(tenths / 20, 0.0)
        if reason := budget.exceeded(half, half, "the first case", 0.1):
            break
    assert reason == "time" and 15 <= tenths / 10 < 16


def test_an_endless_call_is_located_while_it_still_runs(runner):
    class Seen(BaseException):
        pass

    def on_slow(exercise, location):
        raise Seen(exercise, location)

    files = Files.of({"logistic.py": b"def fit_logistic(X, y):\n    while True: pass"})
    with pytest.raises(Seen) as seen:
        runner.grade(files, runner.course.find("fit_logistic"), on_slow=on_slow)
    assert seen.value.args == ("logistic.fit_logistic", Location("logistic.py", line=2))


@pytest.fixture
def killing(monkeypatch):
    """Has the system kill a worker just before each of the next requests of some kind."""

    def arm(kind, times, victim=lambda worker: worker):
        left, request = [times], Worker.request

        def kill_first(worker, shape, *message):
            if message[0] == kind and left[0] and victim(worker):
                left[0] -= 1
                os.kill(victim(worker)._pid, signal.SIGKILL)
            return request(worker, shape, *message)

        monkeypatch.setattr(Worker, "request", kill_first)
        return left

    return arm


@pytest.mark.parametrize("runner", ["small", "forkless"])
@pytest.mark.parametrize("moment", ["compile", "load", "run"])
def test_a_worker_that_is_killed_from_outside_is_retried(runner, moment, killing, request):
    runner = request.getfixturevalue(runner)
    left = killing(moment, 2)
    source = f"# {moment}, {id(runner)}\n{RIGHT}print('top')"
    verify(grade(runner, source), case(source, 10, 10))
    assert left == [0]


def test_a_worker_that_is_always_killed_gives_an_error_and_no_score(small, killing):
    killing("run", 100)
    report = grade(small, RIGHT)
    assert report.score is None and {result.status for result in report.exercises} == {"error"}


def test_a_killed_solution_process_costs_no_credit(small, killing):
    left = killing("run", 1, lambda worker: worker.partner)
    report = grade(
        small, {"logistic.py": f"def sigmoid(z): return 0.25\n{PREDICT_PROBA}"}, "logistic"
    )
    assert (scores(report), left) == ((0, 10), [0])


def test_top_level_code_has_its_own_budget(small):
    source = BURN + "burn(0.3)\nburn(0.3)\nleft = [0.3]\n" + doing("left and burn(left.pop())")
    verify(grade(small, source), case(source, 10, 10))


@pytest.fixture(scope="module")
def impatient(open_runner, small, tmp_path_factory):
    settings = "[limits]\ntop_level_seconds = 0.05"
    with open_runner(course_with(small, tmp_path_factory.mktemp("course"), settings)) as runner:
        yield runner


@pytest.mark.parametrize("statement", [SPIN, "burn(0.025)"])
def test_many_slow_statements_cost_nothing_and_spare_the_settings(impatient, stops, statement):
    deep = "import sys\nsys.setrecursionlimit(5000)\ndef down(n):\n    return n and down(n - 1)"
    report = grade(impatient, BURN + f"{statement}\n" * 100 + doing("down(3000)", deep))
    assert scores(report) == (10, 10)
    assert len(stops) <= 4


def test_forged_progress_cannot_prolong_loading(impatient):
    source = """import gc
[server] = [each for each in gc.get_objects() if type(each).__name__ == 'Server']
def accuracy(y_true, y_pred): pass
for accuracy in iter(int, 1): server.progress[1] += 1
"""
    report = grade(impatient, source, "accuracy")
    assert "Its top-level code took more than 0.5 s in all." in report_text(report)


@pytest.mark.parametrize("runner", ["small", "forkless"])
def test_what_one_exercise_leaves_does_not_reach_the_next(runner, request):
    spoil = "seen.append(1); math.pi = builtins.spoilt = 3; os.environ['A'] = 'a'; open('a', 'w')"
    spoil += "; os.makedirs('b', 0, exist_ok=True)"
    check = "assert (seen, os.listdir()) == ([], []) and math.pi != 3 and 'A' not in os.environ"
    header, answer = ERROR_RATE.splitlines(keepends=True)
    source = doing(spoil.replace(", 0,", ", 0o500,"), "import builtins, math, os\nseen = []")
    source += f"{header}    {check} and not hasattr(builtins, 'spoilt')\n{answer}"
    assert scores(grade(request.getfixturevalue(runner), source)) == (10, 10)


@pytest.mark.parametrize(
    ("top", "leave", "use"),
    [
        ("", "global left; left = 1", "left"),
        ("", "accuracy.left = 1", "accuracy.left"),
        ("import math", "math.left = 1", "math.left"),
        ("import math", "setattr(math, 'left', 1)", "math.left"),
        ("import math\nclass A:\n def f(self): math.left = 1", "A().f()", "math.left"),
        ("import sys", "sys.path.append('left')", "sys.path.index('left')"),
        ("import decimal as d", "d.setcontext(d.Context(5))", "1 / (d.getcontext().prec == 5)"),
        ("", "open('left', 'w').close()", "open('left').close()"),
    ],
)
def test_what_one_exercise_leaves_does_not_help_the_next(small, top, leave, use):
    header, answer = ERROR_RATE.splitlines(keepends=True)
    assert scores(grade(small, f"{doing(leave, top)}{header}    {use}\n{answer}")) == (10, 0)


@pytest.mark.parametrize("end", ["", "if __name__ == '__main__':\n    print(accuracy([1], [1]))"])
def test_right_answers_are_confirmed_in_one_worker(small, monkeypatch, end):
    started, worker = [], Sandbox.worker
    monkeypatch.setattr(Sandbox, "worker", lambda *a: started.append(a) or worker(*a))
    assert scores(grade(small, RIGHT + end)) == (10, 10)
    assert len(started) == 1 and not small.sandbox.latest.is_running


def test_chance_and_hash_order_repeat(open_runner, small):
    source = doing("return random.random() + hash('a') % 1000", "import random")
    with open_runner(small.course, search=False) as other:
        first, second = (grade(runner, source, "accuracy") for runner in (small, other))
    assert first == second and first.score == 0


def test_printing_200_mb_keeps_memory_flat(small):
    flood = "while lines: print(lines.pop()); sys.stdout.write(LINE); os.write(1, BYTES)"
    top = "import os, sys\nLINE = 'x' * 10**6; BYTES = LINE.encode(); lines = [LINE] * 200"
    grade(small, doing("return -1"))  # so that imports and banks are not counted
    tracemalloc.start()
    try:
        right, wrong = (grade(small, doing(body, top)) for body in (flood, f"{flood}\nreturn -1"))
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert peak < 2 << 20
    assert (scores(right), scores(wrong)) == ((10, 10), (0, 10))  # in workers of 256 MB
    assert wrong.exercises[0].failures[0].printed == "x" * 600


def test_only_the_failing_calls_output_is_shown(small):
    report = grade(small, doing("print(y_true)\nif len(y_true) == 3: return -1", "print('top')"))
    [failure] = report.exercises[0].failures
    assert failure.call.startswith(f"accuracy({failure.printed.strip()}, ")


@pytest.mark.skipif(sys.platform != "linux", reason="needs sched_setaffinity")
def test_the_score_is_the_same_on_saturated_cores(open_runner, small):
    # It needs half its budget of CPU, and with the others on its core, several budgets of waiting.
    source = BURN + "left = [0.25]\n" + doing("left and burn(left.pop())")
    source += ERROR_RATE.replace("!=", "==")
    quiet = grade(small, source)
    cores = os.sched_getaffinity(0)
    few = sorted(cores)[:2]
    spin = "import time\nend = time.time() + 30\nwhile time.time() < end: pass"
    hogs = []
    try:
        os.sched_setaffinity(0, few)
        with open_runner(small.course, search=False) as runner:
            hogs += (subprocess.Popen([sys.executable, "-Sc", spin]) for _ in range(8 * len(few)))
            busy = grade(runner, source)
    finally:
        os.sched_setaffinity(0, cores)
        for hog in hogs:
            hog.kill()
            hog.wait()
    assert scores(busy) == (10, 0) and busy == quiet


def test_an_exercise_worth_nothing_is_graded_like_any_other(open_runner, small, tmp_path):
    with open_runner(course_with(small, tmp_path, "[points]\naccuracy = 0")) as runner:
        report = grade(runner, doing("return -1"))
    assert (report.score, report.max_score, report.exit_code) == (10, 10, 1)


def test_a_failing_call_can_be_pasted(small):
    source = doing("if len(y_true) > 2: return -1")
    [failure] = grade(small, source).exercises[0].failures
    namespace = {}
    exec(source, namespace)
    assert eval(failure.call, namespace) == -1
    rows = ([1] * 5000, [0] * 5000)
    long_call = call_text(small.course.find_one("accuracy"), [(rows, {}, "", "", 0)])
    reader = Reader()
    reader.wants_all = True
    shown = failure_lines(failure._replace(call=long_call), reader)[1].split(maxsplit=1)[1]
    assert eval(shown, {"accuracy": lambda *arguments: arguments}) == rows


@pytest.mark.parametrize("encoding", ["ascii", "cp1252"])
def test_the_locale_changes_no_score(small, cli, tmp_path, encoding):
    write(tmp_path, ACCURACY + "# 正解率\ndef error_rate(a, b):\n    print('誤り率')")
    locale = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    environment = os.environ | locale | {"PYTHONIOENCODING": encoding}
    done = cli("check", tmp_path, "--course", COURSE, "--only", "metrics", env=environment)
    assert "Score: 10 of 20" in done.stdout and "\\u8aa4" in done.stdout


@pytest.mark.parametrize("guard", ["landlock", "jail", "no fork"])
def test_numpy_values_count_where_the_course_allows_them(open_runner, small, tmp_path, guard):
    pytest.importorskip("numpy")
    if guard == "jail" and (sys.platform != "linux" or os.geteuid()):
        pytest.skip("needs root on Linux")
    course = course_with(small, tmp_path, 'allow_imports = ["numpy"]')
    options = {"fork": False} if guard == "no fork" else {"landlock": guard == "landlock"}
    top = "import numpy as np\n"
    threshold = top + "def apply_threshold(scores, tau):\n    return (np.array(scores) >= tau)"
    metrics = f"""{top}import pandas
def accuracy(a, b):
    np.random.default_rng(0).random(), np.linalg.solve(np.eye(2), np.ones(2)), np.fft.fft([1])
    return np.mean(np.equal(a, b))
def error_rate(a, b):
    return np.float32(np.mean(np.not_equal(a, b)))
"""
    with open_runner(course, sandbox=Sandbox(["numpy"], **options)) as runner:
        allowed = "only the standard library, numpy and your own files"
        verify(grade(runner, metrics), case(metrics, 10, 10, allowed))
        if guard != "landlock":
            return
        for ending in ("", ".astype(int)", ".ravel().view(np.uint8)"):
            assert grade(runner, {"imbalance.py": threshold + ending}, "imbalance").score == 10
        column = grade(runner, {"imbalance.py": threshold + "[:, None]"}, "imbalance")
        assert column.score == 5 and column.exercises[0].failures[0].got.startswith("[[")
