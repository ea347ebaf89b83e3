"""`grader grade`: grade a class, and write its grades, its pages and each student's feedback."""

import shlex
from argparse import Namespace
from pathlib import Path

from grader import __version__
from grader.classroom import overrides, reruns
from grader.classroom.batch import Batch
from grader.classroom.canvas import Knows
from grader.classroom.copying import Originals
from grader.classroom.export import Export
from grader.classroom.gradebook import Dates, Gradebook, assignments_in
from grader.classroom.matching import Matcher
from grader.classroom.names import one_line
from grader.classroom.notes import notices_of, terminal_lines
from grader.classroom.one_student import rerun_one
from grader.classroom.publishing import Run, outputs_of
from grader.classroom.regrading import STILL_IN_BUNDLES, ClassBanks, retire_unrecorded
from grader.classroom.results import Results
from grader.classroom.roster import Roster, read_roster
from grader.classroom.scoring import Scorer
from grader.classroom.staff_pages import class_page, exercise_page_name, exercise_pages
from grader.classroom.summary import Summary
from grader.classroom.uploads import upload_names, write_uploads
from grader.course.course import Course
from grader.errors import UsageError
from grader.report import escaped
from grader.runner import Runner
from grader.verify.quick import require_sound
from grader.views.terminal import ProgressLine, building_progress
from grader.wording import counted

GRADES = "grades.csv"
PAGE = "index.html"
STUBS = "staff/stubs/stubs.py"


def run(arguments: Namespace) -> int:
    """Exits 0 if every score is final, 1 if staff have something to settle, and 2 after a fault."""
    _check_call(arguments)
    results = Results(arguments.out)
    results.read()
    if arguments.student:
        return _show_one(arguments, results)
    job = _Job(arguments, results)
    with results.locked():
        job.grade()
    statuses = {row.grade.status for row in job.summary.rows}
    return 2 if "error" in statuses else 1 if statuses & {"unreadable", "needs_review"} else 0


