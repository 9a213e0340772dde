"""Turns the head without the actors: to calibrate it, and to park it."""

import time
from collections.abc import Iterator

from actors.scheduler import next_tick
from actors.servo import Servo
from attentiond.course import Course
from attentiond.devices import Clock
from attentiond.geometry import Direction
from attentiond.messages.movements import Gaze, Trajectory
from attentiond.motion.controller import PERIOD_S

PARKING_DEG_S = 60.0
"""At the fastest point of the turn."""
SETTLE_S = 0.1
SILENT_S = 1.0
LONGEST_S = 6.0


class Glide:
    """A turn, and a stay at its end. It is over early if the head falls silent. Somebody else runs the servo loop."""

    def __init__(self, servo: Servo, t: float, target: Direction, top_speed_deg_s: float, stay_s: float) -> None:
        servo.top_speed_deg_s = top_speed_deg_s
        servo.trajectory = Trajectory(servo.trajectory.shift + 1, Course(t, target), on_base=True)
        self._start_t = self._moving_t = self._heard_t = t
        self._stay_s = stay_s

    def hear(self, message: object) -> None:
        if isinstance(message, Gaze):
            self._heard_t = message.t
            if not message.arrived:
                self._moving_t = message.t

    def is_over(self, t: float) -> bool:
        stayed = self._heard_t - self._moving_t >= self._stay_s
        return stayed or t >= min(self._heard_t + SILENT_S, self._start_t + LONGEST_S)


def parking(servo: Servo, t: float) -> Glide:
    return Glide(servo, t, Direction(servo.config.pan.park_deg, servo.config.tilt.park_deg), PARKING_DEG_S, SETTLE_S)


def ticks_of(glide: Glide, servo: Servo, clock: Clock) -> Iterator[Gaze]:
    """Runs the servo loop until the glide is over."""
    while not glide.is_over(t := clock()):
        for said in servo.turn(t):
            if isinstance(said, Gaze):
                glide.hear(said)
                yield said
        time.sleep(max(next_tick(t, PERIOD_S) - clock(), 0.0))
