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
from grader.views.failure_text import failure_lines

QUESTIONS = [1, 2, 3, 4, 5]

# Per question, each function's signature, its docstring and the body of its solution.
FUNCTIONS = {
    1: [
        (
            "search(x, seq)",
            "The first position at which `x` can go into the sorted list or tuple `seq`.",
            "return sum(item < x for item in seq)",
        )
    ],
    2: [
        (
            "unique_day(day, possible_birthdays)",
            "Whether exactly one of the (month, day) pairs has this day.",
            "return [pair[1] for pair in possible_birthdays].count(day) == 1",
        ),
        (
            "unique_month(month, possible_birthdays)",
            "Whether exactly one of the (month, day) pairs has this month.",
            "return [pair[0] for pair in possible_birthdays].count(month) == 1",
        ),
        (
            "contains_unique_day(month, possible_birthdays)",
            "Whether this month has a day that no other pair has.",
            "return any(unique_day(d, possible_birthdays) for m, d in possible_birthdays "
            "if m == month)",
        ),
    ],
    3: [
        (
            "remove_extras(lst)",
            "A list of the first occurrence of each item, in order.",
            "return list(dict.fromkeys(lst))",
        )
    ],
    4: [
        (
            "sort_age(lst)",
            "The (gender, age) pairs, oldest first. No two have the same age.",
            "return sorted(lst, key=lambda person: -person[1])",
        )
    ],
    5: [
        (
            "top_k(lst, k)",
            "The k greatest items, greatest first. `k` is from 0 to len(lst).",
            "return sorted(lst, reverse=True)[:k]",
        )
    ],
}

DEFINITIONS = """\
from hypothesis import strategies as st
from solutions.question1 import search
from solutions.question2 import contains_unique_day, unique_day, unique_month
from solutions.question3 import remove_extras
from solutions.question4 import sort_age
from solutions.question5 import top_k

from grader.authoring import Exercise

number = st.integers(-10, 10)
rising = st.lists(number, max_size=7, unique=True).map(sorted)
month = st.sampled_from(["May", "June", "July", "August"])
day = st.sampled_from(["14", "15", "16", "17", "18"])
birthdays = st.lists(st.tuples(month, day), min_size=1, max_size=7, unique=True).map(tuple)
person = st.tuples(st.sampled_from("MF"), st.integers(1, 60))
numbers = st.lists(st.integers(0, 9), min_size=1, max_size=9)


def exercise(solution, *arguments, inputs=None, **more):
    inputs = st.tuples(*arguments) if inputs is None else inputs
    hints = ["Try a small input on paper."]
    return Exercise(solution, inputs=inputs, hints=hints, may_change_arguments=True, **more)


EXERCISES = [
    exercise(search, number, rising | rising.map(tuple), always_try=[(1, []), (1, ())]),
    exercise(unique_day, day, birthdays),
    exercise(unique_month, month, birthdays),
    exercise(contains_unique_day, month, birthdays, needs=["question2.unique_day"]),
    exercise(remove_extras, st.lists(st.integers(0, 6), max_size=8), always_try=[([],)]),
    exercise(sort_age, st.lists(person, max_size=7, unique_by=lambda p: p[1]), always_try=[([],)]),
    exercise(
        top_k, inputs=numbers.flatmap(lambda xs: st.tuples(st.just(xs), st.integers(0, len(xs))))
    ),
]
"""


def write_course(folder):
    """An instructor's course in `folder`. Question N is module `questionN`, and homework `qN`."""
    files = {"exercises/questions.py": DEFINITIONS}
    files["course.toml"] = 'definitions = ["exercises.questions"]\n' + "".join(
        f'\n[homeworks.q{number}]\nexercises = ["question{number}"]\n' for number in QUESTIONS
    )
    for number, functions in FUNCTIONS.items():
        files[f"solutions/question{number}.py"] = "\n\n".join(
            f"def {head}:\n    {body}\n" for head, _, body in functions
        )
        files[f"assignments/question{number}.py"] = "\n\n".join(
            f'def {head}:\n    """{text}"""\n    raise NotImplementedError\n'
            for head, text, _ in functions
        )
    for name, text in files.items():
        path = Path(folder, name)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, encoding="utf-8")
    return Path(folder)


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
