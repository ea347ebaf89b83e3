"""`course.toml`: every key is optional, and a wrong one is named."""

import contextlib
import io
import json
import math
from pathlib import Path
from typing import Any, NamedTuple

from grader.errors import UsageError, did_you_mean
from grader.storage import cache_folder, digest, require_format, write_cached
from grader.workspace import COURSE_FILE

FORMAT = 1
BUILT_IN = "grader.exercises"
# Built in, but younger than many courses, whose exercises, names and maximum they must not change.
ADDED_MODULES = ("claims", "tables")
MAX_TOML_BYTES = 1 << 20


class Limits(NamedTuple):
    cpu_factor: float = 1.0  # multiplies every exercise's CPU budget
    top_level_seconds: float = 3.0  # for each top-level statement
    submission_seconds: float = math.inf  # wall clock, for a whole submission
    memory_mb: int = 512


class Settings(NamedTuple):
    """The course's settings, with those of one homework laid over them."""

    definitions: list[str]
    stubs: str
    data: dict[str, str]  # each path, of any homework too, and in a full course, its digest
    homeworks: dict[str, list[str]]
    points: list[dict[str, int]]  # the course's table, then the homework's
    limits: Limits
    allow_imports: list[str]
    prerequisite_credit: bool
    partial_credit: bool
    reveal_fix: bool  # whether the last hint may show the change that makes the code pass
    manual: dict[str, int]  # written questions, whose points come from staff
    forbid: list[str]
    arrays: bool


def read_table(path: Path) -> dict[str, Any]:
    """The file's checked contents. They are cached, since the checker is slow to import."""
    schema = (Path(__file__).parent / "staff/settings_schema.py").read_bytes()
    cached = cache_folder() / "settings" / f"{digest(schema + _bytes_of(path))}.json"
    with contextlib.suppress(OSError, ValueError):
        return dict(json.loads(cached.read_bytes()))

    from grader.course.staff.schema import require_valid
    from grader.course.staff.settings_schema import COURSE

    table = read_toml(path)
    require_format(table.get("format", FORMAT), FORMAT, path)
    require_valid(table, COURSE, path)
    write_cached(cached, json.dumps(table))
    return table


def exercise_tables(table: dict[str, Any]) -> dict[str, Any]:
    """The [exercises.NAME] tables. TOML nests an unquoted id, such as logistic.nll."""
    tables = dict(table.get("exercises", {}))
    for name, rules in list(tables.items()):
        inner = {key: each for key, each in rules.items() if type(each) is dict}
        tables[name] = {key: each for key, each in tables[name].items() if key not in inner}
        for key, each in inner.items():
            tables[f"{name}.{key}"] = tables.get(f"{name}.{key}", {}) | each
    return tables


def _bytes_of(path: Path) -> bytes:
    if path.stat().st_size > MAX_TOML_BYTES:
        raise UsageError(f"{path} is larger than the limit of 1 MB.")
    return path.read_bytes()


def read_toml(path: Path) -> dict[str, Any]:
    import tomllib

    try:
        return tomllib.loads(io.TextIOWrapper(io.BytesIO(_bytes_of(path)), "utf-8-sig").read())
    except UnicodeDecodeError:
        raise UsageError(f"{path} is not UTF-8 text. Save it as UTF-8.") from None
    except (ValueError, RecursionError) as error:
        advice = (
            'Each key may stand once. Put an id with a dot in quotes, as in "logistic.nll".'
            if "overwrite" in str(error)
            else "Text goes in straight quotes, list items are separated by commas, spaces are "
            "plain ones, and the decimal mark is a point."
        )
        raise UsageError(f"{path} is not valid TOML: {error}. {advice}") from None


def settings_from(table: dict[str, Any], homework: str | None = None) -> Settings:
    homeworks = table.get("homeworks", {})
    if homework is not None and homework not in homeworks:
        known = f" The homeworks are: {', '.join(homeworks)}." if homeworks else ""
        hint = did_you_mean(homework, homeworks) or known or f" Homeworks are set in {COURSE_FILE}."
        raise UsageError(f"There is no homework `{homework}`.{hint}")
    own = homeworks.get(homework, {})
    merged = table | own
    return Settings(
        definitions=table.get("definitions", [BUILT_IN]),
        stubs=table.get("stubs", "assignments"),
        data={name: "" for each in (table, *homeworks.values()) for name in each.get("data", ())},
        homeworks={name: each["exercises"] for name, each in homeworks.items()},
        points=[_flattened(each.get("points", {})) for each in (table, own)],
        limits=Limits(**table.get("limits", {}) | own.get("limits", {})),
        allow_imports=merged.get("allow_imports", []),
        prerequisite_credit=merged.get("prerequisite_credit", True),
        partial_credit=merged.get("partial_credit", True),
        reveal_fix=merged.get("reveal_fix", True),
        manual=merged.get("manual", {}),
        forbid=merged.get("forbid", []),
        arrays=merged.get("arrays", False),
    )


def _flattened(points: dict[str, Any]) -> dict[str, Any]:
    """TOML reads an unquoted `logistic.nll = 5` as a table within the table."""
    flat: dict[str, Any] = {}
    for key, value in points.items():
        inner = value if type(value) is dict else {"": value}
        for name, number in inner.items():
            if (dotted := f"{key}.{name}".rstrip(".")) in flat:
                raise UsageError(f"{COURSE_FILE}: `points.{dotted}` is set twice.")
            flat[dotted] = number
    return flat
