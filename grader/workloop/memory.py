"""What is remembered about a project. It lies elsewhere, so no submission can plant it."""

import os
from pathlib import Path

from grader.storage import cache_folder, digest
from grader.worker.channel import PACKAGE


def project_folder() -> Path:
    """The nearest folder, from the current one upwards, that holds the assignments."""
    here = Path.cwd()
    return next((each for each in (here, *here.parents) if (each / PACKAGE).is_dir()), here)


def memory_folder() -> Path:
    name = digest(os.fsencode(project_folder()))
    return cache_folder() / "projects" / name
