"""The time courses of human movements. Each is a function of time, so that a picture is exact at any instant."""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np

from attentiond.arrays import Array
from attentiond.geometry import clamp

GAIT_RAMP_S = 0.5
"""The time to reach full speed, and to stop."""
STEP_LENGTH_M = 0.62
BOB_M = 0.025
"""How far the body sinks when the feet are furthest apart."""


@dataclass(frozen=True, slots=True)
class Glide:
    """A minimum-jerk change of one number."""

    start: float
    end: float
    start_t: float = 0.0
    duration_s: float = 1.0

    def at(self, t: float) -> float:
        s = clamp((t - self.start_t) / self.duration_s, 0.0, 1.0)
        return self.start + (self.end - self.start) * s**3 * (10 - 15 * s + 6 * s**2)

    def toward(self, end: float, t: float, duration_s: float) -> Glide:
        return Glide(self.at(t), end, t, duration_s)


class Walk:
    """A straight walk that speeds up, holds its speed and stops."""

    def __init__(self, start_m: Array, end_m: Array, start_t: float, speed_m_s: float = 1.0) -> None:
        length_m = math.dist(start_m, end_m)
        self._start_m, self._start_t = start_m, start_t
        self._heading = (end_m - start_m) / (length_m or 1.0)
        self._speed_m_s = min(speed_m_s, length_m / GAIT_RAMP_S)
        self._stop_t = start_t + max(length_m / speed_m_s, GAIT_RAMP_S)
        self.duration_s = self._stop_t + GAIT_RAMP_S - start_t

    def at(self, t: float) -> tuple[Array, Array]:
        """The body's position, and the swing of the left foot."""
        (started, gained_s), (stopped, lost_s) = _ramp(t - self._start_t), _ramp(t - self._stop_t)
        walked_m = self._speed_m_s * (gained_s - lost_s)
        swing = (started - stopped) * math.sin(math.pi * walked_m / STEP_LENGTH_M)
        position_m = self._start_m + self._heading * walked_m - np.array((0.0, 0.0, BOB_M * swing**2))
        return position_m, self._heading * swing * STEP_LENGTH_M / 2


def _ramp(elapsed_s: float) -> tuple[float, float]:
    """A smooth rise from 0 to 1, and its integral over time."""
    s = clamp(elapsed_s / GAIT_RAMP_S, 0.0, 1.0)
    return s * s * (3 - 2 * s), GAIT_RAMP_S * (s**3 - s**4 / 2) + max(elapsed_s - GAIT_RAMP_S, 0.0)
