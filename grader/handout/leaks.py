"""Search the finished kit for solutions, known mistakes' code and secrets."""

import ast
import contextlib
import html
import io
import re
import sys
from collections.abc import Iterator
from pathlib import PurePosixPath

from grader.bank.model import Bank
from grader.course.banks import OFFICIAL_FOLDER
from grader.course.course import PACKED_DATA, Course
from grader.handout.copies import CopyFinder, private_passages
from grader.handout.lessons import DOCUMENTS, LESSONS, MAX_LESSON_BYTES, PICTURES
from grader.storage import thaw
from grader.submission.tree import Unreadable, open_zip
from grader.worker.channel import PACKAGE
from grader.worker.notebooks import CannotRead, read_cells
from grader.worker.parsing import parses
from grader.worker.reach import imports_of
from grader.worker.starter import is_unchanged, starters_in
from grader.worker.syntax import bound_names

_RETURN = re.compile(r"(?m)(?:^[ \t#>]*|: )return\b")


def find_leaks(kit: dict[str, bytes], course: Course) -> list[str]:
    """A sentence for each, which says where it is."""
    banks = {
        path: Bank(thaw(data.partition(b"\n")[2]))
        for path, data in kit.items()
        if path.startswith("grader/") and path.endswith(".bank")
    }
    laws = {name: text for bank in banks.values() for name, text in bank.data["laws"].items()}
    stubs = {path: data for path, data in kit.items() if path.startswith(f"{PACKAGE}/")}
    given = {str(sys.modules[name].__file__) for name in laws if name in sys.modules}
    given |= {str(course.root / course.settings.stubs / PurePosixPath(p).name) for p in stubs}
    handed_out = (course.definitions()[each.id] for each in course.with_needs(course.selected))
    given |= {str(helper.__file__) for each in handed_out for helper in each.helpers}
    names = {exercise.name for exercise in course.exercises.values()}
    starters = [text for each in course.starters.values() for text in each]
    passages = private_passages(course.definitions().values(), given)
    # Starter code may give a whole method, or be a known mistake, but it is never a solution.
    parts = (each for each in passages if each.name not in names)
    in_starters = set(CopyFinder(parts).copies_in(_as_it_runs(starters)))
    finder = CopyFinder(each for each in passages if each not in in_starters)

    leaks = [leak for path, data in stubs.items() for leak in _ways_round(path, data, course)]
    texts = {f"{name}, which the banks embed for its laws,": text for name, text in laws.items()}
    for path, data in kit.items():
        if path in banks:
            # Functions that are passed as arguments lie in a bank as source text.
            strings = dict.fromkeys(re.findall(rb"[\t\n -~]{16,}", data))
            texts[path] = b"\n".join(strings).decode()
            if any(batch.secret for batch in banks[path].batches):
                leaks.append(f"{path} holds secret cases.")
        else:
            try:
                texts |= _texts(path, data)
            except Unreadable as error:
                leaks.append(f"{error} Move it out of the lessons.")
    secret = _secret_of(course)
    for path, text in texts.items():
        is_data = path.removeprefix(f"grader/packed/{PACKED_DATA}/") in course.data
        if is_data and not re.search(f"return|lambda|{secret or 'def '}", text):
            continue  # the search would take long on a large table
        found = [each.description for each in finder.copies_in(text)]
        if not found and not path.startswith(("grader/", f"{PACKAGE}/")):
            found = [f"code for `{name}`" for name in _answered_in(path, text, names, starters)]
        if secret and secret in text:
            found.append("the course's secret")
        leaks += [f"{path} holds {what}." for what in found]
    return list(dict.fromkeys(leaks))


def _as_it_runs(starters: list[str]) -> str:
    """Less what stands below a `raise NotImplementedError`, which no trial of the stub reaches."""
    return re.sub(r"(?m)^( +)raise NotImplementedError.*(\n\1.*)*", "", "\n".join(starters))


