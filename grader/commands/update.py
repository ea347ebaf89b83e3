"""`python grade.py update`: take a newer kit, as a folder or a zip, and keep the work."""

import json
from argparse import Namespace
from pathlib import Path

from grader.course.course import PACKED_FILE
from grader.errors import UsageError
from grader.kit.folder import EDITION, UPDATES, Edition, Folder, is_engine, is_safe, matches
from grader.kit.start import open_kit
from grader.kit.update import update
from grader.kit.work import SUBMISSION, own_kit
from grader.report import escaped
from grader.submission.files import MEGABYTE
from grader.submission.tree import Node, OnDisk, Unreadable, is_clutter, tree_at, walk

MAX_BYTES = 300 * MEGABYTE


def run(arguments: Namespace) -> int:
    kit = own_kit("update KIT")
    files, edition = read_kit(arguments.kit)
    if edition.written < open_kit(kit).written:
        raise UsageError(f"{arguments.kit} is older than the kit in {kit}.")
    folder, earlier = Folder(kit), _homework(kit)
    new = [name for name in files if name in edition.starters and not (kit / name).exists()]
    gone = sorted({each.partition(".")[0] for each in {*folder.exercises} - {*edition.exercises}})
    said = [f"New: {', '.join(new)}"] if new else []
    said += update(folder, files, edition)
    if earlier and (latest := _homework(kit)) and latest != earlier:
        said.append(f"Commands now grade {latest}. To grade {earlier}, add --homework {earlier}.")
    if gone:
        said.append(f"This kit no longer grades some exercises of {', '.join(gone)}.")
    heading = f"The kit in {kit} is up to date, and your work is as you left it."
    print(heading, *(escaped(each, len(each)) for each in said), sep="\n  ")
    return 0


def _homework(kit: Path) -> str:
    """The one that a plain `check` grades. A damaged kit can be updated too, and has none."""
    try:
        packed = json.loads((kit / EDITION).with_name(PACKED_FILE).read_bytes())
        return str(packed["homework"] or "")
    except (OSError, ValueError, LookupError, TypeError):
        return ""


def read_kit(path: Path) -> tuple[dict[str, bytes], Edition]:
    """Its files by path, with whatever staff added by hand. All is read before any is written."""
    if not path.exists():
        raise UsageError(f"There is no file or folder {path}.")
    entries = _entries(path)
    if sum(node.size for node in entries.values()) > MAX_BYTES:
        raise UsageError(f"{path} holds more than the limit of {MAX_BYTES // MEGABYTE} MB.")
    edition = Edition.parse(_read(path, entries[EDITION]), path)
    files = edition.starter_files() | {
        name: _read(path, node)
        for name, node in entries.items()
        if name in edition.digests or name == EDITION or _is_addition(name)
    }
    if unsafe := next((name for name in files if not is_safe(name)), None):
        raise UsageError(f"{path} holds {unsafe!r}, a path that leads out of the kit.")
    for name in filter(is_engine, edition.digests):
        if name not in files or not matches(files[name], edition.digests[name]):
            raise UsageError(f"In {path}, {name} is missing or changed. Download the kit again.")
    return files, edition


def _is_addition(name: str) -> bool:
    parts = name.split("/")
    return not (is_engine(name) or parts[0] in (UPDATES, SUBMISSION) or any(map(is_clutter, parts)))


def _read(path: Path, node: Node) -> bytes:
    try:
        with node.open() as stream:
            return stream.read()
    except Exception as error:  # a damaged zip can raise nearly anything
        raise UsageError(f"{path} cannot be read: {error}. Download it again.") from None


def _is_litter(_: str, node: Node) -> bool:
    return node.is_folder and is_clutter(node.name) and node.name != ".github"


def _entries(path: Path) -> dict[str, Node]:
    """By their paths in the kit. A zip, or what unzipping made of it, may have it in a folder."""
    try:
        entries = dict(walk(OnDisk(path, None) if path.is_dir() else tree_at(path), [], _is_litter))
    except Unreadable as error:
        raise UsageError(f"{error} Name the newer kit's folder or zip.") from None
    roots = [name.removesuffix(EDITION) for name in entries if f"/{name}".endswith(f"/{EDITION}")]
    if not roots:
        raise UsageError(f"{path} holds no kit that is newer than this one.")
    if len(roots) > 1 and "" not in roots:
        raise UsageError(f"{path} holds {len(roots)} kits. Name the newest one.")
    root = min(roots, key=len)
    return {name[len(root) :]: entry for name, entry in entries.items() if name.startswith(root)}
