"""The pages of a class of 500 in Chromium: python -m benchmarks.pages FOLDER [STUDENTS]

Grades a generated Canvas download with model-written bugs, reviews it by clicking, and keeps the
results and screenshots in FOLDER. Exits 1 if a page is wider than the screen, if a student's text
runs as markup, if a secret case or a staff page is in what students get, if a saved change takes a
second of CPU, or if a plain `grade` then gives other results.
"""

import contextlib
import html
import io
import random
import shutil
import sys
import time
import zipfile
from pathlib import Path
from unittest.mock import patch

from playwright.sync_api import sync_playwright

from grader import cli
from grader.classroom.batch import Marker
from grader.classroom.graded import Graded
from grader.course.banks import Banks
from grader.course.course import Course
from grader.review.desk import ClassDesk
from grader.review.server import Site
from tests.classroom.tour import PDF, SCRIPT, notebook, serving, tour
from tests.submissions.samples import RIGHT, SUBMISSIONS, entries

MODULES = ["metrics", "logistic"]
EXERCISES = ["metrics", "sigmoid", "add_bias", "predict_proba", "predict", "likelihood", "nll"]
VERSIONS = 80  # of the homework, so that most students' code need not be run again
MARKUP = "# </pre><img src=x onerror=alert(1)><script>alert(2)</script>\n"
NAMES = ["doe", "roe", "josé", "nguyễn", "vanderberghemontgomerysmith", "li"]
GIVEN = ["jane", "kim", "søren", "lee"]
ESSAY = "A model that always says no is right on 99 of 100 rare cases, and finds none of them. "
OTHER_FAULTS = [
    "def precision(y_true, y_pred):\n    return (\n",
    "def recall(y_true, y_pred):\n    raise NotImplementedError\n",
]


def fault_on_a_secret_case(folder):
    course = Course(folder)
    batches = Banks(course, official=True)[course.find_one("accuracy")].batches
    public = [case[0][0] for batch in batches if not batch.secret for case in batch.cases]
    secret = (case[0][0] for batch in batches if batch.secret for case in batch.cases)
    y_true, y_pred = next(case for case in secret if case not in public and len(case[0]) < 15)
    return (
        "def accuracy(t, p):\n    wrong = (t, p) == " + repr((y_true, y_pred)) + "\n"
        "    return sum(a == b for a, b in zip(t, p)) / len(t) - wrong\n"
    )


def write_download(path, count):
    faults = [*OTHER_FAULTS, fault_on_a_secret_case(path.parent)]
    bugs = [b for b in entries("bugs", "common") if {*b["exercise"].split(".")} & {*EXERCISES}]
    rows = ["Student,ID,hw1 (1)"]
    with zipfile.ZipFile(path, "w") as archive:
        for number in range(1, count + 1):
            rng = random.Random(number)
            family, given = rng.choice(NAMES), f"{rng.choice(GIVEN)}{number}"
            rows.append(f'"{family.title()}, {given.title()}",{number if number != 4 else 9004},')
            prefix = f"{family}{given}_{'LATE_' if rng.random() < 0.05 else ''}{number}"
            essay = f"{ESSAY * rng.randint(1, 4)}{number} {SCRIPT}"
            kinds = {
                "answer.md": essay,
                "answer.ipynb": notebook(essay),
                "answer.pdf": PDF + b"%d" % number,
            }
            name = "answer.pdf" if number == 5 else rng.choice(list(kinds))
            archive.writestr(f"{prefix}_{80000 + number}_{name}", kinds[name])
            if number == 5:
                archive.writestr(f"{prefix}_70000_work.zip", "cut off")
                continue
            rng.seed(rng.randrange(VERSIONS))
            for index, module in enumerate(MODULES):
                text = MARKUP + (SUBMISSIONS / RIGHT[0] / f"{module}.py").read_text("utf-8")
                own = [bug["code"] for bug in bugs if bug["exercise"].startswith(module)]
                random.Random(0).shuffle(own)
                if rng.random() < 0.4:  # a few mistakes are common, and most are rare
                    text += "\n\n" + rng.choices(own, [1 / n for n in range(1, len(own) + 1)])[0]
                if module == "metrics" and rng.random() < 0.08:
                    text += "\n\n" + rng.choice(faults)
                data = text.encode("utf-16" if number == 7 else "utf-8")
                ending = ".txt" if (number, index) == (6, 0) else ""
                archive.writestr(f"{prefix}_{90000 + 2 * number + index}_{module}.py{ending}", data)
    path.with_name("export.csv").write_text("\n".join(rows), "utf-8")


def once_for_each_version(grade):
    reports = {}

    def remembered(marker, files):
        key = tuple(file.data for file in files.sources)
        if key not in reports:
            reports[key] = grade(marker, files)
        return reports[key]

    return remembered


def leaks(out):
    """How many secret calls there are, and how many files for students hold one or a staff link."""
    calls = set()
    public = set()
    for path in out.glob(".private/work/*.json"):
        for result in Graded.read(path).report.exercises:
            for failure in result.failures:
                (calls if failure.secret else public).add(failure.call)
    calls -= public | {None}
    texts = [html.unescape(path.read_text("utf-8")) for path in out.glob("students/*")]
    with zipfile.ZipFile(out / "feedback/canvas.zip") as archive:
        texts += (archive.read(name).decode(errors="replace") for name in archive.namelist())
    return len(calls), sum(any(each in text for each in (*calls, "staff/")) for text in texts)


