"""What runs in Jupyter is graded as it ran, and top-level code costs no points."""

import ast
import json
import sys

import pytest

from grader.views.reader import STAFF
from grader.worker.magics import as_python
from grader.worker.parsing import Broken, statements
from tests.robustness.kit import (
    ERROR_RATE,
    RIGHT,
    WRONG,
    case,
    doing,
    exported,
    grade,
    notebook,
    scores,
    verify,
)

RATIO = "def _ratio(a, b):\n    return a / b\nratio = _ratio\n"
WORK = "def accuracy(t, p):\n    return ratio(sum(map(int.__eq__, t, p)), len(t))\n" + ERROR_RATE
SET_UP = 'KIT = ".."\nif "get_ipython" in globals():\n    import os\n    1 / 0\n'

# Each is right. They are graded as a notebook, and as Jupyter and Colab export it.
CELLS = {
    "a builtin rebound": (RIGHT, "sum = 0\nfor len in range(3):\n    sum += len"),
    "a builtin rebound above": ("zip = 10001", RIGHT),
    "a builtin that is passed on": (doing("list(map(abs, y_true))"), "abs = 0.5"),
    "a builtin for a helper": ("def fold(xs, f):\n    return use(xs, g=f)",
                               "use = lambda xs, g: g(xs)",
                               doing("assert fold([1], sum) == fold([1], len)"), "sum = len = 0"),
    "a builtin that is picked": ("def pick(n):\n    return [max if n else min, abs]",
                                 doing("f = pick(1)[0]; f(1, 2)"), "max = 0"),
    "a builtin's name for functions": (doing("dict[1](2)\nfor f in list: f(2)"),
                                       "dict = {1: abs}\nlist = [abs]"),
    "data for a helper": ("def cap(f, x, top):\n    return f(x, top)",
                          doing("assert cap(min, 9, max) == 5"), "max = 5\nmin = 0"),
    "a helper rebound": (RATIO, WORK, "ratio = accuracy([1], [1])"),
    "a helper that is passed on": ("def one():\n    return 1\ndef use(f):\n    return f()",
                                   doing("use(one)"), "one = [1.0]"),
    "a helper deleted": (RATIO, WORK, "del ratio"),
    "a module rebound": ("import math", doing("math.sqrt(4)"), "math = 95"),
    "an imported function rebound": ("from math import *", doing("log(2)"), "log = []"),
    "a builtin's name for data": (doing("assert min(9, max) + dict.get(1) == 7"),
                                  "max = 5\ndict = {1: 2}"),
    "a helper's name for its result": ("def table():\n    return [1]\ntable = table()",
                                       doing("assert table[0]")),
    "%run": ("%run -i ../lib/shared.py", doing("_ratio(1, 2)")),
    "%%writefile": ("%%writefile helpers.py\n" + RATIO, "import helpers",
                    "def ratio(a, b):\n    return helpers.ratio(a, b)\n" + WORK),
    "%%writefile binds no name": (RIGHT, "%%writefile old.py\n" + WRONG),
    "%%writefile of a wrong module": (RIGHT, "%%writefile metrics.py\n" + WRONG + ERROR_RATE),
    "%%writefile of the only copy": ("%%writefile metrics.py\n" + RIGHT, "!python metrics.py"),
    "%%writefile of the better copy": (WRONG, "%%writefile answers.py\n" + RIGHT),
    "%%writefile in parts": ("%%writefile metrics.py\n" + RATIO,
                             "%%writefile -a metrics.py\n" + WORK),
    "%%writefile of data": ("%%writefile rows.csv\nlabel, 1 2\n", RIGHT),
    "%%capture over %%time": ("%%capture\n%%time\n" + RIGHT,),
    "%%timeit keeps no name": (RIGHT, "%%timeit -n 1\n" + WRONG, "%%capture\n%%timeit\n" + WRONG),
    "%%prun keeps its names": (WRONG, "%%prun\n" + RIGHT),
    "%prun": ("%prun two = 2", doing("assert two == 2")),
    "%time": ("%time two = 2", doing("assert two == 2")),
    "LaTeX in a text cell": (("markdown", "Find\n$\\underset{w}{\\min}$ of\nit."), RIGHT,
                             ("markdown", "## Part 2")),
    "code in a text cell below": (RIGHT, ("markdown", f"C:\\Users\n{WRONG}")),
    "the main guard": ('if __name__ == "__main__":\n    import math\n    N = 4',
                       doing("math.sqrt(N)")),
    "cells run out of order": ("E = math.exp(1)", "import math", doing("assert E > 2")),
    "the kit's own cells": (SET_UP + "from grader import check", RIGHT, "check(accuracy)",
                            "r = check('metrics')\nassert r.score == 20", "%%lab\n" + WRONG,
                            "import grader.labs as labs\nx, y = labs.load()\nprint(x + y)"),
    "a check of the student's own": ("from grader import check", "def check(n):\n    return n",
                                     "N = check(3)", doing("assert N == 3")),
}  # fmt: skip


