"""Picks frames at a set rate, whatever the camera's."""

import math

EARLY_SHARE = 0.25
"""Of a period. A frame that comes this much before its time will do, since the next would be later than that."""


class Cadence:
    """Each turn falls due one period after the last one did, so that the mean rate is never under the one asked for.

    A pause is not made up for.
    """

    def __init__(self) -> None:
        self._due_t = -math.inf

    def take(self, t: float, hz: float) -> bool:
        """Whether it is time. If so, the turn counts as taken."""
        period_s = 1 / hz
        if 0 < self._due_t - t - EARLY_SHARE * period_s <= period_s:
            return False
        on_time = abs(t - self._due_t) < period_s
        self._due_t = (self._due_t if on_time else t) + period_s
        return True
