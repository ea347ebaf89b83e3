"""The pages of a class of 500 in Chromium: python -m benchmarks.pages FOLDER [STUDENTS]

Grades a generated Canvas download with model-written bugs, and keeps the results and screenshots in
FOLDER. Exits 1 if a page is wider than the screen, if a student's text runs as markup, if the code
behind the worst exercise's commonest mistake is more than three clicks away, or if a secret case
or a staff page is in what students get.
"""

import html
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
from grader.classroom.regrading import Stored
from grader.course.banks import Banks
from grader.course.course import Course
from tests.submissions.samples import RIGHT, SUBMISSIONS, entries

MODULES = ["metrics", "logistic"]
EXERCISES = ["metrics", "sigmoid", "add_bias", "predict_proba", "predict", "likelihood", "nll"]
VERSIONS = 80  # of the homework, so that most students' code need not be run again
MARKUP = "# </pre><img src=x onerror=alert(1)><script>alert(2)</script>\n"
NAMES = ["doe", "roe", "josé", "nguyễn", "vanderberghemontgomerysmith", "li"]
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
    with zipfile.ZipFile(path, "w") as archive:
        for number in range(1, count + 1):
            rng = random.Random(number)
            prefix = f"{rng.choice(NAMES)}{number}_{'LATE_' if rng.random() < 0.05 else ''}{number}"
            rng.seed(rng.randrange(VERSIONS))
            for index, module in enumerate(MODULES):
                text = MARKUP + (SUBMISSIONS / RIGHT[0] / f"{module}.py").read_text("utf-8")
                own = [bug["code"] for bug in bugs if bug["exercise"].startswith(module)]
                random.Random(0).shuffle(own)
                if rng.random() < 0.4:  # a few mistakes are common, and most are rare
                    text += "\n\n" + rng.choices(own, [1 / n for n in range(1, len(own) + 1)])[0]
                if module == "metrics" and rng.random() < 0.08:
                    text += "\n\n" + rng.choice(faults)
                data = text.encode("utf-16" if rng.random() < 0.01 else "utf-8")
                archive.writestr(f"{prefix}_{90000 + 2 * number + index}_{module}.py", data)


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
        for result in Stored.read(path).report.exercises:
            for failure in result.failures:
                (calls if failure.secret else public).add(failure.call)
    calls -= public | {None}
    texts = [html.unescape(path.read_text("utf-8")) for path in out.glob("students/*")]
    with zipfile.ZipFile(out / "feedback/canvas.zip") as archive:
        texts += (archive.read(name).decode() for name in archive.namelist())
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


def main(folder, count):
    out = folder / "results"
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "course.toml").write_text(f"[homeworks.hw1]\nexercises = {EXERCISES}\n")
    write_download(folder / "class.zip", count)
    arguments = ["grade", folder / "class.zip", "--out", out, "--course", folder]
    with patch.object(Marker, "_grade", once_for_each_version(Marker._grade)):
        cli.main([*map(str, arguments), "--homework", "hw1", "--jobs", "1"])
    secrets, leaked = leaks(out)
    print(f"Of {secrets} secret calls and the staff pages, {leaked} files for students show any.")
    with sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=shutil.which("chromium"))
        faults = [each for width in (1280, 390) for each in browse(browser.new_page(), out, width)]
    print(*faults or ["No fault was found."], sep="\n")
    return bool(faults or leaked or not secrets)


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1]), int(sys.argv[2]) if sys.argv[2:] else 500))
