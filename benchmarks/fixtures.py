"""Grade the model-written solutions and bugs in tests/submissions, on one or more seeds.

    python -m benchmarks.fixtures [--seeds 10] [--only knn] [--list] [--record]

`--list` prints each bug beside its diagnosis, for judging whether the diagnosis is true.
`--record` stores today's diagnoses beside the bugs, where the tests compare them.
"""

import argparse
import json
import re
from collections import Counter
from functools import partial

from grader.course.banks import Banks
from grader.course.course import Course
from grader.parallel import in_parallel
from grader.runner import Runner
from tests.submissions.samples import (
    RIGHT,
    SUBMISSIONS,
    answered,
    diagnoses,
    entries,
    graded,
    title,
)


def graded_on(seed, course, variants, bugs):
    with Runner(Banks(course, seed), search=False) as runner:
        right = [
            runner.grade(
                SUBMISSIONS / name, [course.exercises[key] for key in answered(course, name)]
            ).score
            for name in RIGHT
        ]
        failed = [each for each in variants if graded(runner, each).status != "passed"]
        return seed, right, failed, [graded(runner, bug) for bug in bugs]


def record(bug, result):
    path = SUBMISSIONS / "bugs" / f"{result.module}.toml"
    line = f"diagnoses = {json.dumps(diagnoses(result), ensure_ascii=False)}\n"
    code = f"code = '''\n{bug['code']}'''"
    pattern = f"(diagnoses = .*\n)?{re.escape(code)}"
    path.write_text(re.sub(pattern, lambda _: line + code, path.read_text("utf-8")), "utf-8")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=1)
    parser.add_argument("--only", default="", help="part of an exercise's id")
    parser.add_argument("--list", action="store_true")
    parser.add_argument("--record", action="store_true")
    options = parser.parse_args()
    variants, bugs = (
        [entry for entry in entries(folder) if options.only in entry["exercise"]]
        for folder in ("variants", "bugs")
    )
    scores = []
    work = partial(graded_on, course=Course(SUBMISSIONS), variants=variants, bugs=bugs)
    for seed, right, failed, results in in_parallel(work, range(options.seeds)):
        scores.append([result.score for result in results])
        total, named = Counter(bug["kind"] for bug in bugs), Counter()
        for bug, result in zip(bugs, results):
            said = diagnoses(result)
            named[bug["kind"]] += bool(said)
            if options.list or result.status == "passed":
                verdict = "MISSED" if result.status == "passed" else " | ".join(said) or "NONE"
                print(f"{bug['kind']} {title(bug)}\n    {verdict}")
            if options.record and seed == 0 and said != bug.get("diagnoses"):
                record(bug, result)
        for variant in failed:
            print(f"FALSE FAILURE {title(variant)}")
        caught = sum(result.status == "failed" for result in results)
        diagnosed = ", ".join(f"{named[kind]} of {total[kind]} {kind}" for kind in total)
        print(f"seed {seed}: right {right}; caught {caught} of {len(bugs)}; diagnosed {diagnosed}")
    for bug, by_seed in zip(bugs, zip(*scores)):
        if len(set(by_seed)) > 1:
            print(f"score varies {by_seed}: {title(bug)}")


if __name__ == "__main__":
    main()
