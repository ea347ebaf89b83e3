"""`course.toml`: every key is optional, and a wrong one is named."""

import math
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

from grader.errors import UsageError, did_you_mean
from grader.storage import require_format

FORMAT = 1
FILE_NAME = "course.toml"
BUILT_IN = "grader.exercises"
_MAX_BYTES = 1 << 20
_MAX_NAME = 60


class Limits(NamedTuple):
    cpu_factor: float = 1.0  # multiplies every exercise's CPU budget
    top_level_seconds: float = 3.0  # for each top-level statement
    submission_seconds: float = math.inf  # wall clock, for a whole submission
    memory_mb: int = 512


class Settings(NamedTuple):
    """The course's settings, with those of one homework laid over them."""

    definitions: list[str]
    stubs: str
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


Rule = tuple[str, Callable[[Any], bool]]

_NAMES: Rule = (
    'a list of names, such as ["a", "b"]',
    lambda value: type(value) is list and all(type(item) is str for item in value),
)
_TABLE: Rule = ("a table", lambda value: type(value) is dict)
_SWITCH: Rule = ("true or false", lambda value: type(value) is bool)
_POSITIVE: Rule = ("a number above 0", lambda v: type(v) in (int, float) and 0 < v <= 100_000)
_POINTS: Rule = ("a whole number, 0 or more", lambda value: type(value) is int and value >= 0)
_LIMITS: dict[str, Rule] = dict.fromkeys(Limits._fields, _POSITIVE) | {
    "memory_mb": ("a whole number, 128 or more", lambda v: type(v) is int and 128 <= v < 1 << 20)
}
_SHARED: dict[str, Rule] = {
    "points": _TABLE,
    "limits": _TABLE,
    "allow_imports": _NAMES,
    "prerequisite_credit": _SWITCH,
    "partial_credit": _SWITCH,
    "reveal_fix": _SWITCH,
    "manual": _TABLE,
    "forbid": _NAMES,
    "arrays": _SWITCH,
}
_EXERCISE = {"forbid": _NAMES, "arrays": _SWITCH}
_HOMEWORK = _SHARED | {"exercises": _NAMES}
_COURSE = _SHARED | {
    "format": ("a whole number", lambda value: type(value) is int),
    "definitions": ("a list of one or more modules", lambda v: _NAMES[1](v) and bool(v)),
    "stubs": ("a folder's name", lambda value: type(value) is str),
    "homeworks": _TABLE,
    "exercises": (
        "a table, as in [exercises.sigmoid]; a list of exercises goes under [homeworks.NAME]",
        _TABLE[1],
    ),
}


def read_table(path: Path) -> dict[str, Any]:
    """The file's checked contents."""
    table = read_toml(path)
    require_format(table.get("format", FORMAT), FORMAT, path)
    check_keys(table, _COURSE, f"{path}: ")
    for name, homework in table.get("homeworks", {}).items():
        if type(homework) is not dict or "exercises" not in homework:
            raise UsageError(
                f"{path}: `homeworks.{name}` must be a table with a list of `exercises`."
                + _misspelt("exercises", homework)
            )
        check_keys(homework, _HOMEWORK, f"{path}: ", f"homeworks.{name}.")
    for name, rules in exercise_tables(table).items():
        if type(rules) is not dict:
            raise UsageError(f"{path}: `exercises.{name}` must be a table, as in [exercises.nll].")
        check_keys(rules, _EXERCISE, f"{path}: ", f"exercises.{name}.")
    return table


def exercise_tables(table: dict[str, Any]) -> dict[str, Any]:
    """The [exercises.NAME] tables. TOML nests an unquoted id, such as logistic.nll."""
    tables = dict(table.get("exercises", {}))
    for name, rules in list(tables.items()):
        if type(rules) is dict:
            inner = {key: each for key, each in rules.items() if type(each) is dict}
            tables[name] = {key: each for key, each in rules.items() if key not in inner}
            for key, each in inner.items():
                tables[f"{name}.{key}"] = tables.get(f"{name}.{key}", {}) | each
    return tables


def read_toml(path: Path) -> dict[str, Any]:
    import tomllib

    try:
        if path.stat().st_size > _MAX_BYTES:
            raise UsageError(f"{path} is larger than the limit of 1 MB.")
        return tomllib.loads(path.read_text(encoding="utf-8-sig"))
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
        raise UsageError(
            f"There is no homework `{homework}`."
            + (did_you_mean(homework, homeworks) or known or f" Homeworks are set in {FILE_NAME}.")
        )
    own = homeworks.get(homework, {})
    merged = table | own
    return Settings(
        definitions=table.get("definitions", [BUILT_IN]),
        stubs=table.get("stubs", "assignments"),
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


def check_keys(table: dict[str, Any], rules: dict[str, Rule], file: str, prefix: str = "") -> None:
    for key, value in table.items():
        if key in _COURSE and prefix and (key not in rules or rules[key] is _POINTS):
            raise UsageError(
                f"{file}`{key}` does not belong under `{prefix[:-1]}`. A setting for the whole "
                "course goes above the first [heading]."
            )
        if key not in rules:
            hint = did_you_mean(key, rules) or f" The keys here are: {', '.join(rules)}."
            raise UsageError(f"{file}`{prefix}{key}` is not a setting.{hint}")
        wanted, is_valid = rules[key]
        if not is_valid(value):
            raise UsageError(f"{file}`{prefix}{key}` must be {wanted}, not {value!r}.")
    if "limits" in rules:
        check_keys(table.get("limits", {}), _LIMITS, file, f"{prefix}limits.")
        points = _flattened(table.get("points", {}))
        check_keys(points, dict.fromkeys(points, _POINTS), file, f"{prefix}points.")
        _check_manual(table.get("manual", {}), file, f"{prefix}manual.")


def _check_manual(manual: dict[str, Any], file: str, prefix: str) -> None:
    for name, points in manual.items():
        if type(points) is dict:  # as TOML reads `q1.a = 5`
            raise UsageError(f'{file}`{prefix}{name}`: put a name with a dot in quotes: "q1.a".')
        if not (name.strip() and name.isprintable() and len(name) <= _MAX_NAME):
            raise UsageError(
                f"{file}`{prefix[:-1]}`: {name!r:.100} is no name for a question. "
                f"Use one line of at most {_MAX_NAME} characters."
            )
    check_keys(manual, dict.fromkeys(manual, _POINTS), file, prefix)


def _flattened(points: dict[str, Any]) -> dict[str, Any]:
    """TOML reads an unquoted `logistic.nll = 5` as a table within the table."""
    flat: dict[str, Any] = {}
    for key, value in points.items():
        inner = value if type(value) is dict else {"": value}
        for name, number in inner.items():
            if (dotted := f"{key}.{name}".rstrip(".")) in flat:
                raise UsageError(f"{FILE_NAME}: `points.{dotted}` is set twice.")
            flat[dotted] = number
    return flat


def _misspelt(wanted: str, table: Any) -> str:
    keys = table if type(table) is dict else ()
    return "".join(f" Is `{key}` a typo?" for key in keys if did_you_mean(key, [wanted]))
