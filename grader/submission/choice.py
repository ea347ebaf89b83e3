"""Choose, for each of one module's exercises, the file that holds the work on it."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

from grader.submission.files import File
from grader.submission.names import is_set_aside, replaces
from grader.wording import some_of
from grader.worker.channel import PACKAGE

# What compiling a file tells; with True, its fingerprints too. Source is parsed in a worker only.
Read = Callable[[File, bool], Mapping[str, Any]]


class Doubt(NamedTuple):
    """A reason for staff to look, should one of these exercises fall short."""

    sentence: str
    exercises: Sequence[str]  # their names
    always: bool = False  # a tie is never settled by luck


class Choice(NamedTuple):
    homes: dict[str, File]  # by the exercise's name
    passed_over: list[File]  # other files with work
    doubts: list[Doubt]


class _Rank(NamedTuple):
    """Lower is better. Files of one rank tie."""

    is_unchosen: bool
    is_set_aside: bool
    is_replaced: bool
    is_minor: bool  # it has half as much work as another, or less
    is_unimported: bool
    earliness: int
    is_outside_package: bool
    is_unnamed: bool
    depth: int
    is_renamed: bool


def choose(
    module: str,
    names: Sequence[str],
    named: Sequence[File],
    others: Sequence[File],
    staffs: Sequence[File],
    read: Read,
) -> Choice:
    """`named` bear the module's name, and staff have chosen `staffs`.

    Work beats a stub, so only files with work take part.
    """
    work = {file: _work_in(read(file, False), names, file in named) for file in (*named, *others)}
    work = {file: done for file, done in work.items() if done}
    imported = {word for file in named for word in read(file, False)["imports"]}
    stale = {
        f: (f not in staffs, is_set_aside(f), any(replaces(other, f) for other in work))
        for f in work
    }
    most = max((len(work[f]) for f in work if stale[f] == min(stale.values())), default=0)
    ranks = {
        file: _Rank(
            *stale[file],
            2 * len(work[file]) <= most,
            file not in named and file.stem not in imported,
            -file.order,
            PACKAGE not in file.folder.split("/"),
            file not in named,
            file.path.count("/"),
            file.name != f"{module}.py",
        )
        for file in work
    }
    if len({file.order for file in work}) > 1:  # a later upload goes first, whatever its name
        ranks = {file: rank._replace(is_unimported=False) for file, rank in ranks.items()}
    # An export loses the cells' numbers, so its notebook goes first.
    ranked = sorted(work, key=lambda f: (ranks[f], -len(work[f]), f.suffix != ".ipynb", f.path))
    homes = {}
    disputed: dict[tuple[File, File], list[str]] = {}
    for name in names:
        if not (holders := [file for file in ranked if name in work[file]]):
            continue
        home = homes[name] = _definer(name, holders, module, read)
        for rival in holders:
            is_serious = rival in named or rival.order > home.order or not ranks[rival].is_minor
            is_current = stale[rival] <= stale[home]
            if rival is not home and is_serious and is_current and _differ(name, home, rival, read):
                disputed.setdefault((home, rival), []).append(name)
    doubts = [
        Doubt(
            f"{home.path} and {rival.path} could each be {module}.py, and differ in "
            f"{some_of([f'`{name}`' for name in differing], 3, ', ')}. "
            f"{home.path} was graded. Hand in only one.",
            differing,
            always=ranks[home] == ranks[rival]._replace(is_minor=ranks[home].is_minor),
        )
        for (home, rival), differing in disputed.items()
    ]
    return Choice(homes, [file for file in ranked if file not in homes.values()], doubts)


def _work_in(summary: Mapping[str, Any], names: Sequence[str], is_named: bool) -> set[str]:
    """An import or an alias is work too, in a file that is plainly the module."""
    defined = set(names).intersection(summary["defined"])
    if not is_named and 2 * len(defined) <= len(names):
        return defined
    return defined | set(names).intersection(summary["bound"]).difference(summary["stubs"])


def _definer(name: str, holders: list[File], module: str, read: Read) -> File:
    """The first, unless it only imports the name from this very module, or still raises."""
    for file in holders:
        summary = read(file, False)
        is_own = name in summary["defined"] or module not in summary["imports"]
        if is_own and name not in summary["stubs"]:
            return file
    return holders[0]


def _differ(name: str, home: File, rival: File, read: Read) -> bool:
    if home.data == rival.data or name not in read(rival, False)["defined"]:
        return False
    if name not in read(home, False)["defined"] and rival.stem in read(home, False)["imports"]:
        return False
    first, second = (read(file, True)["fingerprints"].get(name) for file in (home, rival))
    return first is None or first != second
