"""`grader grade`: grade a class, and write its grades, its pages and each student's feedback."""

import shlex
from argparse import Namespace
from collections.abc import Sequence
from pathlib import Path

from grader import __version__
from grader.classroom import overrides, reruns
from grader.classroom.batch import Batch
from grader.classroom.copying import Originals
from grader.classroom.export import Export
from grader.classroom.gradebook import Gradebook
from grader.classroom.matching import Matcher
from grader.classroom.names import some_of
from grader.classroom.one_student import rerun_one
from grader.classroom.publishing import AFTER_FINAL, Run, outputs_of
from grader.classroom.regrading import ClassBanks
from grader.classroom.results import Results
from grader.classroom.roster import Entry, read_roster
from grader.classroom.scoring import Scorer
from grader.classroom.staff_pages import class_page, exercise_page_name, exercise_pages
from grader.classroom.summary import Summary
from grader.classroom.uploads import upload_names, write_uploads
from grader.course.course import Course
from grader.errors import UsageError
from grader.report import escaped
from grader.runner import Runner
from grader.verify.quick import require_sound
from grader.views.html import counted
from grader.views.terminal import ProgressLine, building_progress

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
    course = Course(arguments.course, arguments.homework, arguments.only)
    only = [] if arguments.only == [course.homework] else sorted(set(arguments.only))
    if not arguments.replace:
        reruns.require_same_exercises(results, course, only, arguments.practice)
    points = {each.id: course.points[each.id] for each in course.selected}
    summary = Summary(points | ({} if only else course.settings.manual), list(points))
    gradebook = _gradebook(arguments, results, summary.max_score, course.homework)
    knows = gradebook.matcher.knows if gradebook else None
    roster = read_roster(arguments.submissions, course.modules, results.folder.resolve(), knows)
    notices = roster.notices
    if whole_points := reruns.keeps_whole_points(results, course):
        notices.append(
            "These results were first graded without partial credit, and stay so. To give it, "
            "set `partial_credit = true` in course.toml."
        )
    if missing := reruns.missing_students(results, roster.students):
        if not arguments.replace:
            reruns.refuse_to_drop(results, missing)
        notices.append(f"In the last run, but not in this one: {some_of(missing, 50)}.")
    decisions = overrides.read_decisions(
        results.folder / overrides.FILE_NAME, course, summary.points, roster.students, notices
    )
    standings = gradebook.standings(roster.students, decisions.rows) if gradebook else {}
    require_sound(course, building_progress())
    banks = ClassBanks(course, official=not arguments.practice)
    with Runner(banks) as runner:
        if not arguments.unsafe_no_isolation:
            runner.require_isolation()
    # A gradebook has no cell to spare, so its name bears the stamp.
    copy = f"gradebook{'-unsafe-no-isolation' if arguments.unsafe_no_isolation else ''}.csv"
    written = [GRADES, PAGE, *([copy] if gradebook else []), *upload_names(roster.entries).values()]
    modules: dict[str, list[str]] = {}
    for exercise in course.selected:
        modules.setdefault(exercise.module, []).append(exercise.name)

    with results.locked():
        was_revealed = bool(results.facts.get("revealed")) and not arguments.practice
        keys = _load_banks(banks, results, arguments, notices)
        removed = results.claim(
            [*written, STUBS, *map(exercise_page_name, points)]
            + [name for student in roster.students for name in outputs_of(student)]
        )
        if not gradebook and "gradebook.csv" in removed:
            notices.append("gradebook.csv would be out of date, and was removed. Pass --gradebook.")
        maxima = overrides.first_maxima(decisions, summary.points, results.facts.get("maxima", {}))
        results.remember(
            version=__version__,
            homework=course.homework,
            only=only,
            exercises=list(points),
            practice=arguments.practice,
            students={student.file: student.identity for student in roster.students},
            maxima=maxima,
            whole_points=whole_points,
            gradebook=gradebook and gradebook.keep_in(results.private),
        )
        this = Run(
            course.homework or ", ".join(only or modules),
            modules,
            results,
            Scorer(summary.points, decisions, maxima),
            standings,
            Originals(course, modules),
            _command(arguments),
            arguments.final,
            was_revealed,
            arguments.unsafe_no_isolation,
            runner.isolation.holds,
        )
        batch = Batch(roster.entries, banks, keys, this)
        ran, texts = _collect(batch, len(roster.entries), arguments.jobs, summary)
        if gradebook:
            results.write(copy, gradebook.for_import(standings, summary.final_scores(), notices))
        _write_class_files(this, roster.entries, summary, texts, _mode(arguments), notices)
        results.remember(cases=results.facts.get("cases", {}) | keys)

    figures = ", ".join(f"{label}: {value}" for label, value in summary.figures())
    print(f"{figures.capitalize()}. Out of {counted(summary.max_score, 'point')}.")
    print(f"Ran code for {ran} of {counted(len(roster.entries), 'submission')}. {_mode(arguments)}")
    _print_notes(this, summary, notices)
    print(f"Wrote {', '.join(written)}, students/ and staff/ in {results.folder}")
    statuses = {row.grade.status for row in summary.rows}
    return 2 if "error" in statuses else 1 if statuses & {"unreadable", "needs_review"} else 0


