"""Decide which file stands for each module, and say where that is in doubt."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import islice, product
from typing import Any, NamedTuple

from grader.errors import did_you_mean
from grader.submission.choice import Choice, Doubt, Read, choose
from grader.submission.files import ARCHIVES, DOCUMENTS, File, Files
from grader.submission.helpers import helpers_of
from grader.submission.lookalikes import (
    bears_name,
    empty,
    is_empty,
    is_renamed_source,
    not_source,
    texts_defining,
)
from grader.submission.names import is_named_in, is_set_aside, module_named_by, original_stem
from grader.worker.channel import PACKAGE

_DATA = (".json", ".txt", "")


class Layout(NamedTuple):
    files: dict[str, File]  # by the name that imports it
    aliases: dict[str, str]  # course module: that name
    borrowed: dict[str, dict[str, str]]  # such a name: {an exercise: the other file that has it}
    missing: dict[str, str]  # course module: why it has no file
    packages: list[str]  # names of the folders that the files lie in
    notes: dict[str, list[str]]  # course module: how its file was chosen, unless that is plain
    doubts: dict[str, list[Doubt]]  # by course module
    rivals: dict[str, list[File]]  # a helper's name: the other files that could be meant

    def home(self, module: str, exercise: str) -> str:
        """The name of the file that an exercise is graded from; empty if there is none."""
        name = self.aliases.get(module, "")
        return self.borrowed.get(name, {}).get(exercise, name)


def locate(files: Files, modules: Mapping[str, Sequence[str]], read: Read) -> Layout:
    """`modules` gives the names of each module's exercises."""
    if files.is_exact:
        by_name = {f.path.removesuffix(f.suffix).replace("/", "."): f for f in files.sources}
        aliases = {module: module for module in modules if module in by_name}
        missing = {m: f"{m}.py is missing." for m in modules if m not in aliases}
        return Layout(by_name, aliases, {}, missing, [], defaultdict(list), defaultdict(list), {})
    return _Locator(files, modules, read).layout


def why_unreadable(file: File, summary: Mapping[str, Any]) -> str:
    cause = str(summary["unreadable"] or "")
    return cause if not cause or cause.startswith(file.path) else f"{file.path}: {cause}"


