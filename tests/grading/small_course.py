"""An instructor's own course of five small questions, with no listed mistakes."""

from pathlib import Path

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
