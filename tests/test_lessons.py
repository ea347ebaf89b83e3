"""What students read must be true: the stubs' and lessons' examples run on the solutions."""

import ast
import doctest
import importlib
import inspect
import re
import runpy
import shutil
import subprocess
import sys
import types
from pathlib import Path

import pytest

from grader.exercises import MODULES
from grader.handout.lessons import lessons_for
from tests.submissions.samples import answered

ROOT = Path(__file__).parent.parent
LESSONS = ROOT / "docs" / "lessons"
PAGES = sorted(LESSONS.glob("*.md"))
EXAMPLE = re.compile(r"```python\n(.*?)```\n\n```text\n(.*?)```", re.DOTALL)


def lesson(module):
    return (LESSONS / f"{module}.md").read_text(encoding="utf-8")


def stub_tree(module):
    return ast.parse((ROOT / "assignments" / f"{module}.py").read_text(encoding="ascii"))


def exercises(module):
    kinds = ast.FunctionDef | ast.ClassDef
    return [node.name for node in stub_tree(module).body if isinstance(node, kinds)]


def find(package, module, name):
    return getattr(importlib.import_module(f"{package}.{module}"), name)


def imports(tree):
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield "." * node.level + (node.module or "")


def parameters(function):
    """Names and defaults, without the keyword-only options that a solution may add."""
    found = inspect.signature(function).parameters.values()
    return [(p.name, p.default) for p in found if p.kind is not p.KEYWORD_ONLY]


EXERCISES = [(module, name) for module in MODULES for name in exercises(module)]


def solve(monkeypatch, modules):
    """Stand in for `assignments`, with these modules' exercises solved and nothing else there."""
    solved = {
        module: types.SimpleNamespace(
            **{name: find("reference", module, name) for name in exercises(module)}
        )
        for module in modules
    }
    monkeypatch.setitem(sys.modules, "assignments", types.SimpleNamespace(**solved))
    for module in MODULES:
        monkeypatch.setitem(sys.modules, f"assignments.{module}", solved.get(module))


def test_the_stubs_are_the_courses_exercises_in_order(course):
    assert [(each.module, each.name) for each in course.selected] == EXERCISES


@pytest.mark.parametrize("module", MODULES)
def test_stubs_hold_only_a_docstring_and_a_raise(module):
    tree = stub_tree(module)
    assert set(imports(tree)) <= {"collections.abc", "typing"}
    for function in ast.walk(tree):
        if isinstance(function, ast.FunctionDef):
            assert ast.get_docstring(function)
            assert list(map(ast.unparse, function.body[1:])) == ["raise NotImplementedError"]


@pytest.mark.parametrize(("module", "name"), EXERCISES)
def test_stub_has_the_solutions_signature(module, name):
    stub, solution = find("assignments", module, name), find("reference", module, name)
    assert parameters(stub) == parameters(solution)
    for method in ["fit", "predict"] if inspect.isclass(stub) else []:
        assert parameters(getattr(stub, method)) == parameters(getattr(solution, method))


@pytest.mark.parametrize(("module", "name"), EXERCISES)
def test_stub_example_is_right(module, name):
    text, names = find("assignments", module, name).__doc__, {name: find("reference", module, name)}
    example = doctest.DocTestParser().get_doctest(text, names, name, None, 0)
    result = doctest.DocTestRunner(verbose=False).run(example)
    assert result.attempted > 0
    assert result.failed == 0


@pytest.mark.parametrize("module", MODULES)
def test_lesson_examples_print_what_is_shown_using_only_the_work_so_far(
    module, monkeypatch, capsys
):
    examples = EXAMPLE.findall(lesson(module))
    assert len(examples) == lesson(module).count("```python") > 0
    solve(monkeypatch, MODULES[: MODULES.index(module) + 1])
    for code, shown in examples:
        packages = {name.partition(".")[0] for name in imports(ast.parse(code))}
        assert packages - sys.stdlib_module_names == ({"assignments"} if packages else set())
        exec(code, {})
        assert capsys.readouterr().out == shown


@pytest.mark.parametrize("style", ["plain_loops", "contrary"])
def test_examples_hold_for_other_right_answers(style, course, tmp_path):
    """In a folder like the students' kit, with other methods, tie-breaks and return types."""
    shutil.copytree(ROOT / "tests" / "submissions" / style, tmp_path / "assignments")
    has = [course.exercises[key] for key in answered(course, style)]
    lacks = {name for _, name in EXERCISES} - {each.name for each in has}
    examples = [
        (code, shown)
        for module in dict.fromkeys(each.module for each in has)
        for code, shown in EXAMPLE.findall(lesson(module))
        if lacks.isdisjoint(re.findall(r"\w+", code))
    ]
    program = [
        "import builtins, doctest, sys; sys.path.append('assignments')",
        "print, builtins.print = print, lambda *_, **__: None",  # mute only the submission's prints
    ]
    program += [code for code, _ in examples]
    for module, name in ((each.module, each.name) for each in has):
        text = find("assignments", module, name).__doc__
        program += [
            f"from assignments.{module} import {name}",
            f"doctest.run_docstring_examples({text!r}, dict({name}={name}, print=print))",
        ]
    (tmp_path / "example.py").write_text("\n".join(program), encoding="utf-8")
    run = subprocess.run(
        [sys.executable, "-S", "-E", "example.py"], cwd=tmp_path, capture_output=True, text=True
    )
    assert run.returncode == 0, run.stderr
    assert run.stdout == "".join(shown for _, shown in examples)