def _check_call(arguments: Namespace) -> None:
    if arguments.jobs is not None and arguments.jobs < 1:
        raise UsageError("--jobs must be 1 or more.")
    out, submissions = arguments.out.resolve(), arguments.submissions.resolve()
    if out.is_relative_to(submissions) and out.parent != submissions:
        raise UsageError("--out must be a folder of its own, apart from the submissions.")


def _show_one(arguments: Namespace, results: Results) -> int:
    facts = results.facts
    course = Course(
        arguments.course,
        arguments.homework or facts.get("homework"),
        arguments.only or facts.get("only", []),
    )
    reruns.keeps_whole_points(results, course)
    kept = facts.get("gradebook")
    knows = Matcher(Export(results.private / kept["file"], kept["column"])).knows if kept else None
    roster = read_roster(arguments.submissions, course.modules, results.folder.resolve(), knows)
    banks = ClassBanks(course, official=not (arguments.practice or facts.get("practice")))
    banks.follow(results)
    banks.load_all(building_progress())
    return rerun_one(arguments.student, roster, banks, results, arguments.unsafe_no_isolation)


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
    if (column or scale) and not path:
        raise UsageError("--column and --scale need --gradebook.")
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


def _write_class_files(
    this: Run,
    entries: Sequence[Entry],
    summary: Summary,
    texts: dict[int, str],
    mode: str,
    notices: list[str],
) -> None:
    results, groups = this.results, this.scorer.decisions.groups
    notices += (
        f"The entry for the group {group} reaches nobody: no submission fails in that way now."
        for group in groups
        if group not in summary.groups
    )
    if after := [row.student.name for row in summary.rows if AFTER_FINAL in row.flags]:
        notices.append(f"Graded after --final showed the secret cases: {some_of(after, 20)}.")
    if summary.rescored:
        names = some_of(sorted(summary.rescored), 20)
        notices.append(f"The same work now gets another score than in the last run: {names}.")
    results.write(GRADES, summary.grades_csv())
    results.write(STUBS, this.originals.stubs.as_script())
    for name, page in exercise_pages(this.title, summary, groups):
        results.write(name, page)
    write_uploads(results, entries, summary.rows, texts)
    results.write(PAGE, class_page(this.title, mode, summary, notices, this.warnings, this.final))


def _print_notes(this: Run, summary: Summary, notices: Sequence[str]) -> None:
    def note(text: str) -> None:
        print(f"  note: {escaped(text, 2000)}")

    decisions, path = this.scorer.decisions, this.results.folder / overrides.FILE_NAME
    if decisions.overrides:
        applied = sum(
            each in row.grade.applied
            for row in summary.rows
            for each in decisions.overrides.get(row.student.name, ())
        )
        print(f"Overrides applied: {applied}.")
    for group in filter(None, map(summary.groups.get, decisions.groups)):
        print(f"The comment on {group.id} reaches {counted(len(group.members), 'student')}.")
    for text in [*this.warnings, *notices]:
        note(text)
    for row in summary.rows:
        for text in (row.trouble, *row.flags):
            if text not in ("", AFTER_FINAL):
                note(f"{row.student.name}: {text}")
    for modules, students in summary.identical:
        note(f"Identical code in {', '.join(modules)}: {some_of([s.name for s in students])}.")
    for question, students in summary.waiting().items():
        print(
            f"  needs review: no points yet for {question}, for "
            f"{counted(len(students), 'student')}. {PAGE} has the entries to fill in."
        )
    doubted = [(row.student, doubt) for row in summary.rows for doubt in row.grade.doubts]
    if doubted:
        print(f"To settle each of these, paste one of its lines into {path}, and run again:")
    for student, doubt in doubted:
        print(f"  needs review: {student.name}: {escaped(doubt.reason)}")
        print(*(f"      {line}" for line in doubt.lines), sep="\n")


def _command(arguments: Namespace) -> str:
    words = ["grader", "grade", arguments.submissions, "--out", arguments.out]
    words += ["--course", arguments.course] if arguments.course else []
    return escaped(shlex.join(map(str, words)))


def _mode(arguments: Namespace) -> str:
    if arguments.practice:
        return "Graded on the public practice cases only."
    return f"Feedback {'shows' if arguments.final else 'hides'} the secret cases."
