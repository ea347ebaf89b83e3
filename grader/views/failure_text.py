"""One failure as lines of text."""

from grader.failure import Failure
from grader.views.paint import Paint, plain


def failure_lines(failure: Failure, paint: Paint = plain) -> list[str]:
    where = paint("dim", f"  ({failure.location})") if failure.location else ""
    lines = [paint("bad", failure.summary) + where]
    rows = {
        "check": failure.check if failure.call or failure.secret else None,
        "call": failure.call,
        "expected": failure.expected,
        "got" if failure.call else "cause": failure.got,
        "your line": failure.source,
        "printed": failure.printed,
    }
    for label, text in rows.items():
        if label == "call" and text and "\n" in text:
            # Flush left, because Python refuses pasted lines that are indented.
            lines += [paint("dim", "    calls"), *text.splitlines()]
            continue
        for number, line in enumerate((text or "").splitlines()):
            lines.append(f"    {paint('dim', f'{label if number == 0 else str():<10}')}{line}")
    if hint := failure.diagnosis or failure.clue:
        lines.append(f"  {paint('note', 'hint:')} {hint}")
    return lines
