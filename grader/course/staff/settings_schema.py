"""What `course.toml` may hold."""

from grader.course.settings import ADDED_MODULES
from grader.course.staff.schema import Schema, refused, table, table_of, value

_NAME = value("string", "a name in quotes")
_NAMES = value("array", 'a list of names, such as ["a", "b"]', items=_NAME)
_SWITCH = value("boolean", "true or false")
_POSITIVE = value("number", "a number above 0, up to 100000", exclusiveMinimum=0, maximum=100_000)
_POINTS = value("integer", "a whole number, 0 or more", minimum=0)
_LIMITS = {
    "cpu_factor": _POSITIVE,
    "top_level_seconds": _POSITIVE,
    "submission_seconds": _POSITIVE,
    "memory_mb": value("integer", "a whole number from 128 to 1048576", minimum=128, maximum=2**20),
}
_QUESTION = value(
    "string",
    "one line of at most 60 characters",
    maxLength=60,
    pattern=r"\S",
    **{"not": {"pattern": r"[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]"}},
)
_RULES = {"forbid": _NAMES, "arrays": _SWITCH}
_SHARED = _RULES | {
    "allow_imports": _NAMES,
    "prerequisite_credit": _SWITCH,
    "partial_credit": _SWITCH,
    "reveal_fix": _SWITCH,
    "data": value("array", 'a list of files, such as ["data/t.csv"]', items=_NAME),
}
_COURSE_ONLY = {
    "format": value("integer", "a whole number"),
    "definitions": value("array", "a list of one or more modules", items=_NAME, minItems=1),
    "add_modules": value(
        "array",
        'a list of added modules, such as ["claims", "tables"]',
        items=value("string", '"claims" or "tables"', enum=list(ADDED_MODULES)),
    ),
    "stubs": value("string", "a folder's name"),
}
# In TOML, a line that is added at the end of the file falls under the last heading.
_MISPLACED = dict.fromkeys(
    [*_SHARED, *_COURSE_ONLY, "points", "limits", "manual", "homeworks", "exercises"],
    refused(
        "does not belong under this heading. A setting for the whole course goes above the first "
        "[heading]."
    ),
)


def _or_dotted(plain: Schema, dotted: Schema) -> Schema:
    """TOML reads an unquoted `logistic.nll` as a table within the table."""
    return {"if": {"type": "object"}, "then": dotted, "else": plain}


_QUOTE_IT = refused('is read as a table. Put a name with a dot in quotes: "q1.a".')
_SHARED |= {
    "points": table_of(_or_dotted(_POINTS, table_of(_POINTS)), properties=_MISPLACED),
    "limits": table(_MISPLACED | _LIMITS),
    "manual": table_of(
        _or_dotted(_POINTS, _QUOTE_IT), properties=_MISPLACED, propertyNames=_QUESTION
    ),
}
_EXERCISE = table(_MISPLACED | _RULES, "a table, as in [exercises.nll]")
_EXERCISE_OR_MODULE = _EXERCISE | {
    "additionalProperties": _or_dotted(_EXERCISE["additionalProperties"], _EXERCISE)
}
_HOMEWORK = table(
    _MISPLACED | _SHARED | {"exercises": _NAMES},
    "a table with a list of `exercises`",
    required=["exercises"],
)
COURSE = table(
    _SHARED
    | _COURSE_ONLY
    | {
        "homeworks": table_of(_HOMEWORK),
        "exercises": table_of(
            _EXERCISE_OR_MODULE,
            "a table, as in [exercises.sigmoid]; a list of exercises goes under [homeworks.NAME]",
        ),
    }
)
