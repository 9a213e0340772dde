"""The orientation controller for one axis: minimum-jerk saccades and smooth pursuit, within the axis's limits."""

import math

from attentiond.geometry import clamp
from attentiond.heads import AxisConfig

PERIOD_S = 0.02
SACCADE_S = 0.35
SACCADE_S_PER_DEG = 0.005
"""With SACCADE_S, the time that people take over a turn of the head."""
PURSUIT_S = 0.14
"""In pursuit the axis always plans to be on the target this much later."""

PEAK_SPEED, PEAK_ACCELERATION = 1.875, 5.774
"""Of a minimum-jerk move of one degree in one second."""

TYPICAL_LAG_S = 0.05
MAX_LAG_S = 0.25
LEARNS_LAG_ABOVE_DEG_S = 15.0
MAX_DROOP_DEG = 3.0
RESOLUTION_DEG = 0.3
"""A hobby servo's step. Chasing a smaller error would keep the head from ever resting."""
AT_REST = 0.005
"""Degrees, and degrees a second. A plan nears its end for ever, so from here on there is none."""
LEARNING_RATE = 0.02
BRAKING_S = 0.02
"""A servo runs on for about this long. Sent to where it was last seen, it would have to turn back."""


def turn_s(amplitude_deg: float) -> float:
    return SACCADE_S + SACCADE_S_PER_DEG * amplitude_deg


