"""Turns the head while the actors are not running: to calibrate it, and to park it."""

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


def glide(servo: Servo, clock: Clock, target: Direction, top_speed_deg_s: float, stay_s: float) -> Iterator[Gaze]:
    """Each tick of a turn, and of a stay at its end. It blocks, and ends early if the head falls silent."""
    start_t = moving_t = heard_t = clock()
    servo.top_speed_deg_s = top_speed_deg_s
    servo.trajectory = Trajectory(servo.trajectory.shift + 1, Course(start_t, target), on_base=True)
    while (t := clock()) < min(moving_t + stay_s, heard_t + SILENT_S, start_t + LONGEST_S):
        gaze = next((said for said in servo.turn(t) if isinstance(said, Gaze)), None)
        if gaze:
            heard_t = clock()
            yield gaze
        if not (gaze and gaze.arrived):
            moving_t = clock()
        time.sleep(max(next_tick(t, PERIOD_S) - clock(), 0.0))


def park(servo: Servo, clock: Clock) -> None:
    """Bring the head slowly to rest. One that has been told to stop stays where it is."""
    if servo.trajectory.course is not None:
        rest = Direction(servo.config.pan.park_deg, servo.config.tilt.park_deg)
        for _ in glide(servo, clock, rest, PARKING_DEG_S, SETTLE_S):
            pass
