"""`grader grade`: grade a class, and write its grades, its page and each student's feedback."""

from argparse import Namespace
from pathlib import Path

from grader.classroom import overrides
from grader.classroom.batch import Batch, Options, outputs_of
from grader.classroom.gradebook import Gradebook
from grader.classroom.regrading import ClassBanks
from grader.classroom.results import Results
from grader.classroom.roster import read_roster
from grader.classroom.summary import Summary
from grader.course.banks import OFFICIAL_FOLDER, secret_id
from grader.course.course import Course
from grader.errors import UsageError
from grader.report import escaped
from grader.runner import Runner
from grader.views.html import template
from grader.views.terminal import ProgressLine, building_progress

GRADES = "grades.csv"
PAGE = "index.html"


def run(arguments: Namespace) -> int:
    """Exits 0 if everyone has a score, 1 if a submission is unreadable, and 2 after a fault."""
    _check_call(arguments)
    course = Course(arguments.course, arguments.homework, arguments.only)
    out: Path = arguments.out
    roster = read_roster(arguments.submissions, course.modules, out.resolve())
    notices = roster.notices
    decided = overrides.read_overrides(out / overrides.FILE_NAME, course, roster.students, notices)
    points = {exercise.id: course.points[exercise.id] for exercise in course.selected}
    summary = Summary(points)
    gradebook = arguments.gradebook and Gradebook(
        arguments.gradebook, summary.max_score, arguments.column, course.homework, arguments.scale
    )
    # A gradebook has no cell to spare, so its name bears the stamp.
    copy = f"gradebook{'-unsafe-no-isolation' * arguments.unsafe_no_isolation}.csv"
    written = [GRADES, PAGE, *([copy] if gradebook else [])]

    banks = ClassBanks(course, official=not arguments.practice)
    with Runner(banks) as runner:
        if not arguments.unsafe_no_isolation:
            runner.require_isolation()
        options = Options(arguments.final, arguments.unsafe_no_isolation, runner.isolation.holds)
    results = Results(out)
    with results.locked():
        _require_same_homework(results, course)
        keys = _load_banks(banks, results, arguments.practice, notices)
        maxima = overrides.first_maxima(decided, points, results.facts.get("maxima", {}), notices)
        results.remember(maxima=maxima, homework=course.homework, exercises=list(points))
        removed = results.claim(written + [name for s in roster.students for name in outputs_of(s)])
        if gone := [Path(name).stem for name in removed if name.endswith(".json")]:
            notices.append(f"In the last run, but not in this one: {'; '.join(gone)}.")
        were_revealed = results.facts.get("revealed", False)
        results.remember(revealed=were_revealed or (options.final and not arguments.practice))
        batch = Batch(roster.entries, banks, keys, results, decided, options)
        ran, new_work = _collect(batch, len(roster.entries), arguments.jobs, summary)
        if were_revealed and new_work:
            notices.append(f"Graded after --final showed the secret cases: {'; '.join(new_work)}.")
        results.write(GRADES, summary.grades_csv())
        if gradebook:
            results.write(copy, gradebook.filled(summary.rows, notices))
        page = template("class").render(
            title=f"{course.homework or 'Class'} results",
            mode=_mode(arguments),
            warnings=options.warnings,
            summary=summary,
            notices=notices,
        )
        results.write(PAGE, page)
        results.remember(cases=results.facts.get("cases", {}) | keys)

    figures = ", ".join(f"{label}: {value}" for label, value in summary.figures())
    print(f"{figures.capitalize()}. Out of {summary.max_score} points.")
    print(f"Ran code for {ran} of {len(roster.entries)} submissions. {_mode(arguments)}")
    if decided:
        print(f"Overrides applied: {sum(map(len, decided.values()))}.")
    troubles = [f"{row.student.name}: {row.trouble}" for row in summary.troubled()]
    for text in [*options.warnings, *troubles, *notices]:
        print(f"  note: {escaped(text, 500)}")
    print(f"Wrote {', '.join(written)} and students/ in {out}")
    statuses = {row.status for row in summary.rows}
    return 2 if "error" in statuses else 1 if "unreadable" in statuses else 0


def _check_call(arguments: Namespace) -> None:
    if arguments.jobs is not None and arguments.jobs < 1:
        raise UsageError("--jobs must be 1 or more.")
    if (arguments.column or arguments.scale) and not arguments.gradebook:
        raise UsageError("--column and --scale need --gradebook.")
    out, submissions = arguments.out.resolve(), arguments.submissions.resolve()
    if out.is_relative_to(submissions) and out.parent != submissions:
        raise UsageError("--out must be a folder of its own, apart from the submissions.")


def _require_same_homework(results: Results, course: Course) -> None:
    """Or one homework's grades would be replaced, and its overrides would hit the next."""
    name, earlier = results.facts.get("homework"), set(results.facts.get("exercises", ()))
    wanted = {exercise.id for exercise in course.selected}
    is_renamed = bool(name and course.homework) and name != course.homework
    if earlier and (earlier.isdisjoint(wanted) or (is_renamed and earlier != wanted)):
        raise UsageError(
            f"{results.folder} holds the results of {name or 'other exercises'}. "
            "Give each homework its own --out."
        )


def _load_banks(
    banks: ClassBanks, results: Results, is_practice: bool, notices: list[str]
) -> dict[str, str]:
    if banks.secret:
        secret = secret_id(banks.secret)
        if results.facts.get("secret", secret) != secret:
            raise UsageError(
                f"{results.folder} was graded with other secret cases than those in "
                f"{banks.course.root / OFFICIAL_FOLDER}. Restore that folder from a copy, or "
                "regrade everyone into a new --out, taking overrides.toml along."
            )
        results.remember(secret=secret)
    keys = banks.load_all(building_progress())
    if banks.course.is_packed and banks.has_public_cases_only and not is_practice:
        raise UsageError("This copy has no secret cases. Use the full course, or pass --practice.")
    earlier = results.facts.get("cases", {})
    if changed := [each for each, key in keys.items() if earlier.get(each, key) != key]:
        notices.append(f"Regraded for everyone, since the tests changed: {', '.join(changed)}.")
    return keys


def _collect(batch: Batch, total: int, jobs: int | None, summary: Summary) -> tuple[int, list[str]]:
    """Returns for how many submissions code ran, and whose work is new."""
    progress = ProgressLine("Grading")
    progress(0, total)
    ran, new_work = 0, []
    for done, outcome in enumerate(batch.outcomes(jobs), 1):
        summary.add(outcome)
        ran += outcome.ran_code
        new_work += [row.student.name for row in outcome.rows if outcome.is_new_work]
        progress(done, total)
    summary.finish()
    return ran, sorted(new_work)


def _mode(arguments: Namespace) -> str:
    if arguments.practice:
        return "Graded on the public practice cases only."
    return f"Feedback {'shows' if arguments.final else 'hides'} the secret cases."
