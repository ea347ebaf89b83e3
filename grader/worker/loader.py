"""Load a submission as the package `assignments`, one top-level statement at a time."""

from __future__ import annotations

import contextlib
import marshal
import sys
from collections.abc import Callable, MutableSequence, Sequence
from functools import cached_property
from importlib.machinery import ModuleSpec
from itertools import dropwhile
from types import CodeType, ModuleType, SimpleNamespace
from typing import Any

from .calls import encode_error
from .channel import PACKAGE, STATEMENT
from .compiler import ACTION, DEFINITION, GRADER, IMPORT, INNER_IMPORT, Statement, problem
from .console import Silent
from .dependencies import Dependencies
from .keeper import Keeper
from .magics import RUN, WRITE
from .marks import TAKEN
from .values import decode

STATEMENTS_PER_FILE = 10_000_000  # so a statement's number is unique across all the files
_NO_FILE = {"statements": [], "sources": {}, "stubs": (), "wanted": {}, "ran_as_cells": False}


class Loader:
    """`job` holds:

    files      import name: (the file's number, its marshalled statements)
    aliases    course module: the import name of the file that stands for it
    borrowed   such a file: {an exercise: the other file that holds the work on it}
    paths      import name: where the file lies in the submission, without its suffix
    packages   other names by which the student's code may know its own folder
    allowed    the packages beyond the standard library that may be imported
    exercises  every exercise's name
    name       the exercise being graded
    fatal      statement number: why it ended an earlier worker
    skip_long  whether to leave out the statements that may be long and that it cannot depend on
    """

    def __init__(
        self, job: dict[str, Any], builtins: dict[str, Any], progress: MutableSequence[int]
    ) -> None:
        self.job = job
        self.problems: list[list[Any]] = []
        self.sources: dict[str, str] = {}  # a code object's file name: the text that was compiled
        self._too_early: list[tuple[Statement, dict[str, Any], list[Any]]] = []
        self._inner_imports: list[tuple[CodeType, dict[str, Any]]] = []
        self._loaded: dict[str, dict[str, Any]] = {}  # the files that have run to their end
        self._written: dict[str, ModuleType] = {}
        self._stubs: dict[int, Any] = {}  # by `id`
        self.has_needless = False  # whether there is such a statement, left out or not
        self.substitutes: dict[str, dict[str, Callable[[Any], Any]]] = {}
        self.skip_debugger: Callable[..., None] | None = None
        self._progress = progress
        self._files: dict[str, tuple[int, bytes]] = job["files"]
        self._folders = {
            name[:end] for name in self._files for end, mark in enumerate(name) if mark == "."
        }
        self._builtins = builtins | {
            "__import__": self._import,
            "exit": sys.exit,
            "quit": sys.exit,
            "get_ipython": Silent,
            TAKEN: lambda method: method,
            RUN: self._run_file,
            WRITE: self._write_file,
        }
        _forget_earlier_load()
        package = sys.modules[PACKAGE] = ModuleType(PACKAGE)
        package.__path__ = []
        package.__getattr__ = self._from_init  # type: ignore[method-assign]
        sys.meta_path.insert(0, self)

    def module(self, name: str) -> ModuleType:
        __import__(f"{PACKAGE}.{name}")
        return sys.modules[f"{PACKAGE}.{name}"]

    def load(self, name: str) -> ModuleType:
        """The module, ready to be called."""
        module = self.module(name)
        self._finish_imports()
        return module

    def _finish_imports(self) -> None:
        for file, namespace in list(self._loaded.items()):
            self._borrow(file, namespace)
        # A file that a function imports is loaded now, so that no call pays for its top level.
        for code, namespace in self._inner_imports:
            if code.co_names[0].partition(".")[0] not in self.job["allowed"]:
                with contextlib.suppress(Exception):  # the call will raise it again
                    exec(code, dict(namespace))
        # Repeat each `from a import b` that ran before `a` had got as far as `b`.
        for (early, _, names, _), namespace, noted in self._too_early:
            if early and namespace.keys().isdisjoint(names):
                with contextlib.suppress(ImportError):
                    exec(early, namespace)
                    self.problems.remove(noted)

    def find_spec(
        self, fullname: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        package, _, name = fullname.partition(".")
        if not name and package not in sys.stdlib_module_names and self._own_name(package):
            return ModuleSpec(fullname, self)  # type: ignore[arg-type]  # asked for by importlib
        if package != PACKAGE or not self._is_own(name):
            return None
        return ModuleSpec(fullname, self, is_package=name in self._folders)  # type: ignore[arg-type]

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        name = module.__name__.partition(".")[2]
        real = self.job["aliases"].get(name, name) or self._own_name(module.__name__)
        if real != name:
            sys.modules[module.__name__] = self.module(real)
            return
        vars(module).update(__builtins__=self._builtins, __file__=f"{name}.py")
        self._run(f"{name}.__init__" if name in self._folders else name, vars(module))

    def _is_own(self, name: str) -> bool:
        return any(
            name in names
            for names in (self._files, self._folders, self.job["aliases"], self.substitutes)
        )

    def _own_name(self, name: str) -> str:
        """Where `import name` leads: `lib.name` too, as if `lib` had been put on `sys.path`."""
        if self._is_own(name):
            return name
        found = [each for each in (*self._files, *self._folders) if each.endswith(f".{name}")]
        return found[0] if len(found) == 1 else ""

    def _from_init(self, name: str) -> Any:
        """The student's `__init__.py` runs only if something is wanted from it."""
        if "__init__" in self._files and not self._is_own(name) and not name.startswith("__"):
            return getattr(self.module("__init__"), name)
        raise AttributeError(f"module {PACKAGE!r} has no attribute {name!r}")

    def _import(
        self,
        name: str,
        globals: dict[str, Any] | None = None,
        locals: dict[str, Any] | None = None,
        fromlist: Sequence[str] | None = (),
        level: int = 0,
    ) -> Any:
        top, dot, rest = name.partition(".")
        if name in self._written:
            return self._written[name]
        if top == GRADER and not level:
            return Silent()
        is_sibling = level == 1 and not dot  # so is every course module, once it is loaded
        if (
            level
            and not is_sibling
            and (found := self._relative(name, (globals or {}), fromlist or (), level))
        ):
            return found
        if level or top == PACKAGE:
            return __import__(name, globals, locals, fromlist, level)
        if top in sys.stdlib_module_names or top in self.job["allowed"]:
            module = __import__(name, globals, locals, fromlist)
            if top == "pdb" and self.skip_debugger:
                vars(module)["set_trace"] = self.skip_debugger
            # A student's own random.py is used only for what the real one does not have.
            if self._is_own(top) and not fromlist:
                return self._both(module)
            if not self._is_own(top) or all(hasattr(module, each) for each in fromlist or ()):
                return module
        if top in self.job["packages"] and not self._is_own(top):
            inside = dropwhile(self.job["packages"].__contains__, name.split("."))
            return __import__(".".join([PACKAGE, *inside]), fromlist=fromlist)
        if own := self._own_name(top):
            module = __import__(f"{PACKAGE}.{own}{dot}{rest}", fromlist=fromlist)
            return module if fromlist else self.module(own)
        also = "".join(f", {each}" for each in self.job["allowed"])
        raise ModuleNotFoundError(
            f"`{top}` cannot be imported: this course allows only the standard library{also} "
            "and your own files",
            name=top,
        )

    def _relative(
        self, name: str, importer: dict[str, Any], fromlist: Sequence[str], level: int
    ) -> Any:
        """Follow a relative import through the folders that the files really lie in."""
        paths: dict[str, str] = self.job["paths"]
        own = importer.get("__name__", "").partition(".")[2]
        folders = paths.get(own, paths.get(f"{own}.__init__", "")).split("/")[:-level]
        *parts, last = [*folders, *filter(None, name.split("."))] or [""]
        by_path = {path: each for each, path in paths.items() if each in self._files}

        def at(*path: str) -> str:
            module = path[-1] if path[-1] in self.job["aliases"] else ""  # whichever file holds it
            return by_path.get("/".join(filter(None, path)), module)

        if name and (file := at(*parts, last)) and file not in self._folders:
            return self.module(file)
        if all(files := [at(*parts, last, each) for each in fromlist]):
            return SimpleNamespace(**dict(zip(fromlist, map(self.module, files))))
        if level > importer.get("__package__", "").count(".") + 1:  # above the loaded package
            init = at(*parts, last, "__init__").removesuffix(".__init__")
            return self._import(".".join(filter(None, [PACKAGE, init or name])), fromlist=fromlist)
        return None

    def _both(self, standard: ModuleType) -> ModuleType:
        both = ModuleType(standard.__name__)
        vars(both).update(vars(standard))
        vars(both)["__getattr__"] = lambda name: getattr(
            standard if hasattr(standard, name) else self.module(standard.__name__), name
        )
        return both

    def _run(self, file: str, namespace: dict[str, Any]) -> None:
        file_number, compiled = self._files.get(file, (0, b""))
        unit: Any = marshal.loads(compiled) if compiled else _NO_FILE
        self.sources |= unit["sources"]
        substitutes = self._substitutes_in(file)
        namespace.update({name: make(None) for name, make in substitutes.items()})
        keeper = Keeper(namespace, self.job["exercises"], unit["wanted"], self._stubs)
        outer = self._progress[STATEMENT]
        first = file_number * STATEMENTS_PER_FILE + 1
        failed = []
        for position, statement in enumerate(unit["statements"]):
            _, kind, names, _ = statement
            before = {name: namespace.get(name) for name in substitutes}
            keeper.before(names)
            problems = len(self.problems)
            if not self._execute(first + position, statement, namespace):
                failed += [(first + position, statement, each) for each in self.problems[problems:]]
                if kind == DEFINITION:
                    keeper.forget(names)  # a broken definition does not fall back on an earlier one
            keeper.after(names, is_stub=position in unit["stubs"])
            for name, make in substitutes.items():
                if namespace.get(name) is not before[name]:
                    namespace[name] = make(namespace.get(name))
                    keeper.replaced(name)
        for number, statement, noted in failed if unit["ran_as_cells"] else ():
            # The cell that it needs may stand below it, and have been run first.
            is_undefined = statement[2] and namespace.keys().isdisjoint(statement[2])
            if is_undefined and noted[1].startswith("NameError") and noted in self.problems:
                self.problems.remove(noted)
                self._execute(number, statement, namespace)
        self._progress[STATEMENT] = outer
        keeper.restore()
        self._loaded[file] = namespace
        self._borrow(file, namespace)

    def _substitutes_in(self, file: str) -> dict[str, Callable[[Any], Any]]:
        """An exercise has its substitute in the file that it is borrowed from, too."""
        found = dict(self.substitutes.get(file, {}))
        for borrower, homes in self.job["borrowed"].items():
            theirs = self.substitutes.get(borrower, {})
            found |= {name: theirs[name] for name in theirs if homes.get(name) == file}
        return found

    def _borrow(self, file: str, namespace: dict[str, Any]) -> None:
        """Take the exercises whose work lies in another file, once that has been loaded."""
        for name, home in self.job["borrowed"].get(file, {}).items():
            source = vars(self.module(home))
            if home in self._loaded and name in source:
                own, namespace[name] = namespace.get(name), source[name]
                for other in self._loaded.values() if id(own) in self._stubs else ():
                    other.update({k: source[name] for k, value in other.items() if value is own})

    def _run_file(self, name: str) -> None:
        """`%run name.py`"""
        _share(vars(self._import(name, fromlist=["*"])), sys._getframe(1).f_globals)

    def _write_file(self, name: str) -> None:
        """`%%writefile name.py`, whose body has just run as part of the notebook."""
        module = self._written.setdefault(name, ModuleType(name))
        _share(sys._getframe(1).f_globals, vars(module))

    def _execute(self, number: int, statement: Statement, namespace: dict[str, Any]) -> bool:
        code, kind, names, location = statement
        if code is None:
            return False
        self._progress[STATEMENT] = number
        if kind == INNER_IMPORT:
            self._inner_imports.append((code, namespace))
            return True
        if number in self.job["fatal"]:
            self.problems.append(problem(location, self.job["fatal"][number], names))
            return False
        if kind == ACTION and self._is_needless(statement):
            self.has_needless = True
            if self.job["skip_long"]:
                return True
        try:
            exec(code, namespace)
        except MemoryError:
            raise
        except BaseException as error:
            has_skipped = self.has_needless and self.job["skip_long"]
            if has_skipped and kind == ACTION and not self._dependencies.needs(statement):
                return False  # it may only miss what a skipped statement would have made
            raised = decode(encode_error(error))
            inside = raised.location if raised.location != location else None
            module = error.name if isinstance(error, ModuleNotFoundError) else None
            module = str(module or "").rpartition(".")[2]
            self.problems.append(problem(location, repr(raised), names, inside, module))
            if kind == IMPORT and type(error) is ImportError:
                self._too_early.append((statement, namespace, self.problems[-1]))
            return False
        return True

    def _is_needless(self, statement: Statement) -> bool:
        return self._dependencies.may_be_long(statement) and not self._dependencies.needs(statement)

    @cached_property
    def _dependencies(self) -> Dependencies:
        files = (marshal.loads(compiled)["statements"] for _, compiled in self._files.values())
        return Dependencies((statement for file in files for statement in file), self.job["name"])


def _share(source: dict[str, Any], target: dict[str, Any]) -> None:
    target.update({name: value for name, value in source.items() if not name.startswith("__")})


def _forget_earlier_load() -> None:
    if isinstance(sys.meta_path[0], Loader):
        del sys.meta_path[0]
        for name in [name for name in sys.modules if name.startswith(f"{PACKAGE}.")]:
            del sys.modules[name]
