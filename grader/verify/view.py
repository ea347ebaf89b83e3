"""What `grader verify` prints."""

from collections import Counter
from pathlib import Path

from grader.course.course import Course
from grader.course.staff.definitions import replacements
from grader.report import escaped
from grader.verify import findings
from grader.verify.audit import Audit
from grader.verify.branches import Branch
from grader.verify.cases import is_costly
from grader.views.terminal import Paint
from grader.wording import counted


def audit_lines(audit: Audit, course: Course, paint: Paint) -> list[str]:
    figures = _figures(audit, course)
    lines = []
    for claim in findings.CLAIMS:
        found = [each for each in audit.findings if each.claim == claim]
        style, mark = ("note", "warn") if found else ("good", "ok")
        if not all(each.is_warning for each in found):
            style, mark = "bad", "FAIL"
        figure = paint("dim", f" ({figures[claim]})") if figures.get(claim) else ""
        lines.append(f"{paint(style, f'{mark:<4}')}  {claim}{figure}")
        lines += (f"      {paint('bold', each.subject)}: {escaped(each.text)}" for each in found)
    lines += _replacement_lines(course, paint)
    lines += ["", *_branch_lines(audit.unreached, paint), ""]
    problems, warnings = len(audit.problems), len(audit.findings) - len(audit.problems)
    verdict = f"{counted(problems, 'problem')}, {counted(warnings, 'warning')}"
    verdict += f" in {counted(len(course.selected), 'exercise')}."
    return [*lines, paint("bad" if problems else "good", verdict)]


def _figures(audit: Audit, course: Course) -> dict[str, str]:
    definitions = course.definitions()
    exercises = [definitions[exercise.id] for exercise in course.selected]
    sentences = sum(len(set(each.mistakes.values())) for each in exercises)
    implementations = sum(len(each.mistakes) for each in exercises)
    sizes = [f"{sum(audit.cases.values()):,} in all"]
    for costly, label in [(False, "fewest {}"), (True, "fewest {} with extra CPU time")]:
        counts = [n for key, n in audit.cases.items() if is_costly(definitions[key]) == costly]
        sizes += [label.format(min(counts))] if counts else []
    return {
        findings.SOLUTIONS: counted(sum(course.points[each.id] for each in exercises), "point"),
        findings.EXAMPLES: counted(audit.examples, "example"),
        findings.MISTAKES: f"{counted(sentences, 'mistake')}, "
        f"{counted(implementations, 'implementation')}",
        findings.ENOUGH: "; ".join(sizes),
    }


def _replacement_lines(course: Course, paint: Paint) -> list[str]:
    lines = []
    for exercise, mistakes, checks in replacements(course.root, course.settings.definitions):
        affected = [each.id for each in course.exercises.values() if exercise.id in each.needs]
        if {exercise.id, *affected}.isdisjoint(each.id for each in course.selected):
            continue
        lines += ["", paint("bold", f"{exercise.id} is replaced")]
        lines.append(f"      Dropped, as they no longer fit: {counted(mistakes, 'mistake')}.")
        lines += (f"      Dropped, as it no longer fits: the check “{name}”." for name in checks)
        if affected:
            lines.append(f"      It affects the exercises that may call it: {', '.join(affected)}.")
            lines.append("      They keep their answers. Reread their stubs and hints.")
        lines.append("      Reread what the lesson and the module's other stubs say about it.")
    return lines


def _branch_lines(branches: list[Branch], paint: Paint) -> list[str]:
    listed = [branch for branch in branches if not branch.excuse]
    lines = [paint("bold", f"Branches of the solutions that no case reaches: {len(listed)}")]
    lines += (f"      {_short(each.file)}:{each.line}: {escaped(each.text)}" for each in listed)
    if excuses := Counter(branch.excuse for branch in branches if branch.excuse):
        others = ", ".join(f"{count} that {excuse}" for excuse, count in excuses.most_common())
        lines.append(paint("dim", f"      Not counted: {others}."))
    return lines


def _short(file: Path) -> str:
    return f"{file.parent.name}/{file.name}"
