"""List the ways in which a submission's files can supply one module. Grading picks the best."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import chain, islice
from typing import Any, NamedTuple

from grader.errors import did_you_mean
from grader.submission.files import File, Files
from grader.submission.names import in_play, is_named_in, module_named_by

# What compiling a file tells. Source is parsed in a worker only.
Read = Callable[[File], Mapping[str, Any]]
Homes = dict[str, File]  # by the exercise's name

_MOST_WAYS = 50


class Way(NamedTuple):
    main: File  # what `import module` gives; it borrows the exercises that lie elsewhere
    homes: Homes


class Choices:
    """`modules` gives the names of each module's exercises."""

    def __init__(self, files: Files, modules: Mapping[str, Sequence[str]], read: Read) -> None:
        self._files, self._modules, self._read = files, modules, read
        sources = files.sources + [file for file in files.others if is_named_in(file, files.use)]
        self.named = {file: module_named_by(file, modules) for file in sources}
        self._definitions = {file: self._definitions_in(file) for file in sources if modules}
        self.rivals: dict[str, list[File]] = {}  # the most files that differ on one exercise
        self.ways = {module: list(self._ways(module)) for module in modules}

    def files_named(self, module: str) -> list[File]:
        return [file for file, named in self.named.items() if named == module]

    def has_work(self, module: str) -> bool:
        names = set(self._modules[module])
        return any(
            way.homes or names.intersection(self._read(way.main)["defined"])
            for way in self.ways[module]
        )

    def _ways(self, module: str) -> Iterator[Way]:
        names, named = self._modules[module], self.files_named(module)
        others = [f for f in self.named if f not in named and self._definitions[f] & {*names}]
        if (preferred := self._files.preferred) and (own := self._written_in(preferred, names)):
            yield Way(self._mains(module, [preferred])[0], dict.fromkeys(own, preferred))
        elif len(named) == 1 and not others:
            yield Way(named[0], {})  # the plain case, which needs no look inside
        elif holders := self._holders(module, named + others):
            self.rivals[module] = max(holders.values(), key=len)
            for homes in _spreads(holders):
                yield from (Way(main, homes) for main in self._mains(module, [*homes.values()]))
        elif file := next(iter(in_play(named, self._files.use)), None) or self._attempt_at(names):
            yield Way(file, {})

    def _holders(self, module: str, files: list[File]) -> dict[str, list[File]]:
        """By exercise, the different files with work on it. Their order only breaks a tie."""
        work = {file: self._work_in(file, module) for file in files}
        # An export loses the cells' numbers, so its notebook goes first.
        files.sort(key=lambda f: (-len(work[f]), self.named[f] != module, -f.order, f.suffix))
        holders = {}
        for name in self._modules[module]:
            found = [file for file in files if name in work[file]]
            passing_on = [self._read(f) for f in found if self.named[f] == module]
            # A file from which the module's own file imports the exercise is its helper.
            helpers = {w for s in passing_on if name not in s["defined"] for w in s["imports"]}
            found = [f for f in found if self.named[f] == module or f.stem not in helpers]
            if found:
                holders[name] = in_play(found, self._files.use)
        return holders

    def _work_in(self, file: File, module: str) -> set[str]:
        """An import or an alias is work too, unless it may come from this very module."""
        summary, names = self._read(file), set(self._modules[module])
        if self.named[file] != module:  # two modules may each have an exercise of one name
            names.difference_update(self._modules.get(self.named[file], ()))
        defined = names.intersection(summary["defined"])
        if module in summary["imports"] or not (defined or self.named[file] == module):
            return defined
        return defined | names.intersection(summary["bound"]).difference(summary["stubs"])

    def _mains(self, module: str, homes: list[File]) -> list[File]:
        """The module's own script, if the work lies in it, imports it or is imported by it."""
        scripts = [file for file in self.files_named(module) if file.suffix == ".py"]
        if any(module in self._read(home)["imports"] for home in homes if home not in scripts):
            used = scripts
        else:
            used = [s for s in scripts if all(h.stem in self._read(s)["imports"] for h in homes)]
        own = [file for file in homes if file in scripts][:1]
        return own or in_play(used, self._files.use) or [max(homes, key=homes.count)]

    def _written_in(self, file: File, names: Sequence[str]) -> list[str]:
        summary = self._read(file)
        return [name for name in names if name in summary["defined"] or name in summary["stubs"]]

    def _attempt_at(self, names: Sequence[str]) -> File | None:
        """A file of stubs, of text cells or of misspelt names says more than that it is missing."""
        unnamed = self.files_named("")
        for file in (file for file in unnamed if self._definitions[file] & {*names}):
            if self._written_in(file, names) or self._read(file)["in_text_cells"].keys() & names:
                return file
        exercises = {name for each in self._modules.values() for name in each}
        for file in unnamed[:10] if len(unnamed) == len(self.named) else ():
            others = sorted(self._definitions[file] - exercises)[:200]
            if any(did_you_mean(name, others) for name in names):
                return file
        return None

    def _definitions_in(self, file: File) -> set[str]:
        """Told from the bytes where that is possible, so that most files need no compiling."""
        if not self.named[file] and may_be_unreadable(file):
            summary = self._read(file)
            return {*summary["bound"], *summary["in_text_cells"]}
        data = file.data_or_nothing()
        # Apart, since a pattern that starts with a plain word is many times quicker.
        patterns = [rb"def[ \t]+(\w+)", rb"class[ \t]+(\w+)"]
        if file.suffix == ".py" and b"lambda" in data:
            patterns.append(rb"(?m)^(\w+) *= *lambda")
        found = (re.finditer(each, data) for each in patterns)
        return {match[1].decode() for each in found for match in islice(each, 5000)}


def _spreads(holders: dict[str, list[File]]) -> list[Homes]:
    """Each file with all of its work, and with each way to fill its gaps from the others."""

    def filled(homes: Homes, file: File) -> Iterator[Homes]:
        homes = homes | {n: file for n in holders if n not in homes and file in holders[n]}
        if gaps := [name for name in holders if name not in homes]:
            for other in holders[gaps[0]]:
                yield from filled(homes, other)
        else:
            yield {name: homes[name] for name in holders}

    files = list(dict.fromkeys(chain(*holders.values())))[:_MOST_WAYS]
    each = [filled({}, file) for file in files]
    found = [*map(next, each), *islice(chain(*each), _MOST_WAYS)]  # every file has a turn first
    return list({frozenset(homes.items()): homes for homes in found}.values())


def may_be_unreadable(file: File) -> bool:
    """A quick look, which spares compiling every script."""
    head = file.data_or_nothing()[:1000]
    is_odd = b"\0" in head or b"coding" in head or head.lstrip().startswith((b"{", b"<"))
    is_pointer = head.startswith((b"version ", b"http"))
    return file.suffix != ".py" or is_odd or is_pointer or (file.size > 0 and not head)
