"""Turn a failed run into failures that a student can reproduce and act on."""

import contextlib
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from grader.answers import is_number, is_sequence
from grader.bank.judge import LAW, objection
from grader.bank.model import UNCHANGED_CHECK, Batch
from grader.course.index import ExerciseInfo
from grader.failure import Failure, Kind, Problem, Stage
from grader.feedback.diagnose import Examination
from grader.feedback.exceptions import cause_of, meaning_of, names_wanted
from grader.feedback.fingerprints import fingerprint
from grader.feedback.patterns import Diagnosis
from grader.feedback.render import call_text, expected_text, got_text
from grader.grading.program import Unloadable
from grader.grading.run import CheckResult, ExerciseRun, replay
from grader.grading.session import ExerciseSession
from grader.grading.stops import how_slow, likely_cause, what_happened, what_to_look_for
from grader.report import escaped
from grader.worker.channel import CASE
from grader.worker.values import Opaque, Raised

_STALE = (
    "The answer depends on an earlier call: made on its own, the last call is right. "
    "Look for something kept between calls, such as a global, a cache or a default list."
)
_UNREPEATABLE = (
    "This call was wrong among the others, but is right on its own. Its answer depends on an "
    "earlier call (a global, a cache, a default list), or on chance."
)
_EARLIER_CASES_TO_TRY = 4
_CASES_TO_CHOOSE_FROM = 20
_WORKED_TO_CHOOSE_FROM = 3  # a bank lists the clearest first


class Shown(NamedTuple):
    failure: Failure
    checked: CheckResult  # the batch that it comes from
    case: Batch | None  # the call that is shown, as a batch of one case


