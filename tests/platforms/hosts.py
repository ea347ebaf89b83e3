"""Imitations of the platforms: each lays out a bundle, runs it, and checks the results."""

import csv
import ctypes
import errno
import json
import os
import re
import shutil
import struct
import subprocess
import sys
import zipfile
from pathlib import Path

LANDLOCK_CALLS = (444, 445, 446)  # the same on every architecture


def denying(*, landlock=False, seccomp=False):
    """A `preexec_fn` after which the kernel seems to lack these, as some containers' kernels do."""

    def fail(number, error):
        return [(0x15, 0, 1, number), (0x06, 0, 0, 0x50000 | error)]

    program = [(0x20, 0, 0, 0)]
    for number in LANDLOCK_CALLS if landlock else ():
        program += fail(number, errno.ENOSYS)
    if seccomp:  # prctl(PR_SET_SECCOMP, ...)
        prctl = {"x86_64": 157, "aarch64": 167}[os.uname().machine]
        program += [(0x15, 0, 3, prctl), (0x20, 0, 0, 16), *fail(22, errno.EINVAL)]
    program.append((0x06, 0, 0, 0x7FFF0000))

    def install():
        code = ctypes.create_string_buffer(b"".join(struct.pack("=HBBI", *i) for i in program))
        libc, word = ctypes.CDLL(None), ctypes.c_long
        assert libc.prctl(38, word(1), word(0), word(0), word(0)) == 0  # no new privileges
        assert libc.prctl(22, word(2), struct.pack("HP", len(program), ctypes.addressof(code))) == 0

    return install


def grades_in(folder):
    """The rows of what `grader grade` wrote, by student."""
    with open(folder / "grades.csv", encoding="utf-8-sig") as file:
        return {row["student"]: row for row in csv.DictReader(file)}


def strict_json(path):
    def refuse(constant):
        raise AssertionError(f"{constant} is not JSON")

    text = path.read_text(encoding="utf-8")
    assert not re.search(r"(?<!\\)\\u(00[01]|d[89a-f])", text), "a control code or lone surrogate"
    return json.loads(text, parse_constant=refuse)


class Host:
    python = sys._base_executable  # outside the virtual environment, and so without its packages

    def __init__(self, bundle, root):
        self.bundle, self.root = Path(bundle), Path(root)
        self.results_path = self.root / self.results_file
        self.submission = self.root / self.submission_folder
        self.root.mkdir(parents=True, exist_ok=True)
        self.environment = {"PATH": "/usr/bin:/bin", "AUTOGRADER_ROOT": str(self.root)}
        self.install()

    def call(self, *command, **options):
        defaults = {"cwd": self.root, "env": self.environment, "timeout": self.timeout}
        return subprocess.run(command, capture_output=True, text=True, **defaults | options)

    def hand_in(self, folder):
        self.results_path.unlink(missing_ok=True)
        shutil.rmtree(self.submission, ignore_errors=True)
        shutil.copytree(folder, self.submission)

    def run(self, folder, **options):
        self.hand_in(folder)
        self.process = self.call(*self.command(), **options)
        return self.process

    def grade(self, folder, **options):
        """Each exercise's points, from results that meet the platform's contract."""
        assert self.run(folder, **options).returncode == 0, self.process.stderr
        self.results = strict_json(self.results_path)
        return self.scores(self.results)

    def expected_from(self, row):
        """The scores for a row of grades.csv. It leaves blank what could not be read."""
        return {key: int(cell or 0) for key, cell in row.items() if "." in key}

    def gave_no_score(self):
        return self.process.returncode != 0 and not self.results_path.exists()

    def shown_to_student(self):
        return json.dumps(self.results)

    def first_words(self):
        return self.results.get("output") or self.results["message"]


