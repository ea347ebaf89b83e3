"""Under a deadline for the whole submission, hangs cost only their own exercises."""

import math
import signal
import time
from types import SimpleNamespace

import pytest

from grader.course.course import Course
from grader.grading import time_slices
from grader.platforms import job
from grader.platforms.gradescope import Gradescope
from grader.platforms.platform import Plan
from grader.report import Result
from grader.runner import Runner
from tests.platforms.samples import spoilt

NAMES = [f"{name}_distance" for name in ("l1", "l2", "linf", "minkowski", "hamming")]


def scores_within(open_runner, seconds, folder, code):
    # The exercises' own limits are out of the way, so only the deadline can end a hang.
    (folder / "course.toml").write_text(
        f"[limits]\nsubmission_seconds = {seconds}\ncpu_factor = 100\n"
    )
    with open_runner(folder, only=NAMES) as runner:
        report = runner.grade(spoilt(folder, code))
    return [result.score for result in report.exercises], report


@pytest.mark.long
def test_right_exercises_after_hanging_ones_earn_their_points(open_runner, tmp_path):
    code = """
import time
def l1_distance(u, v):
    time.sleep(1000)
l2_distance = linf_distance = l1_distance

right_minkowski = minkowski_distance
def minkowski_distance(u, v, p):
    return l1_distance(u, v) if p == 1 else right_minkowski(u, v, p)
"""
    scores, report = scores_within(open_runner, 6, tmp_path, code)
    assert scores == [0, 0, 0, 10, 10]
    assert report.exercises[0].failures[0].call.startswith("l1_distance(")
    assert report.exercises[3].blocked_by == ["distances.l1_distance", "distances.linf_distance"]


def test_an_exercise_too_slow_for_its_first_turn_gets_another(open_runner, tmp_path):
    code = """
import time
right_l1, pauses = l1_distance, [0.6]
def l1_distance(u, v):
    time.sleep(pauses.pop() if pauses else 0)
    return right_l1(u, v)

right_minkowski = minkowski_distance
def minkowski_distance(u, v, p):
    return l1_distance(u, v) if p == 1 else right_minkowski(u, v, p)
"""
    scores, report = scores_within(open_runner, 20, tmp_path, code)
    assert scores == [10] * 5
    assert not any(result.credited or result.notes for result in report.exercises)


HANGS = 59  # as many as 540 s can carry beside one slow exercise


@pytest.mark.parametrize("turns_per_hang", [1, 2])
def test_a_slow_right_exercise_gets_more_time_than_the_hangs(turns_per_hang, course, monkeypatch):
    program = SimpleNamespace(deadline=540, slice_seconds=math.inf)
    clock = SimpleNamespace(now=0.0, monotonic=lambda: clock.now)
    monkeypatch.setattr(time_slices, "time", clock)
    exercises = course.selected[: HANGS + 1]
    slow, unsettled = exercises[-1], set()

    def mark(exercise):
        """The last exercise passes its main check in 1 s and the rest in 10 s; the others hang."""
        given = max(min(program.slice_seconds, program.deadline - clock.now), 0)
        clock.now += 0.01 + (min(given, 10) if exercise is slow else turns_per_hang * given)
        checks = {"main": exercise is slow and given >= 1, "rest": exercise is slow and given >= 10}
        (unsettled.discard if checks["rest"] else unsettled.add)(exercise.id)
        return Result(exercise.id, "passed" if checks["rest"] else "failed", 10, checks=checks)

    grading = SimpleNamespace(
        first_pass=lambda exercises: [],
        attempt_at=lambda key: SimpleNamespace(result=mark(course.exercises[key])),
        unsettled=unsettled,
        forget_unsettled=unsettled.clear,
    )
    results = time_slices.in_time_slices(grading, program, exercises)
    assert [result.score for result in results if result.id == slow.id] == [6, 10]


@pytest.mark.skipif(not hasattr(signal, "setitimer"), reason="the platforms run Linux")
def test_a_job_keeps_its_results_when_the_runner_overruns(tmp_path, root, monkeypatch):
    def overrun(runner, submission, on_result):
        first = runner.course.selected[:1]
        on_result(runner.refusal("", first).exercises[0]._replace(status="passed", failures=[]))
        time.sleep(1000)

    monkeypatch.setattr(Runner, "grade", overrun)
    monkeypatch.setattr(job, "_GRACE_SECONDS", 0)
    spoilt(tmp_path / "submission")
    plan = Plan("gradescope", 0.5, [], needs_isolation=False)
    report = job.grade(Course(root, only=NAMES), Gradescope(tmp_path), plan)
    assert [result.score for result in report.exercises] == [10, 0, 0, 0, 0]
