"""Grade the model-written solutions and bugs in tests/submissions, on one or more seeds.

    python -m benchmarks.fixtures [--seeds 10] [--sets held_out] [--list]

`--list` prints each bug beside its diagnosis, for judging whether the diagnosis is true.
"""

import argparse
import sys
import tomllib
from collections import Counter
from functools import partial
from pathlib import Path

from grader.course.banks import Banks
from grader.course.course import Course
from grader.parallel import in_parallel
from grader.runner import Runner
from grader.submission.files import Files

SUBMISSIONS = Path(__file__).resolve().parent.parent / "tests" / "submissions"
RIGHT = ["plain_loops", "contrary", "quick"]


def entries(folder):
    files = [
        tomllib.loads(p.read_text("utf-8")) for p in sorted(SUBMISSIONS.glob(f"{folder}/*.toml"))
    ]
    found = [entry for file in files for tables in file.values() for entry in tables]
    return [entry for entry in found if sys.version_info < tuple(entry.get("right_from", [4]))]


def graded(runner, bug):
    """The result of the bug's exercise, with the bug added to a right solution."""
    files = {path.name: path.read_bytes() for path in (SUBMISSIONS / RIGHT[0]).glob("*.py")}
    exercise = runner.course.exercises[bug["exercise"]]
    files[f"{exercise.module}.py"] += b"\n\n" + bug["code"].encode()
    return runner.grade(Files.of(files), [exercise]).exercises[0]


def graded_on(seed, course, wrong):
    with Runner(Banks(course, seed)) as runner:
        right = [runner.grade(SUBMISSIONS / name).score for name in RIGHT]
        failed = [v for v in entries("variants") if graded(runner, v).status != "passed"]
        return seed, right, failed, [graded(runner, bug) for bug in wrong]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=1)
    parser.add_argument("--sets", nargs="+", default=["bugs", "held_out", "pitfalls", "unseen"])
    parser.add_argument("--list", action="store_true")
    options = parser.parse_args()
    course, wrong = Course(SUBMISSIONS), [bug for name in options.sets for bug in entries(name)]
    scores = []
    work = partial(graded_on, course=course, wrong=wrong)
    for seed, right, failed, results in in_parallel(work, range(options.seeds)):
        scores.append([result.score for result in results])
        total, named = Counter(bug["kind"] for bug in wrong), Counter()
        for number, (bug, result) in enumerate(zip(wrong, results)):
            sentences = dict.fromkeys(each.diagnosis for each in result.failures if each.diagnosis)
            named[bug["kind"]] += bool(sentences)
            if options.list or result.status == "passed":
                verdict = "MISSED" if result.status == "passed" else " | ".join(sentences) or "NONE"
                print(f"{number} {bug['kind']} {bug['exercise']}: {bug['what']}\n    {verdict}")
        for variant in failed:
            print(f"FALSE FAILURE {variant['exercise']}: {variant['what']}")
        caught = sum(result.status == "failed" for result in results)
        diagnosed = ", ".join(f"{named[kind]} of {total[kind]} {kind}" for kind in total)
        print(f"seed {seed}: right {right}; caught {caught} of {len(wrong)}; diagnosed {diagnosed}")
    for bug, by_seed in zip(wrong, zip(*scores)):
        if len(set(by_seed)) > 1:
            print(f"score varies {by_seed}: {bug['exercise']}: {bug['what']}")


if __name__ == "__main__":
    main()
