"""What `grader verify --mutants` prints."""

from grader.report import escaped
from grader.verify.trial import FRESH_SEEDS, SLOWDOWN, Trial, Verdict
from grader.views.terminal import Paint
from grader.wording import counted


def survivor_lines(trial: Trial, verdicts: list[Verdict], paint: Paint) -> list[str]:
    missed = [verdict for verdict in verdicts if verdict.seed]
    alive = [verdict for verdict in verdicts if not verdict.caught_by]
    caught = [verdict for verdict in verdicts if verdict.caught_by and not verdict.seed]
    seeds = " and ".join(map(str, FRESH_SEEDS))
    groups = {
        f"Survivors that pass on seeds {seeds} too. Each is equivalent, or shows a gap:": alive,
        "Survivors that a fresh seed catches. Add a case for each to `always_try`:": missed,
    }
    lines = []
    for heading, group in groups.items():
        lines += ["", paint("bold", heading)] if group else []
        for verdict in group:
            mutant = verdict.mutant
            before, after = mutant.change(trial.sources[mutant.file])
            catcher = f"  ({verdict.caught_by}, seed {verdict.seed}: {verdict.check})"
            lines += [
                escaped(f"  {mutant.file}:{mutant.line}{catcher if verdict.seed else ''}"),
                paint("bad", escaped(f"    - {before}")),
                paint("good", escaped(f"    + {after}")),
            ]
    lines += [
        "",
        paint(
            "bad" if missed else "bold",
            f"{counted(len(verdicts), 'mutant')}: {len(caught):,} lose points, "
            f"{len(missed):,} only on a fresh seed, {len(alive):,} on none.",
        ),
    ]
    if slow := sum(verdict.timed_out for verdict in caught):
        lines.append(f"Of those that lose points, {slow} take over {SLOWDOWN} times as long.")
    if idle := len(trial.marks.functions) - len(trial.called):
        lines.append(f"Not mutated: {counted(idle, 'function')} that no case calls.")
    return lines
