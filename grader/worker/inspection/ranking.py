"""List the edits and the traps of the failing code, the likeliest first."""

from __future__ import annotations

import ast
from collections.abc import Iterator
from difflib import get_close_matches
from typing import Any, NamedTuple

from . import costs, edits
from .edits import Change, Context, Edit, Trap, is_inert, replacing
from .expression_edits import expression_options
from .observed_traps import endless_loop, hidden_function, outside_data, raised_traps
from .source import Routine
from .statement_edits import missing_statements, statement_edits
from .traps import expression_traps, statement_traps
from .watching import Survey

MAX_EDITS = 1500
_MOST_NODES_EDITED = 900
_MOST_TWINNED = 400
_METHODS = sorted({*dir(list), *dir(dict), *dir(set), "shape", "mean", "sum", "dot", "reshape"})
# An expression that holds one of these cannot be copied or wrapped freely.
_FRAGILE = (ast.NamedExpr, ast.Yield, ast.YieldFrom, ast.Await)
_NOT_VALUES = (ast.Starred, ast.Slice, ast.JoinedStr, ast.Lambda)


class Ranked(NamedTuple):
    cost: float
    is_reached: bool  # whether it can alter the shown call
    function: Routine
    edit: Edit


class Suspects:
    """`failing` and `passing` are surveys of a few cases. The first failing one is shown."""

    def __init__(
        self,
        functions: list[Routine],
        failing: list[Survey],
        passing: list[Survey],
        raises: bool,
        forbidden: list[str],
    ) -> None:
        self._functions, self._failing, self._passing = functions, failing, passing
        self._raised = failing[0].raised if raises else None
        self.traps: list[tuple[Routine, Trap]] = []
        found, room = [], _MOST_NODES_EDITED
        for function in functions:
            is_run = any(self._is_run(function, node, failing[:1]) for node in function.nodes)
            if (room := room - len(function.nodes)) >= 0:
                extra = costs.IN_HELPER if is_run else costs.IN_IDLE_HELPER
                extra = 0.0 if function is functions[0] or function.owner else extra
                extra += costs.IN_SHARED_HELPER * function.is_shared
                found += [self._ranked(function, each, extra) for each in self._edits(function)]
        for name in forbidden:
            call = f"{name.rpartition('.')[2]}("
            found = [each for each in found if call not in f"{each.edit.changes[0].new}("]
        self.edits = sorted(found, key=lambda each: each.cost)[:MAX_EDITS]

    def twins(self) -> list[tuple[int, int]]:
        """Pairs of edits that are one slip: the same change twice, or two things exchanged."""
        numbers: dict[tuple[Routine, str, str], list[int]] = {}
        pairs = []
        for number, (_, _, function, edit) in enumerate(self.edits[:_MOST_TWINNED]):
            [change, *more] = edit.changes
            if not more and change.where == edits.REPLACE:
                old, new = function.text(change.node), change.new
                if isinstance(change.node, ast.AugAssign):  # only its operator need be the same
                    old, new = (each.partition("=")[0] for each in (old, new))
                elif edit.kind == "axis":  # and only the keyword
                    old, new = "", new.rpartition("axis")[2]
                alike = numbers.get((function, old, new), []) + numbers.get(
                    (function, new, old), []
                )
                pairs += [(other, number) for other in alike]
                numbers.setdefault((function, old, new), []).append(number)
        return pairs[:_MOST_TWINNED]

    def _edits(self, function: Routine) -> Iterator[Edit]:
        context, raising = Context(function), None
        if self._raised and self._raised[0] is function:
            _, raising, error = self._raised
            if hidden := hidden_function(raising, error, context):
                self.traps.append((function, hidden))
                return  # the cure is a new name, and any other edit would only get round it
            self.traps += [(function, each) for each in raised_traps(raising, error, context)]
        if function is self._functions[0] and not self._raised:
            self.traps += [(function, each) for each in outside_data(context)]
        fragile = {
            outer
            for node in function.nodes
            if isinstance(node, _FRAGILE)
            for outer in (node, *function.ancestors(node))
        }
        yield from missing_statements(context, raising)
        yield from _misspellings(context, self._raised[2] if self._raised else "")
        for node in function.nodes:
            if node in fragile or not _is_editable(node, context):
                continue
            traps_at = statement_traps if isinstance(node, ast.stmt) else expression_traps
            for trap in traps_at(node, context):
                if trap.repair or self._is_run(function, node, self._failing[:1]):
                    self.traps.append((function, trap))
                if trap.repair:
                    yield trap.repair
            if isinstance(node, ast.stmt):
                yield from statement_edits(node, context)
                continue
            seen = {context.text(node)}
            for cost, kind, new in expression_options(node, context):
                if new not in seen:
                    seen.add(new)
                    yield replacing(cost, kind, node, new)
        if self._failing[0].stuck in function.parents:
            self.traps.append((function, endless_loop(self._failing[0].stuck)))

    def _ranked(self, function: Routine, edit: Edit, cost: float) -> Ranked:
        node = edit.changes[0].node
        # A statement that is added or moved can matter to a case that never ran the marked line.
        is_reached = isinstance(node, ast.stmt) and edit.changes[-1].where != edits.REPLACE
        if not is_reached:
            is_reached = self._is_run(function, node, self._failing[:1])
            if not self._is_run(function, node, self._failing):
                cost += costs.NOT_IN_EVERY_FAILURE
            elif self._passing and not any(
                self._is_run(function, node, [s]) for s in self._passing
            ):
                cost += costs.ONLY_IN_FAILURES
        if self._raised and self._raised[0] is function:
            cost += costs.WHERE_IT_RAISED if edit.marked.lineno == self._raised[1].lineno else 0
        return Ranked(edit.cost + cost, is_reached, function, edit)

    def _is_run(self, function: Routine, node: Any, surveys: list[Survey]) -> bool:
        position = function.code.co_filename, getattr(node, "lineno", 0)
        return all(position in each.lines or not each.is_complete for each in surveys)


