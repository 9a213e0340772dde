"""Sheds perception's work while the machine cannot keep pace, and takes it up again when it can."""

from attentiond.effort import EFFORTS, Effort

PERIOD_S = 1.0
BUSY, IDLE = 0.85, 0.55
"""Shares of the time for which the vision lane is at work."""
STALLED, FLUENT = 0.3, 0.1
"""Shares of the time for which the whole process is held up, as when a container has used up its quota."""
FIRST_PATIENCE_S, MAX_PATIENCE_S = 3.0, 60.0
"""Of calm, before work is taken up again. It doubles each time that this proves too soon."""


class Governor:
    """The lanes add to the two totals, and the trio thread asks."""

    def __init__(self) -> None:
        self.busy_s = self.stalled_s = 0.0
        self._level = 0
        self._before = 0.0, 0.0, 0.0
        self._strained = False
        self._calm_t = 0.0
        self._taken_up_t: float | None = None
        self._patience_s = FIRST_PATIENCE_S

    def review(self, now: float) -> Effort | None:
        """A new effort, if one is called for. It moves by one step a second at most."""
        then, busy_s, stalled_s = self._before
        if now - then < PERIOD_S:
            return None
        self._before = now, self.busy_s, self.stalled_s
        busy, stalled = (self.busy_s - busy_s) / (now - then), (self.stalled_s - stalled_s) / (now - then)
        # One bad second may be a crowd that has just come in, or another program starting.
        was_strained, self._strained = self._strained, busy > BUSY or stalled > STALLED
        if busy > IDLE or stalled > FLUENT:
            self._calm_t = now
        if self._strained and was_strained and self._level < len(EFFORTS) - 1:
            if self._taken_up_t is not None:
                too_soon = now - self._taken_up_t < MAX_PATIENCE_S
                self._patience_s = min(2 * self._patience_s, MAX_PATIENCE_S) if too_soon else FIRST_PATIENCE_S
            self._level, self._taken_up_t = self._level + 1, None
        elif self._level and now - self._calm_t >= self._patience_s:
            self._level, self._calm_t, self._taken_up_t = self._level - 1, now, now
        else:
            return None
        return EFFORTS[self._level]
