"""What every bundle holds: the engine, the course as data, and the plan for its jobs."""

import json
import math
from importlib import metadata

from grader.course.banks import Banks, Progress
from grader.course.course import Course
from grader.course.staff.pack import distributions_of, pack
from grader.platforms.platform import PLAN_FILE, SPARE_SECONDS, Plan, Platform


def plan_for(platform: Platform, course: Course, unsafe: bool) -> Plan:
    seconds = course.settings.limits.submission_seconds
    if math.isinf(seconds):
        seconds = platform.usual_seconds - SPARE_SECONDS
    return Plan(
        platform.name,
        min(seconds, platform.most_seconds - SPARE_SECONDS),
        _requirements(course.settings.allow_imports),
        needs_isolation=not (platform.is_public or unsafe),
    )


def engine_files(
    platform: Platform, course: Course, plan: Plan, progress: Progress | None = None
) -> dict[str, bytes]:
    """By path within the engine's folder."""
    is_private = not platform.is_public
    with_solutions = is_private and course.settings.prerequisite_credit
    files = pack(
        Banks(course, official=is_private), with_solutions=with_solutions, progress=progress
    )
    files[PLAN_FILE] = json.dumps(plan._asdict(), indent=1).encode()
    # Two platforms take the bundle through Git, which must not touch the banks' line ends.
    files[".gitattributes"] = b"* -text\n"
    return files


def _requirements(allowed: list[str]) -> list[str]:
    """Pinned to what is installed here, so that the platform's scores are `grader grade`'s."""
    names = {name for providers in distributions_of(allowed).values() for name in providers}
    return sorted(f"{name}=={metadata.version(name)}" for name in names)
