"""An exercise as data: its solution, its named checks, its likely mistakes and its hints."""

import inspect
from collections.abc import Callable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field, fields
from functools import cached_property
from types import ModuleType
from typing import Any

from hypothesis.strategies import SearchStrategy

from grader.answers import TOLERANCE
from grader.authoring.cases import Case


@dataclass(frozen=True)
class Check:
    """A named group of cases. The name completes "Your function ...": "handles ties".

    `always_try` comes first, then `cases` distinct fair draws from `inputs`.

    `law(answers, arguments)` must also hold, over each case's list of answers and list of
    argument tuples. It lives where judges do: see `satisfying`.

    `expect` replaces the exercise's own for this check, say to admit a wider range.
    """

    name: str
    inputs: SearchStrategy[Any] | None = None
    _: KW_ONLY
    always_try: Sequence[Case] = ()
    cases: int = 30
    law: Callable[[list[Any], list[tuple[Any, ...]]], bool] | None = None
    expect: Callable[..., Any] | None = None


@dataclass(frozen=True)
class Exercise:
    """A function or class for students to write. Its id is the solution's `MODULE.NAME`.

    inputs, always_try, cases, law: the main check, on ordinary inputs. It holds 60% of the points,
        and the other checks count only when it passes.
    checks: edges, stability and laws, which share the rest. They run in order on one CPU budget,
        so one that a slow answer cannot finish goes last. The engine adds checks that arguments
        are left unchanged, and that reusing an argument or emptying an answer does no harm.
    expect: takes the solution's arguments, and returns the right value or an `Expectation`; it
        calls `require` to turn down an unfair input. For a class, it is a class whose methods do
        so. The default is the solution itself.
    mistakes: wrong implementations, each with the sentence that a student reads whose answers
        match it to within `resemblance`. Where one goes wrong, `always_try` should hold a
        small case that shows it.
    slips: those of `mistakes` and `symptoms` that are near misses, and so earn half of the points.
    misconceptions: those that take no understanding, and so earn nothing. The rest earn 30%.
    symptoms: for errors that no one implementation stands for, such as a fit that stopped early.
        `symptom(answer, right_answer, *arguments)` lives where judges do, and its sentence is
        given if it is true on the failing cases and no mistake matches. A law may be listed too,
        with the sentence for when it is broken.
    working: takes the solution's arguments, and returns the stages of the computation by name, in
        order. A bank keeps their values for a few small cases, to show beside a wrong answer.
        For a class, it is a class whose methods do so.
    hints: from gentle to direct.
    needs: ids of earlier exercises that a solution may call; theirs are included. If a student's
        is broken, a substitute gives right answers, so never list an equivalent exercise.
    may_change_arguments: drops the check that arguments are left unchanged.
    in_place: the name of the parameter that the function is to change. What it holds after the
        call is judged, and what is returned is ignored.
    exact_types: a tuple does not do for a list, nor a float or a bool for an int, and so on.
    arrays: vectors and tables are passed as numpy arrays, to the solution and its mistakes too.
    forbid: names that an answer may not use, such as "sorted" or "math.dist".
    helpers: modules that students are given and may import, each a file beside the solution.
    cpu_seconds: for all the calls together.
    curve: if the answer is a list of (x, y) points, the axes' names. The HTML report draws it.
    """

    solution: Callable[..., Any]
    _: KW_ONLY
    inputs: SearchStrategy[Any]
    always_try: Sequence[Case] = ()
    cases: int = 200
    law: Callable[[list[Any], list[tuple[Any, ...]]], bool] | None = None
    checks: Sequence[Check] = ()
    expect: Callable[..., Any] | None = None
    mistakes: Mapping[Callable[..., Any], str] = field(default_factory=dict)
    slips: Sequence[Callable[..., Any]] = ()
    misconceptions: Sequence[Callable[..., Any]] = ()
    resemblance: float = TOLERANCE
    symptoms: Mapping[Callable[..., bool], str] = field(default_factory=dict)
    working: Callable[..., Any] | None = None
    hints: Sequence[str] = ()
    needs: Sequence[str] = ()
    may_change_arguments: bool = False
    in_place: str | None = None
    exact_types: bool = False
    arrays: bool = False
    forbid: Sequence[str] = ()
    helpers: Sequence[ModuleType] = ()
    cpu_seconds: float = 2.0
    curve: tuple[str, str] | None = None

    @property
    def module(self) -> str:
        return self.solution.__module__.rpartition(".")[2]

    @property
    def name(self) -> str:
        return self.solution.__name__

    @property
    def id(self) -> str:
        return f"{self.module}.{self.name}"

    @cached_property
    def parameters(self) -> list[str]:
        parameters = inspect.signature(self.solution).parameters.values()
        return [each.name for each in parameters if each.kind is not each.KEYWORD_ONLY]

    @property
    def all_checks(self) -> list[Check]:
        main = Check(
            "is right on ordinary inputs",
            self.inputs,
            always_try=self.always_try,
            cases=self.cases,
            law=self.law,
        )
        return [main, *self.checks]


class Replacement:
    """A new solution for the earlier exercise with the same module and name.

    That exercise keeps its place, its inputs, and the checks and mistakes that still fit.
    Keywords are fields of `Exercise`, which take the place of the old ones; `mistakes` are added.
    """

    def __init__(self, solution: Callable[..., Any], **changes: Any) -> None:
        if unknown := changes.keys() - {each.name for each in fields(Exercise)}:
            raise TypeError(f"Replacement takes the fields of Exercise, not `{min(unknown)}`")
        self.solution = solution
        self.fields = changes