@pytest.mark.parametrize("module", MODULES)
def test_a_lesson_names_each_of_its_exercises_and_says_how_to_grade_them(module):
    assert set(exercises(module)) <= set(re.findall(r"\w+", lesson(module)))
    assert f"grader check --only {module}" in lesson(module)


def test_links_stay_in_the_folder_and_reach_every_file():
    text = "".join(page.read_text(encoding="utf-8") for page in PAGES)
    files = {path.relative_to(LESSONS).as_posix() for path in LESSONS.rglob("*.*")}
    assert set(re.findall(r"\]\((.*?)\)", text)) == files - {"README.md"}


def math_faults(text):
    """What GitHub would spoil: unlike Jupyter, it reads the Markdown first and the math after."""
    text = re.sub(r"(?s)```.*?```|`.*?`", "code", text)
    display = r"(?<=\n\n)\$\$\n([^-+#>=\s].*)\n\$\$(?=\n\n)"
    inline = r"(?<![^\s(])\$([^\s$](?:[^$\n]*[^\s$])?)\$(?![\w$])"
    prose = re.sub(display, "", text)
    formulas = re.findall(display, text) + re.findall(inline, prose)
    # Escapes, emphasis, table cells, HTML, links, and a macro that GitHub bars.
    spoilt = r"\\[^a-zA-Z]|\*|(?<![a-zA-Z0-9])_|\||[<>&]|\]\(|\\operatorname"
    unrendered = r"(?ms)^#[^\n]*|<details>.*?</details>|\[[^]\n]*\]\([^)]*\)"
    return [
        *(each for each in formulas if re.search(spoilt, each)),
        *(each for each in formulas if each.count("{") != each.count("}")),
        *(each for each in re.findall(unrendered, prose) if "$" in each),
        *re.findall(r".*[$ΣΠ∂ᵢⱼ].*", re.sub(inline, "", prose)),
    ]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_formulas_are_typeset_in_the_form_that_github_and_jupyter_share(page):
    assert math_faults(page.read_text(encoding="utf-8")) == []


@pytest.mark.parametrize(
    "text",
    [
        *(r"$a \, b$", "$a * b$", r"$\hat{y}_i$", "$P(1 | x)$", "$a<b$", r"$\frac{a}{b$", "Σ xᵢ"),
        *("$ a $", "x$a$", "$k$th", "text\n$$\na\n$$\n\n", "\n\n$$\n- a\n$$\n\n", "## Why $k$"),
        *("<details><summary>Is $k$ odd?</summary></details>", "[the $k$ nearest](knn.md)"),
    ],
)
def test_a_formula_that_github_would_spoil_is_found(text):
    assert math_faults(text)


def test_each_claim_is_pointed_to_from_one_earlier_lesson():
    earlier = "".join(map(lesson, MODULES[: MODULES.index("claims")]))
    pointers = re.findall(r"> \*\*Prove it.*\n(?:> .*\n)*", earlier)
    assert all("(claims.md)" in pointer for pointer in pointers)
    assert sorted(re.findall(r"`(\w+)`", "".join(pointers))) == sorted(exercises("claims"))


def test_a_kit_of_one_module_has_no_dead_link_and_nothing_for_instructors(course):
    files = lessons_for(course, ["linear"]).files
    text = "".join(data.decode() for name, data in files.items() if name.endswith(".md"))
    assert "least_squares_is_fooled" in text and "instructor" not in text.lower()
    assert {f"docs/lessons/{link}" for link in re.findall(r"\]\((.*?)\)", text)} <= set(files)


def test_the_tuned_classifiers_task_comes_before_its_tolerances():
    text = find("assignments", "classifiers", "TunedLogisticClassifier").__doc__
    assert text.index("`fit` learns") < text.index(">>>") < text.index("within 0.01")


def test_edit_distance_table_is_right():
    edit_distance = find("reference", "distances", "edit_distance")
    rows = re.findall(r"^\| \*\*.*", lesson("distances"), re.MULTILINE)
    assert [list(map(int, re.findall(r"\d", row))) for row in rows] == [
        [edit_distance("BOT"[:i], "ROBOT"[:j]) for j in range(6)] for i in range(4)
    ]


@pytest.mark.parametrize("module", ["logistic", "knn", "classifiers"])
def test_lessons_copy_the_t_shirt_table_faithfully(module):
    table = {}
    exec("\n".join(re.findall(r"^(?:medium|large) \+?= .*", lesson(module), re.MULTILINE)), table)
    X, y = find("reference", "datasets", "t_shirts")()
    assert [(row, size) for size in ("medium", "large") for row in table[size]] == list(zip(X, y))


def test_the_pipeline_example_shows_what_tuning_buys(capsys):
    runpy.run_path(str(ROOT / "examples" / "pipeline.py"), run_name="__main__")
    table = re.findall(r"^(\w.{19})((?: +\d\.\d{3}){5})$", capsys.readouterr().out, re.MULTILINE)
    metrics = ["accuracy", "specificity", "recall", "precision", "f1"]
    report = {name.strip(): dict(zip(metrics, map(float, row.split()))) for name, row in table}
    assert len(report) == 5
    assert report["always 0"]["accuracy"] > 0.9
    assert report["always 0"]["recall"] == 0
    assert report["logistic, for F1"]["f1"] > report["logistic, untuned"]["f1"]
    assert report["logistic, for recall"]["recall"] > report["logistic, for F1"]["recall"]
    assert report["logistic, for recall"]["specificity"] == pytest.approx(0.8, abs=0.06)
