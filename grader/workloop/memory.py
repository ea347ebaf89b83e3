"""What is remembered about a project. It lies elsewhere, so no submission can plant it."""

import hashlib
import os
from pathlib import Path

from grader.storage import cache_folder
from grader.worker.channel import PACKAGE


def project_folder() -> Path:
    """The nearest folder, from the current one upwards, that holds the assignments."""
    here = Path.cwd()
    return next((each for each in (here, *here.parents) if (each / PACKAGE).is_dir()), here)


def memory_folder() -> Path:
    name = hashlib.sha256(os.fsencode(project_folder())).hexdigest()[:24]
    return cache_folder() / "projects" / name
