"""Decide which file stands for each module. One clear candidate is used; a tie is reported."""

import re
from collections.abc import Mapping, Sequence
from itertools import islice
from typing import NamedTuple

from grader.errors import did_you_mean
from grader.submission.files import File, Files, Unreadable
from grader.worker.channel import PACKAGE

# What browsers, file managers and learning systems add to a file's name.
_RENAMED = re.compile(
    r"(?:copy[ _]of[ _])?(.+?)(?:[ _-]*\(\d+\)|[ _-]+(?:\d+|copy|[0-9a-f]{8}-[0-9a-f-]{27})){0,4}"
)
_FIRST_WORD = rb'(?:\A|[\r\n"]|\\n)[ \t]*(def|return)\b'  # of a line, in a notebook too
_MAX_MATCHES = 5000
_LONGEST_NAME = 100  # the pattern is slow on very long ones


class Layout(NamedTuple):
    files: dict[str, File]  # by the name that imports it
    aliases: dict[str, str]  # course module: that name
    missing: dict[str, str]  # course module: why it has no file
    packages: list[str]  # names of the folders that the files lie in
    notes: dict[str, list[str]]  # course module: how its file was chosen, unless that is plain


def locate(files: Files, modules: Mapping[str, Sequence[str]]) -> Layout:
    """`modules` gives the names of each module's exercises."""
    inside = [file for file in files.sources if PACKAGE in file.folder.split("/")]
    pool = inside or files.sources
    named = {file: _module_named_by(file, modules) for file in files.sources}
    layout = Layout({}, {}, {}, [], {module: [] for module in modules})
    chosen: dict[str, File] = {}
    for module, names in modules.items():
        by_name = [file for file in pool if named[file] == module]
        best = _best(module, by_name, names, pool, named)
        if len(best) == 1:
            chosen[module] = best[0]
            others = [f.path for f in files.sources if named[f] == module and f is not best[0]]
            if others or best[0].name != f"{module}.py":
                passed_over = f", not {', '.join(others[:3])}" if others else ""
                layout.notes[module].append(f"Used {best[0].path} for {module}.py{passed_over}.")
        elif best:
            paths = " and ".join(file.path for file in best[:5])
            layout.missing[module] = f"{paths} could each be {module}.py. Hand in only one."
        else:
            spare = [file.name for file in pool if not named[file]]
            layout.missing[module] = f"{module}.py is missing.{did_you_mean(f'{module}.py', spare)}"

    for module, file in chosen.items():
        name = named[file] if chosen.get(named[file]) is file else file.path.replace(".", "_")
        if not named[file] and file.suffix == ".py" and file.stem.isidentifier():
            name = file.stem if layout.files.get(file.stem, file) is file else name
        layout.files[name], layout.aliases[module] = file, name
    homes = list(dict.fromkeys(file.folder for file in chosen.values()))
    layout.packages.extend(part for home in homes for part in home.split("/"))
    _add_helpers(layout, files, homes, modules)
    return layout


def _add_helpers(
    layout: Layout, files: Files, homes: list[str], modules: Mapping[str, object]
) -> None:
    taken = set(layout.files.values())
    for home in homes:
        for name, file in _importable(files.sources, f"{home}/" if home else "").items():
            if file not in taken and name not in modules:
                layout.files.setdefault(name, file)
    # Files beside `assignments/` are importable too when a student works from there.
    for prefix in dict.fromkeys(home[: home.rfind("/") + 1] for home in homes if home):
        beside = _importable(files.sources, prefix)
        # A folder with its own copy of a module is another solution, not a helper.
        rivals = {name.partition(".")[0] for name, f in beside.items() if f.stem in modules}
        for name, file in beside.items():
            if file not in taken and name.partition(".")[0] not in rivals:
                layout.files.setdefault(name, file)


def _importable(files: list[File], prefix: str) -> dict[str, File]:
    scripts = (file for file in files if file.suffix == ".py" and file.path.startswith(prefix))
    return {file.path[len(prefix) : -len(".py")].replace("/", "."): file for file in scripts}


def _module_named_by(file: File, modules: Mapping[str, object]) -> str:
    if file.stem in modules:
        return file.stem
    renamed = _RENAMED.fullmatch(file.stem.lower()) if len(file.stem) <= _LONGEST_NAME else None
    return renamed[1] if renamed and renamed[1] in modules else ""


def _best(
    module: str, by_name: list[File], names: Sequence[str], pool: list[File], named: dict[File, str]
) -> list[File]:
    if len(by_name) == 1 and not any(file.suffix == ".ipynb" for file in pool):
        return by_name
    if worked := [file for file in by_name if not _is_untouched(file)]:
        ranks = {f: (f.path.count("/"), f.name != f"{module}.py") for f in worked}
        return _distinct([file for file in worked if ranks[file] == min(ranks.values())])
    others = [f for f in pool if f not in by_name and (f.suffix == ".ipynb" or not by_name)]
    has_modules = any(named[file] for file in pool)
    defined = {}
    for file in others:
        count = len(_definitions(file).intersection(names))
        # Beside files with the right names, a script with a function or two is a helper.
        is_helper = (
            has_modules and 2 * count <= len(names) and (file.suffix == ".py" or named[file])
        )
        if count and not is_helper and not (by_name and _is_untouched(file)):
            defined[file] = count
    defined = {f: count for f, count in defined.items() if not _is_untouched(f)} or defined
    most = max(defined.values(), default=0)
    return _distinct([file for file, count in defined.items() if 2 * count > most]) or by_name[:1]


def _distinct(files: list[File]) -> list[File]:
    return list({_text(file) or file.path: file for file in reversed(files)}.values())[::-1]


def _text(file: File) -> bytes:
    try:
        return file.data
    except Unreadable:  # it is reported if it gets chosen
        return b""


def _definitions(file: File) -> set[str]:
    # A pattern, since untrusted source is parsed in the sandbox only. It fits notebooks too.
    found = _first(rb"def +(\w+)", _text(file)) + _first(rb"class +(\w+)", _text(file))
    return {name.decode() for name in found}


def _first(pattern: bytes, text: bytes) -> list[bytes]:
    return [match[1] for match in islice(re.finditer(pattern, text), _MAX_MATCHES)]


def _is_untouched(file: File) -> bool:
    text = _text(file)
    # A student may leave the `raise` below an answer, and a stub's examples may define functions.
    raises = text.count(b"raise NotImplementedError")
    words = _first(_FIRST_WORD, text) if raises else []
    return b"return" not in words and 0 < len(words) <= raises
