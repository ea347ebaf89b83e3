"""`grader grade`: grade a class, and write its grades, its pages and each student's feedback."""

import json
import os
import shlex
import sys
from argparse import Namespace
from collections.abc import Iterator

from grader import __version__
from grader.classroom import overrides
from grader.classroom.banks import STILL_IN_BUNDLES, ClassBanks
from grader.classroom.batch import Marker
from grader.classroom.export import Export
from grader.classroom.gradebook import Gradebook
from grader.classroom.graded import Graded, work_digest
from grader.classroom.matching import Matcher
from grader.classroom.migration import AnyResults, retire_unrecorded
from grader.classroom.names import one_line
from grader.classroom.publishing import STUBS, Publisher, Run
from grader.classroom.roster import Roster, read_roster
from grader.classroom.summary import Published, Summary
from grader.course.course import Course
from grader.errors import UsageError
from grader.report import as_data, escaped
from grader.runner import Runner
from grader.storage import write_atomically
from grader.submission.files import Unreadable
from grader.verify.quick import require_sound
from grader.views import staff
from grader.views.reader import STAFF
from grader.views.terminal import ProgressLine, building_progress, paint_for
from grader.views.text import report_text
from grader.wording import counted, some_of

_WHOLE_POINTS = (
    "These results were first graded without partial credit, and stay so. To give it, set "
    "`partial_credit = true` in course.toml."
)


def run(arguments: Namespace) -> int:
    """Exits 0 if every score is final, 1 if staff have something to settle, and 2 after a fault."""
    if arguments.jobs is not None and arguments.jobs < 1:
        raise UsageError("--jobs must be 1 or more.")
    out, paths = arguments.out.resolve(), [path.resolve() for path in arguments.submissions]
    if any(out.is_relative_to(path) and out.parent != path for path in paths):
        raise UsageError("--out must be a folder of its own, apart from the submissions.")
    results = AnyResults(arguments.out)
    results.read()
    if not (arguments.layout or arguments.replace):
        arguments.layout = results.facts.get("layout")
    if arguments.student:
        return _show_one(arguments, results)
    job = _ClassRun(arguments, results)
    with results.locked():
        statuses = {row.grade.status for row in job.grade().rows}
    return 2 if "error" in statuses else 1 if statuses & {"unreadable", "needs_review"} else 0


