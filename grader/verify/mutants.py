"""Small changes to a solution's source, made by mutmut's operators."""

from collections.abc import Iterator
from itertools import accumulate

import libcst as cst
from libcst import matchers
from libcst.metadata import CodePosition, MetadataWrapper, WhitespaceInclusivePositionProvider
from mutmut.mutation.mutators import mutation_operators

# None of these can change an answer to a valid input.
_LEFT_ALONE = (
    matchers.Annotation()
    | matchers.Raise()
    | matchers.Assert()
    | matchers.Expr(matchers.SimpleString())
    | matchers.If(matchers.Comparison(matchers.Name("__name__")) | matchers.Name("TYPE_CHECKING"))
)


def changes_to(source: str) -> Iterator[tuple[int, int, int, str]]:
    """For each, its line, the start and the end of the text that it replaces, and its own text."""
    wrapper = MetadataWrapper(cst.parse_module(source), unsafe_skip_copy=True)
    module, spans = wrapper.module, wrapper.resolve(WhitespaceInclusivePositionProvider)
    line_starts = [0, *accumulate(len(line) + 1 for line in source.split("\n"))]

    def offset(position: CodePosition) -> int:
        return line_starts[position.line - 1] + position.column

    for node in _nodes(module):
        operators = (mutate for kind, _, mutate in mutation_operators if isinstance(node, kind))
        for changed in (each for mutate in operators for each in mutate(node)):
            span, text = spans[node], module.code_for_node(changed)
            start, end = offset(span.start), offset(span.end)
            if isinstance(node, cst.BaseCompoundStatement):  # only its module knows its indentation
                whole = cst.ensure_type(module.deep_replace(node, changed), cst.Module).code
                text = whole[start : len(whole) - len(source) + end]
            yield span.start.line, start, end, text


def _nodes(node: cst.CSTNode) -> Iterator[cst.CSTNode]:
    if not matchers.matches(node, _LEFT_ALONE):
        yield node
        for child in node.children:
            yield from _nodes(child)