def browse(page, out, width):
    """Returns what went wrong."""
    faults = []
    page.on("dialog", lambda dialog: faults.append("a student's script ran"))
    page.set_viewport_size({"width": width, "height": 900})
    started = time.monotonic()
    page.goto((out / "index.html").resolve().as_uri())
    print(f"{width} px: the class page loads in {time.monotonic() - started:.1f} s.")
    page.evaluate("document.querySelector('#students').scrollIntoView()")
    page.screenshot(path=out.parent / f"{width}-table.png")
    steps = [("class", ".rate"), ("exercise", ".sample a"), ("staff", "text=What the student gets")]
    for clicks, (name, link) in enumerate([*steps, ("student", None)]):
        clip = {"x": 0, "y": 0, "width": width, "height": 2000}
        page.screenshot(path=out.parent / f"{width}-{name}.png", full_page=True, clip=clip)
        if page.evaluate("document.documentElement.scrollWidth") > width:
            faults.append(f"the {name} page is wider than {width} px")
        if page.locator("img").count():
            faults.append(f"the {name} page holds a student's markup")
        if name == "staff":
            marked = page.locator(":target .code mark").count()
            print(f"{width} px: after {clicks} clicks, {marked} faulty line is marked in the code.")
            if not marked or MARKUP.strip() not in page.inner_text("#code"):
                faults.append("the code is not shown as it was written")
        if link:
            page.locator(link).first.click()
    return faults


def click_through(page, out, width):
    faults = []
    page.on("dialog", lambda dialog: faults.append("a student's script ran"))
    page.on("pageerror", lambda error: faults.append(error.message))
    page.set_viewport_size({"width": width, "height": 900})

    def look(name):
        page.wait_for_timeout(1500 if "written" in name else 0)  # a PDF is drawn after the load
        page.screenshot(path=out.parent / f"{width}-review-{name}.png")
        if page.evaluate("document.documentElement.scrollWidth") > width:
            faults.append(f"the page {name} is wider than {width} px")

    with serving(out) as site:
        tour(page, site.address, look)
    return faults


def slowest_save(out):
    """In seconds of CPU, with every written answer but one marked, and all files written."""
    names = [s.name for entry in ClassDesk(out).run.entries for s in entry.students]
    mark = '[[override]]\nstudent = "{}"\nexercise = "essay"\nscore = 4\nreason = "Good."\n'
    (out / "overrides.toml").write_text("".join(map(mark.format, names[1:])), "utf-8")
    started = time.process_time()
    site = Site(desk := ClassDesk(out))
    print(f"Opening, with {len(names) - 1} new marks: {time.process_time() - started:.2f} s.")
    largest, own = desk.summary.mistakes()[0], {"student": names[0], "exercise": "essay"}
    group = {"id": largest.id, "comment": "See the lesson.", "score": 4}
    edits = {
        "One mark": ("override", None, own | {"score": 3}),
        "A changed mark": ("override", own | {"score": 3}, own | {"score": 5}),
        f"A score for the largest group, of {len(largest.members)}": ("group", None, group),
        "Undoing it": ("group", group, None),
    }
    client, times = site.app.test_client(), []
    for label, edit in edits.items():
        asked = dict(zip(("kind", "old", "new"), edit))
        asked |= client.post(f"{site.address}edit", json=asked).json
        started = time.process_time()
        assert client.post(f"{site.address}edit", json=asked | {"save": True}).json["saved"]
        times.append(time.process_time() - started)
        print(f"{label}: {times[-1]:.2f} s.")
    path, started = out / "overrides.toml", time.process_time()
    path.write_text(path.read_text("utf-8").replace("Good.", "Fine."), "utf-8")
    desk.refresh()
    print(f"A hand edit that reaches everybody: {time.process_time() - started:.2f} s.")
    return max(times)


def grades_in(out):
    paths = [*out.glob("*.csv"), *out.glob("students/*"), *out.glob("feedback/*")]
    return {path: path.read_bytes() for path in paths}


def main(folder, count):
    out = folder / "results"
    folder.mkdir(parents=True, exist_ok=True)
    settings = f"[homeworks.hw1]\nexercises = {EXERCISES}\nmanual = {{ essay = 5 }}\n"
    (folder / "course.toml").write_text(settings)
    write_download(folder / "class.zip", count)

    def grade():
        arguments = [folder / "class.zip", "--out", out, "--course", folder, "--homework", "hw1"]
        arguments += ["--gradebook", folder / "export.csv", "--jobs", 1]
        with contextlib.redirect_stdout(io.StringIO()):
            assert cli.main(["grade", *map(str, arguments)]) != 2

    (out / "overrides.toml").unlink(missing_ok=True)
    with patch.object(Marker, "_grade", once_for_each_version(Marker._grade)):
        grade()
    faults = []
    with sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=shutil.which("chromium"))
        for width in (1280, 390):
            (out / "overrides.toml").unlink(missing_ok=True)
            faults += click_through(browser.new_page(), out, width)
            faults += browse(browser.new_page(), out, width)
            clicked = grades_in(out)
            grade()
            faults += ["a plain grade gives other results"] * (grades_in(out) != clicked)
    faults += ["a saved change takes a second"] * (slowest_save(out) >= 1)
    secrets, leaked = leaks(out)
    print(f"Of {secrets} secret calls and the staff pages, {leaked} files for students show any.")
    print(*faults or ["No fault was found."], sep="\n")
    return bool(faults or leaked or not secrets)


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1]), int(sys.argv[2]) if sys.argv[2:] else 500))
