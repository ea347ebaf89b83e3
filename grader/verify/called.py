"""Which functions an exercise calls. A copy of the solution prints a mark on entering each."""

import ast
import re
from collections.abc import Iterable
from typing import NamedTuple

from grader.worker.syntax import first_line

_START = "_marked = vars(__import__('sys')).setdefault('_marked', set())"
_MARK = "{0} in _marked or _marked.add({0}) or print('<{0}>', end='')"
_END = "_marked.clear()"  # what is printed while a file loads is not kept


class Function(NamedTuple):
    file: str
    name: str
    lines: range


class Marks:
    def __init__(self, sources: dict[str, str]) -> None:
        self.functions: list[Function] = []
        self.sources = {file: self._marked(file, source) for file, source in sources.items()}

    def _marked(self, file: str, source: str) -> str:
        tree = ast.parse(source)
        for top in tree.body:
            for node in top.body if isinstance(top, ast.ClassDef) else [top]:
                if isinstance(node, ast.FunctionDef):
                    first = first_line(node)
                    lines = range(first, (node.end_lineno or first) + 1)
                    node.body[:0] = ast.parse(_MARK.format(len(self.functions))).body
                    self.functions.append(Function(file, getattr(top, "name", ""), lines))
        futures = [n for n in tree.body if getattr(n, "module", None) == "__future__"]
        after = tree.body.index(futures[-1]) + 1 if futures else 0
        tree.body[after:after] = ast.parse(_START).body
        return f"{ast.unparse(tree)}\n{_END}\n"

    def called(self, printed: Iterable[str]) -> set[Function]:
        numbers = {number for text in printed for number in re.findall(r"<(\d+)>", text)}
        return {each for number, each in enumerate(self.functions) if str(number) in numbers}

    def holding(self, file: str, line: int) -> list[Function]:
        """The function that a line is in; for a line outside any, all those of its file."""
        functions = [each for each in self.functions if each.file == file]
        return [each for each in functions if line in each.lines] or functions
