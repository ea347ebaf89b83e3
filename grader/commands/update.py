"""`python grade.py update`: take a newer kit, and keep the work."""

import json
from argparse import Namespace
from pathlib import Path

from grader.course.course import PACKED_FILE
from grader.errors import UsageError
from grader.kit.edition import EDITION, Edition
from grader.kit.folder import Folder
from grader.kit.source import read_kit
from grader.kit.update import update
from grader.report import escaped
from grader.workspace import is_kit


def run(arguments: Namespace) -> int:
    source, target = arguments.kit, Path.cwd()
    if not is_kit(target):
        raise UsageError("Run this in a kit, as: python grade.py update KIT")
    files, edition = read_kit(source)
    current = Edition.of(target)
    if current and edition.written < current.written:
        raise UsageError(f"{source} is older than the kit in {target}.")
    folder = Folder(target)
    if current and folder.written != current.written:  # unzipped, and never run
        folder.digests = current.digests | folder.digests
    before = folder.exercises
    new = [name for name in files if name in edition.starters and not (target / name).exists()]
    earlier = _homework(target)
    said = update(folder, files, edition)
    if earlier and (latest := _homework(target)) and latest != earlier:
        said.append(f"Commands now grade {latest}. To grade {earlier}, add --homework {earlier}.")
    print(f"The kit in {target} is up to date, and your work is as you left it.")
    if new:
        said.insert(0, f"New: {', '.join(new)}")
    if gone := [each for each in before if each not in edition.exercises]:
        modules = dict.fromkeys(each.partition(".")[0] for each in gone)
        said.append(f"This kit no longer grades some exercises of {', '.join(modules)}.")
    for sentence in said:
        print(f"  {escaped(sentence)}")
    return 0


def _homework(kit: Path) -> str:
    """The one that a plain `check` grades. A damaged kit can be updated too, and has none."""
    try:
        packed = json.loads((kit / EDITION).with_name(PACKED_FILE).read_bytes())
        return str(packed["homework"] or "")
    except (OSError, ValueError, LookupError, TypeError):
        return ""