class Axis:
    """Plans afresh on every tick, from where its last plan had got to.

    Two feedback terms come from the servo's readings: how far it trails its goal in time, which the plan makes up
    for by aiming ahead, and how far it rests from its goal, which the plan adds to its aim. The goals that come out
    always keep the limits, whatever the target and the readings do.
    """

    def __init__(self, limits: AxisConfig, position_deg: float) -> None:
        self.limits = limits
        self.goal_deg, self.speed_deg_s = position_deg, 0.0
        self.lag_s = TYPICAL_LAG_S
        self._acceleration = 0.0
        self._droop_deg = 0.0

    @property
    def rests(self) -> bool:
        """An axis that has braked into its limit stands for a tick before its plan does."""
        return not (self.speed_deg_s or self._acceleration)

    def saccade_s(self, target_deg: float, top_speed_deg_s: float = math.inf) -> float:
        """How long a turn to the target takes: a human pace, unless the limits make it slower."""
        limits = self.limits
        amplitude = abs(clamp(target_deg, limits.min_deg, limits.max_deg) - self.goal_deg)
        return max(
            turn_s(amplitude),
            PEAK_SPEED * amplitude / min(limits.max_speed_deg_s, top_speed_deg_s),
            math.sqrt(PEAK_ACCELERATION * amplitude / limits.max_acceleration_deg_s2),
        )

    def observe(self, position_deg: float) -> None:
        error_deg = self.goal_deg - position_deg
        if abs(self.speed_deg_s) > LEARNS_LAG_ABOVE_DEG_S:
            # The reading is of now, and the goal was sent one tick ago.
            lag_s = clamp((error_deg - self._droop_deg) / self.speed_deg_s, 0.0, MAX_LAG_S)
            self.lag_s += LEARNING_RATE * (lag_s - self.lag_s)
        elif abs(self.speed_deg_s) < 0.5 and abs(error_deg - self._droop_deg) > RESOLUTION_DEG:
            self._droop_deg += LEARNING_RATE * (clamp(error_deg, -MAX_DROOP_DEG, MAX_DROOP_DEG) - self._droop_deg)

    def approach(self, target_deg: float, target_deg_s: float, remaining_s: float) -> None:
        """One tick toward a target that is now at `target_deg`, so as to move with it in `remaining_s`."""
        limits, span_s = self.limits, max(remaining_s, PURSUIT_S)
        target_deg += self._droop_deg
        if not target_deg_s and abs(self.speed_deg_s) + abs(target_deg - self.goal_deg) < AT_REST:
            self.hold(self.goal_deg)
            return
        end_deg = clamp(target_deg + target_deg_s * span_s, limits.min_deg, limits.max_deg)
        if not limits.min_deg < end_deg < limits.max_deg:
            target_deg, target_deg_s = end_deg, 0.0
        speed = self._minimum_jerk_speed(end_deg - self.goal_deg, target_deg_s, span_s)
        # An axis that its limits have held back must still be able to stop on the target.
        closing = self._stoppable_deg_s(abs(target_deg - self.goal_deg) + 0.5)
        self._move(clamp(speed, target_deg_s - closing, target_deg_s + closing))

    def hold(self, goal_deg: float) -> None:
        """Forget the plan, and start from rest here."""
        self.goal_deg, self.speed_deg_s, self._acceleration = goal_deg, 0.0, 0.0

    def brake(self, position_deg: float) -> None:
        """Stop as hard as the servo can, by taking the goal back to where it is about to be."""
        limits, goal_deg = self.limits, self.goal_deg
        stop_deg = clamp(
            position_deg + self._droop_deg + self.speed_deg_s * BRAKING_S, *sorted((position_deg, goal_deg))
        )
        self.hold(clamp(stop_deg, min(limits.min_deg, goal_deg), max(limits.max_deg, goal_deg)))

    def held_back(self, sent_deg: float) -> None:
        """The head took another goal than this tick's. Carry on from that, or the axis would leap when it is let go."""
        speed_deg_s = self.speed_deg_s + (sent_deg - self.goal_deg) / PERIOD_S
        speed_deg_s = clamp(speed_deg_s, *sorted((0.0, self.speed_deg_s)))
        self.hold(sent_deg)
        self.speed_deg_s, self._droop_deg = speed_deg_s, 0.0

    def _minimum_jerk_speed(self, gap_deg: float, end_deg_s: float, span_s: float) -> float:
        """The speed, one tick on, along the quintic that closes the gap and ends at `end_deg_s` unaccelerated."""
        v, a, end, s = self.speed_deg_s * span_s, self._acceleration * span_s**2, end_deg_s * span_s, PERIOD_S / span_s
        c3 = 10 * gap_deg - 6 * v - 4 * end - 1.5 * a
        c4 = -15 * gap_deg + 8 * v + 7 * end + 1.5 * a
        c5 = 6 * gap_deg - 3 * v - 3 * end - 0.5 * a
        self._acceleration = (a + 6 * c3 * s + 12 * c4 * s**2 + 20 * c5 * s**3) / span_s**2
        return (v + a * s + 3 * c3 * s**2 + 4 * c4 * s**3 + 5 * c5 * s**4) / span_s

    def _move(self, wanted_deg_s: float) -> None:
        limits, before = self.limits, self.speed_deg_s
        step = limits.max_acceleration_deg_s2 * PERIOD_S
        fastest_up = min(limits.max_speed_deg_s, self._stoppable_deg_s(limits.max_deg - self.goal_deg))
        fastest_down = min(limits.max_speed_deg_s, self._stoppable_deg_s(self.goal_deg - limits.min_deg))
        self.speed_deg_s = clamp(clamp(wanted_deg_s, before - step, before + step), -fastest_down, fastest_up)
        if self.speed_deg_s != wanted_deg_s or not wanted_deg_s:
            self._acceleration = (self.speed_deg_s - before) / PERIOD_S
        self.goal_deg += self.speed_deg_s * PERIOD_S

    def _stoppable_deg_s(self, room_deg: float) -> float:
        """The highest speed for the next tick from which the axis can still stop within `room_deg`."""
        step = self.limits.max_acceleration_deg_s2 * PERIOD_S
        room = max(room_deg, 0.0) / (step * PERIOD_S)
        braking_ticks = math.floor(math.sqrt(2 * room + 0.25) - 0.5)
        return step * (room / (braking_ticks + 1) + braking_ticks / 2)
