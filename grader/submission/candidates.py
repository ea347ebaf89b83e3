"""List the ways in which a submission's files can supply each module. Grading picks the best.

A file is a candidate for a module if it is named after it, or has work on one of its exercises.
"""

from collections.abc import Iterator, Mapping, Sequence
from itertools import chain, islice, product
from typing import NamedTuple

from grader.errors import did_you_mean, nearest
from grader.submission.files import File, Files
from grader.submission.names import import_map, in_play, module_named_by, names_of
from grader.submission.summary import Read
from grader.worker.channel import DYNAMIC_IMPORTS
from grader.worker.import_map import ImportMap
from grader.worker.reach import reachable

Homes = dict[str, File]  # by the exercise's name

_MOST_WAYS = 50  # for one module, and versions of one helper


class Way(NamedTuple):
    main: File  # what `import module` gives; it borrows the exercises that lie elsewhere
    homes: Homes


class Lineup(NamedTuple):
    """One way for each module, and one version of each helper. Files go by their keys."""

    files: dict[str, File]
    aliases: dict[str, str]  # course module: its file, if it has one
    borrowed: dict[str, dict[str, str]]  # file: {an exercise: the other file that has it}
    imports: ImportMap

    def home(self, module: str, exercise: str) -> str:
        """The file that an exercise is graded from; empty if there is none."""
        file = self.aliases.get(module, "")
        return self.borrowed.get(file, {}).get(exercise, file)

    def reached_by(self, module: str, read: Read) -> list[str]:
        """The module's file, and every file that it may import."""

        def needed_by(file: str) -> Iterator[str]:
            yield from self.borrowed.get(file, {}).values()
            for name in read(self.files[file]).imports:
                parts = name.split(".")
                starts = (".".join(parts[: end + 1]) for end, part in enumerate(parts) if part)
                yield from filter(None, (self.imports.find(n, file) for n in [name, *starts]))
                yield from () if DYNAMIC_IMPORTS.isdisjoint(parts) else self.files

        return reachable([self.aliases[module]] if module in self.aliases else [], needed_by)


