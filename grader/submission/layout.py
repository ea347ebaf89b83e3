"""Give a submission's files the names that import them, once for each candidate to be graded."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import product
from typing import NamedTuple

from grader.errors import nearest
from grader.failure import Note
from grader.submission.choice import Choices, Read, Way
from grader.submission.files import File, Files
from grader.submission.names import as_in_code, import_name, in_play, is_named_in, original_stem
from grader.submission.unread import unread_for
from grader.worker.channel import DYNAMIC_IMPORTS, PACKAGE

_INIT = "__init__"
_MOST_VERSIONS = 50  # of one helper


class Layout(NamedTuple):
    files: dict[str, File]  # by the name that imports it
    aliases: dict[str, str]  # course module: that name
    borrowed: dict[str, dict[str, str]]  # such a name: {an exercise: the other file that has it}
    missing: dict[str, str]  # course module that has no file: a file of a like name, if any
    packages: list[str]  # names of the folders that the files lie in

    def home(self, module: str, exercise: str) -> str:
        """The name of the file that an exercise is graded from; empty if there is none."""
        name = self.aliases.get(module, "")
        return self.borrowed.get(name, {}).get(exercise, name)

    def paths(self) -> dict[str, str]:
        """Where each file lies, as a relative import would spell it."""
        return {
            name: f"{as_in_code(file.folder)}/{import_name(file)}".lstrip("/")
            for name, file in self.files.items()
        }

    def reached_by(self, module: str, read: Read) -> list[str]:
        """The module's file, and every file that it may import."""
        reached = [self.aliases[module]] if module in self.aliases else []
        for name in reached:
            words = {*read(self.files[name])["imports"], _INIT}
            found = [file for alias, file in self.aliases.items() if alias in words]
            found += self.borrowed.get(name, {}).values()
            is_dynamic = not words.isdisjoint(DYNAMIC_IMPORTS)
            for other in self.files:
                *folders, last = other.split(".")
                if is_dynamic or (last in words and (last != _INIT or words.issuperset(folders))):
                    found.append(other)
            reached += [each for each in dict.fromkeys(found) if each not in reached]
        return reached


