"""What `grader verify` prints."""

from collections import Counter

from grader.course.course import Course
from grader.course.staff.definitions import replacements
from grader.report import escaped
from grader.verify.audit import Audit
from grader.verify.branches import Branch, unreached
from grader.verify.cases import is_costly
from grader.verify.findings import Claim
from grader.verify.trial import FRESH_SEEDS, SLOWDOWN, Fate, Trial
from grader.views.terminal import Paint
from grader.wording import counted


def audit_lines(audit: Audit, course: Course, paint: Paint) -> list[str]:
    figures = _figures(audit, course)
    lines = []
    for claim in Claim:
        found = [each for each in audit.flaws if each.claim is claim]
        style, mark = ("note", "warn") if found else ("good", "ok")
        if not all(each.is_warning for each in found):
            style, mark = "bad", "FAIL"
        if skipped := _skipped(claim, audit, course):
            style, mark = (style, mark) if found else ("note", "skip")
            figures[claim] = f"not checked for {', '.join(skipped)}"
        figure = paint("dim", f" ({figures[claim]})") if figures.get(claim) else ""
        lines.append(f"{paint(style, f'{mark:<4}')}  {claim.value}{figure}")
        for _, subject, text, _ in found:
            lines.append(f"      {subject and paint('bold', subject) + ': '}{escaped(text)}")
    lines += _replacement_lines(course, paint)
    if audit.mistakes:
        lines += [
            "",
            paint("bold", "What known mistakes score, unless a small fix earns more"),
        ]
        lines += (f"      {escaped(line)}" for line in sorted(audit.mistakes))
    if drawn := [each for each in course.selected if each.id in audit.cases]:
        lines += ["", *_branch_lines(unreached(audit.arcs, course.select(drawn)), paint)]
    problems, warnings = len(audit.problems), len(audit.flaws) - len(audit.problems)
    verdict = f"{counted(problems, 'problem')}, {counted(warnings, 'warning')}"
    verdict += f" in {counted(len(course.selected), 'exercise')}."
    return [*lines, "", paint("bad" if problems else "good", verdict)]


def _skipped(claim: Claim, audit: Audit, course: Course) -> list[str]:
    """The exercises that lack the stub or the cases which this audit needs."""
    lacking = set(audit.without_stub) if claim in (Claim.STUBS, Claim.EXAMPLES) else set()
    if claim not in (Claim.BANKS, Claim.SIGNATURES, Claim.EXAMPLES, Claim.HINTS):
        lacking |= {each.id for each in course.selected} - audit.cases.keys()
    return [each.id for each in course.selected if each.id in lacking]


def _figures(audit: Audit, course: Course) -> dict[Claim, str]:
    definitions = course.definitions()
    exercises = [definitions[exercise.id] for exercise in course.selected]
    sentences = sum(len(set(each.mistakes.values())) for each in exercises)
    implementations = sum(len(each.mistakes) for each in exercises)
    sizes = [f"{sum(audit.cases.values()):,} in all"]
    for costly, label in [(False, "fewest {}"), (True, "fewest {} with extra CPU time")]:
        counts = [n for key, n in audit.cases.items() if is_costly(definitions[key]) == costly]
        sizes += [label.format(min(counts))] if counts else []
    return {
        Claim.SOLUTIONS: counted(sum(course.points[each.id] for each in exercises), "point"),
        Claim.EXAMPLES: counted(audit.examples, "example"),
        Claim.MISTAKES: f"{counted(sentences, 'mistake')}, "
        f"{counted(implementations, 'implementation')}",
        Claim.ENOUGH: "; ".join(sizes),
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
    for file, line, text, _ in listed:
        lines.append(f"      {file.parent.name}/{file.name}:{line}: {escaped(text)}")
    if excuses := Counter(branch.excuse for branch in branches if branch.excuse):
        others = ", ".join(f"{count} that {excuse}" for excuse, count in excuses.most_common())
        lines.append(paint("dim", f"      Not counted: {others}."))
    return lines


def survivor_lines(trial: Trial, fates: list[Fate], paint: Paint) -> list[str]:
    missed = [fate for fate in fates if fate.seed]
    alive = [fate for fate in fates if not fate.caught_by]
    caught = [fate for fate in fates if fate.caught_by and not fate.seed]
    seeds = " and ".join(map(str, FRESH_SEEDS))
    groups = {
        f"Survivors that pass on seeds {seeds} too. Each is equivalent, or shows a gap:": alive,
        "Survivors that a fresh seed catches. Add a case for each to `always_try`:": missed,
    }
    lines = []
    for heading, group in groups.items():
        lines += ["", paint("bold", heading)] if group else []
        for mutant, caught_by, check, _, seed in group:
            before, after = mutant.change(trial.sources[mutant.file])
            catcher = f"  ({caught_by}, seed {seed}: {check})" if seed else ""
            lines += [
                escaped(f"  {mutant.file}:{mutant.line}{catcher}"),
                paint("bad", escaped(f"    - {before}")),
                paint("good", escaped(f"    + {after}")),
            ]
    total = f"{counted(len(fates), 'mutant')}: {len(caught):,} lose points, "
    total += f"{len(missed):,} only on a fresh seed, {len(alive):,} on none."
    lines += ["", paint("bad" if missed else "bold", total)]
    if slow := sum(fate.timed_out for fate in caught):
        lines.append(f"Of those that lose points, {slow} take over {SLOWDOWN} times as long.")
    if idle := len(trial.functions) - len(trial.called):
        lines.append(f"Not mutated: {counted(idle, 'function')} that no case calls.")
    return lines