@pytest.mark.parametrize("tool", ["notebook", "Jupyter", "Colab"])
@pytest.mark.parametrize("name", CELLS)
def test_right_cells_get_full_marks_in_silence(small, name, tool):
    cells = CELLS[name]
    is_notebook = tool == "notebook"
    files = {"hw.ipynb": notebook(*cells)} if is_notebook else {"hw.py": exported(cells, tool)}
    report = grade(small, files | {"shared.py": RATIO})
    assert (scores(report), report.problems, report.review) == ((10, 10), [], [])


def with_cell(cell):
    data = json.loads(notebook(RIGHT))
    return {"metrics.ipynb": json.dumps(data | {"cells": [cell, *data["cells"]]})}


CONFLICT = "<<<<<<< HEAD\n    return 1\n=======\n    return 2\n>>>>>>> main\n"
IS_OLD = sys.version_info < (3, 12)
BOTH = f"needs Python 3.12, but it is graded with Python 3.{sys.version_info.minor}."
NESTED_QUOTES = 'd = {"p": 1}; print(f"p={d["p"]}")'

# fmt: off
TABLE = {
    "a null cell": case(with_cell(None), 10, 10, "Used"),
    "a null source": case(with_cell({"cell_type": "code", "source": None}), 10, 10, "Used"),
    "a later cell that does not compile": case(
        {"metrics.ipynb": notebook(RIGHT, "def accuracy(:\n")}, 10, 10,
        "cell 2, line 1 was skipped"),
    "a script's import under its main guard": case(
        doing("math.pi") + "if __name__ == '__main__':\n    import math, nothing\n    1 / 0",
        10, 10),
    "conflict markers": case(
        "def accuracy(t, p):\n    x = 1\n" + CONFLICT + ERROR_RATE, 0, 10,
        "accuracy could not be defined  (metrics.py:3)", "Git's conflict markers"),
    "conflict markers for the whole body": case(
        ERROR_RATE + "def accuracy(t, p):\n" + CONFLICT, 0, 10, "Git's conflict markers"),
    **{
        f"a body of {body}": case(
            f'def accuracy(t, p):\n    """Doc."""\n    {body}\n' + ERROR_RATE, 0, 10, "1 to do")
        for body in ("pass", "...", "return", "# later")
    },
    "pass above the answer": case(doing("pass"), 10, 10),
    "random.seed overwritten": case(doing("import random; random.seed = 1"), 10, 10),
    "random.seed overwritten, then called": case(
        doing("import random; random.seed = 1; random.seed(1)"), 0, 10, "raised TypeError"),
    "newer syntax": case(doing(NESTED_QUOTES), 0, 10, BOTH, review=BOTH) if IS_OLD
        else case(doing(NESTED_QUOTES), 10, 10),
    "a newer function": case(doing("import math; math.sumprod([], [])"), 0, 10, review=BOTH)
        if IS_OLD else case(doing("import math; math.sumprod([], [])"), 10, 10),
}
# fmt: on


@pytest.mark.parametrize("name", TABLE)
def test_score_and_message(name, small):
    verify(grade(small, TABLE[name].files), TABLE[name])


