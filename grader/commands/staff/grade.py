"""`grader grade`: grade a class, and write its grades, its pages and each student's feedback."""

import os
import shlex
import sys
from argparse import Namespace
from collections.abc import Iterator
from pathlib import Path

from grader import __version__
from grader.classroom import kept, migration, overrides, publishing
from grader.classroom.batch import Marker
from grader.classroom.export import Export
from grader.classroom.gradebook import Gradebook
from grader.classroom.matching import Matcher
from grader.classroom.names import one_line
from grader.classroom.publishing import Publisher
from grader.classroom.regrading import STILL_IN_BUNDLES, ClassBanks, Stored, work_digest
from grader.classroom.results import Results
from grader.classroom.roster import Roster, read_roster
from grader.classroom.scoring import Scorer, chosen_files
from grader.classroom.summary import Published, Summary
from grader.course.banks import handed_out
from grader.course.course import Course
from grader.errors import UsageError
from grader.report import escaped
from grader.runner import Runner
from grader.submission.files import Unreadable
from grader.verify.quick import require_sound
from grader.views import staff
from grader.views.reader import STAFF
from grader.views.terminal import ProgressLine, building_progress, paint_for
from grader.views.text import report_text
from grader.wording import counted, some_of

_MOST_LISTED = 10


def run(arguments: Namespace) -> int:
    """Exits 0 if every score is final, 1 if staff have something to settle, and 2 after a fault."""
    if arguments.jobs is not None and arguments.jobs < 1:
        raise UsageError("--jobs must be 1 or more.")
    out, paths = arguments.out.resolve(), [path.resolve() for path in arguments.submissions]
    if any(out.is_relative_to(path) and out.parent != path for path in paths):
        raise UsageError("--out must be a folder of its own, apart from the submissions.")
    results = migration.AnyResults(arguments.out)
    results.read()
    if arguments.student:
        return _show_one(arguments, results)
    job = _ClassRun(arguments, results)
    with results.locked():
        results.migrate(job.roster.entries, job.summary.points)
        job.grade()
    statuses = {row.grade.status for row in job.summary.rows}
    return 2 if "error" in statuses else 1 if statuses & {"unreadable", "needs_review"} else 0


