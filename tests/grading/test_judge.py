"""Which answers an expectation allows."""

import pytest

from grader.bank.judge import is_allowed
from grader.bank.model import Expected
from grader.worker.values import ITSELF, Opaque


@pytest.mark.parametrize(
    ("answer", "wanted", "is_right"),
    [
        (ITSELF, None, True),
        (None, ITSELF, False),
        (ITSELF, 0, False),
        (0, None, False),
        (Opaque("Tally object"), None, False),
    ],
)
def test_a_method_with_nothing_to_return_may_return_self(answer, wanted, is_right):
    assert is_allowed(None, answer, Expected("close", wanted, None, "", "")) is is_right
