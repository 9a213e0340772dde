"""Where a thing is heading on the view sphere: a Kalman filter, and the prediction that it allows."""

import math
from dataclasses import dataclass, replace

import numpy as np

from attentiond.arrays import Array, kernel
from attentiond.geometry import Direction

HORIZON_S = 0.5
"""Nobody's walk can be foreseen for longer, so a prediction stops here."""
STILL_DEG_S = 3.0
"""Sway and measurement noise stay under this speed. It is taken off every speed, which keeps the head calm."""
JERK_DENSITY = 20_000.0
"""deg²/s⁵. A walker at 2 m starts or stops within half a second."""
NEW_SPEED_SIGMA_DEG_S = 20.0
NEW_ACCELERATION_SIGMA_DEG_S2 = 30.0


@dataclass(frozen=True, slots=True)
class Course:
    """A direction at a time, and how it was changing. Pairs are (azimuth, elevation)."""

    t: float
    direction: Direction
    velocity_deg_s: tuple[float, float] = (0.0, 0.0)
    braking_deg_s2: float = 0.0

    @property
    def speed_deg_s(self) -> float:
        return math.hypot(*self.velocity_deg_s)

    def at(self, t: float) -> Direction:
        """The predicted direction. A thing that brakes comes to rest; it is not expected to turn back."""
        if self.velocity_deg_s == (0.0, 0.0):
            return self.direction
        moving_s = min(t - self.t, self._moves_for_s())
        scale = moving_s - self.braking_deg_s2 * max(moving_s, 0.0) ** 2 / (2 * self.speed_deg_s)
        return self.direction.moved(self.velocity_deg_s[0] * scale, self.velocity_deg_s[1] * scale)

    def velocity_at(self, t: float) -> tuple[float, float]:
        if not self.speed_deg_s or t - self.t >= self._moves_for_s():
            return 0.0, 0.0
        scale = 1 - self.braking_deg_s2 * max(t - self.t, 0.0) / self.speed_deg_s
        return self.velocity_deg_s[0] * scale, self.velocity_deg_s[1] * scale

    def _moves_for_s(self) -> float:
        return min(HORIZON_S, self.speed_deg_s / self.braking_deg_s2) if self.braking_deg_s2 else HORIZON_S


class CourseFilter:
    """A constant-acceleration Kalman filter. Both axes are measured alike, so they share one covariance."""

    course: Course
    _state: Array
    """Rows: place, speed and acceleration. Columns: azimuth and elevation."""
    _covariance: Array

    def __init__(self, t: float, direction: Direction, sigma_deg: float) -> None:
        self._variance = sigma_deg**2
        self._restart(t, direction)

    def update(self, t: float, direction: Direction) -> None:
        dt = t - self.course.t
        if not 0 < dt <= HORIZON_S:
            self._restart(t, direction)
            return
        _predict_and_correct(
            self._state, self._covariance, float(dt), float(direction[0]), float(direction[1]), self._variance
        )
        self.course = self._course(t)

    def displace(self, direction: Direction) -> None:
        """The thing now lies in this direction because the robot moved, which says nothing about its own speed."""
        self._state[0] = direction
        self.course = replace(self.course, direction=direction)

    def _restart(self, t: float, direction: Direction) -> None:
        self._state = np.array((direction, (0.0, 0.0), (0.0, 0.0)))
        self._covariance = np.diag((self._variance, NEW_SPEED_SIGMA_DEG_S**2, NEW_ACCELERATION_SIGMA_DEG_S2**2))
        self.course = Course(t, direction)

    def _course(self, t: float) -> Course:
        position, velocity, acceleration = self._state.tolist()
        direction = Direction(0.0, 0.0).moved(*position)
        speed = math.hypot(*velocity)
        if speed <= STILL_DEG_S:
            return Course(t, direction)
        # Speeding up is left out of the prediction: to lag for a moment looks natural, and to overshoot does not.
        braking = max(0.0, -(velocity[0] * acceleration[0] + velocity[1] * acceleration[1]) / speed)
        share = 1 - STILL_DEG_S / speed
        return Course(t, direction, (velocity[0] * share, velocity[1] * share), braking)


@kernel
def _predict_and_correct(
    state: Array, covariance: Array, dt: float, azimuth_deg: float, elevation_deg: float, variance: float
) -> None:
    for rows in (state, covariance):
        _advance(rows, dt)
    _advance(covariance.T, dt)
    jerk = dt * dt / 2, dt, 1.0
    for i, j in np.ndindex(3, 3):
        covariance[i, j] += JERK_DENSITY * jerk[i] * jerk[j] * dt / (5 - i - j)
    surprise = (azimuth_deg - state[0, 0] + 180) % 360 - 180, elevation_deg - state[0, 1]
    with_place = covariance[0].copy()
    for i in range(3):
        gain = with_place[i] / (with_place[0] + variance)
        for axis in range(2):
            state[i, axis] += gain * surprise[axis]
        for j in range(3):
            covariance[i, j] -= gain * with_place[j]


@kernel
def _advance(rows: Array, dt: float) -> None:
    for column in range(rows.shape[1]):
        rows[0, column] += dt * rows[1, column] + dt * dt / 2 * rows[2, column]
        rows[1, column] += dt * rows[2, column]
