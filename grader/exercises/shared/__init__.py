"""The inputs, checks, mistakes and laws that several topics use."""

from collections.abc import Callable
from typing import Any

Mistakes = dict[Callable[..., Any], str]
