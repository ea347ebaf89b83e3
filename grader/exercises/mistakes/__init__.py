"""Small wrong implementations, one file per module. They never reach students."""

from collections.abc import Callable
from typing import Any

Mistakes = dict[Callable[..., Any], str]