class _Job:
    """Making one checks the call and all that it names, before the results are touched."""

    def __init__(self, arguments: Namespace, results: Results) -> None:
        self._arguments, self._results = arguments, results
        self._course = course = Course(arguments.course, arguments.homework, arguments.only)
        self._only = [] if arguments.only == [course.homework] else sorted(set(arguments.only))
        if not arguments.replace:
            reruns.require_same_exercises(results, course, self._only, arguments.practice)
        points = {each.id: course.points[each.id] for each in course.selected}
        written = {} if self._only else course.settings.manual
        self.summary = Summary(points | written, list(points))
        self._gradebook = book = _gradebook(
            arguments, results, self.summary.max_score, course.homework
        )
        self._roster = _roster(arguments, results, course, book.matcher.knows if book else None)
        students, self._notices = self._roster.students, self._roster.notices
        self._whole_points = reruns.keeps_whole_points(results, course, self._notices)
        if self._whole_points:
            self._course = course = course.with_settings(partial_credit=False)
        reruns.require_everybody(results, self._roster.entries, arguments.replace, self._notices)
        path = results.folder / overrides.FILE_NAME
        self._decisions = overrides.read_decisions(
            path, course, self.summary.points, students, self._notices
        )
        self._standings = book.standings(students, self._decisions.rows) if book else {}
        require_sound(course, building_progress())
        retire_unrecorded(course, results.folder.resolve().parent)
        self._banks = ClassBanks(course, official=not arguments.practice)
        with Runner(self._banks) as runner:
            self._is_isolated = runner.isolation.holds
            if not arguments.unsafe_no_isolation:
                runner.require_isolation()
        # A gradebook has no cell to spare, so its name bears the stamp.
        stamp = "-unsafe-no-isolation" if arguments.unsafe_no_isolation else ""
        self._import_name = f"gradebook{stamp}.csv"

    def grade(self) -> None:
        arguments, results, summary = self._arguments, self._results, self.summary
        was_revealed = bool(results.facts.get("revealed")) and not arguments.practice
        keys = _load_banks(self._banks, results, arguments, self._notices)
        written = self._claim_files()
        reruns.follow_renamings(results, self._roster.entries)
        this = self._start(was_revealed)
        entries = self._roster.entries
        batch = Batch(entries, self._banks, keys, this)
        ran, texts = _collect(batch, len(entries), arguments.jobs, summary)
        dates = Dates(results.facts.get("grade_dates", {}), arguments.since)
        self._write_class_files(this, texts, dates)
        results.remember(cases=results.facts.get("cases", {}) | keys)

        figures = ", ".join(f"{label}: {value}" for label, value in summary.figures())
        print(f"{figures.capitalize()}. Out of {counted(summary.max_score, 'point')}.")
        print(f"Ran code for {ran:,} of {counted(len(entries), 'submission')}. {_mode(arguments)}")
        for line in terminal_lines(this, summary, self._notices):
            print(escaped(line))
        if self._gradebook:
            title = one_line(self._gradebook.title)
            print(f"{self._import_name} fills the column `{title}`. {dates}")
        if arguments.final and not arguments.practice:
            print(STILL_IN_BUNDLES)
        print(f"Wrote {', '.join(written)}, students/ and staff/ in {results.folder}")

    def _claim_files(self) -> list[str]:
        """Returns the names of those that are about the whole class."""
        written = [GRADES, PAGE, *([self._import_name] if self._gradebook else [])]
        written += upload_names(self._roster.entries).values()
        pages = [exercise_page_name(each.id) for each in self._course.selected]
        own = [name for student in self._roster.students for name in outputs_of(student)]
        removed = self._results.claim([*written, STUBS, *pages, *own])
        if not self._gradebook and "gradebook.csv" in removed:
            self._notices.append("gradebook.csv was out of date, and is gone. Pass --gradebook.")
        return written

    def _start(self, was_revealed: bool) -> Run:
        arguments, results, course = self._arguments, self._results, self._course
        points = self.summary.points
        maxima = overrides.first_maxima(
            self._decisions, self._roster.students, points, results.facts.get("maxima", {})
        )
        results.remember(
            version=__version__,
            homework=course.homework,
            only=self._only,
            exercises=[each.id for each in course.selected],
            practice=arguments.practice,
            layout=_layout(arguments, results),
            maxima=maxima,
            whole_points=self._whole_points,
            gradebook=self._gradebook and self._gradebook.keep_in(results.private),
        )
        modules: dict[str, list[str]] = {}
        for exercise in course.selected:
            modules.setdefault(exercise.module, []).append(exercise.name)
        return Run(
            title=course.homework or ", ".join(self._only or modules),
            modules=modules,
            results=results,
            scorer=Scorer(points, self._decisions, maxima),
            standings=self._standings,
            originals=Originals(course, modules),
            command=_command(arguments),
            final=arguments.final,
            was_revealed=was_revealed,
            unsafe=arguments.unsafe_no_isolation,
            isolated=self._is_isolated,
        )

    def _write_class_files(self, this: Run, texts: dict[int, str], dates: Dates) -> None:
        results, summary, notices = self._results, self.summary, self._notices
        notices += notices_of(summary, self._decisions)
        results.write(GRADES, summary.grades_csv())
        if self._gradebook:
            scores = summary.final_scores()
            text = self._gradebook.for_import(self._standings, scores, dates, notices)
            results.remember(grade_dates=dates.record)
            results.write(self._import_name, text)
        results.write(STUBS, this.originals.stubs.as_script())
        for name, page in exercise_pages(this.title, summary, self._decisions.groups):
            results.write(name, page)
        write_uploads(results, self._roster.entries, summary.rows, texts, notices)
        mode = _mode(self._arguments)
        results.write(
            PAGE, class_page(this.title, mode, summary, notices, this.warnings, this.final)
        )


def _check_call(arguments: Namespace) -> None:
    if arguments.jobs is not None and arguments.jobs < 1:
        raise UsageError("--jobs must be 1 or more.")
    out, paths = arguments.out.resolve(), [path.resolve() for path in arguments.submissions]
    if any(out.is_relative_to(path) and out.parent != path for path in paths):
        raise UsageError("--out must be a folder of its own, apart from the submissions.")


