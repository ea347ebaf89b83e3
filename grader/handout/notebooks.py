"""One notebook for each module of a kit, made of the module's lesson, stubs and lab."""

import ast
import base64
import json
import mimetypes
import re
from collections.abc import Iterator, Mapping
from importlib.util import decode_source
from pathlib import Path
from string import Template

from grader.course.course import Course
from grader.course.staff.stubs import DOCSTRING, sections_of
from grader.errors import UsageError, did_you_mean
from grader.handout.lessons import LESSONS, resolved
from grader.handout.markdown import SOURCE_ATTRIBUTE, Hyperlink, blocks_of, relinked
from grader.notebook.cells import Cell, notebook_bytes, script_cells
from grader.notebook.lab_files import FOLDER as LABS
from grader.notebook.lab_files import lab_name
from grader.submission.files import MEGABYTE
from grader.worker.channel import PACKAGE

NOTEBOOKS = "notebooks/"
_LARGEST_EMBEDDED = MEGABYTE
_HANDING_IN = (
    "Save this notebook, and run the next cell. To hand in from Colab, choose File > Download > "
    "Download .ipynb, and hand in that file, with any earlier notebook that it imports. On your "
    "own computer, run `python grade.py submit` in the kit's folder."
)
_MARK = re.compile(r"<!-- *(?:exercises?:(?P<exercises>.*?)|end of notebook *)-->")


def notebook_files(kit: Mapping[str, bytes], course: Course, kit_url: str = "") -> dict[str, bytes]:
    """The notebooks, by path, for the modules whose stubs are among the files of `kit`."""
    modules = [module for module in course.modules if f"{PACKAGE}/{module}.py" in kit]
    return {
        f"{NOTEBOOKS}{module}.ipynb": notebook_bytes(_Notebook(kit, course, module).cells(kit_url))
        for module in modules
    }


class _Notebook:
    def __init__(self, kit: Mapping[str, bytes], course: Course, module: str) -> None:
        self.kit, self.course, self.module = kit, course, module
        self.stub = decode_source(kit[f"{PACKAGE}/{module}.py"])
        self.preamble, self.stubs = _stub_parts(self.stub, course.modules[module])
        # A stub may have a name of ours.
        self.prefix = "grader." if {"check", "hint"} & dict(sections_of(self.stub)).keys() else ""

    def cells(self, kit_url: str) -> Iterator[Cell]:
        yield self._set_up(kit_url)
        lesson, marked = self._lesson()
        places = _places(lesson, marked, list(self.stubs))
        for index, cell in enumerate(lesson):
            if cell.text:
                yield cell
            if index == 0:
                yield from self._opening()
            for name in self.stubs:
                if places[name] == index:
                    yield from self._exercise(name)
        yield _text("## Your score", _HANDING_IN)
        yield Cell("code", f'{self.prefix}check("{self.module}")')
        for cell in script_cells(self._read(f"{LABS}/{lab_name(self.module)}")):
            yield Cell("code", f"%%lab\n{cell.text}") if cell.kind == "code" else cell

    def _set_up(self, kit_url: str) -> Cell:
        template = Path(__file__).with_name("templates") / "setup_cell.py.in"
        imports = "import grader" if self.prefix else "from grader import check, hint"
        words = {"kit_url": json.dumps(kit_url), "imports": imports}
        code = Template(template.read_text("utf-8")).substitute(words).rstrip()
        return Cell("code", code, is_folded=True)

    def _opening(self) -> Iterator[Cell]:
        due = {each.name for each in self.course.selected if each.module == self.module}
        package = ast.parse(self.kit.get(f"{PACKAGE}/__init__.py", b""))
        yield _text(
            "Run the set-up cell at the top. Then replace each `raise NotImplementedError` with "
            "your code, run its cell, and run the check below it. Cells that begin with "
            "`%%example` or `%%lab` are not graded.",
            "Only the exercises with a `# Due` comment are set." if self.stubs.keys() - due else "",
            _folded("The rules for this module", ast.get_docstring(ast.parse(self.stub))),
            _folded("The rules for all modules", ast.get_docstring(package)),
        )
        yield Cell("code", "\n".join(filter(None, [*self._earlier_work(), self.preamble])))

    def _earlier_work(self) -> Iterator[str]:
        yield "# Put your imports and helper functions here."
        own = [each for each in self.course.exercises.values() if each.module == self.module]
        needs = [need.partition(".") for exercise in own for need in exercise.needs]
        earlier = {
            module: name
            for module, _, name in needs
            if module != self.module and f"{PACKAGE}/{module}.py" in self.kit
        }
        if earlier:
            yield f"# You can import earlier work, from its saved notebook or from {PACKAGE}/:"
            yield from (f"# from {PACKAGE}.{m} import {name}" for m, name in earlier.items())

    def _exercise(self, name: str) -> Iterator[Cell]:
        yield _text(f"### Exercise: `{name}`")
        yield Cell("code", self.stubs[name])
        yield Cell("code", f"{self.prefix}check({name})")

    def _lesson(self) -> tuple[list[Cell], dict[str, int]]:
        """Its cells, and for each exercise that it marks, the index of the cell before the mark."""
        path = f"{LESSONS}/{self.module}.md"
        text = relinked(self._read(path).lstrip() or f"# {self.module}", self._link)
        lines, blocks = text.split("\n"), blocks_of(text)
        cells: list[Cell] = []
        marked: dict[str, int] = {}
        start = 0
        for (block, first, _), (below, _, below_end) in zip(blocks, [*blocks[1:], *blocks[-1:]]):
            mark = _MARK.match(lines[first])
            is_example = (block.info, below.info) == ("python", "text")
            if not (mark or is_example or (block.type == "heading_open" and first)):
                continue
            cells.append(self._prose(lines[start:first]))
            start = first
            if is_example:
                cells.append(Cell("code", f"%%example\n{block.content.rstrip()}"))
                cells.append(_text(_folded("What it should print", below.content)))
                start = below_end
            elif mark and mark["exercises"] is None:
                return cells, marked
            elif mark:
                lines[first] = lines[first][mark.end() :]
                for name in re.findall(r"\w+", mark["exercises"]):
                    if name not in self.stubs:
                        near = did_you_mean(name, self.stubs)
                        raise UsageError(f"{path}: {self.module} has no exercise `{name}`.{near}")
                    marked[name] = len(cells) - 1
        return [*cells, self._prose(lines[start:])], marked

    def _prose(self, lines: list[str]) -> Cell:
        return _text(SOURCE_ATTRIBUTE.sub(lambda src: self._target(src[0]), "\n".join(lines)))

    def _link(self, link: Hyperlink) -> str:
        """With its target inside it, since a label's definition may land in another cell."""
        path, mark, anchor = link.target.partition("#")
        return f"{'!' * link.is_picture}[{link.label}]({self._target(path)}{mark}{anchor})"

    def _target(self, link: str) -> str:
        path = resolved(f"{LESSONS}/", link)
        if path not in self.kit:
            return link
        kind = mimetypes.guess_type(path)[0] or ""
        if kind.startswith("image/") and len(self.kit[path]) <= _LARGEST_EMBEDDED:
            # On Colab a notebook has no files beside it.
            return f"data:{kind};base64,{base64.b64encode(self.kit[path]).decode()}"
        module = link.removesuffix(".md")
        if module in self.course.modules and f"{PACKAGE}/{module}.py" in self.kit:
            return f"{module}.ipynb"
        return f"../{LESSONS}/{link}"

    def _read(self, path: str) -> str:
        try:
            return self.kit.get(path, b"").decode("utf-8-sig").replace("\r\n", "\n")
        except UnicodeDecodeError:
            raise UsageError(f"{path} must be saved as UTF-8 to go into a notebook.") from None