class Explainer:
    def __init__(
        self,
        exercise: ExerciseInfo,
        run: ExerciseRun,
        left_undefined: Callable[[str], Problem | None] = lambda name: None,
    ) -> None:
        self.exercise = exercise
        self.run = run
        self.left_undefined = left_undefined
        self.session: ExerciseSession | None = None  # where the latest failure was reproduced

    def failures(self) -> list[Failure]:
        return [each.failure for each in self.shown()]

    def shown(self) -> Iterator[Shown]:
        """One for each failed check. If the main check failed, the others do not matter yet."""
        failed = [each for each in self.run.checked if not each.passed]
        if not self.run.main_passed:
            failed = [each for each in failed if each.batch.check == self.run.bank.checks[0]]
        for each in failed:
            try:
                yield self._stopped(each) if each.stop else self._wrong(each)
            finally:
                self._close()
        if changing := next((each for each in self.run.checked if each.replies.changed), None):
            case = changing.changing_case() if changing.passed else None
            yield Shown(self._changed(changing), changing, case)

    def _close(self) -> None:
        if self.session:
            self.session.close()
        self.session = None

    def _stopped(self, checked: CheckResult) -> Shown:
        stop, batch = checked.stop, checked.batch
        assert stop
        index = stop.progress[CASE]
        is_known = 0 <= index < batch.size
        cause = (is_known and self._slowness(checked)) or likely_cause(stop)
        failure = Failure(
            Kind.STOPPED,
            self.exercise.name,
            batch.check,
            what_happened(stop),
            call=self._call(batch, index) if is_known else None,
            expected=expected_text(batch.expected[index][-1]) if is_known else None,
            got=f"no answer: it {what_happened(stop)}",
            location=stop.location or self.run.location,
            diagnosis=cause,
            clue=None if cause else what_to_look_for(stop),
            printed=escaped(stop.printed, 600) or None,
            secret=batch.secret,
            fingerprint=fingerprint(checked),
        )
        return Shown(failure, checked, batch.whole_case(index) if is_known else None)

    def _slowness(self, checked: CheckResult) -> str | None:
        """The practice cases share one limit, and so do the secret ones."""
        assert checked.stop
        sharing = [each for each in self.run.bank.batches if each.secret == checked.batch.secret]
        cases = [case for batch in sharing for case in batch.cases]
        done = sum(batch.size for batch in sharing[: sharing.index(checked.batch)])
        finished = sum(map(len, cases[: done + checked.stop.progress[CASE]]))
        return how_slow(checked.stop, finished, sum(map(len, cases)))

    def _changed(self, checked: CheckResult) -> Failure:
        index = self._smallest(checked.batch, list(checked.replies.changed))
        step, position = checked.replies.changed[index]
        args, kwargs, *_ = checked.batch.cases[index][step]
        names = dict(enumerate([] if self.exercise.is_class else self.exercise.parameters))
        name = (names | dict(enumerate(kwargs, len(args)))).get(position)
        argument = f"`{name}`" if name else f"argument {position + 1}"
        return Failure(
            Kind.CHANGED,
            self.exercise.name,
            UNCHANGED_CHECK,
            argument,
            call=self._call(checked.batch, index, LAW if self.exercise.is_class else step),
            expected=f"{argument} is the same after the call",
            got=f"{argument} was changed",
            location=self.run.location,
            diagnosis=f"The caller's {argument} is changed in place. Build a new list instead; "
            "assigning a list to another name does not copy it, nor does copying it copy its rows.",
            secret=checked.batch.secret,
        )

    def _wrong(self, checked: CheckResult) -> Shown:
        examination = Examination(self.exercise, self.run, checked)
        diagnosis = examination.diagnosis()
        finding = diagnosis or examination.clue()
        cases = finding.cases if finding else _typical(checked)
        worked = [case for case in checked.batch.working if case in cases]
        if diagnosis:
            index = self._clearest(checked.batch, diagnosis, examination, worked)
        else:
            index = self._smallest(checked.batch, worked[:_WORKED_TO_CHOOSE_FROM] or cases)
        alone, stale = self._reproduce(checked, index)
        if stale and not (diagnosis and diagnosis.is_listed):
            # The first failure is the nearest to the call that left something behind.
            if not alone and index != (first := min(checked.wrong)):
                script, cause = self._reproduce(checked, first)
                if script and cause:
                    index, alone, stale = first, script, cause
            diagnosis = finding = Diagnosis(stale, [index])
        elif finding and alone and not stale and not _repeats(alone, checked, index):
            alone = None  # the finding is true of the answer that it gave among the others
        failure = self._describe(alone, 0) if alone else self._describe(checked, index)
        case = alone.batch if alone else checked.batch.whole_case(index)
        if not stale and (not alone or _repeats(alone, checked, index)):
            failure = failure._replace(working=_working(checked, index))
        if said := self._objection(alone, 0) if alone else self._objection(checked, index):
            # The judge knows what is wrong. A pattern can add why only beside an example.
            has_example = not self.run.bank.withholds_answers
            why = diagnosis if diagnosis and (diagnosis.is_listed or has_example) else None
            failure = failure._replace(
                diagnosis=escaped(f"{said} {why.sentence}" if why else said, 600),
                mistake=why.mistake if why and why.is_listed else "",
                clue=None,
            )
        elif diagnosis:
            mistake = diagnosis.mistake if diagnosis.is_listed else ""
            failure = failure._replace(
                diagnosis=escaped(diagnosis.sentence), mistake=mistake, clue=None, problem=None
            )
        elif finding and not (failure.diagnosis or failure.problem or failure.clue):
            failure = failure._replace(clue=finding.sentence)
        return Shown(failure._replace(fingerprint=fingerprint(checked)), checked, case)

    def _objection(self, checked: CheckResult, index: int) -> str:
        expected = checked.batch.expected[index][checked.wrong[index]]
        return objection(self.run.bank, checked.wrong_answer(index), expected)

    def _reproduce(self, checked: CheckResult, index: int) -> tuple[CheckResult | None, str | None]:
        """The shortest script that fails in a fresh worker too, and whether state is to blame."""
        batch, step = checked.batch, checked.wrong[index]
        whole = [(index, number) for number in range(len(batch.cases[index]))]
        is_one_call = step != LAW and not self.exercise.is_class
        if alone := self._fails(batch, [whole[step]] if is_one_call else whole, step == LAW):
            return alone, None
        if is_one_call and step > 0 and (script := self._fails(batch, whole[: step + 1])):
            return script, _STALE
        earlier = [index, *range(index - 1, -1, -1)][:_EARLIER_CASES_TO_TRY] if step != LAW else []
        for other in earlier:
            before = [(other, number) for number in range(len(batch.cases[other]))]
            if script := self._fails(batch, before + whole[: step + 1]):
                return script, _STALE
        return None, _UNREPEATABLE

    def _fails(
        self, batch: Batch, steps: list[tuple[int, int]], law: bool = False
    ) -> CheckResult | None:
        self._close()
        with contextlib.suppress(Unloadable):
            self.session = self.run.open_session()
            script = [batch.excerpt(steps, law)]
            [checked] = replay(self.run.bank, script, self.session, self.run.seconds, trace=True)
            return checked if checked.wrong else None
        return None

    def _describe(self, checked: CheckResult, index: int) -> Failure:
        batch, step = checked.batch, checked.wrong[index]
        answers, expected = checked.answers(index), batch.expected[index][step]
        answer = answers[step]
        method = batch.cases[index][step][3]
        name = f"{self.exercise.name}.{method}" if method else self.exercise.name
        returns = checked.replies.returns
        location = returns[step] if len(returns) == len(answers) else self.run.location
        digits = None if got_text(answer) == got_text(expected.example) else 6
        failure = Failure(
            Kind.WRONG,
            name,
            batch.check,
            call=self._call(batch, index, step),
            expected=expected_text(expected, digits),
            got=got_text(answer, digits),
            printed=escaped(checked.replies.printed.get(index, ""), 600) or None,
            secret=batch.secret,
            curves=self._curves(expected.example, answer),
        )
        if step == LAW:
            is_main = batch.check == self.run.bank.checks[0]
            wanted = "that fit together" if is_main else f"which show that it {batch.check}"
            if not self.run.bank.withholds_answers:
                wanted += f", such as {got_text([each.example for each in batch.expected[index]])}"
            failure = failure._replace(
                kind=Kind.INCONSISTENT,
                subject=self.exercise.name,
                expected=f"answers {wanted}",
                got=got_text(answers),
            )
        elif type(answer) is Raised:
            location, kind = answer.location or self.run.location, escaped(answer.kinds[0], 80)
            cause = cause_of(self.exercise, answer)
            if expected.kind == "raises" and kind != "NameError":
                cause = (
                    f"This input has no answer, so it must raise {expected.detail}, not {kind}. "
                    "Test for it first, and use `raise`."
                )
            failure = failure._replace(
                kind=Kind.RAISED, detail=kind, diagnosis=escaped(cause or "") or None
            )
            for wanted in names_wanted(answer):
                failure = failure._replace(missing=wanted, problem=self.left_undefined(wanted))
                if failure.problem:
                    break
        elif expected.kind == "raises":
            is_returned = type(answer) is Opaque and answer.kind.startswith(expected.detail)
            failure = failure._replace(
                kind=Kind.NOT_RAISED,
                detail=expected.detail,
                diagnosis=f"The {expected.detail} is returned like a value. It must be raised."
                if is_returned
                else f"This input has no answer, so it must raise {expected.detail}.",
            )
        clue = None if failure.diagnosis or failure.problem or step == LAW else meaning_of(answer)
        return failure._replace(location=location, clue=clue)

    def _call(self, batch: Batch, index: int, last_step: int = LAW) -> str:
        steps = batch.cases[index] if last_step == LAW else batch.cases[index][: last_step + 1]
        return call_text(self.exercise, steps, [each.example for each in batch.expected[index]])

    def _smallest(self, batch: Batch, cases: list[int]) -> int:
        """A batch holds its cases in order of stored size, which is near their length as text."""
        return min(sorted(cases)[:8], key=lambda index: len(self._call(batch, index)))

    def _clearest(
        self, batch: Batch, finding: Diagnosis, examination: Examination, worked: list[int]
    ) -> int:
        """Of the worked and the small cases, the first on which the mistake looks like no other."""
        few = sorted(finding.cases)[:_CASES_TO_CHOOSE_FROM]
        lengths = {index: len(self._call(batch, index)) for index in few}
        longest = 1.5 * min(lengths.values()) + 20
        small = [each for each in sorted(few, key=lengths.__getitem__) if lengths[each] <= longest]
        return min(worked + small, key=lambda index: examination.lookalikes(index, finding.mistake))

    def _curves(self, expected: Any, got: Any) -> dict[str, Any] | None:
        if not self.exercise.curve:
            return None
        return {"axes": self.exercise.curve, "expected": _points(expected), "got": _points(got)}


def _typical(checked: CheckResult) -> list[int]:
    """An exception says more than a wrong value, unless it is only a rare side effect."""
    raising = {index for index in checked.wrong if type(checked.wrong_answer(index)) is Raised}
    is_usual = 4 * len(raising) >= len(checked.wrong)
    return [index for index in checked.wrong if (index in raising) == is_usual]


def _working(checked: CheckResult, index: int) -> list[Stage] | None:
    """That of the case's first wrong call."""
    steps, step = checked.batch.working.get(index), checked.wrong.get(index, LAW)
    return [Stage(*each) for each in steps[step].items()] or None if steps and step != LAW else None


def _repeats(alone: CheckResult, among: CheckResult, index: int) -> bool:
    return got_text(alone.wrong_answer(0)) == got_text(among.wrong_answer(index))


def _points(answer: Any) -> list[list[float]]:
    pairs = answer[:1000] if is_sequence(answer) else []
    return [
        [float(pair[0]), float(pair[1])]
        for pair in pairs
        if is_sequence(pair) and len(pair) == 2 and all(map(is_number, pair))
    ]
