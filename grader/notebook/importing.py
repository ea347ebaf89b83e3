"""Import a student's module into their own process, from wherever the grader would find it."""

import builtins
import contextlib
import io
import linecache
import sys
import tempfile
from collections.abc import Sequence
from importlib.machinery import ModuleSpec, PathFinder
from types import ModuleType

from grader.grading.program import Program, Unloadable
from grader.notebook.workspace import Workspace
from grader.submission.files import Files, Unreadable
from grader.worker.channel import PACKAGE, PROGRESS_SIZE
from grader.worker.loader import Loader


def load(workspace: Workspace, files: Files, module: str, mute: bool = False) -> ModuleType:
    """The module as grading loads it: without the statements that fail or hang."""
    course = workspace.course
    with contextlib.closing(Program(files, course, workspace.runner.sandbox)) as program:
        if module in program.layout.missing:
            raise ModuleNotFoundError(program.layout.missing[module], name=f"{PACKAGE}.{module}")
        program.compile([module])
        if program.acts_when_loaded(module):
            with contextlib.suppress(Unloadable):
                program.open(course.exercises[f"{module}.{course.modules[module][0]}"]).close()
        job, _ = program.job([module])
    muted = ["display", "breakpoint", "input", *(["print"] if mute else [])]
    silent = dict.fromkeys(muted, lambda *_, **__: None)
    names = vars(builtins) | silent
    finders, modules = sys.meta_path[:], _take_modules()
    try:
        # In a scratch folder, so that top-level code that writes a file overwrites nothing.
        with (
            tempfile.TemporaryDirectory(prefix="grader-") as scratch,
            contextlib.chdir(scratch),
            contextlib.redirect_stdout(io.StringIO()),
        ):
            loader = Loader(job, names, [0] * (PROGRESS_SIZE // 8))
            loaded = loader.load(module)
            for name, text in loader.sources.items():  # for tracebacks
                linecache.cache[name] = len(text), None, text.splitlines(keepends=True), name
            return loaded
    finally:
        _take_modules()
        sys.meta_path[:] = finders
        sys.modules.update(modules)


def _take_modules() -> dict[str, ModuleType]:
    names = [name for name in sys.modules if name.partition(".")[0] == PACKAGE]
    return {name: sys.modules.pop(name) for name in names}


class WorkFinder:
    """Lets `assignments.logistic`, or `logistic`, be a notebook as well as a .py file."""

    def __init__(self, workspace: Workspace) -> None:
        self.workspace = workspace
        self._bare_names: set[str] = set()
        self._loaded_from: object = None
        _take_modules()
        sys.meta_path.insert(0, self)

    def forget_if_changed(self) -> None:
        """After a save, an import that is run again gets the new code."""
        if self._loaded_from is not None and self._loaded_from != self._stamps():
            self._loaded_from = None
            _take_modules()
            while self._bare_names:
                sys.modules.pop(self._bare_names.pop(), None)

    def find_spec(
        self, fullname: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        if fullname == PACKAGE:
            spec = ModuleSpec(fullname, None, is_package=True)
            spec.submodule_search_locations = [str(self.workspace.root / PACKAGE)]
            return spec
        if fullname.removeprefix(f"{PACKAGE}.") not in self.workspace.course.modules:
            return None
        if "." not in fullname:
            if fullname in sys.stdlib_module_names or PathFinder.find_spec(fullname):
                return None
            self._bare_names.add(fullname)
        return ModuleSpec(fullname, self)  # type: ignore[arg-type]

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        self._loaded_from = self._loaded_from or self._stamps()
        name = module.__name__.rpartition(".")[2]
        loaded = load(self.workspace, self.workspace.files(), name)
        vars(module).update({k: v for k, v in vars(loaded).items() if not k.startswith("__")})

    def _stamps(self) -> object:
        try:
            return {path: path.stat().st_mtime_ns for path in self.workspace.paths().values()}
        except (OSError, Unreadable):  # as when a file is being saved; it counts as a change
            return object()
