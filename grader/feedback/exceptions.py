"""What an exception shows: now and then its cause, and usually only what it means."""

import re
from typing import Any

from grader.course.index import ExerciseInfo
from grader.grading.samples import is_finite
from grader.worker.values import Raised

_NONE = (
    "A value is None here. Does it come from a function with no `return`, from a method that "
    "changes a list in place, or from a variable that starts as None?"
)

# For each kind of exception: what its message may hold, and what that means. The first fit wins.
_MEANINGS = {
    "OverflowError": {
        "": "A step overflows a float, although the answer itself fits in one. Rearrange the "
        "formula so that no value on the way gets huge."
    },
    "ZeroDivisionError": {
        "": "A denominator is 0 for this input. Is it the one you mean, and is that case dealt "
        "with before you divide?"
    },
    "NotImplementedError": {"": "This part is not written yet."},
    "RecursionError": {"": "The recursion never reaches a case that ends it, or goes too deep."},
    "IndexError": {
        "assignment": "A value is stored at a position that the list does not have. Assigning "
        "does not make a list longer: check the list's length, and the index.",
        "": "An index runs past the end of a list or string. Is it the right index, and which "
        "length should bound it?",
    },
    "KeyError": {"": "A key is looked up that is not in the dict for this input."},
    "NameError": {"": "That name is not defined here. Is it misspelt, or is an import missing?"},
    "UnboundLocalError": {
        "": "A variable is read before anything has been assigned to it on this path. Assigning "
        "to a name anywhere in a function also hides any function of that name."
    },
    "AttributeError": {
        "^module": "The module has nothing of that name. Check its spelling, and where it lives.",
        "'NoneType'": _NONE,
        "no attribute": "The object has no such attribute. Is it misspelt, never set, or of "
        "another type?",
    },
    "AssertionError": {"": "An `assert` fails on an input that the docstring allows."},
    "RuntimeError": {"changed size": "A dict or a set is changed while a loop runs over it."},
    "PermissionError": {"": "Graded code cannot use your files, the network or other processes."},
    "StatisticsError": {"at least": "A statistic is taken of too few values for this input."},
    "TypeError": {
        "NoneType": _NONE,
        "'(function|method|builtin_function_or_method)'": "A function is used as if it were a "
        "value. Is it never called, or called with square brackets?",
        "not iterable|has no len|non-iterable|must be an iterable|support iteration": "A single "
        "value is used where a list of values is needed.",
        "not subscriptable": "Something that is not a list is indexed. Check its type, and count "
        "the levels of nesting.",
        "not callable": "Something that is not a function is called. Is it a function's result, "
        "does a variable hide a function of the same name, or is a `*` missing before a bracket?",
        "unhashable": "A list, set or dict is used as a dict key or put in a set, which Python "
        "does not allow.",
        "item assignment": "An item is assigned in something that is not a list or a dict. A "
        "tuple, a range, a string or a number cannot be changed in place.",
        "indices must be|as an integer": "An index or a count must be an int here. Is it an item "
        "rather than its position, or the result of `/`?",
        "operand.*'set'": "Sets have no such operator. They are combined by union, intersection "
        "and difference, and counted with `len`.",
        "operand.*'str'|concatenate str|real number, not str": "Arithmetic is done on a string. "
        "Strings, whether labels or points, can be compared and counted, but not computed with.",
        "multiply sequence": "A list or a string is multiplied as if it were a number. Plain "
        "lists need a loop over their items.",
        r"only concatenate|for \+=?: .*'(list|tuple)'": "`+` joins a list only to a list, and a "
        "tuple only to a tuple. To add one item, write `[item]` or `(item,)`. To do arithmetic, "
        "take the items one by one.",
        "operand.*'(list|tuple)'|real number, not (list|tuple)": "Arithmetic is done on a whole "
        "list or tuple. It needs a single item, or a loop over the items.",
        "not supported between": "Two values that have no order between them are compared. Is "
        "one a whole list or pair, or a label, where a number is meant?",
        "complex": "A negative number is raised to a fractional power, which has no real value.",
        r"positional argument|keyword argument|arguments? \(|expected .*argument": "A function "
        "is called with arguments that do not match its parameters.",
    },
    "ValueError": {
        "values to unpack": "The number of names does not match the number of values that are "
        "unpacked.",
        "^math domain error|^expected a (pos|nonneg)": "A logarithm or a root is taken of a "
        "number that is 0 or negative for this input. A tiny probability, or a product of many, "
        "underflows to exactly 0.0, where a sum of logarithms would not.",
        "empty sequence|argument is empty": "`max` or `min` is taken of nothing: the list is "
        "empty for this input.",
        "not in list": "A value is looked for in a list that does not hold it. Is it a position "
        "rather than an item, or has the list changed since?",
        "could not convert|invalid literal": "A string is turned into a number, but strings here "
        "need not be digits. Use them as they are.",
        "same number of dimensions|is (shorter|longer) than": "Two lists that must be equally "
        "long are not. Are they the two that belong together?",
        "larger than population": "More items are drawn than there are to draw from.",
        "shape|dimension": "The shapes of two arrays do not fit together.",
        "must not be zero": "The step of a range is 0 for this input.",
        "": "The docstring allows this input, so it must get an answer. Check why this line turns "
        "it down, or what it passes to the function that does.",
    },
}


# The same, for the few exceptions that have only one cause.
_CAUSES = {
    "TypeError": {
        "exceptions must derive": "`raise` is for errors. Give the answer back with `return`.",
        r"for \^": "In Python `^` is not a power. That is `**`.",
    },
    "EOFError": {
        r"input\(\)": "Take the values from the parameters, and remove the call to `input()`."
    },
    "SystemExit": {
        "": "The code calls `sys.exit()` or `exit()`. A function should return instead."
    },
}


def names_wanted(raised: Raised) -> list[str]:
    """The names, or the module, that Python says it could not find."""
    if {"NameError", "AttributeError", "ImportError"}.isdisjoint(raised.kinds[:2]):
        return []
    return re.findall(r"['`](?:\w+\.)*(\w+)['`]", raised.message)[-2:]


def cause_of(exercise: ExerciseInfo, raised: Raised) -> str | None:
    kind, message = raised.kinds[0], raised.message
    if kind == "TypeError" and not raised.location and "argument" in message:
        return f"The parameters do not match the stub's. {signature_advice(exercise)}"
    return _first_fit(_CAUSES, raised)


def meaning_of(answer: Any) -> str | None:
    """What one answer means, if it is no real answer at all. That is a clue, and no cause."""
    if type(answer) is Raised:
        return _first_fit(_MEANINGS, answer)
    if answer is None:
        return "Nothing is returned for this input. Is a `return` missing on this path?"
    if not is_finite(answer):
        return (
            "The answer holds inf or nan: a step overflowed, divided by 0 or took the logarithm "
            "of 0. Where Python would raise an exception, numpy carries on with these."
        )
    return None


def signature_advice(exercise: ExerciseInfo) -> str:
    if exercise.is_class:
        return "Keep the stub's `def` lines as they are."
    return (
        f"It must be `{exercise.name}({', '.join(exercise.parameters)})`, with the stub's defaults."
    )


def _first_fit(table: dict[str, dict[str, str]], raised: Raised) -> str | None:
    sentences = table.get(raised.kinds[0], {}).items()
    return next((text for words, text in sentences if re.search(words, raised.message)), None)
