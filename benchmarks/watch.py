"""Time `grader watch` from a save to the verdict on screen: `python -m benchmarks.watch`.

It watches the whole course in a pseudo-terminal, with every other exercise solved. Each save comes
while the others are still being rechecked. Exits 1 if any median is above the target.
"""

import argparse
import os
import shutil
import statistics
import sys
import tempfile
import time
from pathlib import Path

import pexpect

TARGET_MS = 100
SOLUTION = Path(__file__).resolve().parent.parent / "tests" / "submissions" / "plain_loops"

NLL = """
def nll(w, X, y):
    import math
    scores = [sum(a * b for a, b in zip(w, x)) for x in X]
    return sum(max(z, 0) + math.log1p(math.exp(-abs(z))) - t * z for z, t in zip(scores, y))"""
HANG = "\ndef nll(w, X, y):\n    while True: pass"
# name: what is saved first, what is saved and timed, and the verdict to wait for
SAVES = {
    "right answer": (None, NLL, "nll passes"),
    "known mistake": (None, NLL + " / len(X)", "nll returned the wrong value"),
    "syntax error": (None, NLL + " +", "nll could not be defined"),
    "unlisted bug": (None, NLL + " + X[0][0] ** 2", "nll returned the wrong value"),
    "right answer, during a hang": (HANG, NLL, "nll passes"),
}


def measure(folder: Path, rounds: int) -> dict[str, list[float]]:
    file = folder / "assignments" / "logistic.py"
    original = file.read_text(encoding="utf-8")
    terminal = pexpect.spawn(
        sys.executable,
        ["-m", "grader", "watch"],
        cwd=folder,
        env=os.environ | {"TERM": "xterm"},
        dimensions=(30, 100),
        timeout=600,
    )

    def settle(seconds: float) -> None:
        terminal.expect([pexpect.TIMEOUT], timeout=seconds)
        terminal.expect(b"(?s).*")

    def save(code: str) -> float:
        draft = file.with_suffix(".tmp")
        draft.write_text(f"{original}\n{code}\n", encoding="utf-8")
        started = time.perf_counter()
        draft.replace(file)
        terminal.expect_exact("Checking logistic.nll")  # what follows is about this save
        return started

    times: dict[str, list[float]] = {name: [] for name in SAVES}
    try:
        terminal.expect_exact("Everything passes")
        save(NLL + " + 0")
        for _ in range(rounds):
            for name, (before, code, verdict) in SAVES.items():
                if before:
                    save(before)
                settle(0.25)
                started = save(code)
                terminal.expect_exact(verdict)
                times[name].append(1000 * (time.perf_counter() - started))
            settle(0.1)
            save(NLL + " + 0")
    finally:
        terminal.close(force=True)
    return times


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=10)
    rounds = parser.parse_args().rounds
    with tempfile.TemporaryDirectory() as folder:
        shutil.copytree(SOLUTION, Path(folder, "assignments"))
        times = measure(Path(folder), rounds)
    print(f"{'save to verdict, ms':<30}{'least':>8}{'median':>8}{'most':>8}")
    for name, each in times.items():
        print(f"{name:<30}{min(each):8.0f}{statistics.median(each):8.0f}{max(each):8.0f}")
    return int(max(map(statistics.median, times.values())) > TARGET_MS)


if __name__ == "__main__":
    raise SystemExit(main())
