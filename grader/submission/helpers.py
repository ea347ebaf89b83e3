"""Give a student's other files the names by which their code imports them."""

from collections.abc import Collection, Iterator, Sequence

from grader.submission.files import File, Files
from grader.submission.names import (
    added_to,
    is_named_in,
    is_set_aside,
    module_named_by,
    original_stem,
    replaces,
)


def helpers_of(
    files: Files, chosen: Sequence[File], modules: Collection[str]
) -> Iterator[tuple[str, File, list[File]]]:
    """Each import name, its file, and the files that could as well be meant. The nearest first."""
    sources = files.sources + [file for file in files.others if is_named_in(file, files.use)]
    unchosen = [f for f in sources if f not in chosen and not module_named_by(f, modules)]
    versions: dict[str, list[File]] = {}
    for file in unchosen:
        versions.setdefault(_wanted_as(file) + file.suffix, []).append(file)
    homes = list(dict.fromkeys(f"{file.folder}/".lstrip("/") for file in chosen))
    marks = {added_to(file) for file in chosen}

    def rank(file: File) -> tuple[object, ...]:
        is_chosen = is_named_in(file, files.use)
        is_alike = added_to(file) in marks  # helpers-1.py goes with metrics-1.py
        return not is_chosen, file.suffix != ".py", is_set_aside(file), -file.order, not is_alike

    def rivals(file: File) -> list[File]:
        same = [] if is_named_in(file, files.use) else versions[_wanted_as(file) + file.suffix]
        return [
            other
            for other in same[:10]
            if other is not file and not replaces(file, other) and not is_set_aside(other)
        ]

    unchosen.sort(key=rank)
    reached = set()
    # Files beside `assignments/` are importable too when a student works from there.
    for prefix in dict.fromkeys([*homes, *(home[: home[:-1].rfind("/") + 1] for home in homes)]):
        inside = (file for file in files.sources if file.path.startswith(prefix))
        # A folder with its own copy of a module is another solution, not a helper.
        solutions = {_top(f, prefix) for f in inside if f.stem in modules and prefix not in homes}
        for file in unchosen:
            if file.path.startswith(prefix) and _top(file, prefix) not in solutions:
                reached.add(file)
                folders = file.path[len(prefix) : -len(file.name)].replace("/", ".")
                used = _or_staffs_choice(file, unchosen, files)
                yield folders + _wanted_as(file), used, rivals(used)
    for file in unchosen:
        if file not in reached:
            yield _wanted_as(file), file, rivals(file)
    for file in unchosen:
        if original_stem(file) != _wanted_as(file):
            yield original_stem(file), file, rivals(file)


def _wanted_as(file: File) -> str:
    """`helpers_2.py` may be meant as it is, but no code can import `helpers-2.py`."""
    return file.stem if file.stem.isidentifier() else original_stem(file)


def _or_staffs_choice(file: File, ranked: Sequence[File], files: Files) -> File:
    """The staff's choice goes first, even from another folder."""
    if not files.use or file.stem == "__init__":
        return file
    chosen = (f for f in ranked if is_named_in(f, files.use) and _wanted_as(f) == _wanted_as(file))
    return next(chosen, file)


def _top(file: File, prefix: str) -> str:
    return file.path[len(prefix) :].partition("/")[0]