class _ClassRun:
    """Making one checks the call and all that it names, before the results are touched."""

    def __init__(self, arguments: Namespace, results: migration.AnyResults) -> None:
        self._arguments, self._results = arguments, results
        course = Course(arguments.course, arguments.homework, arguments.only)
        course = course.continuing(results.facts.get("exercises") or handed_out(course))
        self._only = [] if arguments.only == [course.homework] else sorted(set(arguments.only))
        if not arguments.replace:
            results.require_same_exercises(course, self._only, arguments.practice)
        points = {each.id: course.points[each.id] for each in course.selected}
        written = {} if self._only else course.settings.manual
        self.summary = Summary(points | written, list(points))
        self._book = book = _gradebook(arguments, results, self.summary.max_score, course.homework)
        self.roster = _roster(arguments, results, course, book.matcher if book else None)
        self._notices = self.roster.notices
        self._notices += course.left_out()
        self._course = results.as_first_graded(course, self._notices)
        self._has_whole_points = self._course is not course
        results.require_everybody(self.roster.students, arguments.replace, self._notices)
        self._notices += overrides.strays(results, course)
        self._names = overrides.names_in(course)
        self._scorer([])
        require_sound(self._course, building_progress())
        migration.retire_unrecorded(course, results.folder.resolve().parent)
        self._banks = ClassBanks(self._course, official=not arguments.practice)
        with Runner(self._banks) as runner:
            self._banks.is_isolated = runner.isolation.holds
            if not arguments.unsafe_no_isolation:
                runner.require_isolation()

    def grade(self) -> None:
        arguments, results, summary = self._arguments, self._results, self.summary
        entries = self.roster.entries
        keys = self._load_banks()
        publisher = self._publisher()
        written = self._claim_files(publisher.import_name)
        kept.path_of(results).unlink(missing_ok=True)
        results.follow_renamings(entries)
        notices = [*self._notices]
        scorer = self._scorer(notices)
        results.remember(
            version=__version__,
            homework=self._course.homework,
            only=self._only,
            exercises=list(keys),
            practice=arguments.practice,
            layout=_layout(arguments, results),
            maxima=scorer.maxima,
            whole_points=self._has_whole_points,
            gradebook=self._book and self._book.keep_in(results.private),
        )
        progress = ProgressLine("Grading")
        progress(0, len(entries))
        done: dict[int, Published] = {}
        marker = Marker(entries, self._banks, scorer, publisher)
        for index, each in marker.mark_all(arguments.jobs):
            summary.add(each)
            done[index] = each._replace(excerpts=[])
            progress(len(done), len(entries))
        results.write(publishing.STUBS, marker.originals.stubs.as_script())
        published = [(entry, done[index]) for index, entry in enumerate(entries)]
        dates = publisher.publish_class(published, summary, scorer, self._book, notices)
        results.remember(cases=results.facts.get("cases", {}) | keys)
        kept.save(kept.path_of(results), publisher.run)

        figures = ", ".join(f"{label}: {value}" for label, value in summary.figures())
        print(f"{figures.capitalize()}. Out of {counted(summary.max_score, 'point')}.")
        ran = sum(each.ran_code for each in done.values())
        print(
            f"Ran code for {ran:,} of {counted(len(entries), 'submission')}. {publisher.run.mode}"
        )
        for line in self._notes(scorer.decisions, publisher.warnings + notices):
            print(escaped(line))
        if self._book:
            print(
                f"{publisher.import_name} fills the column `{one_line(self._book.title)}`. {dates}"
            )
        if arguments.final and not arguments.practice:
            print(STILL_IN_BUNDLES)
        print(f"Wrote {', '.join(written)}, students/ and staff/ in {results.folder}")
        command = shlex.join(["grader", "review", str(results.folder)])
        print(f"To answer, mark and settle: {escaped(command)}")

    def _scorer(self, notices: list[str]) -> Scorer:
        """From overrides.toml as it now stands."""
        students, points = self.roster.students, self.summary.points
        table = overrides.read_table(self._results)
        found = overrides.decisions_in(table, self._results, self._names, points, students, notices)
        return Scorer.of(found, self._results, points, students, self._book)

    def _publisher(self) -> Publisher:
        arguments, course = self._arguments, self._course
        modules = dict.fromkeys(each.module for each in course.selected)
        place, start = (arguments.course or course.root).resolve(), self._results.folder.resolve()
        words = ["grader", "grade", *arguments.submissions, "--out", arguments.out]
        words += ["--course", arguments.course] if arguments.course else []
        mode = f"Feedback {'shows' if arguments.final else 'hides'} the secret cases."
        run = kept.Run(
            title=course.homework or ", ".join(self._only or modules),
            mode="Graded on the public practice cases only." if arguments.practice else mode,
            command=escaped(shlex.join(map(str, words))),
            final=arguments.final,
            unsafe=arguments.unsafe_no_isolation,
            since=arguments.since and arguments.since.isoformat(),
            points=self.summary.points,
            exercises=[each.id for each in course.selected],
            names=self._names,
            course=[
                str(place),
                os.path.relpath(place, start) if place.drive == start.drive else "",
            ],
            conditions=self._banks.conditions,
            notices=self._notices,
            entries=[entry.detached() for entry in self.roster.entries],
        )
        return Publisher(self._results, run)

    def _load_banks(self) -> dict[str, str]:
        banks, facts, is_official = self._banks, self._results.facts, not self._arguments.practice
        keys = banks.load_for(self._results, building_progress())
        if banks.course.is_packed and banks.has_public_cases_only and is_official:
            raise UsageError(
                "This copy has no secret cases. Use the full course, or pass --practice."
            )
        banks.record_in(self._results, self._arguments.final and is_official)
        earlier = facts.get("cases", {})
        if changed := [each for each, key in keys.items() if earlier.get(each, key) != key]:
            self._notices.append(
                f"Regraded for everyone, since the tests changed: {', '.join(changed)}. "
                "Secret cases also change once --final has shown them in other results."
            )
        if dropped := [each for each in facts.get("exercises", ()) if each not in keys]:
            self._notices.append(f"These no longer count: {', '.join(dropped)}.")
        return keys

    def _claim_files(self, import_name: str) -> list[str]:
        """Returns the names of those that are about the whole class."""
        written = [publishing.GRADES, publishing.PAGE, *([import_name] if self._book else [])]
        written += map(publishing.UPLOAD.format, publishing.platforms_of(self.roster.entries))
        pages = [publishing.EXERCISE_PAGE.format(each.id) for each in self._course.selected]
        kinds = (publishing.DATA, publishing.FEEDBACK, publishing.STAFF_PAGE, publishing.SOURCE)
        own = [kind.format(student.file) for student in self.roster.students for kind in kinds]
        removed = self._results.claim([*written, publishing.STUBS, *pages, *own])
        if not self._book and "gradebook.csv" in removed:
            self._notices.append("gradebook.csv was out of date, and is gone. Pass --gradebook.")
        return written

    def _notes(self, decisions: overrides.Decisions, notices: list[str]) -> Iterator[str]:
        summary = self.summary
        if decisions.overrides:
            applied = sum(
                each in row.grade.applied
                for row in summary.rows
                for each in decisions.overrides.get(row.student.name, ())
            )
            yield f"Overrides applied: {applied}."
        for group in filter(None, map(summary.groups.get, decisions.groups)):
            yield f"The comment on {group.id} reaches {counted(len(group.members), 'student')}."
        yield from (f"  note: {text}" for text in notices)
        for row in summary.rows:
            flags = (staff.note(each) for each in row.flags if each.kind != "after_final")
            yield from (f"  note: {row.student.name}: {t}" for t in (row.trouble, *flags) if t)
        for modules, students in summary.identical[:_MOST_LISTED]:
            names = some_of([student.name for student in students])
            yield f"  note: Identical code in {', '.join(modules)}: {names}."
        if len(summary.identical) > _MOST_LISTED:
            yield "  note: The class page lists more identical code."
        for question, students in summary.waiting().items():
            yield (
                f"  needs review: no points yet for {question}, for "
                f"{counted(len(students), 'student')}."
            )
        doubted = [(row.student, doubt) for row in summary.rows for doubt in row.grade.doubts]
        if doubted:
            path = self._results.folder / overrides.FILE_NAME
            yield f"To settle these without a browser, put one line for each into {path}:"
        for student, doubt in doubted:
            yield f"  needs review: {student.name}: {staff.note(*doubt.reasons)}"
            yield from (f"      {staff.as_toml(each.kind, each.fields)}" for each in doubt.choices)