class Gradescope(Host):
    out = "gradescope.zip"
    submission_folder, results_file, timeout = "submission", "results/results.json", 600

    def install(self):
        self.unpack()
        tools = self.root / "bin"
        tools.mkdir()
        (tools / "python3").symlink_to(self.python)
        self.environment["PATH"] = f"{tools}:/usr/bin:/bin"
        process = self.call("bash", "source/setup.sh")
        assert process.returncode == 0, process.stderr

    def unpack(self):
        with zipfile.ZipFile(self.bundle) as archive:
            for entry in archive.infolist():
                os.chmod(archive.extract(entry, self.root / "source"), entry.external_attr >> 16)
        shutil.copy(self.root / "source" / "run_autograder", self.root)
        (self.root / "results").mkdir()

    def command(self):
        return ["./run_autograder"]

    def scores(self, results):
        formats = {"output_format", "test_output_format", "test_name_format"}
        assert results.keys() == {"score", "output", "stdout_visibility", "tests", *formats}
        assert {results[key] for key in formats} == {"text"}
        assert results["stdout_visibility"] == "hidden"
        scores = {}
        for test in results["tests"]:
            assert test.keys() <= {"name", "score", "max_score", "status", "output", "visibility"}
            assert test["status"] in ("passed", "failed")
            assert test["visibility"] == ("visible" if "score" in test else "hidden")
            if "score" in test:
                assert 0 <= test["score"] <= test["max_score"]
                scores[test["name"]] = test["score"]
        assert results["score"] == sum(scores.values())
        return scores

    def shown_to_student(self):
        tests = [test for test in self.results["tests"] if test["visibility"] == "visible"]
        return json.dumps(self.results | {"tests": tests})


class PrairieLearn(Host):
    out = "question"
    submission_folder, results_file = "student", "results/results.json"

    def install(self):
        self.options = strict_json(self.bundle / "info.json")["externalGradingOptions"]
        self.timeout = self.options["timeout"]
        assert type(self.timeout) is int and self.timeout <= 600
        shutil.copytree(self.bundle / "tests", self.root / "tests")

    def command(self):
        program, *rest = self.options["entrypoint"].split()
        assert program == "python3"
        return [self.python, "-S", *(each.replace("/grade", str(self.root)) for each in rest)]

    def expected_from(self, row):
        return {} if row["status"] == "unreadable" else super().expected_from(row)

    def gave_no_score(self):
        results = strict_json(self.results_path)
        return self.process.returncode == 0 and not results["gradable"] and "score" not in results

    def scores(self, results):
        assert self.results_path.stat().st_size <= 1 << 20
        if not results["gradable"]:
            assert results.keys() == {"gradable", "format_errors"}
            return {}
        scores = {test["name"]: test["points"] for test in results["tests"]}
        most = sum(test["max_points"] for test in results["tests"])
        assert results["score"] == sum(scores.values()) / most
        return scores


class Classroom50(Host):
    out = "public"
    submission_folder, results_file, timeout = "checkout", "checkout/result.json", 900

    def install(self):
        shutil.copytree(self.bundle, self.root / "bundle")
        self.environment = {
            "PYTHONPATH": ".",  # as a course's container might set it
            "CLASSROOM": "ml",
            "ASSIGNMENT": "hw1",
            "OWNER": "student-001",
            "ASSIGNMENT_TYPE": "individual",
            "SUBMISSION_TAG": "submit/1",
            "COMMIT_URL": "https://example.com/commit",
            "RELEASE_URL": "https://example.com/release",
        }

    def call(self, *command, **options):
        return super().call(*command, cwd=self.submission, **options)

    def command(self):
        return [self.python, "-S", self.root / "bundle" / "autograder.py"]

    def scores(self, results):
        assert re.fullmatch(r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\dZ", results["datetime"])
        tests = results["tests"]
        assert results == {
            "schema": "classroom50/result/v1",
            "classroom": "ml",
            "assignment": "hw1",
            "assignment_type": "individual",
            "owner": "student-001",
            "submission": "submit/1",
            "commit": "https://example.com/commit",
            "release": "https://example.com/release",
            "review": "https://example.com/commit",
            "datetime": results["datetime"],
            "score": sum(test["score"] for test in tests),
            "max-score": sum(test["max-score"] for test in tests),
            "tests": tests,
        }
        for test in tests:
            assert type(test["score"]) is type(test["max-score"]) is int
            assert test["passed"] is (test["score"] == test["max-score"])
            assert 0 <= test["score"] <= test["max-score"]
        assert len(self.release_body()) < 125_000
        return {test["test-name"]: test["score"] for test in tests}

    def first_words(self):
        return self.release_body()

    def release_body(self):
        return (self.submission / "release-body.md").read_text(encoding="utf-8")

    def shown_to_student(self):
        return super().shown_to_student() + self.release_body() + self.process.stdout


HOSTS = {"gradescope": Gradescope, "prairielearn": PrairieLearn, "classroom50": Classroom50}
