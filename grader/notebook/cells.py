"""Cells, and the two kinds of file that hold them: notebooks, and scripts divided by `# %%`."""

import json
import re
from collections.abc import Iterable
from typing import Any, NamedTuple


class Cell(NamedTuple):
    kind: str  # "code" or "markdown"
    text: str
    first_line: int = 1  # in a script
    is_folded: bool = False


def script_cells(script: str) -> list[Cell]:
    """What stands above the first `# %%` is for the script alone."""
    marks = list(re.finditer(r"(?m)^# %%(.*)\n", script))
    cells = []
    for mark, end in zip(marks, [*(mark.start() for mark in marks[1:]), None]):
        text = script[mark.end() : end].rstrip()
        if "[markdown]" in mark[1]:
            cells.append(Cell("markdown", re.sub(r"(?m)^# ?", "", text)))
        else:
            cells.append(Cell("code", text, script.count("\n", 0, mark.end()) + 1))
    return cells


def notebook_bytes(cells: Iterable[Cell]) -> bytes:
    kernel = {"display_name": "Python 3", "language": "python", "name": "python3"}
    notebook = {
        "cells": [_stored(cell, number) for number, cell in enumerate(cells, 1)],
        "metadata": {"kernelspec": kernel, "language_info": {"name": "python"}},
        "nbformat": 4,
        "nbformat_minor": 5,
    }
    return json.dumps(notebook, indent=1, sort_keys=True).encode() + b"\n"


def _stored(cell: Cell, number: int) -> dict[str, Any]:
    stored: dict[str, Any] = {"cell_type": cell.kind, "id": f"cell-{number}", "metadata": {}}
    if cell.kind == "code":
        stored |= {"execution_count": None, "outputs": []}
    if cell.is_folded:  # for Colab, and for Jupyter
        stored["metadata"] = {"cellView": "form", "jupyter": {"source_hidden": True}}
    return stored | {"source": cell.text.splitlines(keepends=True)}
