"""Notice when a student's code calls something that the course forbids.

The student's code gets its own view of the builtins and of each module, in which the forbidden
things are tripwires. The real ones are left alone, so a library's own use of them never counts.
A built-in type's methods cannot be swapped, so the compiler marks where the code names one:
`v.count` becomes `TAKEN(v.count)`. Only the value tells a list's `count` from a string's, so it is
looked at there, and the rest of the code runs at its usual speed.
"""

from __future__ import annotations

import ast
import builtins
import contextlib
import marshal
import sys
from collections.abc import Callable, Collection, Iterable, Iterator
from types import BuiltinMethodType, CodeType, FrameType, MethodType, ModuleType
from typing import Any, NoReturn

from .channel import PACKAGE
from .location import Location, innermost, student_stack
from .reach import reachable

TAKEN = "__taken__"


@contextlib.contextmanager
def marked(statement: ast.AST, methods: Collection[str]) -> Iterator[None]:
    """Only for the moment, since all else that reads the tree wants the student's own."""

    def mark(part: object) -> object:
        match part:
            case list():
                return list(map(mark, part))
            case ast.Attribute(_, name, ast.Load()) | ast.Call(
                ast.Name("getattr"), [_, ast.Constant(name), *_]
            ) if name in methods:
                taken = ast.copy_location(ast.Name(TAKEN, ast.Load()), part)
                return ast.copy_location(ast.Call(taken, [part], []), part)
        return part

    nodes = reachable([statement], _parts)
    fields = [(node, *field) for node in nodes for field in ast.iter_fields(node)]
    try:
        for node, field, part in fields:
            setattr(node, field, mark(part))
        yield
    finally:
        for node, field, part in fields:
            setattr(node, field, part)


def _parts(node: ast.AST) -> Iterable[ast.AST]:
    """A `case` pattern cannot hold a call."""
    return (each for each in ast.iter_child_nodes(node) if not isinstance(each, ast.pattern))


class Tripwires:
    """`job` holds:

    forbid  each name: the earlier exercises that may use it, even when this one calls them
    given   the file names of the course's helpers, which may use anything
    """

    def __init__(
        self, job: dict[str, Any], on_use: Callable[[str, Location | None], NoReturn]
    ) -> None:
        """`on_use(name, location)` ends the worker, so that no `except` can hide the use."""
        self._forbidden: dict[str, list[str]] = job["forbid"]
        self._given = {Location(name).code_name for name in job["given"]}
        self._on_use = on_use
        self._objects: dict[int, tuple[str, Any]] = {}  # by id, since some cannot be hashed
        self._methods: dict[str, list[tuple[str, type]]] = {}
        self._views: dict[int, ModuleType] = {}
        mentioned = set(_words_in([marshal.loads(code) for _, code in job["files"].values()]))
        for name in self._forbidden:
            top, last = name.partition(".")[0], name.rpartition(".")[2]
            if top in vars(builtins) or top in sys.modules or top in mentioned:
                with contextlib.suppress(ImportError, AttributeError):
                    owner, found = _resolved(name)
                    self._objects[id(found)] = name, found
                    if isinstance(owner, type):
                        self._methods.setdefault(last, []).append((name, owner))

    def install(self, students_builtins: dict[str, Any]) -> None:
        load = students_builtins["__import__"]
        for name, value in vars(builtins).items():
            if id(value) in self._objects and name in students_builtins:
                forbidden = self._objects[id(value)][0]
                students_builtins[name] = _Tripwire(self, forbidden, students_builtins[name])
        students_builtins["__import__"] = lambda *args, **kw: self.shown(load(*args, **kw))
        if self._methods:
            students_builtins[TAKEN] = self._taken

    def _taken(self, value: Any) -> Any:
        """What `v.count` gives. Only now is it known whose `count` that is."""
        name = self._name_of(value)
        if not name or self._may_use(name, sys._getframe(1).f_code):
            return value
        return _Tripwire(self, name, value)

    def _name_of(self, value: Any) -> str:
        """The forbidden name that stands for this value, if there is one."""
        if type(value) is MethodType and id(value) not in self._objects:
            value = getattr(value, "__wrapped__", value)  # as a worker wraps those of `random`
        if type(value) in (BuiltinMethodType, MethodType):
            for name, owner in self._methods.get(getattr(value, "__name__", ""), ()):
                real = getattr(owner, value.__name__)
                if type(value) is MethodType:  # a student's subclass may have its own
                    is_real = value.__func__ is getattr(real, "__func__", real)
                else:
                    is_real = value.__self__ is owner or isinstance(value.__self__, owner)
                if is_real:
                    return name
        if type(value).__module__ == "typing":  # `typing.Counter` makes a `collections.Counter`
            value = getattr(value, "__origin__", value)
        return self._objects[id(value)][0] if id(value) in self._objects else ""

    def _may_use(self, name: str, code: CodeType) -> bool:
        is_earlier = code.co_qualname.partition(".")[0] in self._forbidden[name]
        return is_earlier or code.co_filename in self._given

    def used(self, name: str, frame: FrameType | None, origin: Location | None = None) -> None:
        stack = student_stack(frame)
        callers = {each.f_code.co_qualname.partition(".")[0] for each in stack}
        if "<module>" in callers or not callers.isdisjoint(self._forbidden[name]):
            return
        if not (stack and stack[0].f_code.co_filename in self._given):
            self._on_use(name, innermost(stack) or origin)

    def shown(self, value: Any, path: str = "") -> Any:
        """`value` as the student's code sees it. `path` is the dotted name that led to it."""
        if isinstance(value, ModuleType):
            if value.__name__.partition(".")[0] == PACKAGE:
                return value
            if id(value) not in self._views:
                self._views[id(value)] = _view_of(value, self)
            return self._views[id(value)]
        if value is sys.modules:
            return {name: self.shown(module) for name, module in list(value.items())}
        if not callable(value) or (isinstance(value, type) and issubclass(value, BaseException)):
            return value
        if name := self._name_of(value):
            return _Tripwire(self, name, value)
        homes = (f"{path}.", f"{getattr(value, '__module__', '')}.")
        for name in self._forbidden:
            if any(home.startswith(f"{name}.") for home in homes):
                return _Tripwire(self, name, value)
        if path in ("importlib.import_module", "builtins.__import__"):
            return lambda *args, **kwargs: self.shown(value(*args, **kwargs))
        return value


