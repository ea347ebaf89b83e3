"""Ways to write a case: a tuple of arguments, a `Call` with keywords, or a `Script` of calls."""

from typing import Any

from grader.worker.calls import HAS_FUNCTIONS, Step, function_from

WERE_ARRAYS = 128  # a flag of a step that is not yet in a bank
_SCALARS = {int, float, bool, str, type(None)}


class Source:
    """A function argument, as text that may use `math`: `Source("lambda a, b: abs(a - b)")`.

    Students see the text, so it must not be the solution to an exercise.
    """

    def __init__(self, text: str) -> None:
        self.text = text

    def __call__(self, *args: Any) -> Any:
        return function_from(self.text.encode())(*args)

    def __repr__(self) -> str:
        return self.text


class Call:
    """One call of the exercise's function."""

    variable = ""
    method = ""

    def __init__(self, /, *args: Any, **kwargs: Any) -> None:
        self.args = args
        self.kwargs = kwargs

    def step(self) -> Step:
        has_functions = any(isinstance(v, Source) for v in (*self.args, *self.kwargs.values()))
        flags = HAS_FUNCTIONS if has_functions else 0
        if any(type(v).__name__ == "ndarray" for v in (*self.args, *self.kwargs.values())):
            flags |= WERE_ARRAYS
        return (
            tuple(map(_stored, self.args)),
            {name: _stored(value) for name, value in self.kwargs.items()},
            self.variable,
            self.method,
            flags,
        )


class New(Call):
    """`New("model", k=1)` is `model = TheExercisesClass(k=1)`."""

    def __init__(self, variable: str, /, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.variable = variable


class Method(Call):
    """`Method("model.fit", X, y)` is `model.fit(X, y)`."""

    def __init__(self, name: str, /, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.variable, _, self.method = name.partition(".")
        if not self.method.isidentifier():
            raise ValueError(f'Method takes "object.method", as in "model.fit", not {name!r}')


class Script:
    """Calls made in a row, each a `Call` or a tuple of arguments. Every answer is checked."""

    def __init__(self, *calls: Call | tuple[Any, ...]) -> None:
        self.calls = calls


Case = tuple[Any, ...] | Call | Script


def steps_of(case: Case) -> list[Step]:
    calls = case.calls if isinstance(case, Script) else [case]
    if not all(isinstance(call, (Call, tuple)) for call in calls):
        raise TypeError(
            f"a case is a tuple of arguments, a Call or a Script, not {case!r:.200}. "
            "For a single argument, wrap its strategy in st.tuples(...)."
        )
    return [(call if isinstance(call, Call) else Call(*call)).step() for call in calls]


def _stored(argument: Any) -> Any:
    if isinstance(argument, Source):
        return argument.text.encode()
    return plain(argument)


def plain(value: Any) -> Any:
    """`value` as a bank holds it, with lists for numpy arrays. Raises TypeError if it cannot."""
    kind = type(value)
    if kind in _SCALARS:
        return value
    if kind in (list, tuple, set, frozenset):
        return value if set(map(type, value)) <= _SCALARS else kind(map(plain, value))
    if kind is dict:
        return {plain(key): plain(item) for key, item in value.items()}
    if kind.__module__ == "numpy" and type(listed := value.tolist()) is not kind:
        return plain(listed)
    raise TypeError(
        "arguments are numbers, strings or None, or lists, tuples, sets or dicts of them, or a "
        f"Source as a whole argument, not the {kind.__name__} {value!r:.200}"
    )