class Candidates:
    """`modules` gives the names of each module's exercises, and `given` the course's helpers."""

    def __init__(
        self, files: Files, modules: Mapping[str, Sequence[str]], given: dict[str, File], read: Read
    ) -> None:
        self._files, self._modules, self._given, self._read = files, modules, given, read
        self.choices = Choices(files, {} if files.is_exact else modules, read)
        self.unread = {m: unread_for(m, files, self.choices, read) for m in self.choices.ways}
        self._ways = {module: ways for module, ways in self.choices.ways.items() if ways}
        self._missing = {m: self._lookalike(m) for m in modules if m not in self._ways}
        alike: dict[str, list[File]] = {}
        for file in self.choices.files_named(""):
            for name in {import_name(file), as_in_code(original_stem(file))} - {_INIT}:
                alike.setdefault(name, []).append(file)
        self._versions = {  # of each helper that stands more than once
            name: in_play(each, files.use)[:_MOST_VERSIONS]
            for name, each in alike.items()
            if len(each) > 1
        }

    def first(self) -> Layout:
        """One layout for all the modules, for where nothing is graded."""
        if not self._files.is_exact:
            return self._layout({module: ways[0] for module, ways in self._ways.items()})
        files = {f.path.removesuffix(f.suffix).replace("/", "."): f for f in self._files.sources}
        aliases = {module: module for module in self._modules if module in files}
        missing = {m: "" for m in self._modules if m not in aliases}
        return Layout(self._given | files, aliases, {}, missing, [])

    def of(self, module: str) -> Iterator[Layout]:
        """Each way to supply the module, with each version of whatever it imports.

        The likeliest come first: every way with the files that lie nearest to it.
        """
        if module not in self._ways:
            yield self.first()
        waiting: list[tuple[dict[str, Way], dict[str, File]]]
        waiting = [({module: way}, {}) for way in self._ways.get(module, ())]
        seen = set()
        for ways, helpers in waiting:
            nearest = {m: _nearest(each, ways[module].main) for m, each in self._ways.items()}
            layout = self._layout(ways | {m: nearest[m] for m in nearest if m not in ways})
            layout.files.update(helpers)
            reached = {name: layout.files[name] for name in layout.reached_by(module, self._read)}
            lent = {item for name in reached for item in layout.borrowed.get(name, {}).items()}
            key = (*((name, file.data_or_nothing()) for name, file in reached.items()), *lent)
            if key in seen:
                continue
            seen.add(key)
            yield layout
            used = {word for file in reached.values() for word in self._read(file)["imports"]}
            used.update(exercise for exercise, _ in lent)
            for other, each in self._ways.items():
                if other not in ways and not used.isdisjoint([other, *self._modules[other]]):
                    waiting += [(ways | {other: w}, helpers) for w in each if w != nearest[other]]
            for name, file in reached.items():
                if name not in helpers and name.rpartition(".")[2] in used - {
                    layout.aliases[module]
                }:
                    others = [each for each in self._versions_of(name) if each is not file]
                    waiting += [(ways, helpers | {name: each}) for each in others]

    def _versions_of(self, name: str) -> list[File]:
        return self._versions.get(name.rpartition(".")[2], [])

    def _layout(self, ways: dict[str, Way]) -> Layout:
        """The helpers that lie beside the first way's files go first."""
        names = {w.main: module for module, w in ways.items() if self._is_named(w.main, module)}
        work = list(dict.fromkeys(f for w in ways.values() for f in (*w.homes.values(), w.main)))
        for file in (file for file in work if file not in names):
            name = import_name(file)
            is_free = name.isidentifier() and name not in (*self._modules, *names.values())
            names[file] = name if is_free else f"/{file.path}".replace(".", "_")
        files = {name: file for file, name in names.items()}
        for name, file in self._helpers(work):
            versions = self._versions_of(name)
            is_out = versions and all(
                v.data_or_nothing() != file.data_or_nothing() for v in versions
            )
            files.setdefault(name, versions[0] if is_out else file)
        borrowed: dict[str, dict[str, str]] = {}
        for main, homes in ways.values():
            for file, (exercise, home) in product({main, *homes.values()}, homes.items()):
                if file is not home and (file is main or exercise in self._read(file)["stubs"]):
                    borrowed.setdefault(names[file], {})[exercise] = names[home]
        aliases = {module: names[way.main] for module, way in ways.items()}
        packages = sorted({part for file in work for part in file.folder.split("/")})
        return Layout(self._given | files, aliases, borrowed, self._missing, packages)

    def _is_named(self, file: File, module: str) -> bool:
        return self.choices.named[file] == module

    def _helpers(self, work: list[File]) -> Iterator[tuple[str, File]]:
        """Each name by which code may import another file of the student's. The nearest first."""
        helpers = [file for file in self.choices.files_named("") if file not in work]
        # helpers-1.py goes with metrics-1.py.
        helpers.sort(key=lambda f: (f.suffix != ".py", bool(work) and _mark(f) != _mark(work[0])))
        homes = list(dict.fromkeys(f"{file.folder}/".lstrip("/") for file in work))
        # Files beside `assignments/` are importable too when a student works from there.
        parents = [home[: home[:-1].rfind("/") + 1] for home in homes]
        placed = set()
        for prefix in dict.fromkeys(homes + parents):
            inside = [f for f in self._files.sources if f.path.startswith(prefix)]
            # A folder with its own copy of a module is another solution, not a package of helpers.
            solutions = {_top(f, prefix) for f in inside if f.stem in self._modules}
            for file in (file for file in helpers if file.path.startswith(prefix)):
                if prefix in homes or _top(file, prefix) not in solutions:
                    placed.add(file)
                    folders = file.path[len(prefix) : -len(file.name)].replace("/", ".")
                    yield as_in_code(folders) + import_name(file), file
        for file in helpers:
            if file not in placed or import_name(file) in self._versions:
                yield import_name(file), file
        for file in (file for file in helpers if _mark(file)):
            yield as_in_code(original_stem(file)), file

    def _lookalike(self, module: str) -> str:
        used = {way.main for ways in self._ways.values() for way in ways}
        unused = [file.name for file in self.choices.files_named("") if file not in used]
        return nearest(f"{module}.py", unused[:200])

    def notes(self, module: str, layout: Layout) -> Iterator[Note]:
        """Which files a module was graded from, unless that is plain."""
        if module not in self._ways:
            return
        main = layout.files[layout.aliases[module]]
        homes = {name: layout.files[layout.home(module, name)] for name in self._modules[module]}
        imported = self._read(main)["imports"]
        rivals = [f for f in self.choices.rivals.get(module, ()) if f not in homes.values()]
        rivals = [f for f in rivals if self.choices.named[f] or f.stem not in imported]
        usual = [f"{PACKAGE}/{module}.py", f"notebooks/{module}.ipynb"]
        is_only = main.name == f"{module}.py" and self.choices.files_named(module) == [main]
        is_plain = is_only or is_named_in(main, usual)
        if main is not self._files.preferred and (rivals or not is_plain):
            subject = main.path, f"{module}.py", *(file.path for file in rivals[:3])
            yield Note("used_instead" if rivals else "used", subject)
        for file in dict.fromkeys(homes.values()):
            if file not in (main, self._files.preferred) and file.stem not in imported:
                yield Note("used", (file.path, ", ".join(n for n in homes if homes[n] is file)))


def _nearest(ways: Collection[Way], file: File) -> Way:
    def distance(way: Way) -> tuple[bool, ...]:
        return way.main is not file, way.main.folder != file.folder, _mark(way.main) != _mark(file)

    return min(ways, key=distance)


def _mark(file: File) -> str:
    """`-1`, for `helpers-1.py`."""
    return file.stem.replace(original_stem(file), "")


def _top(file: File, prefix: str) -> str:
    return file.path[len(prefix) :].partition("/")[0]
