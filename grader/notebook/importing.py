"""Import a student's module into their own process, from wherever the grader would find it."""

import builtins
import io
import linecache
import marshal
import sys
import tempfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import chdir, closing, contextmanager, redirect_stdout, suppress
from functools import cache
from importlib.machinery import ModuleSpec, PathFinder
from pathlib import Path
from threading import get_ident
from types import ModuleType
from typing import Any

from grader.grading.program import Unloadable
from grader.notebook.desk import Desk
from grader.submission.files import Files, Unreadable
from grader.worker.accidents import refusing_hook
from grader.worker.channel import PACKAGE, PROGRESS_SIZE
from grader.worker.compiler import ACTION
from grader.worker.console import Silent
from grader.worker.dependencies import Dependencies
from grader.worker.fork_server import link_data
from grader.worker.loader import STATEMENTS_PER_FILE, Loader

# By the thread that is loading: the kernel's other threads must go on writing and sending.
_guards: dict[int, Callable[[str, tuple[Any, ...]], None]] = {}


class StudentModule(ModuleType):
    """A module as grading loads it. Each name that is taken runs only the statements it needs."""

    def __init__(self, desk: Desk, files: Files, module: str, mute: bool = False) -> None:
        super().__init__(f"{PACKAGE}.{module}")
        self._desk, self._module = desk, module
        self._first = desk.course.exercises[f"{module}.{desk.course.modules[module][0]}"]
        muted = ["display", "breakpoint", "input", *(["print"] if mute else [])]
        self._builtins = vars(builtins) | dict.fromkeys(muted, lambda *_, **__: None)
        self._program = desk.runner.best_program(files, self._first)
        with closing(self._program) as program:
            if module not in program.layout.aliases:
                raise ModuleNotFoundError(f"{module}.py is missing.", name=self.__name__)
            self._job, _ = program.job([module])
        self._statements = {
            file * STATEMENTS_PER_FILE + position: statement
            for file, code in self._job["files"].values()
            for position, statement in enumerate(marshal.loads(code)["statements"], 1)
        }
        self._actions = {n: each for n, each in self._statements.items() if each[1] == ACTION}
        self._loaded: dict[frozenset[int], ModuleType] = {}  # by the actions that were left out

    def __getattr__(self, name: str) -> Any:
        if name == "__all__":  # a loaded notebook's `check` does nothing, and must not replace ours
            found = vars(self._for("")).items()
            return [each for each, value in found if each[0] != "_" and type(value) is not Silent]
        if name.startswith("__"):
            raise AttributeError(name)
        return getattr(self._for(name), name)

    def _for(self, name: str) -> ModuleType:
        needs = Dependencies(self._statements.values(), name).needs
        needless = frozenset(number for number, each in self._actions.items() if not needs(each))
        if needless not in self._loaded:
            if len(needless) < len(self._actions):  # a worker finds those that hang or crash
                self._program.sandbox = self._desk.runner.sandbox
                with closing(self._program), suppress(Unloadable):
                    self._program.open(self._first._replace(name=name), quickly=True).close()
            left_out = self._job["fatal"] | dict.fromkeys(needless, "It is not needed.")
            self._loaded[needless] = self._load(self._job | {"fatal": left_out})
        return self._loaded[needless]

    def _load(self, job: dict[str, Any]) -> ModuleType:
        finders, modules = sys.meta_path[:], _take_modules()
        try:
            with _in_scratch_folder(self._desk.runner.sandbox.data), redirect_stdout(io.StringIO()):
                loader = Loader(job, self._builtins, [0] * (PROGRESS_SIZE // 8))
                loaded = loader.load(self._module)
        finally:
            _take_modules()
            sys.meta_path[:] = finders
            sys.modules.update(modules)
        for name, text in loader.sources.items():  # for tracebacks
            linecache.cache[name] = len(text), None, text.splitlines(keepends=True), name
        return loaded


@contextmanager
def _in_scratch_folder(data: list[str]) -> Iterator[None]:
    """As in grading, even a statement that is needed can change nothing outside it."""
    _listen()
    with tempfile.TemporaryDirectory(prefix="grader-") as scratch, chdir(scratch):
        link_data(data, scratch)
        _guards[get_ident()] = refusing_hook(scratch, [Path(p).absolute().anchor for p in sys.path])
        try:
            yield
        finally:
            del _guards[get_ident()]


@cache  # a hook cannot be removed
def _listen() -> None:
    sys.addaudithook(lambda *event: get_ident() in _guards and _guards[get_ident()](*event))


def _take_modules() -> dict[str, ModuleType]:
    loaded = list(sys.modules.items())
    own = [n for n, each in loaded if n.split(".")[0] == PACKAGE or type(each) is StudentModule]
    return {name: sys.modules.pop(name) for name in own}


class WorkFinder:
    """Lets `assignments.logistic`, or `logistic`, be a notebook as well as a .py file."""

    def __init__(self, desk: Desk) -> None:
        self.desk = desk
        self._loaded_from: object = None
        _take_modules()
        sys.meta_path.insert(0, self)

    def forget_if_changed(self) -> None:
        """After a save, an import that is run again gets the new code."""
        if self._loaded_from is not None and self._loaded_from != self._stamps():
            self._loaded_from = None
            _take_modules()

    def find_spec(
        self, fullname: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        if fullname == PACKAGE:
            spec = ModuleSpec(fullname, None, is_package=True)
            spec.submodule_search_locations = [str(self.desk.root / PACKAGE)]
            return spec
        if fullname.removeprefix(f"{PACKAGE}.") not in self.desk.course.modules:
            return None
        is_bare = "." not in fullname
        if is_bare and (fullname in sys.stdlib_module_names or PathFinder.find_spec(fullname)):
            return None
        return ModuleSpec(fullname, self)  # type: ignore[arg-type]

    def create_module(self, spec: ModuleSpec) -> ModuleType:
        self._loaded_from = self._loaded_from or self._stamps()
        return StudentModule(self.desk, self.desk.files(), spec.name.rpartition(".")[2])

    def exec_module(self, module: ModuleType) -> None:
        """Nothing runs until a name is taken."""

    def _stamps(self) -> object:
        try:
            return {path: path.stat().st_mtime_ns for path in self.desk.paths().values()}
        except (OSError, Unreadable):  # as when a file is being saved; it counts as a change
            return object()
