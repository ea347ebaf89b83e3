"""Tell a folder of students, such as a section's, from the folder of one student."""

import os
import re
from collections.abc import Collection, Sequence

from grader.classroom.listing import Item, is_link
from grader.submission.files import MAX_FILE_BYTES, SOURCES
from grader.worker.channel import PACKAGE

_SECTION = re.compile(
    r"(?i)(sec|sect|section|class|tutorial|recitation)([ _-]?\d\w*|[ _-]\w+)"
    r"|(late|late[ _-]?work|(late[ _-]?|re)?submissions)[ _-]?(\d+|\(\d+\))?"
)
# What a student calls the folders of one submission.
_OWN_FOLDER = re.compile(
    rf"(?i).*({PACKAGE}|old|new|final|backup|copy|attempt|draft|version|kit|work|solution|"
    r"submission|handout|original|src|code|test|notebook).*|(v|hw|q|part|try)[ _-]?\d+"
)
_ENOUGH_TO_BE_SURE = 4


def is_one_submission(items: Sequence[Item], modules: Collection[str]) -> bool:
    own = {PACKAGE, *(f"{module}{suffix}" for module in modules for suffix in SOURCES)}
    return (
        2 * sum(item.name in own for item in items)
        > sum(item.is_folder and item.name != PACKAGE for item in items)
        and len(items) < 2 * len(own) + 10
    )


def without_sections(
    items: Sequence[Item], modules: Collection[str], notices: list[str], may_guess: bool
) -> tuple[list[Item], dict[str, str]]:
    """The items, with each section's students in its place; and by name, the folders in doubt.

    Without `may_guess`, only a folder's name makes it a section.
    """
    inside = {
        item.name: _children(item) if may_guess or _SECTION.fullmatch(item.name) else []
        for item in items
    }
    alike = {
        name: [each.name for each in children]
        for name, children in inside.items()
        if _are_submissions(children, modules)
    }
    names = [name for children in alike.values() for name in children]
    # One student can keep two copies, but a class does not do so throughout, under other names.
    is_the_rule = len(alike) == sum(item.is_folder for item in items)
    is_clear = is_the_rule and len(names) == len(set(names)) >= _ENOUGH_TO_BE_SURE
    flat: list[Item] = []
    doubts = {}
    for item in items:
        children = inside[item.name]
        is_named_so = _SECTION.fullmatch(item.name) and not is_one_submission(children, modules)
        if children and (is_named_so or (is_clear and item.name in alike)):
            flat += children
            notices.append(f"{item.name} is read as a folder of students.")
            continue
        flat.append(item)
        if is_the_rule and item.name in alike:
            doubts[item.name] = (
                f"{' and '.join(alike[item.name][:3])} each look like a whole submission. If they "
                f"are different students', move them up, beside {item.name}."
            )
    return flat, doubts


def _children(item: Item) -> list[Item]:
    try:
        return item.children() if item.is_folder and not is_link(item) else []
    except OSError:  # it is reported when the submission is read
        return []


def _are_submissions(items: Sequence[Item], modules: Collection[str]) -> bool:
    """Whether these are folders that each hold the same part of the homework."""
    folders = [item for item in items if item.is_folder]
    if (
        len(folders) < 2
        or any(_OWN_FOLDER.fullmatch(item.name) or item.name in modules for item in folders)
        or any(_is_work(item) for item in items)
    ):
        return False
    contents = [
        {each.name for each in _children(folder) if _is_work(each) or each.name == PACKAGE}
        for folder in folders
    ]
    return any(2 * sum(name in each for each in contents) > len(contents) for name in contents[0])


def _is_work(item: Item) -> bool:
    return os.path.splitext(item.name)[1].lower() in MAX_FILE_BYTES and not item.is_folder
