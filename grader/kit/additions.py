"""Add a newer starter's new exercises to the end of a file that the student has edited."""

import ast
import json
from collections.abc import Iterator, Set

from grader.worker.compiler import outline
from grader.worker.location import Definition, in_force
from grader.worker.notebooks import is_notebook, parts_of, read_cells
from grader.worker.parsing import statements
from grader.worker.syntax import IMPORTS, bound_names, names_read, one_import_each


def with_new_exercises(
    name: str, mine: bytes, starter: bytes, exercises: Set[str]
) -> tuple[bytes, list[str]]:
    """The file with those of the exercises that it neither defines nor imports, and their names."""
    imported = {bound for node in _imports(name, mine) for bound in bound_names(node)}
    lacking = exercises - imported - in_force(outline(name, mine)).keys()
    new = [each for each in in_force(outline(name, starter)).values() if each.name in lacking]
    if not (new and parts_of(name, mine)):  # a file that cannot be read is left as it is
        return mine, []
    if is_notebook(name):
        return _with_cells(mine, starter, new), [each.name for each in new]
    stubs = [text for each, text in texts_of(name, starter).items() if each in lacking]
    needed = names_read(ast.parse("\n".join(stubs))) - imported
    imports = (
        ast.unparse(node) for node in _imports(name, starter) if needed & {*bound_names(node)}
    )
    added = "".join(f"\n\n{block}\n" for block in (*imports, *stubs)).encode()
    added = added.replace(b"\n", b"\r\n") if b"\r\n" in mine else added
    return mine + added, [each.name for each in new]


def texts_of(name: str, starter: bytes) -> dict[str, str]:
    """Each definition's text, by its name."""
    parts = {at: text.split("\n") for at, text in parts_of(name, starter).items()}
    return {
        each.name: "\n".join(parts[each.location.at(0)][each.location.line - 1 : each.last_line])
        for each in in_force(outline(name, starter)).values()
    }


def _imports(name: str, data: bytes) -> Iterator[ast.stmt]:
    for text in parts_of(name, data).values():
        for node in statements(text):
            yield from one_import_each(node) if isinstance(node, IMPORTS) else ()


def _with_cells(mine: bytes, starter: bytes, new: list[Definition]) -> bytes:
    notebook, offered = json.loads(mine), json.loads(starter)["cells"]
    taken = [cell.get("id") for cell in notebook["cells"] if isinstance(cell, dict)]
    numbers = {each.location.cell for each in new}
    checks = tuple(f"check({each.name})" for each in new)
    for number, (cell, (_, text)) in enumerate(zip(offered, read_cells(starter)), 1):
        if number in numbers or text.endswith(checks):
            while "id" in cell and cell["id"] in taken:
                cell["id"] = f"new-{cell['id']}"[:64]
            notebook["cells"].append(cell)
    text = json.dumps(notebook, indent=1, ensure_ascii=False) + "\n"
    return text.encode(errors="backslashreplace")
