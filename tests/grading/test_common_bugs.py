"""The stored common bugs. They have a file of their own so that two processes share the work."""

import pytest

from tests.submissions.samples import assert_is_caught_as_recorded, entries, title


@pytest.mark.parametrize("bug", entries("bugs", "common"), ids=title)
@pytest.mark.long
def test_a_common_bug_loses_points_and_keeps_its_diagnosis(runner, bug):
    assert_is_caught_as_recorded(runner, bug)
