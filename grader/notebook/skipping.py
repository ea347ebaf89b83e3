"""Leave out of a check the top-level statements that it would only have to wait for."""

import ast
import marshal
import re
from collections.abc import Collection, Iterable

from grader.notebook.cells import Cell, notebook_bytes
from grader.worker.compiler import ACTION, DEFINITION, compile_file
from grader.worker.dependencies import Dependencies
from grader.worker.magics import as_python

# With these, a function could depend on a variable that it does not name.
_INDIRECT = re.compile(r'(?<!"get_ipython" in )\b(?:globals|eval|exec)\(')


def without_experiments(cells: list[str], slow: Collection[int], kept: Iterable[str]) -> list[str]:
    """Less the loops and calls of the `slow` cells on which no name in `kept` can depend."""
    if not slow or any(map(_INDIRECT.search, cells)):
        return cells
    _, compiled = compile_file("cells.ipynb", notebook_bytes(Cell("code", text) for text in cells))
    statements = marshal.loads(compiled)["statements"]
    user_of_all = compile("\n".join(kept), "", "exec"), DEFINITION, ("",), ""
    dependencies = Dependencies([*statements, user_of_all], "")
    cells = cells[:]
    for statement in statements:
        _, kind, _, location = statement
        number, line = map(int, re.findall(r"\d+", location)[-2:])
        is_candidate = kind == ACTION and number - 1 in slow and dependencies.may_be_long(statement)
        if is_candidate and not dependencies.needs(statement):
            cells[number - 1] = without_statement(cells[number - 1], line)
    return cells


def without_statement(cell: str, line: int) -> str:
    """The other lines keep their numbers."""
    try:
        statements = ast.parse(as_python(cell).python).body
    except SyntaxError:
        return cell
    spans = [range(each.lineno - 1, each.end_lineno or 0) for each in statements]
    found = [span for span in spans if line - 1 in span]
    if len(found) != 1:  # as in `a = 1; b = 2`
        return cell
    return "\n".join("" if n in found[0] else text for n, text in enumerate(cell.split("\n")))
