"""Who submitted each folder of Gradescope's "Export submissions"."""

import re
from typing import Any

from grader.classroom.names import one_line
from grader.errors import UsageError
from grader.submission.files import MEGABYTE
from grader.submission.tree import Node, Unreadable

METADATA = "submission_metadata.yml"
_MAX_BYTES = 1024 * MEGABYTE


def submitters(metadata: Node) -> dict[str, list[list[str]]]:
    """By folder: each submitter's name, student id and email."""
    found = {}
    for folder, details in _read(metadata).items():
        listed = details.get(":submitters") if isinstance(details, dict) else None
        people = (
            [str(person.get(key, "")) for key in (":name", ":sid", ":email")]
            for person in listed or ()
            if isinstance(person, dict)
        )
        found[folder] = [person for person in people if any(person)]
    return found


def _read(item: Node) -> dict[str, Any]:
    import yaml

    try:
        if item.refusal or not item.is_file:
            raise Unreadable("it is not an ordinary file")
        if item.size > _MAX_BYTES:
            raise Unreadable("it is larger than the limit of 1 GB")
        with item.open() as stream:
            # Real exports have stray end-of-document marks between their entries.
            text = re.sub(rb"(?m)^\.\.\.\r?$", b"", stream.read())
        # The base loader keeps every value as text, so an id such as 0042 stays as it is.
        found = yaml.load(text, getattr(yaml, "CBaseLoader", yaml.BaseLoader))
    except Exception as error:  # a damaged zip can raise nearly anything
        raise UsageError(f"{METADATA} cannot be read: {one_line(str(error), 500)}") from None
    if not isinstance(found, dict):
        raise UsageError(f"{METADATA} does not list submissions. Export them again.")
    return found
