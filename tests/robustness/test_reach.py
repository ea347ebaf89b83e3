"""The two walks that the engine's packages share."""

from grader.worker.reach import imports_of, reachable


def test_each_node_is_reached_once_and_the_nearest_first():
    links = {"a": "bc", "b": "ad", "c": "d", "d": "", "e": "a"}
    assert reachable("aa", links.get) == ["a", "b", "c", "d"]


def test_imports_are_found_in_code_and_not_in_text():
    source = """
import a.b as c, d
from . import e
from ..f import (g,  # import not_this
    h as i)
"import nor_this"
def later():
    from j import *
"""
    assert imports_of(source) == ["a.b", "d", ".", ".e", "..f", "..f.g", "..f.h", "j"]
