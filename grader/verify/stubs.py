"""Does a stub tell the truth about its solution? Stubs are parsed here, never run."""

import ast
import doctest
import inspect
import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from grader.authoring import Exercise
from grader.errors import UsageError, did_you_mean
from grader.verify.findings import Claim, Flaw

Stub = ast.FunctionDef | ast.ClassDef


def stub_of(exercise: Exercise, file: Path) -> Stub:
    try:
        tree = ast.parse(file.read_bytes())
    except SyntaxError as error:
        raise UsageError(f"{file}:{error.lineno} is not valid Python: {error.msg}.") from None
    defined = {node.name: node for node in tree.body if isinstance(node, Stub)}
    is_class = isinstance(exercise.solution, type)
    if not isinstance(defined.get(exercise.name), ast.ClassDef if is_class else ast.FunctionDef):
        near = did_you_mean(exercise.name, defined.keys() - {exercise.name})
        what = "class" if is_class else "function"
        raise UsageError(f"{file} has no {what} `{exercise.name}`.{near}")
    return defined[exercise.name]


def _methods(stub: Stub) -> list[ast.FunctionDef]:
    members = stub.body if isinstance(stub, ast.ClassDef) else []
    return [node for node in members if isinstance(node, ast.FunctionDef)]


def mismatched_signatures(exercise: Exercise, stub: Stub) -> Iterator[Flaw]:
    pairs: list[tuple[ast.FunctionDef, Any]] = [
        (method, getattr(exercise.solution, method.name, None)) for method in _methods(stub)
    ]
    if isinstance(stub, ast.FunctionDef):
        pairs.append((stub, exercise.solution))
    for node, function in pairs:
        if function is None:
            yield Flaw(Claim.SIGNATURES, exercise.id, f"The solution has no method `{node.name}`.")
        elif callable(function):
            stated = _parameters(node.args)
            actual = _actual_parameters(function, {each.name for each in stated})
            if len(stated) != len(actual) or not all(map(_agree, stated, actual)):
                texts = [f"{node.name}{inspect.Signature(each)}" for each in (stated, actual)]
                text = "The stub has `{}`, but the solution has `{}`.".format(*texts)
                yield Flaw(Claim.SIGNATURES, exercise.id, text)


class _Computed(str):
    """The text of a default that is not a literal, such as `math.inf`."""

    __repr__ = str.__str__


def _parameters(arguments: ast.arguments) -> list[inspect.Parameter]:
    def parameter(name: ast.arg, kind: Any, default: ast.expr | None = None) -> inspect.Parameter:
        try:
            value = ast.literal_eval(default) if default else inspect.Parameter.empty
        except ValueError:
            value = _Computed(ast.unparse(default or name))
        return inspect.Parameter(name.arg, kind, default=value)

    kinds = inspect.Parameter
    names = [(each, kinds.POSITIONAL_ONLY) for each in arguments.posonlyargs]
    ordered = [*names, *((each, kinds.POSITIONAL_OR_KEYWORD) for each in arguments.args)]
    defaults = [*[None] * (len(ordered) - len(arguments.defaults)), *arguments.defaults]
    return [
        *(parameter(name, kind, default) for (name, kind), default in zip(ordered, defaults)),
        *(parameter(each, kinds.VAR_POSITIONAL) for each in [arguments.vararg] if each),
        *(
            parameter(name, kinds.KEYWORD_ONLY, default)
            for name, default in zip(arguments.kwonlyargs, arguments.kw_defaults)
        ),
        *(parameter(each, kinds.VAR_KEYWORD) for each in [arguments.kwarg] if each),
    ]


def _actual_parameters(function: Callable[..., Any], stated: set[str]) -> list[inspect.Parameter]:
    """Without annotations, and without the optional keyword-only extras that a stub may omit."""
    return [
        each.replace(annotation=each.empty)
        for each in inspect.signature(function).parameters.values()
        if each.name in stated or each.kind is not each.KEYWORD_ONLY or each.default is each.empty
    ]


def _agree(stated: inspect.Parameter, actual: inspect.Parameter) -> bool:
    if isinstance(stated.default, _Computed) and actual.default is not actual.empty:
        stated = stated.replace(default=actual.default)
    return stated == actual


class _Examples(doctest.DocTestRunner):
    def __init__(self) -> None:
        super().__init__(verbose=False)
        self.troubles: list[str] = []

    def report_failure(self, out: Any, test: Any, example: doctest.Example, got: str) -> None:
        shown, wanted = example.source.strip(), example.want.strip() or "nothing"
        self.troubles.append(f"`{shown}` shows {wanted}, but gives {got.strip() or 'nothing'}.")

    def report_unexpected_exception(
        self, out: Any, test: Any, example: doctest.Example, exc_info: Any
    ) -> None:
        self.troubles.append(f"`{example.source.strip()}` raises {exc_info[1]!r}.")


def run_examples(
    exercise: Exercise, stub: Stub, siblings: list[Exercise]
) -> tuple[int, list[Flaw]]:
    """How many examples the stub's docstrings hold, and those that the solution contradicts."""
    runner = _Examples()
    own = vars(sys.modules[exercise.solution.__module__])
    names = own | {each.name: each.solution for each in siblings}
    for node in (stub, *_methods(stub)):
        text = ast.get_docstring(node) or ""
        try:
            runner.run(doctest.DocTestParser().get_doctest(text, names, node.name, None, None))
        except ValueError as error:
            runner.troubles.append(f"Its examples cannot be read: {error}.")
    findings = [Flaw(Claim.EXAMPLES, exercise.id, trouble) for trouble in runner.troubles]
    if not runner.tries and not findings:
        text = "The stub's docstring has no `>>>` example."
        findings.append(Flaw(Claim.EXAMPLES, exercise.id, text, is_warning=True))
    return runner.tries, findings