def _show_one(arguments: Namespace, results: migration.AnyResults) -> int:
    """Run one student's code again and show it all, secret cases included. Nothing is written."""
    facts, book = results.facts, results.facts.get("gradebook")
    homework, only = (
        arguments.homework or facts.get("homework"),
        arguments.only or facts.get("only"),
    )
    course = Course(arguments.course, homework, only or [])
    course = course.continuing(facts.get("exercises") or handed_out(course))
    course = results.as_first_graded(course, [])
    matcher = Matcher(Export(results.private / book["file"], book["column"])) if book else None
    roster = _roster(arguments, results, course, matcher)
    name = overrides.whom(arguments.student, roster.students)
    entry = next(each for each in roster.entries if name in (s.name for s in each.students))
    points = {**course.points, **course.settings.manual}
    converted = results.converted([entry], points)
    table, names = overrides.read_table(results), overrides.names_in(course)
    decisions = overrides.decisions_in(table, results, names, points, roster.students, [])
    try:
        files = entry.files()
    except Unreadable as error:
        raise UsageError(f"{name}'s submission cannot be read. {error!s:.500}") from None
    work = work_digest(files)
    files.use = chosen_files(entry.students, files, work, decisions)
    banks = ClassBanks(course, official=not (arguments.practice or facts.get("practice")))
    banks.load_for(results, building_progress())
    with Runner(banks) as runner:
        if not arguments.unsafe_no_isolation:
            runner.require_isolation()
        report = runner.grade(files)
    print(f"{name}, for staff: this shows secret cases, and is before any override.\n")
    sys.stdout.write(report_text(report, STAFF, paint_for(sys.stdout)))
    stem = entry.students[0].file
    stored = converted.get(stem) or Stored.read(results.stored_report(stem))
    earlier = {each.id: each.score for each in stored.report.rescored(points).exercises}
    if stored.work not in ("", work):
        print("note: The results are of other work than this. Grade the class to update them.")
    elif changed := [r.id for r in report.exercises if earlier.get(r.id, r.score) != r.score]:
        print(f"note: The results hold another score for {', '.join(changed)}.")
    for override in decisions.overrides.get(name, ()):
        print(f"override: {staff.override(*override)}")
    return report.exit_code


def _layout(arguments: Namespace, results: Results) -> str | None:
    return arguments.layout or (None if arguments.replace else results.facts.get("layout"))


def _roster(
    arguments: Namespace, results: migration.AnyResults, course: Course, matcher: Matcher | None
) -> Roster:
    layout, out = _layout(arguments, results), results.folder.resolve()
    roster = read_roster(
        arguments.submissions, course.modules, out, matcher.knows if matcher else None, layout
    )
    results.recognise(roster.entries)
    return roster


def _gradebook(
    arguments: Namespace, results: Results, max_score: int, homework: str | None
) -> Gradebook | None:
    """The one that was passed, or else the one that these results were last matched with."""
    path: Path | None = arguments.gradebook
    column, scale = arguments.column, arguments.scale
    last = results.facts.get("gradebook")
    if not path and last and results.facts.get("homework") == homework and not arguments.replace:
        path = results.private / last["file"]
        column, scale = column or last["column"], scale or last["scale"]
    if (column or scale or arguments.since) and not path:
        raise UsageError("--column, --scale and --since need --gradebook.")
    return Gradebook(path, max_score, column, homework, scale) if path else None
