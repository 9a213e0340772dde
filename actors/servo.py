"""The 50 Hz loop that drives the head along the motor actor's trajectory."""

import math
from collections import deque

from attentiond.base import BaseHistory
from attentiond.course import Course
from attentiond.devices import Head, HeadPose
from attentiond.geometry import Direction
from attentiond.heads import HeadConfig
from attentiond.messages.movements import Gaze, HeadHistory, Trajectory
from attentiond.motion.controller import PERIOD_S, Axis

HISTORY_S = 2.0
"""Longer than the slowest camera's latency and a late frame together."""
OUT_OF_TOUCH_S = 0.15
"""After this long without a tick or a pose, the head is no longer where the plan had got to."""


class Servo:
    """Owns the head. With none, the rig stays at (0, 0), and the goals show what a head would do."""

    def __init__(self, config: HeadConfig, head: Head | None) -> None:
        self.config, self._head = config, head
        self.base = BaseHistory()
        self.trajectory = Trajectory(0, None)
        """The newest one. Any thread may set it."""
        self.top_speed_deg_s = math.inf
        """Set to make the turns that follow gentler than the limits ask."""
        self._axes: tuple[Axis, Axis] | None = None
        self._poses: deque[HeadPose] = deque(maxlen=round(HISTORY_S / PERIOD_S))
        self._shift: int | None = None
        """The one being followed. None while halted."""
        self._turned_t, self._arrival_t = -math.inf, 0.0
        self._at_rest: tuple[Trajectory, Direction, float, float] | None = None
        """With no head to read, a tick at rest says what the one before did until the trajectory changes."""
        self._due_t = [0.0, 0.0]
        """When each axis is to arrive: with the other, unless the head has held it back."""

    def faults(self) -> tuple[str, ...]:
        """What is wrong with the head now, in words. Any thread may ask."""
        return self._head.faults() if self._head else ()

    def turn(self, t: float) -> list[object]:
        """One tick: read, plan, write."""
        if self._at_rest and self._at_rest[0] == self.trajectory and not self.base.poses:
            _, sight, pan_deg, tilt_deg = self._at_rest
            return [Gaze(t, sight, HeadPose(t, 0.0, 0.0), HeadPose(t, pan_deg, tilt_deg), (0.0, 0.0), True)]
        trajectory = self.trajectory
        pose = self._head.read(t) if self._head else HeadPose(t, 0.0, 0.0)
        if pose is None or not math.isfinite(pose.t + pose.pan_deg + pose.tilt_deg):
            return []  # a head whose place is unknown must not be sent anywhere
        if self._head and (not self._poses or pose.t > self._poses[-1].t):
            self._poses.append(pose)
        pan, tilt = axes = self._axes = self._axes or (
            Axis(self.config.pan, pose.pan_deg),
            Axis(self.config.tilt, pose.tilt_deg),
        )
        if self._head:
            for axis, position_deg in zip(axes, pose.angles_deg, strict=True):
                if t - self._turned_t > OUT_OF_TOUCH_S:
                    axis.hold(position_deg)
                    self._shift = None
                axis.observe(position_deg)
        self._turned_t = t
        line_of_sight = self._plan(t, trajectory, axes, pose)
        goal = HeadPose(t, pan.goal_deg, tilt.goal_deg)
        if self._head and (sent := self._head.write(goal)):
            for index, (axis, sent_deg) in enumerate(zip(axes, sent.angles_deg, strict=True)):
                if sent_deg != axis.goal_deg:
                    axis.held_back(sent_deg)
                    self._due_t[index] = t + axis.saccade_s(line_of_sight[index], self.top_speed_deg_s)
            goal = sent
        line_of_sight = self.base.at(t).to_room(line_of_sight)
        gaze = Gaze(t, line_of_sight, pose, goal, (pan.speed_deg_s, tilt.speed_deg_s), t >= self._arrival_t)
        if self._head:
            return [HeadHistory(tuple(self._poses)), gaze]
        rests = gaze.arrived and pan.rests and tilt.rests and not (trajectory.course and trajectory.course.speed_deg_s)
        self._at_rest = (trajectory, line_of_sight, *goal.angles_deg) if rests else None
        return [gaze]

    def _plan(self, t: float, trajectory: Trajectory, axes: tuple[Axis, Axis], pose: HeadPose) -> Direction:
        course = trajectory.for_head(self.base, t)
        if course is None or not _finite(course):
            if self._shift is not None:
                self._shift, self._arrival_t = None, t
                for axis, position_deg in zip(axes, pose.angles_deg, strict=True):
                    axis.brake(position_deg if self._head else axis.goal_deg)
            return Direction(axes[0].goal_deg, axes[1].goal_deg)
        target = course.at(t)
        if trajectory.shift != self._shift:
            self._shift = trajectory.shift
            turns_s = (axis.saccade_s(angle, self.top_speed_deg_s) for axis, angle in zip(axes, target, strict=True))
            self._arrival_t = t + max(turns_s)
            self._due_t = [self._arrival_t] * 2
        for index, axis in enumerate(axes):
            # The course is as old as the camera's latency, and the goal takes effect after the servo's lag.
            then = t + axis.lag_s
            axis.approach(course.at(then)[index], course.velocity_at(then)[index], self._due_t[index] - t)
        return target


def _finite(course: Course) -> bool:
    """Clamping would turn a NaN into a limit, and send the head there."""
    return math.isfinite(course.t + sum(course.direction) + sum(course.velocity_deg_s) + course.braking_deg_s2)