@pytest.mark.parametrize(
    ("source", "since"),
    [
        ("""x = f'{', '.join(a)!r:>{n}} {{}}'""", 12),
        ("""x = f"{'\\n'.join(a)}" """, 12),
        ('x = f"{a +\n  b}"', 12),
        ("def f[T](x: T): return x", 12),
        ("type Row = list[float]", 12),
        ("try: pass\nexcept KeyError, IndexError: pass", 14),
        ('x = t"{a}"', 14),
        ('x = f"{a"', None),
        ('x = f"{a +}"', None),
        ('x = f"{d["p"]}" +', None),
        ('x = f"a}"', None),
        ('x = "{d["p"]}"', None),
    ],
)
def test_only_syntax_that_a_newer_python_takes_is_put_down_to_the_version(source, since):
    causes = [each.cause for each in statements(source) if isinstance(each, Broken)]
    if since is None:
        assert causes and "needs Python" not in causes[0]
    elif sys.version_info < (3, since):
        assert f"needs Python 3.{since}," in causes[0]
    else:
        assert not causes


class WithoutShell(ast.NodeTransformer):
    """IPython's own Python, with each call of its shell made to do nothing."""

    def visit_Expr(self, node):
        return ast.Pass() if ast.unparse(node).startswith("get_ipython()") else node

    def visit_Call(self, node):
        return ast.Constant(None) if ast.unparse(node).startswith("get_ipython()") else node


LINES = [
    *("%matplotlib inline", "!pip install 'x", "!ls \\\n  -l", "!!ls (", "a = !ls", "a, b = %pwd"),
    *("len?", "np.sum??", "?len", "%env A=1", "x.y[0] = !ls", "%timeit -n 3 f(x)", "%cd .."),
    *("x = (7\n% 4\n!= 0)", "x = 7 \\\n%y", "x = '''\n%a\n!b\n'''", "x = 'a?'  # why?", "x %= 2"),
    *("x = a != b", "# %time it's (", "x = {'%': '('}"),
]


@pytest.mark.parametrize(
    "shape",
    [
        "{}",
        "!ls\n{}\n%pwd\ny = 1",
        "\n\nif x:\n    {}\n    1\nelse:\n %a",
        "  !ls\n  {}\n  y = 1",
    ],
)
def test_magics_are_found_where_ipython_finds_them(shape):
    from IPython.core.inputtransformer2 import TransformerManager

    for cell in [*map(shape.format, LINES), ">>> def f():\n...     return 1\n>>> f()"]:
        if cell.startswith("  ") and cell.count("\n") > 2:
            continue  # releases of IPython unindent a cell with ragged lines in different ways
        theirs = WithoutShell().visit(ast.parse(TransformerManager().transform_cell(cell)))
        ours = as_python(cell).python
        assert ast.dump(ast.parse(ours)) == ast.dump(theirs), cell
        assert ours.count("\n") == cell.count("\n")


def test_a_function_in_an_exported_cell_is_located(small):
    report = grade(small, {"hw.py": exported(["%%time\n" + doing("1 / 0")], "Jupyter")})
    assert STAFF.where(report.exercises[0].failures[0].location).startswith("hw.py, cell at line 6")


@pytest.mark.parametrize(
    ("package", "use"),
    [
        ("matplotlib", "import matplotlib.pyplot as plt\nplt.plot([1])\nplt.show()\nDONE = plt"),
        ("pytest", "import pytest\nDONE = pytest.importorskip('pygments.lexers')"),
    ],
)
def test_an_allowed_package_finds_all_that_it_needs(open_runner, small, package, use):
    settings = small.course.settings
    limits = settings.limits._replace(memory_mb=512, top_level_seconds=5)
    course = small.course.with_settings(allow_imports=[package], limits=limits)
    with open_runner(course, search=False) as runner:
        report = grade(runner, doing("DONE", use + "\nimport pandas"))
    assert scores(report) == (10, 10)
    assert ["`pandas` cannot be imported" in each.cause for each in report.problems] == [True]
