"""Count a worker's time against its limit, so that a busy machine changes no score."""

from grader.sandbox.usage import Usage

LOADING_ALLOWANCE = 10  # all top-level statements together get this many budgets
RELAY_ALLOWANCE = 20  # and all the calls to substitutes together this many
# After a longer gap between looks, it was the grader that was busy or suspended.
_LONGEST_GAP = 0.2


class Budget:
    """CPU time for all that follows, or for each top-level statement.

    A step is one case or one statement. `partner` is the solution process, if there is one.
    """

    def __init__(self, seconds: float, cpu: float, partner_cpu: float, per_step: bool) -> None:
        self.seconds = seconds
        self.cpu_at_start = cpu
        self.step_seconds = 0.0  # the CPU time that the current step has taken, in both processes
        self.step_wall_seconds = 0.0  # and how long the student has waited for it
        self._partner_at_start = partner_cpu
        self._per_step = per_step
        self._step: object = None
        self._active: float | None = None
        self._idle = self._waited = 0.0
        self._before_step = (0.0, 0.0, 0.0)  # own time, time in both processes, idle time
        self._is_queueing_known = True

    def exceeded(self, used: Usage, partner: Usage, step: object, elapsed: float) -> str | None:
        """Why the worker must stop, if it must. `elapsed` is the time since the last look."""
        spent, answering = used.cpu - self.cpu_at_start, partner.cpu - self._partner_at_start
        # Asking a substitute costs about what answering does, and is not the student's time.
        own, both = spent - 2 * answering, spent + answering
        # Time spent queueing for a core is not the student's either.
        active = sum(each.cpu + (each.queued or 0.0) for each in (used, partner))
        if self._active is not None:
            self._idle += min(elapsed - (active - self._active), _LONGEST_GAP)
        self._active = active
        self._waited += min(elapsed, _LONGEST_GAP)
        self._is_queueing_known &= used.queued is not None and used.threads == 1
        patience = self.seconds + 1 if self._is_queueing_known else 5 * self.seconds + 5
        self.step_wall_seconds = self.step_wall_seconds + elapsed if step == self._step else 0.0
        if step != self._step:
            self._step, self._before_step = step, (own, both, self._idle)
            if self._per_step or answering:
                self._waited = 0.0
        self.step_seconds = both - self._before_step[1]
        idle = self._idle
        if self._per_step:
            if both / self.seconds + idle / patience > LOADING_ALLOWANCE:
                return "loading"
            own, idle = own - self._before_step[0], idle - self._before_step[2]
        # A loop that asks a substitute for ever has little time of its own, but stays on one step.
        if max(own, self.step_seconds, both / RELAY_ALLOWANCE) > self.seconds:
            return "time"
        if idle > patience or self._waited > 20 * self.seconds + 20:
            return "sleep"
        return None