class _Locator:
    def __init__(self, files: Files, modules: Mapping[str, Sequence[str]], read: Read) -> None:
        self._files, self._modules, self._read = files, modules, read
        asked_for = [file for file in files.others if is_named_in(file, files.use)]
        self._sources = files.sources + asked_for
        self._named = {file: module_named_by(file, modules) for file in self._sources}
        self._definitions = {file: _definitions(file) for file in self._sources}
        self.layout = Layout({}, {}, {}, {}, [], {m: [] for m in modules}, {}, {})
        self._unreadable = [
            (file, cause)
            for file, module in self._named.items()
            if not module and _may_be_unreadable(file) and (cause := self._cause(file))
        ]
        choices = {module: self._choose(module) for module in modules}
        mains = {m: main for m, choice in choices.items() if (main := self._main(m, choice))}
        self._name_files(mains, choices)
        has_work = any(choice.homes for choice in choices.values())
        for module, choice in choices.items():
            unread = self._unread(module, choice, has_work)
            self.layout.doubts[module] = [*self._unknown_names(), *unread, *choice.doubts]
            if module in mains:
                self._note_choice(module, mains[module], choice)
            else:
                self._note_missing(module, unread)

    def _choose(self, module: str) -> Choice:
        names, named = self._modules[module], self._files_named(module)
        others = [f for f in self._sources if f not in named and self._may_hold(f, names)]
        if (preferred := self._files.preferred) and self._has_any(preferred, names):
            return self._only(preferred, module)
        # With no other work on it, they are the work. Beside a stub, one may just share a name.
        copies = [
            file
            for file in self._sources
            if self._named[file] not in ("", module)
            and len(self._definitions[file].intersection(names)) > bool(named)
        ]
        if copies and not others and not self._is_worked(module, None):
            others = copies
        if len(named) == 1 and not others:
            return Choice({}, [], [])  # the plain case, which needs no look inside
        use = self._files.use
        staffs = [file for file in (*named, *others) if is_named_in(file, use)]
        staffs = [file for file in staffs if file.path in use] or staffs
        return choose(module, names, named, others, staffs, self._read)

    def _only(self, file: File, module: str) -> Choice:
        summary = self._read(file, False)
        own = [
            name
            for name in self._modules[module]
            if name in summary["defined"] or name in summary["stubs"]
        ]
        return Choice(dict.fromkeys(own, file), [], [])

    def _files_named(self, module: str) -> list[File]:
        return [file for file, named in self._named.items() if named == module]

    def _may_hold(self, file: File, names: Sequence[str]) -> bool:
        """Told from its bytes, so that most files need no compiling."""
        if not self._named[file] and _may_be_unreadable(file):  # it has been compiled for that
            summary = self._read(file, False)
            return not {*summary["bound"], *summary["in_text_cells"]}.isdisjoint(names)
        defined = self._definitions[file].intersection(names)
        if not self._named[file]:
            return bool(defined)
        # In another module's file, a function or two of this one are private copies.
        return 2 * len(defined) > len(names)

    def _has_any(self, file: File, names: Sequence[str]) -> bool:
        summary = self._read(file, False)
        return any(name in summary["defined"] or name in summary["stubs"] for name in names)

    def _cause(self, file: File) -> str:
        return why_unreadable(file, self._read(file, False))

    def _main(self, module: str, choice: Choice) -> File | None:
        """The file that `import module` gives. It borrows the exercises that lie elsewhere."""
        named = sorted(self._files_named(module), key=lambda file: _plainness(file, module))
        homes = list(choice.homes.values())
        if not homes:
            staffs = [file for file in named if is_named_in(file, self._files.use)]
            return next(iter(staffs or named), None) or self._without_work(module)
        scripts = [file for file in (*homes, *named) if file in named and file.suffix == ".py"]
        for script in scripts:
            imports = self._read(script, False)["imports"]
            is_imported = any(module in self._read(home, False)["imports"] for home in homes)
            if script in homes or is_imported or all(home.stem in imports for home in homes):
                return script
        return max(homes, key=homes.count)

    def _without_work(self, module: str) -> File | None:
        """A file of stubs, of text cells or of misspelt names says more than that it is missing."""
        names = self._modules[module]
        unnamed = [file for file in self._sources if not self._named[file]]
        for file in (file for file in unnamed if self._may_hold(file, names)):
            in_text = self._read(file, False)["in_text_cells"]
            if self._has_any(file, names) or any(name in in_text for name in names):
                return file
        if len(unnamed) < len(self._sources):
            return None
        exercises = {name for each in self._modules.values() for name in each}
        for file in unnamed[:10]:
            others = sorted(self._definitions[file] - exercises)[:200]
            if any(did_you_mean(name, others) for name in names):
                return file
        return None

    def _name_files(self, mains: dict[str, File], choices: dict[str, Choice]) -> None:
        layout = self.layout
        names = {file: module for module, file in mains.items() if self._named[file] == module}
        homes = [file for choice in choices.values() for file in choice.homes.values()]
        for file in (*mains.values(), *homes):
            if file not in names:
                stem = file.stem if file.stem.isidentifier() else original_stem(file)
                is_free = stem not in self._modules and stem not in names.values()
                names[file] = stem if is_free and stem.isidentifier() else _unimportable(file)
        layout.files.update({name: file for file, name in names.items()})
        for module, main in mains.items():
            layout.aliases[module] = names[main]
            work = choices[module].homes
            for file, (exercise, home) in product(
                dict.fromkeys([main, *work.values()]), work.items()
            ):
                if file is not home and (
                    file is main or exercise in self._read(file, False)["stubs"]
                ):
                    layout.borrowed.setdefault(names[file], {})[exercise] = names[home]
        layout.packages.extend({part: 0 for file in names for part in file.folder.split("/")})
        chosen = list(dict.fromkeys([*homes, *names]))  # the helpers beside the work go first
        for name, file, rivals in helpers_of(self._files, chosen, self._modules):
            if name not in layout.files:
                layout.files[name], layout.rivals[name] = file, rivals

    def _note_choice(self, module: str, main: File, choice: Choice) -> None:
        notes = self.layout.notes[module]
        used = {main, *choice.homes.values()}
        is_usual = is_named_in(main, [f"{PACKAGE}/{module}.py", f"notebooks/{module}.ipynb"])
        is_exact = main.name == f"{module}.py"
        untouched = [] if is_usual else self._files_named(module)
        others = dict.fromkeys([*choice.passed_over, *untouched])
        imported = self._read(main, False)["imports"] if choice.homes else ()
        paths = [
            f.path for f in others if f not in used and (self._named[f] or f.stem not in imported)
        ]
        if main is not self._files.preferred and (paths or not (is_usual or is_exact)):
            passed_over = f", not {', '.join(paths[:3])}" if paths else ""
            notes.append(f"Used {main.path} for {module}.py{passed_over}.")
        for file in dict.fromkeys(choice.homes.values()):
            is_plain = file is main or file is self._files.preferred
            if not is_plain and file.stem not in imported:
                exercises = [name for name, home in choice.homes.items() if home is file]
                notes.append(f"Used {file.path} for {', '.join(exercises)}.")

    def _note_missing(self, module: str, unread: list[Doubt]) -> None:
        used = {self.layout.files[name] for name in self.layout.aliases.values()}
        unused = [f.name for f in self._sources if not self._named[f] and f not in used]
        near = did_you_mean(f"{module}.py", unused[:200])
        self.layout.missing[module] = (
            unread[0].sentence if unread else f"{module}.py is missing.{near}"
        )

    def _unknown_names(self) -> list[Doubt]:
        return [
            Doubt(f"The file {name}, which staff chose, is not in the submission.", [], always=True)
            for name in self._files.use
            if not any(is_named_in(file, [name]) for file in self._sources)
        ]

    def _unread(self, module: str, choice: Choice, has_work: bool) -> list[Doubt]:
        """The files that could hold this module's work, and cannot be read."""
        files, named = self._files, self._files_named(module)
        if any(is_named_in(file, files.use) for file in (*named, *choice.homes.values())):
            return []
        suspects = list(self._unreadable)
        if len(named) > 1 or choice.homes:  # otherwise it is graded, and says so itself
            suspects += ((file, cause) for file in named if (cause := self._cause(file)))
        documents = [file for file in files.others if file.suffix in DOCUMENTS]
        suspects += (
            (file, not_source(file))
            for file in documents
            if is_renamed_source(file) and module_named_by(file, self._modules) in ("", module)
        )
        causes = [cause for file, cause in suspects if not is_set_aside(file)]
        causes += (why for path, why in files.unread if not path.endswith(ARCHIVES))
        # Backups, reports and data sets lie beside the code, so they count only in its place.
        names = self._modules[module]
        blanks = [f for f in self._sources if is_empty(f) and not is_set_aside(f)]
        is_tidy = not (suspects or blanks or files.others or files.unread or files.notes)
        if not is_tidy and not self._is_worked(module, choice):
            causes += (cause for _, cause in (*suspects, *files.unread))
            causes += files.notes
            causes += (empty(file) for file in blanks if file in named)
            alike = [file for file in files.others if bears_name(file, module, self._modules)]
            causes += map(not_source, [*alike, *texts_defining(files.others, names)])
            if not has_work and not any(self._is_worked(each, None) for each in self._modules):
                causes += (not_source(f) for f in documents if f.suffix not in _DATA)
                causes += (empty(file) for file in blanks if not self._named[file])
        # So does a later upload, unless it may well be a report or an export of the same code.
        last = max((file.order for file in (*named, *choice.homes.values())), default=0)
        later = [file for file in files.others if file.order > last and not is_set_aside(file)]
        causes += (why for path, why in files.unread if any(path == f.path for f in later))
        causes += map(not_source, texts_defining([f for f in later if f.suffix == ".txt"], names))
        work = max((file.order for file in choice.homes.values()), default=last)
        causes += (empty(f) for f in blanks if f.order > work and self._named[f] == module)
        return [Doubt(cause, names) for cause in list(dict.fromkeys(causes))[:10]]

    def _is_worked(self, module: str, choice: Choice | None) -> bool:
        if choice and choice.homes:
            return True
        names = set(self._modules[module])
        return any(names & {*self._read(f, False)["defined"]} for f in self._files_named(module))


def _definitions(file: File) -> set[str]:
    data = file.data_or_nothing()
    # Apart, since a pattern that starts with a plain word is many times quicker.
    patterns = [rb"def[ \t]+(\w+)", rb"class[ \t]+(\w+)"]
    if file.suffix == ".py" and b"lambda" in data:
        patterns.append(rb"(?m)^(\w+) *= *lambda")
    found = (re.finditer(each, data) for each in patterns)
    return {match[1].decode() for each in found for match in islice(each, 5000)}


def _may_be_unreadable(file: File) -> bool:
    """A quick look, which spares compiling every script."""
    head = file.data_or_nothing()[:1000]
    is_odd = b"\0" in head or b"coding" in head or head.lstrip().startswith((b"{", b"<"))
    is_pointer = head.startswith((b"version ", b"http"))
    return file.suffix != ".py" or is_odd or is_pointer or (file.size > 0 and not head)


def _plainness(file: File, module: str) -> tuple[object, ...]:
    is_outside = PACKAGE not in file.folder.split("/")
    return is_set_aside(file), -file.order, is_outside, file.name != f"{module}.py"


def _unimportable(file: File) -> str:
    return f"/{file.path}".replace(".", "_")
