"""What do lazy answers earn, and does a wrong answer always earn the same?

    python -m benchmarks.scores lazy
    python -m benchmarks.scores repeat [--runs 10] [--every 20] [--only NAME ...]

`repeat` grades a sample of the bugs and near misses in a kit, and then officially, each run under a
new secret. Run it beside other work to see that load changes nothing. All are model-written.
"""

import argparse
import tempfile
from collections import Counter
from pathlib import Path

from grader.course.banks import Banks
from grader.course.course import Course
from grader.course.staff.pack import pack
from grader.runner import Runner
from tests.submissions.samples import SUBMISSIONS, entries, graded, title


def lazy():
    scores = Counter()
    with Runner(Banks(Course(SUBMISSIONS)), search=False) as runner:
        for entry in entries("lazy"):
            result = graded(runner, entry)
            scores[result.score] += 1
            if result.score:
                print(result.score, entry["code"], [note.kind for note in result.notes], flush=True)
    print(f"Of {scores.total()} lazy answers:", *(f"{n} earn {s};" for s, n in scores.items()))
    return max(scores) <= 3 and scores[0] >= 0.9 * scores.total()


def scores_of(sample, course, official, search):
    with Runner(Banks(course, official=official), search=search) as runner:
        return [graded(runner, entry).score for entry in sample]


def repeat(runs, every, names):
    sample = [each for each in entries("bugs") + entries("near_misses") if "numpy" not in str(each)]
    chosen = {each.id for each in Course(SUBMISSIONS, only=names).selected}
    sample = [each for each in sample if each["exercise"] in chosen][::every]
    only = sorted({entry["exercise"] for entry in sample})
    with tempfile.TemporaryDirectory() as kit:
        for name, data in pack(Banks(Course(SUBMISSIONS, only=only)), with_solutions=False).items():
            Path(kit, name).parent.mkdir(parents=True, exist_ok=True)
            Path(kit, name).write_bytes(data)
        rows = [scores_of(sample, Course(Path(kit, "grader", "packed")), False, True)]
    for run in range(runs):
        with tempfile.TemporaryDirectory() as folder:  # a new course has a new secret
            rows.append(scores_of(sample, Course(Path(folder), only=only), True, run % 2 == 0))
    varying = [(entry, each) for entry, each in zip(sample, zip(*rows)) if len(set(each)) > 1]
    for entry, each in varying:
        print(title(entry), each)
    print(f"{len(sample) - len(varying)} of {len(sample)} score the same in a kit and {runs} runs.")
    print("Their scores:", sorted(Counter(rows[0]).items()))
    return not varying


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("what", choices=["lazy", "repeat"])
    parser.add_argument("--runs", type=int, default=10)
    parser.add_argument("--every", type=int, default=20, help="take one answer in this many")
    parser.add_argument("--only", nargs="+", default=[], help="the exercises to sample")
    options = parser.parse_args()
    holds = lazy() if options.what == "lazy" else repeat(options.runs, options.every, options.only)
    raise SystemExit(not holds)


if __name__ == "__main__":
    main()
