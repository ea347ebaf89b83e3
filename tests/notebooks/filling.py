"""Fill in and run generated notebooks, as a student would."""

import ast
import re
from pathlib import Path

import nbformat
from nbclient import NotebookClient

PLAIN_LOOPS = Path(__file__).parent.parent / "submissions" / "plain_loops"


def read(path):
    return nbformat.read(path, as_version=4)


def fill(notebook, solution):
    """Put each of the file's exercises in its stub's cell, and the rest in the cell for imports."""
    text = solution.read_text(encoding="utf-8")
    code = [cell for cell in notebook.cells if cell.cell_type == "code"]
    stubs = {
        re.search(r"(?m)^(?:def|class) (\w+)", cell.source)[1]: cell
        for cell in code
        if re.search(r"(?m)^ +raise NotImplementedError", cell.source)
    }
    for node in ast.parse(text).body:
        source = ast.get_source_segment(text, node)
        if getattr(node, "name", None) in stubs:
            stubs[node.name].source = source
        else:
            code[1].source += f"\n{source}"
    return notebook


def run(notebook, folder):
    """In a real kernel. A cell that raises fails the run."""
    return client_for(notebook, folder).execute()


def client_for(notebook, folder):
    resources = {"metadata": {"path": str(folder)}}
    return NotebookClient(notebook, timeout=120, resources=resources)


def shown(cell):
    """All the text under a cell."""
    outputs = cell.get("outputs", [])
    return "".join(o.get("text") or o.get("data", {}).get("text/plain", "") for o in outputs)


def pictures(cell):
    outputs = cell.get("outputs", [])
    return [o.data["image/png"] for o in outputs if "image/png" in o.get("data", {})]


def starting(notebook, prefix):
    return [c for c in notebook.cells if c.cell_type == "code" and c.source.startswith(prefix)]
