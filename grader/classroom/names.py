"""Names from downloads are untrusted: make them printable, distinct and safe as file names."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from itertools import count

from grader.report import escaped
from grader.storage import digest

_DEVICE = re.compile(r"(?i)(con|prn|aux|nul|(com|lpt)[\d¹²³]) *(\.|$)")
_MAX_FILE_BYTES = 120


def one_line(text: str, limit: int = 200) -> str:
    return escaped(unicodedata.normalize("NFC", " ".join(text.split())), limit)


def without_accents(text: str) -> str:
    """In lower case too, for comparing names."""
    letters = unicodedata.normalize("NFKD", text.casefold())
    return "".join(letter for letter in letters if not unicodedata.combining(letter))


def distinct(names: Sequence[str], details: Sequence[str]) -> list[str]:
    """Namesakes are told apart by their detail, such as an id, and failing that by a number."""
    counts = Counter(names)
    taken = {name for name in names if counts[name] == 1}
    found = list(names)
    for index, (name, detail) in enumerate(zip(names, details)):
        if counts[name] > 1:
            numbered = (f"{name} ({detail}){f' {n}' if n > 1 else ''}" for n in count(1))
            found[index] = next(each for each in numbered if each not in taken)
            taken.add(found[index])
    return found


def file_names(names: Sequence[str]) -> list[str]:
    """For distinct names, stems that stay distinct where case and accents' encoding are ignored."""
    stems = [_safe(name) for name in names]
    counts = Counter(map(_folded, stems))
    is_plain = [stem == name and counts[_folded(stem)] == 1 for name, stem in zip(names, stems)]
    taken = {_folded(stem) for stem, plain in zip(stems, is_plain) if plain}
    for index, name in enumerate(names):
        if not is_plain[index]:
            stem = f"{stems[index]}-{digest(name, 8)}"
            while _folded(stem) in taken:
                stem += "_"
            taken.add(_folded(stem))
            stems[index] = stem
    return stems


def _safe(name: str) -> str:
    stem = re.sub(r"[^\w .,@()'+-]", "_", name).encode()[:_MAX_FILE_BYTES].decode(errors="ignore")
    stem = stem.lstrip(" .-").rstrip(" .")
    return f"_{stem}" if not stem or _DEVICE.match(stem) else stem


def _folded(stem: str) -> str:
    return unicodedata.normalize("NFKD", stem.upper().casefold())
