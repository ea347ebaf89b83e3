"""`grader bundle`: write a platform's autograder."""

import json
import math
import shutil
import tempfile
import zipfile
from argparse import Namespace
from importlib import metadata
from pathlib import Path
from typing import Any

from grader.classroom.banks import STILL_IN_BUNDLES
from grader.classroom.migration import retire_unrecorded
from grader.course.banks import Banks, handed_out
from grader.course.course import PACKED_FILE, Course
from grader.course.staff.pack import distributions_of, pack
from grader.errors import UsageError
from grader.platforms.gradescope import Gradescope
from grader.platforms.job import PLATFORMS
from grader.platforms.platform import PLAN_FILE, SPARE_SECONDS, Plan, Platform
from grader.storage import write_atomically, zipped
from grader.verify.quick import require_sound
from grader.views.terminal import building_progress
from grader.wording import counted
from grader.workspace import PACKED

MAX_PUBLIC_BYTES = 10 << 20  # Classroom 50's limit on the compressed download


def run(arguments: Namespace) -> int:
    out: Path = arguments.out
    platform = PLATFORMS[arguments.platform](is_final=arguments.final)
    is_zip = isinstance(platform, Gradescope)
    if arguments.final and not is_zip:
        raise UsageError(f"--final is for Gradescope: {platform.name} never shows a secret case.")
    if not is_zip:
        _require_own_folder(out, platform)
    elif out.suffix.lower() != ".zip" or out.is_dir():
        raise UsageError(f"Gradescope takes a zip file, so --out must be FILE.zip, not {out}.")
    course = Course(arguments.course, arguments.homework, arguments.only)
    course.definitions()  # a handout cannot be bundled
    earlier = _field_of(out, platform, f"grader/{PACKED.name}/{PACKED_FILE}", "selected")
    course = course.continuing(earlier or handed_out(course))
    if not course.selected:
        raise UsageError("The course has no exercises.")
    require_sound(course, building_progress(), is_exported=True)
    retire_unrecorded(course)
    plan = plan_for(platform, course, arguments.unsafe_no_isolation)
    own = platform.own_files(course, plan, out)
    is_private = not platform.is_public
    with_solutions = is_private and course.settings.prerequisite_credit
    banks = Banks(course, official=is_private)
    engine = pack(banks, with_solutions=with_solutions, progress=building_progress())
    engine[PLAN_FILE] = json.dumps(plan._asdict(), indent=1).encode()
    # Two platforms take the bundle through Git, which must not touch the banks' line ends.
    engine[".gitattributes"] = b"* -text\n"
    if is_zip:
        inside = {f"{platform.engine_folder}/{path}": data for path, data in engine.items()}
        write_atomically(out, zipped(own | inside), mode=0o600)
        if plan.is_final:
            banks.reveal()
    else:
        if platform.is_public and len(zipped(own | engine)) > MAX_PUBLIC_BYTES:
            raise UsageError(
                f"The bundle would exceed the platform's limit of {MAX_PUBLIC_BYTES >> 20} MiB. "
                "Choose fewer exercises with --homework or --only."
            )
        _replace_folder(out / platform.engine_folder, engine)
        for path, data in own.items():
            write_atomically(out / path, data)

    points = sum(course.points[exercise.id] for exercise in course.selected)
    print(
        f"Wrote {out}: {counted(len(course.selected), 'exercise')}, {points} points, "
        f"at most {plan.seconds:g} s for a submission."
    )
    if platform.is_public:
        print("It holds practice cases only, and no solutions.")
    else:
        print("It holds secret material: keep it from students.")
        if not plan.needs_isolation:
            print("UNSAFE: it grades even where student code can reach that, or its own score.")
    if plan.is_final:
        print(STILL_IN_BUNDLES)
    print(*course.left_out(), *platform.instructions(plan), sep="\n")
    return 0


def plan_for(platform: Platform, course: Course, unsafe: bool) -> Plan:
    seconds = course.settings.limits.submission_seconds
    limit = platform.usual_seconds if math.isinf(seconds) else platform.most_seconds
    names = set[str]().union(*distributions_of(course.settings.allow_imports).values())
    return Plan(
        platform.name,
        min(seconds, limit - SPARE_SECONDS),
        # Pinned to what is installed here, so that the platform's scores are `grader grade`'s.
        sorted(f"{name}=={metadata.version(name)}" for name in names),
        needs_isolation=not (platform.is_public or unsafe),
        is_final=platform.is_final,
    )


def _field_of(out: Path, platform: Platform, file: str, key: str) -> Any:
    """From a file in the engine of the bundle that is about to be replaced, if there is one."""
    try:
        bundle = out if out.is_dir() else zipfile.Path(out)
        return json.loads(bundle.joinpath(platform.engine_folder, file).read_bytes())[key]
    except (OSError, ValueError, LookupError, TypeError, zipfile.BadZipFile):
        return None


def _require_own_folder(out: Path, platform: Platform) -> None:
    """Another's files must not be overwritten, nor published along with a public bundle."""
    is_free = not out.exists() or (out.is_dir() and not any(out.iterdir()))
    if not is_free and _field_of(out, platform, PLAN_FILE, "platform") != platform.name:
        raise UsageError(
            f"{out} is neither an empty folder nor an earlier {platform.name} bundle. "
            "Choose another --out."
        )


def _replace_folder(folder: Path, files: dict[str, bytes]) -> None:
    """Nothing of the earlier bundle stays, and it goes only once the new one is whole."""
    folder.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder.parent, prefix=".") as staging:
        for path, data in files.items():
            write_atomically(Path(staging, "new", path), data)
        if folder.exists():
            shutil.move(folder, Path(staging, "old"))
        shutil.move(Path(staging, "new"), folder)
