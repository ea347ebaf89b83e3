"""Add a newer starter's new exercises to the end of a file that the student has edited.

The student's text is only searched, never parsed or run. The starter is the course's own.
"""

import ast
import json
import re
from collections.abc import Collection

from grader.worker.syntax import first_line


def with_new_exercises(
    name: str, mine: bytes, starter: bytes, exercises: Collection[str], other_work: str
) -> tuple[bytes, list[str]]:
    """The file with the exercises that the student has nowhere, and their names."""
    try:
        text = mine.decode("utf-8-sig")
        if name.endswith(".ipynb"):
            return _added_to_notebook(json.loads(text), json.loads(starter), exercises, other_work)
        added, names = _missing_code(text, starter.decode("utf-8-sig"), exercises, other_work)
    except (ValueError, SyntaxError, LookupError, TypeError):  # such a file is left as it is
        return mine, []
    if b"\r\n" in mine:
        added = added.replace("\n", "\r\n")
    return mine + added.encode(), names


def _binds(text: str, name: str) -> bool:
    statement = rf"(?:def|class)\s+{name}\b|\b{name}\s*=|import\b(?:\s*\([^)]*|.*)\b{name}\b"
    return bool(re.search(statement, text))


def _missing_code(
    mine: str, starter: str, exercises: Collection[str], other_work: str
) -> tuple[str, list[str]]:
    body, lines = ast.parse(starter).body, starter.splitlines()
    new = [
        node
        for node in body
        if isinstance(node, (ast.FunctionDef, ast.ClassDef))
        and node.name in exercises
        and not _binds(f"{mine}\n{other_work}", node.name)
    ]
    used = {each.id for node in new for each in ast.walk(node) if isinstance(each, ast.Name)}
    blocks = []
    for node in body:
        if isinstance(node, (ast.Import, ast.ImportFrom)):
            bound = {(a.asname or a.name).partition(".")[0]: a for a in node.names}
            node.names = [a for name, a in bound.items() if name in used and not _binds(mine, name)]
            if node.names:
                blocks.append(ast.unparse(node))
    for node in new:
        blocks.append("\n".join(lines[first_line(node) - 1 : node.end_lineno]))
    return "".join(f"\n\n{block}\n" for block in blocks), [node.name for node in new]


def _added_to_notebook(
    mine: dict[str, list[dict[str, str]]],
    starter: dict[str, list[dict[str, str]]],
    exercises: Collection[str],
    other_work: str,
) -> tuple[bytes, list[str]]:
    own, offered = (
        "\n".join("".join(cell["source"]) for cell in each["cells"] if cell["cell_type"] == "code")
        for each in (mine, starter)
    )
    defined = re.findall(r"(?m)^(?:def|class) (\w+)", offered)
    new = [n for n in defined if n in exercises and not _binds(f"{own}\n{other_work}", n)]
    taken = {cell.get("id") for cell in mine["cells"]}
    for cell in starter["cells"]:
        patterns = (rf"(?m)^(?:def |class |check\(){name}\b" for name in new)
        if any(re.search(pattern, "".join(cell["source"])) for pattern in patterns):
            while "id" in cell and cell["id"] in taken:
                cell["id"] = f"new-{cell['id']}"[:64]
            mine["cells"].append(cell)
    return (json.dumps(mine, indent=1, ensure_ascii=False) + "\n").encode(), new
