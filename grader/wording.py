"""Numbers and lists of names, as they stand in a sentence."""

from collections.abc import Iterable, Sequence


def number(value: float | None) -> str:
    """A score as people write it: 8, 7.5, or nothing."""
    return "" if value is None else f"{value:.2f}".rstrip("0").rstrip(".")


def counted(count: float, noun: str) -> str:
    """Such as "1 point", "7.5 points" or "1,200 cases"."""
    digits = f"{count:,.2f}".rstrip("0").rstrip(".")
    return f"{digits} {noun}{'' if count == 1 else 's'}"


def listed(names: Iterable[str], conjunction: str = "and") -> str:
    """Such as "`a`, `b` and `c`"."""
    *others, last = (f"`{name}`" for name in names)
    return f"{', '.join(others)} {conjunction} {last}" if others else last


def some_of(names: Sequence[str], most: int = 10, separator: str = "; ") -> str:
    """The first few, and how many more there are. People's names can hold commas."""
    more = f" and {len(names) - most} more" if len(names) > most else ""
    return separator.join(names[:most]) + more
