"""Make the packages that a course allows importable in a worker, which cannot read the rest."""

from __future__ import annotations

import os
import re
import sys
from collections.abc import Iterator
from importlib.machinery import ModuleSpec, PathFinder
from typing import Any

# numpy's first use of chance would otherwise come before its seed, and pyplot looks for fonts.
_IMPORTED_AHEAD = {"numpy": "numpy.random", "matplotlib": "matplotlib.pyplot"}


class _Required:
    """Finds the packages that the allowed ones may import later."""

    def __init__(self, specs: dict[str, ModuleSpec]) -> None:
        self._specs = specs

    def find_spec(self, name: str, path: object = None, target: object = None) -> ModuleSpec | None:
        return self._specs.get(name)


def import_allowed(settings: dict[str, Any]) -> list[str]:
    """Import the course's allowed packages. Return the paths that they and theirs live in."""
    if not settings["allowed"]:
        return []
    standard, before = sys.path[:], set(sys.modules)
    sys.path += settings["site"]
    os.environ["MPLBACKEND"] = "agg"  # there is no screen
    for name in settings["allowed"]:
        __import__(name)
    for package, part in _IMPORTED_AHEAD.items():
        if package in sys.modules:
            __import__(part)
    specs = {spec.name: spec for spec in _required_by(settings["allowed"])}
    for name in sys.modules.keys() - before - sys.stdlib_module_names:
        if "." not in name and (spec := getattr(sys.modules[name], "__spec__", None)):
            specs[name] = spec
    paths = []
    for spec in specs.values():
        for home in spec.submodule_search_locations or filter(None, [spec.origin]):
            paths += [home, f"{home}.libs"]
    sys.path[:] = standard
    sys.meta_path.append(_Required(specs))
    return paths


def _required_by(allowed: list[str]) -> Iterator[ModuleSpec]:
    """The top-level modules of every distribution that these packages require, directly or not."""
    from importlib import metadata

    def installed(name: str) -> list[metadata.Distribution]:
        return list(metadata.distributions(name=name))[:1]

    wanted = [name for name in allowed if name not in sys.stdlib_module_names]
    if not all(map(installed, wanted)):  # as `sklearn` is not; looking it up takes a while
        providers = metadata.packages_distributions()
        wanted = [each for name in wanted for each in providers.get(name, ())]
    own = len(wanted)
    for position, name in enumerate(wanted):
        for distribution in installed(name):
            needs = (each for each in distribution.requires or () if "extra ==" not in each)
            wanted += {re.split(r"[^\w.-]", each)[0] for each in needs}.difference(wanted)
            if position >= own:
                record = distribution.read_text("RECORD") or ""
                for module in re.findall(r"(?m)^(\w+)(?:/__init__)?\.py,", record):
                    if spec := PathFinder.find_spec(module, [str(distribution.locate_file(""))]):
                        yield spec