class _ClassRun:
    """Making one checks the call and all that it names, before the results are touched."""

    def __init__(self, arguments: Namespace, results: AnyResults) -> None:
        self._arguments, self._results = arguments, results
        self._course = course = results.course(arguments.course, arguments.homework, arguments.only)
        self._only = [] if arguments.only == [course.homework] else sorted(set(arguments.only))
        if not arguments.replace:
            results.require_same_exercises(course, self._only, arguments.practice)
        self._points = {each.id: course.points[each.id] for each in course.selected}
        self._points |= {} if self._only else course.settings.manual
        self._book = book = self._gradebook()
        self._roster = _roster(arguments, results, course, book.matcher if book else None)
        self._notices = [*self._roster.notices, *course.left_out()]
        self._notices += [_WHOLE_POINTS] * results.has_whole_points(course)
        results.require_everybody(self._roster.students, arguments.replace, self._notices)
        self._notices += overrides.strays(results, course)
        self._publisher("")  # an unclear decision stops the run here
        require_sound(course, building_progress())
        retire_unrecorded(course, results.folder.resolve().parent)
        self._banks = ClassBanks(course, arguments.practice, arguments.unsafe_no_isolation)

    def grade(self) -> Summary:
        arguments, results, entries = self._arguments, self._results, self._roster.entries
        results.migrate(entries, self._points)
        keys = self._load_banks()
        publisher = self._publisher(self._banks.conditions)
        written = publisher.claim_files()
        results.last_run.unlink(missing_ok=True)
        results.follow_renamings(entries)
        results.remember(
            version=__version__,
            homework=self._course.homework,
            only=self._only,
            exercises=list(keys),
            practice=arguments.practice,
            layout=arguments.layout,
            maxima=publisher.scorer.maxima,
            whole_points=results.has_whole_points(self._course),
            gradebook=self._book and self._book.keep_in(results.private),
        )
        progress = ProgressLine("Grading")
        progress(0, len(entries))
        marker, summary = Marker(entries, self._banks, publisher), Summary(self._points, [*keys])
        done: dict[int, Published] = {}
        for index, each in marker.mark_all(arguments.jobs):
            summary.add(each)
            done[index] = each._replace(excerpts=[])
            progress(len(done), len(entries))
        results.write(STUBS, marker.originals.stubs.as_script())
        dates = publisher.publish_class([done[index] for index in sorted(done)], summary)
        results.remember(cases=results.facts.get("cases", {}) | keys)
        write_atomically(results.last_run, json.dumps(as_data(publisher.run)), mode=0o600)

        figures = ", ".join(f"{label}: {value}" for label, value in summary.figures())
        print(f"{figures.capitalize()}. Out of {counted(summary.max_score, 'point')}.")
        ran = sum(each.ran_code for each in done.values())
        print(f"Ran code for {ran:,} of {counted(len(done), 'submission')}. {publisher.run.mode}")
        for line in _notes(summary, publisher):
            print(escaped(line))
        if self._book:
            title = one_line(self._book.title)
            print(f"{publisher.import_name} fills the column `{title}`. {dates}")
        if arguments.final and not arguments.practice:
            print(STILL_IN_BUNDLES)
        print(f"Wrote {', '.join(written)}, students/ and staff/ in {results.folder}")
        command = shlex.join(["grader", "review", str(results.folder)])
        print(f"To answer, mark and settle: {escaped(command)}")
        return summary

    def _gradebook(self) -> Gradebook | None:
        """The one that was passed, or else the one that these results were last matched with."""
        arguments, facts, homework = self._arguments, self._results.facts, self._course.homework
        path, column, scale = arguments.gradebook, arguments.column, arguments.scale
        if (last := facts.get("gradebook")) and not (path or arguments.replace):
            path = self._results.private / last["file"]
            column, scale = column or last["column"], scale or last["scale"]
        if (column or scale or arguments.since) and not path:
            raise UsageError("--column, --scale and --since need --gradebook.")
        total = sum(self._points.values())
        return Gradebook(path, total, column, homework, scale) if path else None

    def _publisher(self, conditions: str) -> Publisher:
        arguments, course, results = self._arguments, self._course, self._results
        modules = dict.fromkeys(each.module for each in course.selected)
        place, start = (arguments.course or course.root).resolve(), results.folder.resolve()
        relative = os.path.relpath(place, start) if place.drive == start.drive else ""
        words = ["grader", "grade", *arguments.submissions, "--out", arguments.out]
        words += ["--course", arguments.course] if arguments.course else []
        mode = f"Feedback {'shows' if arguments.final else 'hides'} the secret cases."
        run = Run(
            title=course.homework or ", ".join(self._only or modules),
            mode="Graded on the public practice cases only." if arguments.practice else mode,
            command=escaped(shlex.join(map(str, words))),
            final=arguments.final,
            unsafe=arguments.unsafe_no_isolation,
            since=arguments.since and arguments.since.isoformat(),
            points=self._points,
            exercises=[each.id for each in course.selected],
            names=overrides.names_in(course),
            course=[str(place), relative],
            notices=self._notices,
            entries=[entry.detached() for entry in self._roster.entries],
            conditions=conditions,
        )
        return Publisher(results, run, self._book, overrides.read_table(results))

    def _load_banks(self) -> dict[str, str]:
        arguments, facts = self._arguments, self._results.facts
        keys = self._banks.load_for(self._results, building_progress())
        self._banks.record_in(self._results, arguments.final and not arguments.practice)
        earlier = facts.get("cases", {})
        if changed := [each for each, key in keys.items() if earlier.get(each, key) != key]:
            self._notices.append(
                f"Regraded for everyone, since the tests changed: {', '.join(changed)}. "
                "Secret cases also change once --final has shown them in other results."
            )
        if dropped := [each for each in facts.get("exercises", ()) if each not in keys]:
            self._notices.append(f"These no longer count: {', '.join(dropped)}.")
        return keys


