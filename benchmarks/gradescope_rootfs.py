"""Set up and run the Gradescope bundle as root, in a Debian or Ubuntu root file system.

    debootstrap --variant=minbase bookworm ROOTFS
    python -m benchmarks.gradescope_rootfs ROOTFS [--allow numpy] [--only ID...]

It changes ROOTFS: setup.sh installs an interpreter there if it finds none.
"""

import argparse
import os
import shutil
import subprocess
import tempfile
from pathlib import Path

from benchmarks.bundles import class_scores, grader, timed
from tests.platforms import samples
from tests.platforms.hosts import Gradescope, denying

PACKED = "/autograder/source/engine/grader/packed"
READABLE = [f"{PACKED}/solutions/distances.py", f"{PACKED}/banks/distances.l1_distance.bank"]
WRITABLE = ["/autograder/results/results.json", "/autograder/results/new"]

# In a mount namespace of its own, so that nothing stays mounted.
ENTER = 'mount -t proc proc "$0/proc" && exec chroot "$0" env -C /autograder "$@"'


class InRootFileSystem(Gradescope):
    def install(self):
        self.unpack()
        # What pip and uv need to reach the index that this machine uses.
        passed_on = {k: v for k, v in os.environ.items() if k.startswith(("UV_", "PIP_", "SSL_"))}
        self.environment = {"PATH": "/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"} | passed_on
        process = self.call("bash", "source/setup.sh")
        assert process.returncode == 0, process.stdout + process.stderr
        print(process.stdout.splitlines()[-1])
        system = self.call("sh", "-c", "python3 --version || echo missing")
        print(f"The system's python3: {system.stdout.strip()}")

    def call(self, *command, **options) -> subprocess.CompletedProcess:
        entering = ["unshare", "--mount", "sh", "-c", ENTER, self.root.parent]
        return super().call(*entering, *command, **options)


def main(home: Path, rootfs: Path, allowed: list[str], only: list[str]) -> None:
    (home / "course.toml").write_text(f"allow_imports = {allowed!r}\n")
    chosen = ["--only", *only] if only else []
    submissions = samples.classroom(home / "class")
    submissions["prying"] = samples.hostile(home / "class" / "prying", READABLE, WRITABLE)
    for name in allowed:
        code = f"\nimport {name}\nright = l1_distance\n"
        code += f"def l1_distance(u, v):\n    return {name} and right(u, v)\n"
        submissions[name] = samples.spoilt(home / "class" / name, code)
    grader(home, "bundle", "gradescope", "--out", home / Gradescope.out, *chosen)
    rows = class_scores(home, home / "class", *chosen)
    shutil.rmtree(rootfs / "autograder", ignore_errors=True)
    with timed("setup.sh"):
        host = InRootFileSystem(home / Gradescope.out, rootfs / "autograder")
    for guard in ("landlock", "jail"):
        for student, folder in submissions.items():
            with timed(f"{guard}, {student}: {rows[student]['score'] or 0} points"):
                scores = host.grade(folder, preexec_fn=denying(landlock=guard == "jail"))
            assert scores == host.expected_from(rows[student]), host.results
            assert f"Guards: seccomp, {guard}." in host.process.stdout
            assert student != "prying" or "breaches: []" in host.shown_to_student()
    assert all((rootfs / path[1:]).exists() for path in READABLE)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("rootfs", type=Path)
    parser.add_argument("--allow", nargs="+", default=[], metavar="PACKAGE")
    parser.add_argument("--only", nargs="+", default=[], metavar="ID")
    arguments = parser.parse_args()
    rootfs = arguments.rootfs.resolve()
    if rootfs == Path("/") or not (rootfs / "etc" / "debian_version").exists():
        parser.error(f"{rootfs} is not a spare Debian or Ubuntu root file system")
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch), rootfs, arguments.allow, arguments.only)