def _show_one(arguments: Namespace, results: Results) -> int:
    facts = results.facts
    course = Course(
        arguments.course,
        arguments.homework or facts.get("homework"),
        arguments.only or facts.get("only", []),
    )
    if reruns.keeps_whole_points(results, course, []):
        course = course.with_settings(partial_credit=False)
    kept = facts.get("gradebook")
    knows = Matcher(Export(results.private / kept["file"], kept["column"])).knows if kept else None
    roster = _roster(arguments, results, course, knows)
    banks = ClassBanks(course, official=not (arguments.practice or facts.get("practice")))
    banks.follow(results)
    banks.load_all(building_progress())
    return rerun_one(arguments.student, roster, banks, results, arguments.unsafe_no_isolation)


def _layout(arguments: Namespace, results: Results) -> str | None:
    return arguments.layout or (None if arguments.replace else results.facts.get("layout"))


def _roster(arguments: Namespace, results: Results, course: Course, knows: Knows | None) -> Roster:
    layout, out = _layout(arguments, results), results.folder.resolve()
    return read_roster(arguments.submissions, course.modules, out, knows, layout)


def _gradebook(
    arguments: Namespace, results: Results, max_score: int, homework: str | None
) -> Gradebook | None:
    """The one that was passed, or else the one that these results were last matched with."""
    path: Path | None = arguments.gradebook
    column, scale = arguments.column, arguments.scale
    kept = results.facts.get("gradebook")
    if not path and kept and results.facts.get("homework") == homework and not arguments.replace:
        path = results.private / kept["file"]
        column, scale = column or kept["column"], scale or kept["scale"]
        if not column and len(titles := assignments_in(Export(path, None))) == 1:
            [column] = titles.values()  # 0.2.0 filled this one, and did not record it
    if (column or scale or arguments.since) and not path:
        raise UsageError("--column, --scale and --since need --gradebook.")
    return Gradebook(path, max_score, column, homework, scale) if path else None


def _load_banks(
    banks: ClassBanks, results: Results, arguments: Namespace, notices: list[str]
) -> dict[str, str]:
    banks.follow(results)
    keys = banks.load_all(building_progress())
    if banks.course.is_packed and banks.has_public_cases_only and not arguments.practice:
        raise UsageError("This copy has no secret cases. Use the full course, or pass --practice.")
    banks.record_in(results, arguments.final and not arguments.practice)
    # An earlier release's keys were made in another way, so they would all differ.
    earlier = results.facts.get("cases", {}) if "version" in results.facts else {}
    if changed := [each for each, key in keys.items() if earlier.get(each, key) != key]:
        notices.append(
            f"Regraded for everyone, since the tests changed: {', '.join(changed)}. "
            "Secret cases also change once --final has shown them in other results."
        )
    if dropped := [each for each in results.facts.get("exercises", ()) if each not in keys]:
        notices.append(f"These no longer count: {', '.join(dropped)}.")
    return keys


def _collect(
    batch: Batch, total: int, jobs: int | None, summary: Summary
) -> tuple[int, dict[int, str]]:
    """Returns for how many submissions code ran, and each one's feedback as text."""
    progress = ProgressLine("Grading")
    progress(0, total)
    ran, texts = 0, {}
    for outcome in batch.outcomes(jobs):
        summary.add(outcome)
        ran += outcome.ran_code
        texts[outcome.entry] = outcome.feedback_text
        progress(len(texts), total)
    summary.finish()
    return ran, texts


def _command(arguments: Namespace) -> str:
    words = ["grader", "grade", *arguments.submissions, "--out", arguments.out]
    words += ["--course", arguments.course] if arguments.course else []
    return escaped(shlex.join(map(str, words)))


def _mode(arguments: Namespace) -> str:
    if arguments.practice:
        return "Graded on the public practice cases only."
    return f"Feedback {'shows' if arguments.final else 'hides'} the secret cases."