def _is_editable(node: Any, context: Context) -> bool:
    if isinstance(node, ast.stmt):
        return not is_inert(node)
    parent = context.parents[node]
    if not isinstance(node, ast.expr) or isinstance(node, _NOT_VALUES) or is_inert(parent):
        return False
    if isinstance(node, ast.Tuple) and any(isinstance(each, ast.Slice) for each in node.elts):
        return False
    return isinstance(getattr(node, "ctx", ast.Load()), ast.Load) and not context.is_called(node)


def _misspellings(context: Context, error: str) -> Iterator[Edit]:
    """A name that is wrong wherever it stands is one slip. `error` is the shown call's."""
    uses: dict[str, list[Any]] = {}
    for node in context.function.nodes:
        if isinstance(node, (ast.Name, ast.Attribute)) and type(node.ctx) is ast.Load:
            uses.setdefault(context.text(node), []).append(node)
    namespace = context.function.live.__globals__
    for wrong, every in uses.items():
        home, _, last = wrong.rpartition(".")
        nodes = every if home else list(filter(context.is_undefined, every))
        rule, first = "respell" if nodes else "sibling throughout", (nodes or every)[0]
        names = context.visible(first) if nodes else context.siblings(first)
        if home:
            known = dir(namespace[home]) if home in namespace else _METHODS
            near = get_close_matches(last, known, 5) if f"no attribute '{last}'" in error else []
            names = [f"{home}.{each}" for each in near]
        elif is_called := nodes and context.is_called(first):
            names = [name for name in namespace if name[:3] == wrong[:3] or name[-3:] == wrong[-3:]]
            names += [f"math.{wrong}"] if "math" in namespace else []
            names += get_close_matches(wrong, context.function.live.__builtins__)
        nodes = nodes or every
        for name in names[:12] if home or is_called or len(nodes) > 1 else ():
            where = edits.THROUGHOUT if len(nodes) > 1 else edits.REPLACE
            changes = tuple(Change(node, name) for node in nodes)
            yield Edit(*costs.cost_of(rule), first, changes, where)
