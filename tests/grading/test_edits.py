"""Every edit of any function compiles. One that did not would cost all the others their turn."""

import ast
import builtins
import inspect
import textwrap
import types
import warnings

import pytest

from grader.worker.inspection.ranking import Suspects
from grader.worker.inspection.rewriting import edited, switched
from grader.worker.inspection.source import Routine
from grader.worker.inspection.watching import Survey
from grader.worker.syntax import scopes
from reference import knn, selection

UNUSUAL = '''
def unusual(xs, /, *more, key=lambda x: x, **options):
    """Most of what Python's grammar allows."""
    global counter
    total: float = 0
    def inner(*, n=1):
        nonlocal total
        total += n; yield total
    if (size := len(xs)) > 1: first, *rest = xs
    for i, (a, b) in enumerate(zip(xs, xs[1:])):
        if a: continue
        elif b is not None and not b:
            break
    else:
        del xs[0], options["a"]
    while True:
        try:
            with open(f"{size!r:>{total}}") as file:
                raise ValueError(*more, **options) from None
        except (KeyError, OSError) as error:
            if error: break
        finally:
            xs[::2, 1:] @= -xs.T
    match xs:
        case [1, -2, {"a": x}, *_] | (x, str()) if x > 0: return x
    assert sum(y for x in xs if x for y in x if (z := y)), "é"
    print(*xs, sep="")
    return {**options, 1: [*xs]}, {k: v  # a comment
        for k, v in xs}, (lambda: 1 if xs else ...)(), xs[:]
'''


def assert_every_edit_compiles(source, shape):
    node = ast.parse(source).body[0]
    code = next(each for each in scopes(compile(source, "f", "exec")) if each.co_name == node.name)
    live = types.FunctionType(code, {"__builtins__": vars(builtins), "math": None})
    function = Routine(live, node, source.encode().split(b"\n"))
    function.shapes = dict.fromkeys(code.co_varnames + code.co_cellvars, shape)
    suspects = Suspects([function], [Survey([], lambda: None)], [], False, [])
    edits = [each.edit for each in suspects.edits]
    with warnings.catch_warnings(action="ignore"):
        compile(switched(function, dict(enumerate(edits))), "f", "exec")
        for edit in edits[::60]:
            assert compile(edited(function, [edit]), "f", "exec")
    return len(edits)


@pytest.mark.parametrize("shape", ["", "i", "LLf", "D"])
def test_unusual_syntax(shape):
    assert assert_every_edit_compiles(UNUSUAL.lstrip(), shape) > 100


@pytest.mark.parametrize("function", [knn.weighted_knn_proba, selection.split_indices])
def test_the_solutions(function):
    assert assert_every_edit_compiles(textwrap.dedent(inspect.getsource(function)), "") > 100
