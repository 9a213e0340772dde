"""The fixation cycle and its hard deadline."""

import math

DEADLINE_S = 0.5
"""Two successive decisions are never further apart."""
CYCLE_S = 0.2
"""Deciding this early leaves 300 ms for whatever else the machine is doing."""


def next_tick(now: float, period_s: float) -> float:
    """The next time on an even grid. After a stall, ticks are skipped and never made up in a burst."""
    return math.floor(now / period_s + 1.5) * period_s


class DeadlineWatch:
    """Keeps the record of the gaps between decisions."""

    def __init__(self) -> None:
        self.max_gap_s = 0.0
        self.missed = 0
        self._last_t: float | None = None

    def decided(self, t: float) -> None:
        gap_s = 0.0 if self._last_t is None else t - self._last_t
        self._last_t = t
        self.max_gap_s = max(self.max_gap_s, gap_s)
        self.missed += gap_s > DEADLINE_S