class Candidates:
    """`modules` gives the names of each module's exercises, and `given` the course's helpers."""

    def __init__(
        self, files: Files, modules: Mapping[str, Sequence[str]], given: dict[str, File], read: Read
    ) -> None:
        self.files, self.modules, self.read = files, modules, read
        sources = files.sources + [file for file in files.others if file.path in files.use]
        writers = [f for f in sources if f.may_hold(["writefile", "file"])]
        sources += [file.written_as(name) for file in writers for name in read(file).writes]
        self.named = {file: module_named_by(file, modules, files.is_exact) for file in sources}
        self.rivals: dict[str, list[File]] = {}  # the most files that differ on one exercise
        self.ways = {module: list(self._ways(module)) for module in modules}
        alike: dict[str, list[File]] = {}
        for file in self.files_named(""):
            for name in names_of(file) - {"__init__"}:
                alike.setdefault(name, []).append(file)
        self._versions = {
            name: in_play(each, files.use) for name, each in alike.items() if each[1:]
        }
        given = {name: file.under_key(f"/{name}") for name, file in given.items()}
        self._helpers = {file.key: file for file in (*given.values(), *self.files_named(""))}
        self.imports = import_map(self.named, self._versions, given)

    def files_named(self, module: str) -> list[File]:
        return [file for file, named in self.named.items() if named == module]

    def has_work(self, module: str) -> bool:
        return any(
            way.homes or self.read(way.main).worked_on.intersection(self.modules[module])
            for way in self.ways[module]
        )

    def lookalike(self, module: str) -> str:
        """The name of a file that may have been meant for a module that has none."""
        used = {way.main for ways in self.ways.values() for way in ways}
        unused = [file.name for file in self.files_named("") if file not in used]
        return nearest(f"{module}.py", unused[:200])

    def first(self) -> Lineup:
        """One lineup for all the modules, for where nothing is graded."""
        return self._lineup({module: ways[0] for module, ways in self.ways.items() if ways}, {})

    def of(self, module: str) -> Iterator[Lineup]:
        """Each way to supply the module, with each version of whatever it imports.

        The likeliest come first: every way with the files that lie nearest to it.
        """
        if not self.ways[module]:
            yield self.first()
        waiting = [({module: way}, dict[str, str]()) for way in self.ways[module]]
        seen = set()
        for ways, helpers in waiting:
            near = {m: _nearest(each, ways[module].main) for m, each in self.ways.items() if each}
            lineup = self._lineup(near | ways, helpers)
            reached = [lineup.files[key] for key in lineup.reached_by(module, self.read)]
            lent = {item for f in reached for item in lineup.borrowed.get(f.key, {}).items()}
            key = (*(file.content for file in reached), frozenset(lent))
            if key in seen:
                continue
            seen.add(key)
            yield lineup
            used = {word for file in reached for word in self.read(file).imported_words}
            wanted = used | {exercise for exercise, _ in lent}
            for other, each in self.ways.items():
                if other not in ways and not wanted.isdisjoint([other, *self.modules[other]]):
                    waiting += [(ways | {other: w}, helpers) for w in each if w != near[other]]
            for name in sorted(used.intersection(self._versions).difference(helpers)):
                others = (file for file in self._versions[name][:_MOST_WAYS] if file not in reached)
                waiting += [(ways, helpers | {name: file.key}) for file in others]

    def _lineup(self, ways: dict[str, Way], helpers: dict[str, str]) -> Lineup:
        files, borrowed = dict(self._helpers), dict[str, dict[str, str]]()
        for main, homes in ways.values():
            files |= {file.key: file for file in (main, *homes.values())}
            for file, (exercise, home) in product({main, *homes.values()}, homes.items()):
                if file is not home and (file is main or exercise in self.read(file).stubs):
                    borrowed.setdefault(file.key, {})[exercise] = home.key
        aliases = {module: way.main.key for module, way in ways.items()}
        return Lineup(files, aliases, borrowed, self.imports._replace(chosen=helpers | aliases))

    def _ways(self, module: str) -> Iterator[Way]:
        names, named = self.modules[module], self.files_named(module)
        rest = (f for f in self.named if f not in named and not self.files.is_exact)
        others = [file for file in rest if file.may_hold(names)]
        with_work = [file for file in others if self._work_in(file, module)]
        if (preferred := self.files.preferred) and (own := self._written_in(preferred, names)):
            yield Way(self._mains(module, [preferred])[0], dict.fromkeys(own, preferred))
        elif len(named) == 1 and not with_work:
            yield Way(named[0], {})  # the plain case, which needs no look inside
        elif holders := self._holders(module, named + with_work):
            self.rivals[module] = max(holders.values(), key=len)
            for homes in _spreads(holders):
                yield from (Way(main, homes) for main in self._mains(module, [*homes.values()]))
        else:
            files = chain(in_play(named, self.files.use), self._attempts_at(names, others))
            yield from (Way(file, {}) for file in islice(files, 1))

    def _holders(self, module: str, files: list[File]) -> dict[str, list[File]]:
        """By exercise, the different files with work on it. Their order only breaks a tie."""
        work = {file: self._work_in(file, module) for file in files}
        # An export loses the cells' numbers, so its notebook goes first.
        files.sort(key=lambda f: (-len(work[f]), self.named[f] != module, -f.order, f.suffix))
        holders = {}
        for name in self.modules[module]:
            found = [file for file in files if name in work[file]]
            own = [self.read(file) for file in found if self.named[file] == module]
            # A file from which the module's own file imports the exercise is its helper.
            helpers = {w for each in own if name not in each.worked_on for w in each.imported_words}
            if found := [f for f in found if self.named[f] == module or f.stem not in helpers]:
                holders[name] = in_play(found, self.files.use)
        return holders

    def _work_in(self, file: File, module: str) -> set[str]:
        """An import or an alias is work too, unless it may come from this very module."""
        summary, names = self.read(file), set(self.modules[module])
        if self.named[file] != module:  # two modules may each have an exercise of one name
            names.difference_update(self.modules.get(self.named[file], ()))
        defined = names & summary.worked_on
        if module in summary.imported_words or not (defined or self.named[file] == module):
            return defined
        return defined | (names & summary.bound) - summary.stubs

    def _mains(self, module: str, homes: list[File]) -> list[File]:
        """The module's own script, if the work lies in it, imports it or is imported by it."""
        scripts = used = [file for file in self.files_named(module) if file.suffix == ".py"]
        if not any(module in self.read(h).imported_words for h in homes if h not in scripts):
            used = [s for s in scripts if {h.stem for h in homes} <= self.read(s).imported_words]
        own = [file for file in homes if file in scripts][:1]
        return own or in_play(used, self.files.use) or [max(homes, key=homes.count)]

    def _written_in(self, file: File, names: Sequence[str]) -> list[str]:
        written = self.read(file).worked_on | self.read(file).stubs
        return [name for name in names if name in written]

    def _attempts_at(self, names: Sequence[str], files: list[File]) -> Iterator[File]:
        """A file of stubs, of text cells or of misspelt names says more than that it is missing."""
        for file in (file for file in files if not self.named[file]):
            summary = self.read(file)
            kinds = [summary.misplaced[name][0] for name in names if name in summary.misplaced]
            if "in_text" in kinds or summary.stubs.intersection(names):
                yield file
        exercises = {name for each in self.modules.values() for name in each}
        for file in () if any(self.named.values()) else islice(self.named, 10):
            others = sorted({each.name for each in self.read(file).outline} - exercises)[:200]
            if any(did_you_mean(name, others) for name in names):
                yield file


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


def _nearest(ways: list[Way], file: File) -> Way:
    return min(ways, key=lambda way: (way.main is not file, way.main.folder != file.folder))
