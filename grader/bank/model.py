"""A bank: one exercise's cases and all that is needed to judge them, with no solution present."""

import zlib
from collections.abc import Callable
from functools import cache, cached_property
from pathlib import Path
from typing import Any, NamedTuple

from grader.errors import UsageError
from grader.storage import digest, freeze, require_format, thaw
from grader.worker.calls import SEEDS_PER_CASE, Step
from grader.worker.values import decode

FORMAT = 1
_MAGIC = b"grader bank"

UNCHANGED_CHECK = "leaves its arguments unchanged"
STATELESS_CHECK = "does not depend on earlier calls"
ANOTHER_EXERCISE = "another exercise: "  # and its name make the id of such a mistake
NO_EXAMPLE = ()  # in `Batch.examples`; no worker can send it, so every answer goes to the judge

Judge = Callable[..., bool | str]


Stages = dict[str, Any]  # the working of one call: values by name, in order


class Expected(NamedTuple):
    """The stored form of an `Expectation`. `judge` is `module:function`."""

    kind: str
    example: Any
    detail: Any
    judge: str
    text: str


class Mistake(NamedTuple):
    """A wrong implementation whose answers a bank holds, in `Batch.mistaken`."""

    id: str  # shared by the ways to write one mistake, and free of its wording
    sentence: str
    only_changes: bool  # whether its answers are right, and it just changes its arguments
    is_listed: bool  # by the exercise's author; the rest are made from the solution


class Batch:
    """The practice cases, or the secret cases, of one check. Parts are thawed on first use."""

    def __init__(self, data: dict[str, Any]) -> None:
        self.data = data
        self.check: str = data["check"]
        self.secret: bool = data["secret"]
        self.law: str = data["law"]
        self.size: int = data["size"]
        self.seed: int = data["seed"]
        self.calls: bytes = data["calls"]
        self.flags: int = data.get("flags", 0)  # those that every step has

    @cached_property
    def cases(self) -> list[list[Step]]:
        return list(thaw(self.calls))

    @cached_property
    def examples(self) -> list[list[Any]]:
        """One right list of answers per case, encoded as a worker would send it."""
        return list(thaw(self.data["examples"]))

    @cached_property
    def expected(self) -> list[list[Expected]]:
        return [
            [Expected(kind, decode(example), *rest) for kind, example, *rest in case]
            for case in thaw(self.data["expected"])
        ]

    @cached_property
    def mistaken(self) -> list[dict[int, list[Any]]]:
        """Per known mistake, its encoded answers on the cases that it gets wrong.

        A slip has no answers for a case to which it cannot be applied.
        """
        return list(thaw(self.data["mistaken"]))

    @cached_property
    def working(self) -> dict[int, list[Stages]]:
        """For a few small practice cases, by index, the working of each call."""
        return dict(thaw(self.data["working"])) if "working" in self.data else {}

    def excerpt(self, steps: list[tuple[int, int]], keep_law: bool = False) -> "Batch":
        """A batch of one case, made of these (case, step) pairs."""
        first_case, first_step = steps[0]
        excerpt = Batch(
            self.data
            | {
                "law": self.law if keep_law else "",
                "size": 1,
                "seed": self.seed + first_case * SEEDS_PER_CASE + first_step,
                "calls": freeze([[self.cases[case][step] for case, step in steps]]),
            }
        )
        excerpt.examples = [[self.examples[case][step] for case, step in steps]]
        excerpt.expected = [[self.expected[case][step] for case, step in steps]]
        excerpt.working = {}
        return excerpt

    def whole_case(self, index: int) -> "Batch":
        return self.excerpt([(index, step) for step in range(len(self.cases[index]))], True)


class Bank:
    def __init__(self, data: dict[str, Any]) -> None:
        self.data = data
        self.id: str = data["id"]
        self.key: str = data["key"]
        self.batches = [Batch(batch) for batch in data["batches"]]
        self.checks: list[str] = data["checks"]
        # Ids of mistakes, and names of symptoms: those that earn half, and those that earn nothing.
        self.slips: list[str] = data.get("slips", [])
        self.misconceptions: list[str] = data.get("misconceptions", [])
        self.resemblance: float = data["resemblance"]
        self.symptoms: list[tuple[str, str]] = data["symptoms"]
        # Whether an answer is itself the solution, so that nothing may show one or lead to one.
        self.withholds_answers: bool = data.get("withholds_answers", False)

    @property
    def size(self) -> int:
        return sum(batch.size for batch in self.batches)

    @cached_property
    def mistakes(self) -> list[Mistake]:
        stored, listed = self.data["mistakes"], self.data["listed_mistakes"]
        ids = self.data.get("mistake_ids") or map(str, range(len(stored)))
        return [
            Mistake(id, sentence, only_changes, number < listed)
            for number, (id, (sentence, only_changes)) in enumerate(zip(ids, stored))
        ]

    @property
    def practice(self) -> list[Batch]:
        return [batch for batch in self.batches if not batch.secret]

    @cached_property
    def practice_id(self) -> str:
        """Two banks with the same practice inputs have the same id."""
        return digest(freeze([(batch.check, batch.calls) for batch in self.practice]), 12)

    def function(self, reference: str) -> Judge:
        """The law, judge or symptom named `module:function`."""
        module, name = reference.split(":")
        function: Judge = _namespace_of(module, self.data["laws"][module])[name]
        return function

    def to_bytes(self) -> bytes:
        body = freeze(self.data)
        return b"%s %d %d\n%s" % (_MAGIC, FORMAT, zlib.crc32(body), body)

    @classmethod
    def load(cls, path: Path) -> "Bank":
        header, _, body = path.read_bytes().partition(b"\n")
        version, _, checksum = header.removeprefix(_MAGIC).strip().partition(b" ")
        if not (header.startswith(_MAGIC) and version.isdigit()):
            raise UsageError(f"{path} is not a case bank.")
        require_format(int(version), FORMAT, path)
        if checksum != b"%d" % zlib.crc32(body):
            raise UsageError(f"{path} is damaged. Restore it from a copy.")
        return cls(thaw(body))


@cache
def _namespace_of(module: str, source: str) -> dict[str, Any]:
    namespace = {"__name__": module}
    exec(compile(source, f"<{module}>", "exec"), namespace)
    return namespace
