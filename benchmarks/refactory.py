"""Grade real students' code, the Refactory data, as an instructor's own course.

    python -m benchmarks.refactory DATA.zip [--questions 1 3 5] [--every 10] [--right] [--list]

The data is `data.zip` of github.com/githubhuyang/refactory (Hu, Ahmed, Mechtaev, Leong and
Roychoudhury, ASE 2019). The course lists no mistakes. The data's code runs only in the sandbox.
"""

import argparse
import tempfile
import zipfile
from collections import Counter
from pathlib import Path

from benchmarks.evidence import Meter, summary
from grader.course.banks import Banks
from grader.course.course import Course
from grader.runner import Runner
from grader.submission.files import Files
from grader.views.text import failure_lines
from tests.grading.small_course import QUESTIONS, write_course


def submissions(data, question, kind):
    """{name: the text of questionN.py}, for `kind` "wrong", "correct" or "reference".

    What the original course gave every student, `global.py`, goes at the end.
    """
    folder = f"data/question_{question}/code"
    with zipfile.ZipFile(data) as archive:
        names = sorted(archive.namelist())
        given = archive.read(f"{folder}/global.py") if f"{folder}/global.py" in names else b""
        return {
            Path(name).stem: archive.read(name) + b"\n\n" + given + b"\n"
            for name in names
            if name.startswith(f"{folder}/{kind}/") and name.endswith(".py")
        }


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--questions", type=int, nargs="+", default=QUESTIONS, choices=QUESTIONS)
    parser.add_argument("--every", type=int, default=1, help="take every Nth submission")
    parser.add_argument("--right", action="store_true", help="grade the right submissions")
    parser.add_argument("--list", action="store_true", help="print each message")
    parser.add_argument("--course", type=Path, help="write the course here, and keep it")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        course, everything = Course(write_course(options.course or scratch)), []
        with Runner(Banks(course), search=not options.right) as runner:
            runner.require_isolation()
            for question in options.questions:
                everything += grade(runner, question, options)
    if everything:
        print(summary("together", everything))


def grade(runner, question, options):
    """Print one question's figures, and return what was measured of each wrong function."""
    module, counts, measured = f"question{question}", Counter(), []
    exercises = [each for each in runner.course.selected if each.module == module]
    found = submissions(options.data, question, "correct" if options.right else "wrong")
    for code in submissions(options.data, question, "reference").values():
        report = runner.grade(Files.of({f"{module}.py": code}), exercises)
        print(f"{module}: the data's own solution scores {report.score} of {report.max_score}")
    with Meter(runner.course) as meter:
        for name, code in list(found.items())[:: options.every]:
            meter.latest.clear()
            for result in runner.grade(Files.of({f"{module}.py": code}), exercises).exercises:
                counts[result.status] += 1
                if result.status != "failed":
                    continue
                text = "\n".join(failure_lines(result.failures[0]))
                if result.id in meter.latest:
                    measured.append(meter.latest[result.id]._replace(failure=result.failures[0]))
                    text = measured[-1].text()
                if options.list:
                    print(f"## {name}", code.decode().rstrip(), text, sep="\n")
    print(f"{module}: functions by status: {dict(counts)}")
    if measured:
        print(summary(module, measured))
    return measured


if __name__ == "__main__":
    main()
