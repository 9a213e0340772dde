"""Picks frames at a set rate, whatever the camera's."""

import math

EARLY_S = 0.016
"""Half a frame at 30 fps. One that comes this much before its time will do, since the next would be later than that."""
SPARSE = 0.85
"""Of a period. Frames that come no more often are all taken, since to skip one would leave a long gap."""


class Cadence:
    """Each turn falls due one period after the last one did, so that the mean rate is never under the one asked for.

    A pause is not made up for.
    """

    def __init__(self) -> None:
        self._due_t = self._asked_t = -math.inf

    def take(self, t: float, hz: float) -> bool:
        """Whether it is time. If so, the turn counts as taken."""
        period_s, early_s = 1 / hz, self._due_t - t
        sparse, self._asked_t = not 0 <= t - self._asked_t < SPARSE * period_s, t
        if early_s > EARLY_S and not sparse:
            return False
        self._due_t = (self._due_t if -period_s < early_s <= EARLY_S else t) + period_s
        return True