def _notes(summary: Summary, publisher: Publisher) -> Iterator[str]:
    for group in filter(None, map(summary.groups.get, publisher.scorer.decisions.groups)):
        yield f"The comment on {group.id} reaches {counted(len(group.members), 'student')}."
    yield from (f"  note: {text}" for text in publisher.warnings + publisher.notices)
    for row in summary.rows:
        flags = (staff.note(each) for each in row.flags if each.kind != "after_final")
        yield from (f"  note: {row.student.name}: {t}" for t in (row.trouble, *flags) if t)
    for modules, students in summary.identical:
        names = some_of([student.name for student in students])
        yield f"  note: Identical code in {', '.join(modules)}: {names}."
    for question, students in summary.waiting().items():
        whom = counted(len(students), "student")
        yield f"  needs review: no points yet for {question}, for {whom}."
    if doubted := [(row.student, doubt) for row in summary.rows for doubt in row.grade.doubts]:
        path = publisher.results.folder / overrides.FILE_NAME
        yield f"To settle these without a browser, put one line for each into {path}:"
    for student, doubt in doubted:
        yield f"  needs review: {student.name}: {staff.note(*doubt.reasons)}"
        yield from (f"      {staff.as_toml(each.kind, each.fields)}" for each in doubt.choices)


def _show_one(arguments: Namespace, results: AnyResults) -> int:
    """Run one student's code again and show it all, secret cases included. Nothing is written."""
    facts, book = results.facts, results.facts.get("gradebook")
    only = arguments.only or facts.get("only") or []
    course = results.course(arguments.course, arguments.homework or facts.get("homework"), only)
    matcher = Matcher(Export(results.private / book["file"], book["column"])) if book else None
    roster = _roster(arguments, results, course, matcher)
    name = overrides.whom(arguments.student, roster.students)
    entry = next(each for each in roster.entries if name in (s.name for s in each.students))
    points = {**course.points, **course.settings.manual}
    old = results.converted([entry], points).get(entry.students[0].file)
    last = old or Graded.read(results.record_of(entry))
    table, names = overrides.read_table(results), overrides.names_in(course)
    decisions = overrides.decisions_in(table, results, names, points, roster.students, [])
    try:
        files = entry.files()
    except Unreadable as error:
        raise UsageError(f"{name}'s submission cannot be read. {error!s:.500}") from None
    files.use = decisions.chosen_files(entry.students, files, work := work_digest(files))
    is_practice = arguments.practice or facts.get("practice", False)
    banks = ClassBanks(course, is_practice, arguments.unsafe_no_isolation)
    banks.load_for(results, building_progress())
    with Runner(banks) as runner:
        if not arguments.unsafe_no_isolation:
            runner.require_isolation()
        report = runner.grade(files)
    print(f"{name}, for staff: this shows secret cases, and is before any override.\n")
    sys.stdout.write(report_text(report, STAFF, paint_for(sys.stdout)))
    if last.work not in ("", work):
        print("note: The results are of other work than this. Grade the class to update them.")
    elif changed := report.scored_unlike(last.report.rescored(points)):
        print(f"note: The results hold another score for {', '.join(changed)}.")
    for override in decisions.overrides.get(name, ()):
        print(f"override: {staff.override(*override)}")
    return report.exit_code


def _roster(
    arguments: Namespace, results: AnyResults, course: Course, matcher: Matcher | None
) -> Roster:
    out, knows = results.folder.resolve(), matcher.knows if matcher else None
    roster = read_roster(arguments.submissions, course.modules, out, knows, arguments.layout)
    results.recognise(roster.entries)
    return roster
