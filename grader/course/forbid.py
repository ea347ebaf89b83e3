"""What the names in `forbid` stand for."""

import builtins
import contextlib
import sys
from collections.abc import Collection, Iterable

from grader.errors import UsageError, did_you_mean

# Packages that an instructor may well forbid without having them.
_WELL_KNOWN = ("numpy", "pandas", "scipy", "sklearn", "statsmodels", "torch")


def require_known(names: Collection[str]) -> None:
    """A name that stands for nothing would forbid nothing, in silence."""
    for name in sorted(names):
        if trouble := _trouble_with(name):
            raise UsageError(f"`forbid` cannot hold `{name:.100}`: {trouble}")


def methods_among(names: Iterable[str]) -> tuple[str, ...]:
    """`sort`, of `list.sort` and `math.dist`."""
    found = set()
    for name in {name for name in names if "." in name}:
        import pkgutil

        owner, _, last = name.rpartition(".")
        home = "builtins." if name.partition(".")[0] in vars(builtins) else ""
        with contextlib.suppress(ImportError, AttributeError):
            if isinstance(pkgutil.resolve_name(home + owner), type):
                found.add(last)
    return tuple(sorted(found))


def _trouble_with(name: str) -> str:
    import keyword
    import pkgutil
    from importlib.util import find_spec

    top, *rest = parts = name.split(".")
    if not all(part.isidentifier() and not keyword.iskeyword(part) for part in parts):
        return 'name a function, class, method or module, as in "sorted" or "math.dist".'
    if top in vars(builtins):
        parts.insert(0, "builtins")
    elif not find_spec(top) or top in ("assignments", "grader", "reference"):
        return "" if top in _WELL_KNOWN else f"there is no such name.{_advice_on(top)}"
    elif not rest:
        return ""
    found = None
    for end, part in enumerate(parts, 1):
        try:
            found = pkgutil.resolve_name(".".join(parts[:end]))
        except (ImportError, AttributeError):
            return f"there is no such name.{did_you_mean(part, dir(found))}"
    is_usable = callable(found) or isinstance(found, type(sys))
    return "" if is_usable else "it is a constant, and only calls can be forbidden."


def _advice_on(name: str) -> str:
    import math

    for owner in (list, str, dict, set, math):
        if hasattr(owner, name):
            return f" Did you mean `{owner.__name__}.{name}`?"
    return did_you_mean(name, [*vars(builtins), *sorted(sys.stdlib_module_names), *_WELL_KNOWN])
