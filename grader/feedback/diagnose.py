"""Name the cause of a failure, but only on evidence: a wrong diagnosis is worse than none."""

from functools import cached_property

from grader.bank.judge import LAW, holds
from grader.course.index import ExerciseInfo
from grader.feedback import patterns
from grader.feedback.exceptions import signature_advice
from grader.feedback.known_mistakes import AGREEMENT, Comparison, nearest_mistake
from grader.feedback.patterns import Diagnosis
from grader.grading.run import CheckResult, ExerciseRun
from grader.grading.samples import AnswerPair, sample_of, wrong_samples
from grader.grading.slips import simple_slips
from grader.worker.values import Raised


class Examination:
    """All that one failed batch's answers show."""

    def __init__(self, exercise: ExerciseInfo, run: ExerciseRun, failing: CheckResult) -> None:
        self._exercise = exercise
        self._run = run
        self._failing = failing
        self._names = [] if exercise.is_class else exercise.parameters
        self._breaks_law = LAW in failing.wrong.values()
        self._comparison = Comparison(run.bank, failing)

    @cached_property
    def _wrong(self) -> list[AnswerPair]:
        return wrong_samples(self._run.bank, self._failing)

    @cached_property
    def _right(self) -> list[AnswerPair]:
        passed = (c for c in range(self._failing.batch.size) if c not in self._failing.wrong)
        return [sample_of(self._run.bank, self._failing, case) for case in passed]

    @cached_property
    def _answered(self) -> list[AnswerPair]:
        """The samples with two values to compare; none, if too many are exceptions, nan or inf."""
        kept = [s for s in self._wrong if type(s.got) is not Raised and s.want is not None]
        kept = [sample for sample in kept if sample.case not in self._comparison.not_finite]
        return kept if len(kept) >= 0.8 * len(self._wrong) and not self._breaks_law else []

    def diagnosis(self) -> Diagnosis | None:
        """The most specific cause that the answers bear out."""
        mistake, agreement = nearest_mistake(self._run, self._comparison)
        if mistake and mistake.is_listed and agreement >= AGREEMENT:
            return mistake
        symptom = None if mistake else self._of_symptom()
        is_broad = symptom and symptom.mistake in self._run.bank.misconceptions
        return (
            self._of_signature()
            or (None if is_broad else symptom)
            or self._of_form()
            or mistake
            or symptom
            or self._of_values()
        )

    def clue(self) -> Diagnosis | None:
        """With no diagnosis: what the wrong answers have in common."""
        return patterns.clue(self._answered, self._right)

    def lookalikes(self, case: int, named: str) -> int:
        """How many mistakes, other than the one with this id, fit this case too."""
        sample = sample_of(self._run.bank, self._failing, case)
        slips = sum(slip.explains(sample) for slip in simple_slips(sample, self._names))
        return slips + self._comparison.lookalikes(case, named)

    def _of_signature(self) -> Diagnosis | None:
        failing, theirs, wanted = self._failing, self._run.parameters, self._exercise.parameters
        if theirs != wanted and sorted(theirs) == sorted(wanted):
            advice = signature_advice(self._exercise)
            return Diagnosis(
                f"The parameters are in the wrong order. {advice}", list(failing.wrong)
            )
        for position, name in enumerate(wanted):
            omitting = {
                case
                for case, steps in enumerate(failing.batch.cases)
                if position >= len(steps[0][0]) and name not in steps[0][1]
            }
            # Were the default not to blame, this is the chance that every failure omits it.
            by_chance = (len(omitting) / failing.batch.size) ** len(failing.wrong)
            if omitting.issuperset(failing.wrong) and by_chance < 0.01:
                sentence = f"This goes wrong only when `{name}` is left out."
                return Diagnosis(f"{sentence} Is its default the stub's?", list(failing.wrong))
        return None

    def _of_form(self) -> Diagnosis | None:
        return None if self._breaks_law else patterns.of_form(self._wrong, self._right)

    def _of_symptom(self) -> Diagnosis | None:
        bank, wrong = self._run.bank, self._wrong
        symptoms = dict(bank.symptoms)
        law_sentence = symptoms.pop(self._failing.batch.law, None)
        for symptom, sentence in symptoms.items():
            seen = [sample.case for sample in wrong if self._shows(symptom, sample)]
            if len(seen) >= AGREEMENT * len(wrong):
                return Diagnosis(sentence, seen, symptom, is_listed=True)
        if self._breaks_law and law_sentence:
            broken = [sample.case for sample in wrong if sample.step == LAW]
            return Diagnosis(law_sentence, broken, self._failing.batch.law, is_listed=True)
        return None

    def _shows(self, symptom: str, sample: AnswerPair) -> bool:
        """Where a law is broken, every call of the case is shown, so each must have it."""
        batch, case = self._failing.batch, sample.case
        calls = zip(self._failing.answers(case), batch.expected[case], batch.cases[case])
        every = ((got, want.example, *call[0]) for got, want, call in calls)
        shown = every if sample.step == LAW else [(sample.got, sample.want, *sample.arguments)]
        return all(holds(self._run.bank, symptom, *each) for each in shown)

    def _of_values(self) -> Diagnosis | None:
        if not self._answered:
            return None
        samples = (self._answered, self._right, self._names)
        return patterns.of_value(*samples) or patterns.of_slip(*samples)
