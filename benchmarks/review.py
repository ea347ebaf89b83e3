"""How far five comments reach in a real class, and whether copying is noted by mistake.

    python -m benchmarks.review DATA.zip FOLDER [--questions 1 3 5] [--right]

Grades the Refactory data (see benchmarks/refactory.py) with `grader grade`, and keeps the results
in FOLDER, where the groups can be read. A second run reuses them.
"""

import argparse
import csv
import re
from pathlib import Path

from benchmarks.refactory import submissions
from grader import cli
from tests.grading.small_course import write_course

COMMENTS = 5


def grade(options, question):
    kind = "correct" if options.right else "wrong"
    work, out = (options.folder / f"{part}-{kind}-{question}" for part in ("class", "results"))
    for name, code in submissions(options.data, question, kind).items():
        (work / name).mkdir(parents=True, exist_ok=True)
        (work / name / f"question{question}.py").write_bytes(code)
    arguments = ["grade", work, "--out", out, "--course", options.folder / "course"]
    cli.main([*map(str, arguments), "--homework", f"q{question}", "--jobs", "1"])
    return out


def figures(out):
    with open(out / "grades.csv", newline="", encoding="utf-8") as file:
        rows = list(csv.DictReader(file))
    failing = {row["student"] for row in rows if row["score"] != row["max_score"]}
    pages = "".join(path.read_text("utf-8") for path in out.glob("staff/exercises/*.html"))
    sections = pages.split('<section class="group"')[1:]
    groups = sorted((set(re.findall("<bdi>(.*?)</bdi>", each)) for each in sections), key=len)
    reached = set().union(*groups[-COMMENTS:])
    notes = [
        sum(text in row["note"] for row in rows) for text in ("solutions' own", "Identical code")
    ]
    return (
        f"{len(rows)} submissions, {len(failing)} lose points, {len(groups)} groups; "
        f"{COMMENTS} comments reach {len(reached)} ({len(reached) / len(rows):.0%}); "
        f"in no group: {len(failing.difference(*groups))}; "
        f"noted as the solutions' code: {notes[0]}, as identical: {notes[1]}"
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--questions", type=int, nargs="+", default=[1, 3, 5])
    parser.add_argument("--right", action="store_true", help="grade the right submissions")
    options = parser.parse_args()
    write_course(options.folder / "course")
    results = {question: grade(options, question) for question in options.questions}
    for question, out in results.items():
        print(f"Question {question}: {figures(out)}")


if __name__ == "__main__":
    main()
