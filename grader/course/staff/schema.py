"""Check what staff wrote against a JSON Schema, and say in plain words what is wrong.

A schema's `description` ends the sentence "It must be ...". Importing jsonschema is slow, and
kits lack it, so import this module inside the function that needs it.
"""

import math
from collections.abc import Mapping
from typing import Any

from jsonschema import Draft202012Validator, ValidationError, validators

from grader.errors import UsageError, did_you_mean

Schema = dict[str, Any]

# To JSON, 2.0 is a whole number. It has no nan, which would pass every bound.
_TYPES = Draft202012Validator.TYPE_CHECKER.redefine_many(
    {
        "integer": lambda _, value: type(value) is int,
        "number": lambda _, value: type(value) is int or _is_finite(value),
    }
)
_Validator = validators.extend(Draft202012Validator, type_checker=_TYPES)


def value(kind: str | list[str], description: str, **keywords: Any) -> Schema:
    return {"type": kind, "description": description, **keywords}


def table(keys: Mapping[str, Schema], description: str = "a table", **keywords: Any) -> Schema:
    """It may hold just these keys."""
    unknown = {"not": {}, "choices": [key for key in keys if "refusal" not in keys[key]]}
    return value("object", description, properties=keys, additionalProperties=unknown, **keywords)


def table_of(each: Schema, description: str = "a table", **keywords: Any) -> Schema:
    """Its keys are the user's own names."""
    return value("object", description, additionalProperties=each, **keywords)


def refused(sentence: str) -> Schema:
    """For a key that is a known mistake. The sentence follows the key's name."""
    return {"not": {}, "refusal": sentence}


def require_valid(data: Any, schema: Schema, file: object) -> None:
    """Raise UsageError for the first fault. A missing key comes last, as it may be misspelt."""
    errors = _Validator(schema).iter_errors(data)
    if error := min(errors, key=lambda each: each.validator == "required", default=None):
        raise UsageError(f"{file}: {_sentence(error)}")


def _sentence(error: ValidationError) -> str:
    keys = [part for part in error.path if type(part) is str]
    name = f"`{'.'.join(key if key.isprintable() else ascii(key) for key in keys):.200}`"
    name += "".join(f" (item {part + 1})" for part in error.path if type(part) is int)
    schema, found = error.schema, error.instance
    if "refusal" in schema:
        return f"{name} {schema['refusal']}"
    if choices := schema.get("choices"):
        hint = did_you_mean(keys[-1], choices) or f" The keys here are: {', '.join(choices)}."
        return f"{name} is not a setting.{hint}"
    if error.validator == "required":
        return f"{name} needs `{next(key for key in schema['required'] if key not in found)}`."
    if list(error.schema_path)[-2:-1] == ["propertyNames"]:
        name = f"a name in {name}"
    return f"{name} must be {schema['description']}, not {found!r:.100}."


def _is_finite(value: object) -> bool:
    return type(value) is float and math.isfinite(value)
