"""Load a submission as the package `assignments`, one top-level statement at a time."""

from __future__ import annotations

import contextlib
import marshal
import sys
from collections.abc import Callable, MutableSequence, Sequence
from functools import cached_property, partial
from importlib.machinery import ModuleSpec
from types import CodeType, ModuleType
from typing import Any

from .calls import encode_error
from .channel import PACKAGE, STATEMENT
from .compiler import ACTION, DEFINITION, GRADER, IMPORT, INNER_IMPORT, Statement, problem
from .console import Silent
from .dependencies import Dependencies
from .forbidden import TAKEN
from .import_map import ImportMap
from .keeper import Keeper
from .magics import RUN
from .values import decode

STATEMENTS_PER_FILE = 10_000_000  # so a statement's number is unique across all the files
_NO_FILE = {"statements": [], "sources": {}, "stubs": (), "wanted": {}, "ran_as_cells": False}
_KEY = "__file_key__"  # the global that tells which file an import is made from


class Loader:
    """Files go by their keys. `job` holds:

    files       file: (its number, its marshalled statements)
    aliases     course module: the file that stands for it
    borrowed    such a file: {an exercise: the other file that holds the work on it}
    import_map  the fields of an `ImportMap`
    allowed     the packages beyond the standard library that may be imported
    exercises   every exercise's name
    name        the exercise being graded
    fatal       statement number: why it ended an earlier worker
    skip_long   whether to leave out the statements that may be long and that it cannot depend on
    is_solution if present, every statement runs, and none is examined
    """

    def __init__(
        self, job: dict[str, Any], builtins: dict[str, Any], progress: MutableSequence[int]
    ) -> None:
        self.job = job
        self.problems: list[list[Any]] = []
        self.sources: dict[str, str] = {}  # a code object's file name: the text that was compiled
        self.has_needless = False  # whether there is such a statement, left out or not
        self.substitutes: dict[str, dict[str, Callable[[Any], Any]]] = {}
        self.skip_debugger: Callable[..., None] | None = None
        self._progress = progress
        self._modules: dict[str, ModuleType] = {}
        self._loaded: dict[str, dict[str, Any]] = {}  # the files that have run to their end
        self._stubs: dict[int, Any] = {}  # by `id`
        # Statements that wanted a name which may come later, with the problem noted for each.
        self._too_early: list[tuple[int, Statement, dict[str, Any], list[Any]]] = []
        self._inner_imports: list[tuple[CodeType, dict[str, Any]]] = []
        self._builtins = builtins | {
            "__import__": self._import,
            "exit": sys.exit,
            "quit": sys.exit,
            "get_ipython": Silent,
            TAKEN: lambda method: method,
            RUN: self._run_file,
        }
        _forget_earlier_load()
        sys.modules[PACKAGE] = self._folder(PACKAGE, "")
        sys.meta_path.insert(0, self)

    def module(self, name: str) -> ModuleType:
        return self._open(name, "")

    def load(self, name: str) -> ModuleType:
        """The course module, ready to be called."""
        module = self.module(name)
        for file, namespace in list(self._loaded.items()):
            self._borrow(file, namespace)
        # A file that a function imports is loaded now, so that no call pays for its top level.
        for code, namespace in self._inner_imports:
            if code.co_names[0].partition(".")[0] not in self.job["allowed"]:
                with contextlib.suppress(Exception):  # the call will raise it again
                    exec(code, dict(namespace))
        # As for a `from a import b` that ran before `a` had got as far as `b`.
        self._try_again(lambda kind, _: kind == IMPORT)
        return module

    # Importing

    @cached_property
    def _map(self) -> ImportMap:
        """A module that was not handed in still has its substitutes."""
        found = ImportMap(*self.job["import_map"])
        return found._replace(chosen={name: name for name in self.substitutes} | found.chosen)

    def _import(
        self,
        name: str,
        globals: dict[str, Any] | None = None,
        locals: dict[str, Any] | None = None,
        fromlist: Sequence[str] | None = (),
        level: int = 0,
    ) -> Any:
        top, importer = name.partition(".")[0], (globals or {}).get(_KEY, "")
        if top == GRADER and not level:
            return Silent()
        if not level and (top in sys.stdlib_module_names or top in self.job["allowed"]):
            module = __import__(name, globals, locals, fromlist)
            if top == "pdb" and self.skip_debugger:
                vars(module)["set_trace"] = self.skip_debugger
            # A student's own random.py is used only for what the real one does not have.
            own = self._map.find(top, importer)
            if own and not fromlist:
                return self._both(module, own)
            if not own or all(hasattr(module, each) for each in fromlist or ()):
                return module
        elif not (level or self._is_own(top)):
            also = "".join(f", {each}" for each in self.job["allowed"])
            raise ModuleNotFoundError(
                f"`{top}` cannot be imported: this course allows only the standard library{also} "
                "and your own files",
                name=top,
            )
        module = self._open("." * level + name, importer)
        return module if fromlist or level else self._open(top, importer)

    def find_spec(self, name: str, path: object, target: object = None) -> ModuleSpec | None:
        """For `importlib`, which passes by `__import__`."""
        is_own = name.partition(".")[0] not in sys.stdlib_module_names and self._is_own(name)
        return ModuleSpec(name, self) if is_own else None  # type: ignore[arg-type]

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        del sys.modules[module.__name__]
        sys.modules[module.__name__] = self.module(module.__name__)

    def _is_own(self, name: str) -> bool:
        return bool(self._map.find(name, "")) or self._map.is_folder(name)

    def _open(self, name: str, importer: str) -> ModuleType:
        is_home = name.strip(".") in ("", PACKAGE)  # its `__init__.py` runs only if it is wanted
        if not is_home and (file := self._map.find(name, importer)):
            return self._file(file, name.rpartition(".")[2])
        full = f"{PACKAGE}.{name.lstrip('.').removeprefix(f'{PACKAGE}.')}"
        if not self._map.is_folder(name):
            raise ModuleNotFoundError(f"No module named {full!r}", name=full)
        return self._folder(name, importer, PACKAGE if is_home else full)

    def _folder(self, name: str, importer: str, title: str = PACKAGE) -> ModuleType:
        """Its class finds what is inside, since an `__init__.py` may have its own `__getattr__`."""
        inside = staticmethod(partial(self._inside, name, importer))
        folder: ModuleType = type("module", (ModuleType,), {"__getattr__": inside})(title)
        folder.__path__ = []
        return folder

    def _inside(self, folder: str, importer: str, name: str) -> Any:
        """A folder's attribute: a file or folder in it, or a name from its `__init__.py`."""
        if not name.startswith("__"):
            inner = folder + name if folder.endswith(".") else f"{folder}.{name}"
            if self._is_own(inner):
                return self._open(inner, importer)
            init = self._map.find(folder, importer)
            if init and name in (names := vars(self._file(init, "__init__"))):
                return names[name]
        raise AttributeError(f"the package has no attribute {name!r}")

    def _both(self, standard: ModuleType, file: str) -> ModuleType:
        both = ModuleType(standard.__name__)
        vars(both).update(vars(standard))
        vars(both)["__getattr__"] = lambda name: getattr(
            standard if hasattr(standard, name) else self._file(file, standard.__name__), name
        )
        return both

    def _file(self, file: str, name: str = "work") -> ModuleType:
        """Each file runs once, however it is spelt."""
        if file not in self._modules:
            while f"{PACKAGE}.{name}" in sys.modules:  # where `pickle` and `dataclasses` look
                name += "_"
            title, is_init = f"{PACKAGE}.{name}", file.endswith("__init__.py")
            module = self._folder(".", file, title) if is_init else ModuleType(title)
            self._modules[file] = sys.modules[title] = module
            names = vars(module)
            names.update(__builtins__=self._builtins, __file__=f"{name}.py", __package__=PACKAGE)
            names[_KEY] = file
            self._run(file, names)
        return self._modules[file]

    def _run_file(self, name: str) -> None:
        """`%run name.py`"""
        target = sys._getframe(1).f_globals
        source = vars(self._import(name, target, fromlist=["*"]))
        target.update({name: value for name, value in source.items() if not name.startswith("__")})

    # Running a file

    def _run(self, file: str, namespace: dict[str, Any]) -> None:
        file_number, compiled = self.job["files"].get(file, (0, b""))
        unit: Any = marshal.loads(compiled) if compiled else _NO_FILE
        self.sources |= unit["sources"]
        substitutes = self._substitutes_in(file)
        namespace.update({name: make(None) for name, make in substitutes.items()})
        keeper = Keeper(namespace, self.job["exercises"], unit["wanted"], self._stubs)
        outer = self._progress[STATEMENT]
        first = file_number * STATEMENTS_PER_FILE + 1
        for position, statement in enumerate(unit["statements"]):
            _, kind, names, _ = statement
            before = {name: namespace.get(name) for name in substitutes}
            keeper.before(names)
            if not self._execute(first + position, statement, namespace) and kind == DEFINITION:
                keeper.forget(names)  # a broken definition does not fall back on an earlier one
            keeper.after(names, is_stub=position in unit["stubs"])
            for name, make in substitutes.items():
                if namespace.get(name) is not before[name]:
                    namespace[name] = make(namespace.get(name))
                    keeper.replaced(name)
        if unit["ran_as_cells"]:  # the cell that one needs may stand below it, and have run first
            self._try_again(lambda kind, where: kind != IMPORT and where is namespace)
        self._progress[STATEMENT] = outer
        keeper.restore()
        self._loaded[file] = namespace
        self._borrow(file, namespace)

    def _try_again(self, is_due: Callable[[int, dict[str, Any]], bool]) -> None:
        for number, statement, namespace, noted in self._too_early[:]:
            _, kind, names, _ = statement
            if is_due(kind, namespace) and names and namespace.keys().isdisjoint(names):
                position = self.problems.index(noted)
                later = self.problems[position + 1 :]
                del self.problems[position:]
                self._execute(number, statement, namespace)
                self.problems += later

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
            source = vars(self._file(home))
            if home in self._loaded and name in source:
                own, namespace[name] = namespace.get(name), source[name]
                for other in self._loaded.values() if id(own) in self._stubs else ():
                    other.update({k: source[name] for k, value in other.items() if value is own})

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
        may_skip = kind == ACTION and "is_solution" not in self.job
        if may_skip and self._dependencies.is_needless(statement):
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
            if type(error) is (ImportError if kind == IMPORT else NameError):
                self._too_early.append((number, statement, namespace, self.problems[-1]))
            return False
        return True

    @cached_property
    def _dependencies(self) -> Dependencies:
        files = (marshal.loads(code)["statements"] for _, code in self.job["files"].values())
        return Dependencies((statement for file in files for statement in file), self.job["name"])


def _forget_earlier_load() -> None:
    if isinstance(sys.meta_path[0], Loader):
        del sys.meta_path[0]
        for name in [name for name in sys.modules if name.startswith(f"{PACKAGE}.")]:
            del sys.modules[name]
