"""Cases are the same wherever they are drawn."""

import subprocess
import sys

DRAW = """
from hypothesis import strategies as st
from grader.bank.staff.draw import explore
explore(st.tuples(st.integers(), st.floats(), st.text()), lambda case: print(ascii(case)), 0, 200)
"""


def test_the_literals_of_imported_modules_are_not_mixed_in(tmp_path):
    """Hypothesis would, and `explore` stops it through a private name that a release may change."""
    (tmp_path / "literals.py").write_text(f"VALUES = {[*range(7000, 7050), 12.75, 'spoilt']}")
    first, second = (
        subprocess.check_output([sys.executable, "-c", heading + DRAW], cwd=tmp_path)
        for heading in ("", "import literals")
    )
    assert first == second and first.count(b"\n") == 200
