"""`grader bundle`: write a platform's autograder."""

import json
import shutil
import tempfile
import zipfile
from argparse import Namespace
from pathlib import Path

from grader.classroom.migration import retire_unrecorded
from grader.classroom.regrading import STILL_IN_BUNDLES
from grader.course.banks import Banks, handed_out
from grader.course.course import PACKED_FILE, Course
from grader.errors import UsageError
from grader.platforms.contents import engine_files, plan_for
from grader.platforms.gradescope import Gradescope
from grader.platforms.job import PLATFORMS
from grader.platforms.platform import PLAN_FILE, Platform
from grader.storage import write_atomically, zipped
from grader.verify.quick import require_sound
from grader.views.terminal import building_progress
from grader.wording import counted
from grader.workspace import PACKED

MAX_PUBLIC_BYTES = 10 << 20  # Classroom 50's limit on the compressed download


def run(arguments: Namespace) -> int:
    out: Path = arguments.out
    platform = PLATFORMS[arguments.platform]()
    is_zip = isinstance(platform, Gradescope)
    if arguments.final and not is_zip:
        raise UsageError(f"--final is for Gradescope: {platform.name} never shows a secret case.")
    if not is_zip:
        _require_own_folder(out, platform)
    elif out.suffix.lower() != ".zip" or out.is_dir():
        raise UsageError(f"Gradescope takes a zip file, so --out must be FILE.zip, not {out}.")
    course = Course(arguments.course, arguments.homework, arguments.only)
    course.definitions()  # a handout cannot be bundled
    course = course.continuing(_exercises_in(out, platform) or handed_out(course))
    if not course.selected:
        raise UsageError("The course has no exercises.")
    require_sound(course, building_progress(), is_exported=True)
    retire_unrecorded(course)
    plan = plan_for(platform, course, arguments.unsafe_no_isolation)
    plan = plan._replace(is_final=arguments.final)
    own = platform.own_files(course, plan, out)
    engine = engine_files(platform, course, plan, building_progress())
    if is_zip:
        inside = {f"{platform.engine_folder}/{path}": data for path, data in engine.items()}
        write_atomically(out, zipped(own | inside), mode=0o600)
        if plan.is_final:
            Banks(course, official=True).reveal()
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


def _exercises_in(out: Path, platform: Platform) -> list[str]:
    """Those of the bundle that is about to be replaced, if there is one."""
    inside = f"{platform.engine_folder}/grader/{PACKED.name}/{PACKED_FILE}"
    try:
        if out.is_dir():
            return list(json.loads((out / inside).read_bytes())["selected"])
        with zipfile.ZipFile(out) as earlier:
            return list(json.loads(earlier.read(inside))["selected"])
    except (OSError, ValueError, LookupError, TypeError, zipfile.BadZipFile):
        return []


def _require_own_folder(out: Path, platform: Platform) -> None:
    """Another's files must not be overwritten, nor published along with a public bundle."""
    if not out.exists() or (out.is_dir() and not any(out.iterdir())):
        return
    try:
        is_ours = (
            json.loads((out / platform.engine_folder / PLAN_FILE).read_bytes())["platform"]
            == platform.name
        )
    except (OSError, ValueError, LookupError, TypeError):
        is_ours = False
    if not is_ours:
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
