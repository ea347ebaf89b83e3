"""What `grader verify` prints."""

from collections.abc import Iterator

from grader.course.course import Course
from grader.course.staff.definitions import replacements
from grader.report import escaped
from grader.verify.audit import Audit
from grader.verify.branches import unreached
from grader.verify.findings import Claim
from grader.verify.trial import Fate, Trial
from grader.views.terminal import Paint
from grader.wording import counted

_STYLES = {"FAIL": "bad", "warn": "note", "skip": "note", "ok": "good"}


def audit_lines(audit: Audit, course: Course, paint: Paint) -> Iterator[str]:
    figures = {
        Claim.SOLUTIONS: counted(sum(course.points[each.id] for each in course.selected), "point"),
        Claim.EXAMPLES: counted(sum(audit.examples.values()), "example"),
        Claim.ENOUGH: f"{sum(audit.cases.values()):,} in all",
    }
    for claim in Claim:
        found = [each for each in audit.flaws if each.claim is claim]
        skipped = [each.id for each in course.selected if not audit.has_tried(claim, each.id)]
        mark = "warn" if found else "skip" if skipped else "ok"
        mark = mark if all(each.is_warning for each in found) else "FAIL"
        figure = f"not checked for {', '.join(skipped)}" if skipped else figures.get(claim)
        aside = paint("dim", f" ({figure})") if figure else ""
        yield f"{paint(_STYLES[mark], f'{mark:<4}')}  {claim.value}{aside}"
        for _, subject, text, _ in found:
            yield f"      {subject and paint('bold', subject) + ': '}{escaped(text)}"
    sections = dict(_on_replacements(course))
    if audit.scores:
        sections["What known mistakes score, unless a small fix earns more"] = sorted(audit.scores)
    if audit.arcs:
        branches = list(unreached(audit.arcs, course))
        sections[f"Branches of the solutions that no case reaches: {len(branches)}"] = branches
    for heading, lines in sections.items():
        yield from ["", paint("bold", heading), *(f"      {escaped(line)}" for line in lines)]
    problems, warnings = len(audit.problems), len(audit.flaws) - len(audit.problems)
    verdict = f"{counted(problems, 'problem')}, {counted(warnings, 'warning')}"
    verdict += f" in {counted(len(course.selected), 'exercise')}."
    yield from ["", paint("bad" if problems else "good", verdict)]


def _on_replacements(course: Course) -> Iterator[tuple[str, list[str]]]:
    for exercise, mistakes, checks in replacements(course.root, course.settings.definitions):
        if all(each.id != exercise.id for each in course.with_needs(course.selected)):
            continue
        lines = [f"Dropped, as they no longer fit: {counted(mistakes, 'mistake')}."]
        lines += (f"Dropped, as it no longer fits: the check “{name}”." for name in checks)
        if affected := [key for key, each in course.exercises.items() if exercise.id in each.needs]:
            lines.append(f"It affects the exercises that may call it: {', '.join(affected)}.")
            lines.append("They keep their answers. Reread their stubs and hints.")
        lines.append("Reread what the lesson and the module's other stubs say about it.")
        yield f"{exercise.id} is replaced", lines


def survivor_lines(trial: Trial, fates: list[Fate], paint: Paint) -> Iterator[str]:
    alive = [fate for fate in fates if not fate.caught_by]
    missed = [fate for fate in fates if fate.seed]
    groups = {
        "Survivors that pass on fresh seeds too. Each is equivalent, or shows a gap:": alive,
        "Survivors that a fresh seed catches. Add a case for each to `always_try`:": missed,
    }
    for heading, group in groups.items():
        yield from ["", paint("bold", heading)] if group else []
        for mutant, caught_by, check, seed in group:
            before, after = mutant.change(trial.sources[mutant.file])
            catcher = f"  ({caught_by}, seed {seed}: {check})" if seed else ""
            yield escaped(f"  {mutant.file}:{mutant.line}{catcher}")
            yield paint("bad", escaped(f"    - {before}"))
            yield paint("good", escaped(f"    + {after}"))
    caught = len(fates) - len(alive) - len(missed)
    total = f"{counted(len(fates), 'mutant')}: {caught:,} lose points, "
    total += f"{len(missed):,} only on a fresh seed, {len(alive):,} on none."
    yield from ["", paint("bad" if missed else "bold", total)]
    if idle := len(trial.functions) - len(trial.called):
        yield f"Not mutated: {counted(idle, 'function')} that no case calls."
