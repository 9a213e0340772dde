"""The 50 Hz loop that drives the head along the motor actor's trajectory."""

from collections import deque

from attentiond.base import BaseHistory
from attentiond.devices import Head, HeadPose
from attentiond.geometry import Direction
from attentiond.heads import HeadConfig
from attentiond.messages.movements import Gaze, HeadHistory, Trajectory
from attentiond.motion.controller import PERIOD_S, Axis

HISTORY_S = 2.0
"""Longer than the slowest camera's latency and a late frame together."""


class Servo:
    """Owns the head. With none, the rig stays at (0, 0), and the goals show what a head would do."""

    def __init__(self, config: HeadConfig, head: Head | None) -> None:
        self._config, self._head = config, head
        self.base = BaseHistory()
        self.trajectory = Trajectory(0, None)
        """The newest one. Any thread may set it."""
        self._axes: tuple[Axis, Axis] | None = None
        self._poses: deque[HeadPose] = deque(maxlen=round(HISTORY_S / PERIOD_S))
        self._shift, self._arrival_t = 0, 0.0

    def faults(self) -> tuple[str, ...]:
        """What is wrong with the head now, in words. Any thread may ask."""
        return self._head.faults() if self._head else ()

    def turn(self, t: float) -> list[object]:
        """One tick: read, plan, write."""
        pose = self._head.read(t) if self._head else HeadPose(t, 0.0, 0.0)
        if pose is None:
            return []  # a head whose place is unknown must not be sent anywhere
        if not self._poses or pose.t > self._poses[-1].t:
            self._poses.append(pose)
        pan, tilt = self._axes = self._axes or (
            Axis(self._config.pan, pose.pan_deg),
            Axis(self._config.tilt, pose.tilt_deg),
        )
        if self._head:
            pan.observe(pose.pan_deg)
            tilt.observe(pose.tilt_deg)
        line_of_sight = self._plan(t, pan, tilt)
        goal = HeadPose(t, pan.goal_deg, tilt.goal_deg)
        if self._head:
            self._head.write(goal)
        line_of_sight = self.base.at(t).to_room(line_of_sight)
        gaze = Gaze(t, line_of_sight, pose, goal, (pan.speed_deg_s, tilt.speed_deg_s), t >= self._arrival_t)
        return [HeadHistory(tuple(self._poses)), gaze]

    def _plan(self, t: float, pan: Axis, tilt: Axis) -> Direction:
        trajectory = self.trajectory
        course = trajectory.for_head(self.base, t)
        if course is None:
            pan.halt()
            tilt.halt()
            return Direction(pan.goal_deg, tilt.goal_deg)
        target = course.at(t)
        if trajectory.shift != self._shift:
            self._shift = trajectory.shift
            self._arrival_t = t + max(pan.saccade_s(target.azimuth_deg), tilt.saccade_s(target.elevation_deg))
        for index, axis in enumerate((pan, tilt)):
            # The course is as old as the camera's latency, and the goal takes effect after the servo's lag.
            then = t + axis.lag_s
            axis.approach(course.at(then)[index], course.velocity_at(then)[index], self._arrival_t - t)
        return target