def _ways_round(path: str, data: bytes, course: Course) -> Iterator[str]:
    """How a file of stubs could hold an answer outside the exercises' own definitions."""
    exercises = set(course.modules.get(PurePosixPath(path).stem, []))
    private = {file.parent.name for file in course.solutions.values()}
    try:
        tree = ast.parse(data)
    except (SyntaxError, ValueError) as error:
        yield f"{path} cannot be searched, because it is not valid Python: {error}."
        return
    for number, line in enumerate(data.splitlines() if exercises else (), 1):
        commented = re.match(rb"\s*#[#\s]*(return\b(?![\w\s,]*$).+)", line)  # not `return g`
        if commented and parses(commented[1].decode(errors="replace")):
            yield f"{path}:{number} holds an answer that is commented out."
    defined: set[str] = set()
    for node in tree.body:
        if private.intersection(name.lstrip(".").partition(".")[0] for name in imports_of(node)):
            yield f"{path}:{node.lineno} imports from the solutions."
        named = {*bound_names(node), *(getattr(each, "name", "") for each in ast.walk(node))}
        if isinstance(node, (ast.FunctionDef, ast.ClassDef)):
            named = {node.name} & defined
            defined.add(node.name)
        for name in sorted(named & exercises):
            yield f"{path}:{node.lineno}: the stub of `{name}` is replaced."


def _answered_in(path: str, text: str, names: set[str], starters: list[str]) -> Iterator[str]:
    """The exercises that have an answer here, which need not be like the course's own."""
    parts = [("code" if path.endswith(".py") else "prose", text)]
    if path.lower().endswith(".ipynb"):
        with contextlib.suppress(CannotRead):
            parts = read_cells(text.encode())
    function = rf"(?m)^([ \t#>]*)def ({'|'.join(names)})\(.*\n(?:(?:\1[ \t)].*|[ \t#>]*)\n)*"
    for kind, part in parts:
        if kind == "code" and parses(part):
            source = part
            for node in ast.parse(source).body:
                if isinstance(node, (ast.FunctionDef, ast.ClassDef)) and node.name in names:
                    code = starters_in(source).get(node.name)
                    if code and not is_unchanged(code, starters):
                        yield node.name
                    # A stub's docstring may show a `return`.
                    part = part.replace(ast.get_source_segment(source, node) or "", "")
                elif isinstance(node, ast.Assign) and isinstance(node.value, ast.Lambda):
                    yield from names.intersection(map(ast.unparse, node.targets))
        yield from (
            each[2] for each in re.finditer(function, part + "\n") if _RETURN.search(each[0])
        )


def _secret_of(course: Course) -> str:
    path = course.root / OFFICIAL_FOLDER / "secret"
    return path.read_text(encoding="utf-8-sig").strip() if path.exists() else ""


def _texts(path: str, data: bytes, may_unzip: bool = True) -> dict[str, str]:
    suffix = PurePosixPath(path).suffix.lower()
    if suffix in PICTURES + DOCUMENTS:
        return {}
    if data.startswith(b"PK\x03\x04") and may_unzip:  # also .docx, .pptx and their like
        archive = open_zip(path, io.BytesIO(data))
        if sum(member.file_size for member in archive.infolist()) > MAX_LESSON_BYTES:
            raise Unreadable(f"{path} unpacks to too much to be searched.")
        try:
            members = {f"{path}/{name}": archive.read(name) for name in archive.namelist()}
        except Exception as error:  # a damaged or encrypted zip can raise nearly anything
            raise Unreadable(f"{path} cannot be searched: {error}.") from None
        return {
            name: text
            for member, content in members.items()
            for name, text in _texts(member, content, may_unzip=False).items()
        }
    if b"\0" in data and path.startswith(LESSONS):
        raise Unreadable(f"{path} cannot be searched: it is not UTF-8 text, a picture or a PDF.")
    text = data.decode("utf-8-sig", "replace").replace("\r\n", "\n")
    if suffix in (".html", ".htm", ".xml", ".svg"):
        unmarked = re.sub(r"<[^<>]*>", "", re.sub(r"</(?:\w+:)?p>|<br\b[^<>]*>", "\n", text))
        text += "\n" + html.unescape(unmarked)
    return {path: text}