class _Tripwire:
    """Does for a function or class in every way, and reports each call."""

    def __init__(self, watch: Tripwires, name: str, real: Any) -> None:
        self._watch, self._name, self._real = watch, name, real
        self._origin = innermost(student_stack(sys._getframe()))  # as in `f = math.dist`

    def __call__(self, /, *args: Any, **kwargs: Any) -> Any:
        self._watch.used(self._name, sys._getframe(), self._origin)
        return self._real(*args, **kwargs)

    def __getattr__(self, attribute: str) -> Any:
        value = getattr(object.__getattribute__(self, "_real"), attribute)
        return _Tripwire(self._watch, self._name, value) if callable(value) else value

    def __mro_entries__(self, bases: Any) -> tuple[type]:
        def new(kind: type, /, *args: Any, **kwargs: Any) -> Any:
            self._watch.used(self._name, sys._getframe())
            make = self._real.__new__
            return make(kind) if make is object.__new__ else make(kind, *args, **kwargs)

        return (type(self._real)(self._real.__name__, (self._real,), {"__new__": new}),)

    def __instancecheck__(self, value: object) -> bool:
        return isinstance(value, self._real)

    def __subclasscheck__(self, kind: type) -> bool:
        return issubclass(kind, self._real)

    def __eq__(self, other: object) -> bool:
        return other is self or other is self._real

    def __hash__(self) -> int:
        return id(self._real)

    def __getitem__(self, other: object) -> _Tripwire:  # for annotations, such as set[int] | None
        return self

    __or__ = __ror__ = __getitem__


def _view_of(module: ModuleType, watch: Tripwires) -> ModuleType:
    class View(ModuleType):
        def __getattr__(self, name: str) -> Any:
            value = watch.shown(getattr(module, name), f"{module.__name__}.{name}")
            if callable(value):  # kept, so that `math.exp` in a loop costs no more than usual
                super().__setattr__(name, value)
            return value

        def __setattr__(self, name: str, value: Any) -> None:
            setattr(module, name, value)
            with contextlib.suppress(AttributeError):
                super().__delattr__(name)

        @property
        def __dict__(self) -> dict[str, Any]:  # type: ignore[override]
            return {name: getattr(self, name) for name in list(vars(module))}

    return View(module.__name__)


def _resolved(name: str) -> tuple[Any, Any]:
    """What a dotted name stands for, after the module or class that holds it."""
    top, *rest = name.split(".")
    owner, found = None, vars(builtins).get(top) or __import__(top)
    for part in rest:
        if isinstance(found, ModuleType) and not hasattr(found, part):
            __import__(f"{found.__name__}.{part}")
        owner, found = found, getattr(found, part)
    return owner, found


def _words_in(compiled: Any) -> Iterator[str]:
    if isinstance(compiled, CodeType):
        compiled = (*compiled.co_names, *compiled.co_consts)
    elif isinstance(compiled, dict):
        compiled = list(compiled.values())
    if isinstance(compiled, (list, tuple)):
        for part in compiled:
            yield from _words_in(part)
    elif isinstance(compiled, str):
        yield from compiled.split(".", 3)