def _stub_parts(stub: str, exercises: list[str]) -> tuple[str, dict[str, str]]:
    """The code above the first exercise, and each exercise with what is given since the last."""
    given: list[str] = []
    preamble, parts = "", dict[str, str]()
    for name, text in sections_of(stub):
        if name in exercises:
            if not parts:
                preamble, given = "\n".join(given).strip(), []
            parts[name], given = "\n".join([*given, text]).strip(), []
        elif name != DOCSTRING:
            given.append(text)
    if parts and (rest := "\n".join(given).strip()):
        parts[next(reversed(parts))] += f"\n\n\n{rest}"
    return preamble, parts


def _places(lesson: list[Cell], marked: dict[str, int], names: list[str]) -> dict[str, int]:
    """The lesson's cell that each exercise follows. Exercises keep the order of their stubs."""
    places, earliest = {}, 0
    for name in names:
        place = marked[name] if name in marked else _first_taught(lesson, name)
        places[name] = earliest = max(place, earliest)
    return places


def _first_taught(lesson: list[Cell], name: str) -> int:
    words = rf"\b{name.replace('_', '[_ -]')}\b"
    uses = [index for index, cell in enumerate(lesson) if re.search(f"(?i){words}", cell.text)]
    headed = [index for index in uses if re.match(f"(?i)##.*{words}", lesson[index].text)]
    # The opening often lists everything that is to come.
    place = (headed or [index for index in uses if index] or [len(lesson) - 1])[0]
    return min([place, *(index - 1 for index in uses if lesson[index].kind == "code")])


def _text(*paragraphs: str) -> Cell:
    return Cell("markdown", "\n\n".join(filter(None, paragraphs)).strip())


def _folded(title: str, text: str | None) -> str:
    if not text:
        return ""
    return f"<details><summary>{title}</summary>\n\n````text\n{text.rstrip()}\n````\n\n</details>"
