"""Run one student's code again and show all of it, secret cases included. Nothing is written."""

import sys

from grader.classroom import overrides
from grader.classroom.regrading import Stored, is_same_work, work_digest
from grader.classroom.results import Results
from grader.classroom.roster import Roster
from grader.classroom.scoring import chosen_files
from grader.course.banks import Banks
from grader.errors import UsageError
from grader.runner import Runner
from grader.submission.files import Unreadable
from grader.views.reader import STAFF
from grader.views.terminal import paint_for
from grader.views.text import report_text


def rerun_one(wanted: str, roster: Roster, banks: Banks, results: Results, unsafe: bool) -> int:
    course = banks.course
    name = overrides.whom(wanted, roster.students)
    entry = next(each for each in roster.entries if name in (s.name for s in each.students))
    path, points = results.folder / overrides.FILE_NAME, {**course.points, **course.settings.manual}
    decisions = overrides.read_decisions(path, course, points, roster.students, [])
    try:
        files = entry.files()
    except Unreadable as error:
        raise UsageError(f"{name}'s submission cannot be read. {error!s:.500}") from None
    work = work_digest(files)
    files.use = chosen_files(entry.students, files, work, decisions)
    with Runner(banks) as runner:
        if not unsafe:
            runner.require_isolation()
        report = runner.grade(files)
    print(f"{name}, for staff: this shows secret cases, and is before any override.\n")
    sys.stdout.write(report_text(report, STAFF, paint_for(sys.stdout)))
    stored = Stored(results.stored_report(entry.students[0].file))
    earlier = {each.id: each.score for each in stored.report.rescored(points).exercises}
    if not is_same_work(stored.facts.get("work", work), work, scores_the_same=False):
        print("note: The results are of other work than this. Grade the class to update them.")
    elif changed := [r.id for r in report.exercises if earlier.get(r.id, r.score) != r.score]:
        print(f"note: The results hold another score for {', '.join(changed)}.")
    for override in decisions.overrides.get(name, ()):
        print(f"override: {override}")
    return report.exit_code
