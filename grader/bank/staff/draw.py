"""Run Hypothesis so that it gives the same cases wherever it runs."""

import contextlib
from collections.abc import Callable
from typing import Any

from hypothesis import HealthCheck, Phase, Verbosity, configuration, given, seed, settings
from hypothesis.errors import Unsatisfiable
from hypothesis.internal.conjecture import providers
from hypothesis.internal.constants_ast import Constants
from hypothesis.strategies import SearchStrategy

from grader.storage import cache_folder


class _Ended(BaseException):
    """Ends the search, with any error. After an `Exception`, Hypothesis would search on."""


def explore(
    inputs: SearchStrategy[Any], visit: Callable[[Any], bool], start: int, limit: int
) -> None:
    """Call `visit` on up to `limit` draws, until it returns True or raises."""
    configuration.set_hypothesis_home_dir(cache_folder() / "hypothesis")

    # Every setting is given, because Hypothesis changes its defaults under CI.
    @seed(start)
    @settings(
        max_examples=limit,
        database=None,
        deadline=None,
        derandomize=False,
        phases=[Phase.generate],
        print_blob=False,
        report_multiple_bugs=False,
        suppress_health_check=list(HealthCheck),
        verbosity=Verbosity.quiet,
    )
    @given(inputs)
    def search(case: Any) -> None:
        try:
            is_enough = visit(case)
        except Exception as error:
            raise _Ended(error) from None
        if is_enough:
            raise _Ended

    # Hypothesis mixes in literals from whichever modules are imported, and has no setting for it.
    # This name is private, so pyproject.toml bounds the version, and CI tries the newest release.
    original = providers._get_local_constants
    providers._get_local_constants = Constants
    try:
        with contextlib.suppress(Unsatisfiable):
            search()
    except _Ended as ended:
        if ended.args:
            raise ended.args[0] from None
    finally:
        providers._get_local_constants = original
