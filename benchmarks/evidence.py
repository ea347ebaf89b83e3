"""How many wrong answers get a diagnosis, a place or a kind of input, and at what cost.

    python -m benchmarks.evidence [FOLDER] [--every 10] [--unlisted] [--list]

FOLDER holds bugs in the format of tests/submissions/bugs, which is the default. `--unlisted` hides
the diagnoses, as if the course listed no mistakes. `--list` prints each bug beside its message.

A place counts only if its change also passes the cases of another seed, and a kind of input only
if it holds of that seed's failures too.
"""

import argparse
import contextlib
import copy
import statistics
import tomllib
from collections import Counter
from pathlib import Path
from typing import NamedTuple
from unittest import mock

from benchmarks.timing import cpu_used
from grader.course.banks import Banks
from grader.course.course import Course
from grader.failure import Failure
from grader.feedback import conditions, evidence
from grader.feedback.inspector import Inspector
from grader.feedback.places import Fix
from grader.grading.run import ExerciseRun
from grader.runner import Runner
from grader.sandbox.budget import cpu_seconds
from grader.sandbox.worker import Worker
from grader.views.text import failure_lines
from grader.workloop.hints import change_lines
from tests.submissions.samples import SUBMISSIONS, graded, title

FRESH_SEED = 1


class Measured(NamedTuple):
    failure: Failure
    fix: Fix | None
    place_holds: bool
    condition_holds: bool
    seconds: float

    @property
    def is_explained(self):
        return bool(self.failure.diagnosis or self.place_holds or self.condition_holds)

    def text(self):
        lines = failure_lines(self.failure)
        lines += (line.lead + line.text for line in (change_lines(self.fix) if self.fix else ()))
        if self.fix and not self.place_holds:
            lines.append("  THE CHANGE FAILS ON THE FRESH SEED")
        if self.failure.only_when:
            verdict = "" if self.condition_holds else "FALSE ON THE FRESH SEED: "
            lines.append(f"  [{verdict}{self.failure.only_when}]")
        if not self.is_explained:
            lines.append("  NOTHING OF THE THREE")
        return "\n".join([*lines, f"  [{self.seconds * 1000:.0f} ms]"])


class Meter:
    """Within a `with`, `latest` has what was measured of each exercise's first failure."""

    def __init__(self, course, unlisted=False):
        self.latest = {}
        self._fresh = Banks(course, FRESH_SEED)
        self._unlisted = unlisted
        self._with_evidence = evidence.with_evidence
        self._patch = mock.patch.object(evidence, "with_evidence", self._measure)

    def __enter__(self):
        self._patch.start()
        return self

    def __exit__(self, *exception):
        self._patch.stop()

    def _measure(self, shown, explainer, *more):
        exercise, run = explainer.exercise, explainer.run
        if self._unlisted:
            shown = shown._replace(failure=shown.failure._replace(diagnosis=None, mistake=""))
        in_workers, close = [], Worker.close

        def closing(worker):
            in_workers.append(cpu_seconds(worker._pid) if worker.is_running else 0)
            close(worker)

        with mock.patch.object(Worker, "close", closing):
            started = cpu_used()
            failure, fix = self._with_evidence(shown, explainer, *more)
            seconds = cpu_used() - started + sum(in_workers)
        bank, check = self._fresh[exercise], shown.checked.batch.check
        batches = [each for each in bank.batches if each.check in (check, bank.checks[0])]
        place_holds = bool(fix) and passes_with(fix, run, bank, batches)
        condition_holds = False
        if failure.only_when:
            condition = conditions.condition_of(exercise, run, shown.checked)
            is_of_all = failure.only_when.startswith("It ")
            condition_holds = all(
                not each.stop
                and all(map(condition.holds, conditions.failing_arguments(exercise, each)))
                for each in ExerciseRun(bank, run.open_session, run.seconds).checked
                if is_of_all or each.batch.check == check
            )
        measured = Measured(failure, fix, place_holds, condition_holds, seconds)
        self.latest.setdefault(exercise.id, measured)
        return failure, fix


def passes_with(fix, run, bank, batches):
    run = copy.copy(run)
    run.bank = bank
    with contextlib.closing(Inspector(run, [], True, 1, None)) as inspector:
        return len(inspector.confirm(fix.sources, batches, [])) == len(batches)


def summary(name, measured):
    counts = Counter()
    for each in measured:
        failure = each.failure
        counts["diagnosis"] += bool(failure.diagnosis)
        counts["place"] += each.place_holds
        counts["only_when"] += each.condition_holds
        counts["any of the three"] += each.is_explained
        counts["place lost on the fresh seed"] += bool(each.fix) and not each.place_holds
        counts["only_when lost"] += bool(failure.only_when) and not each.condition_holds
    seconds = [each.seconds for each in measured] or [0]
    shares = (f"{key} {count} ({count / len(measured):.1%})" for key, count in counts.items())
    return (
        f"{name}: {len(measured)} wrong; {', '.join(shares)}; CPU seconds: median "
        f"{statistics.median(seconds):.3f}, mean {statistics.mean(seconds):.3f}, "
        f"most {max(seconds):.2f}"
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, nargs="?", default=SUBMISSIONS / "bugs")
    parser.add_argument("--every", type=int, default=1, help="take every Nth bug")
    parser.add_argument("--unlisted", action="store_true")
    parser.add_argument("--list", action="store_true")
    options = parser.parse_args()
    files = (tomllib.loads(p.read_text("utf-8")) for p in sorted(options.folder.glob("*.toml")))
    bugs = [bug for file in files for table in file.values() for bug in table][:: options.every]
    course, measured = Course(SUBMISSIONS), []
    with Runner(Banks(course)) as runner, Meter(course, options.unlisted) as meter:
        for number, bug in enumerate(bugs):
            meter.latest.clear()
            result = graded(runner, bug)
            if found := meter.latest.get(result.id):
                measured.append(found._replace(failure=result.failures[0]))
            if options.list or not found:
                message = measured[-1].text() if found else f"NO CALL FAILS: {result.status}"
                print(f"## {number} {title(bug)}", bug["code"].rstrip(), message, sep="\n")
    print(summary(options.folder.name, measured))


if __name__ == "__main__":
    main()
