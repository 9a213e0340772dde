"""A head whose motors a client moves. The goals reach it in the `gaze` topic, and it may answer with `head_pose`."""

import math
from collections import deque
from dataclasses import replace

import numpy as np

from attentiond.arrays import Array
from attentiond.commands import ReportHeadPose
from attentiond.devices import Head, HeadPose
from attentiond.geometry import clamp
from attentiond.heads import HeadConfig
from attentiond.messages.movements import HeadHistory
from attentiond.motion.controller import LEARNS_LAG_ABOVE_DEG_S, MAX_LAG_S, PERIOD_S

SILENT_AFTER_S = 0.5
"""A client that reports does so many times a second. After this, it is taken to have died, and the head to stand."""
STREAMS_AFTER = 3
"""So many reports in a row make a client one that reports. Fewer only say from where the pose is to be estimated."""
LEASH_DEG = 2.0
"""How far the goals may stray from a silent head: no jump, yet enough to rouse a client that reports only changes."""
FREQUENT_S = 0.055
"""Reports that come this often need nothing filled in between them."""
GOALS_KEPT_S = 2.0
LEARNING_RATE = 0.4


class BusHead(Head):
    """The head is taken to do what its goals did a moment ago. Reports say where from, and how long that moment is."""

    def __init__(self, config: HeadConfig) -> None:
        axes = config.pan, config.tilt
        self._limits_deg = [axis.min_deg for axis in axes], [axis.max_deg for axis in axes]
        self._step_deg = np.array([axis.max_speed_deg_s * PERIOD_S for axis in axes])
        self._tilts, self._lag_s = config.tilts, config.lag_ms / 1000
        self._goals = deque([self._limited(-PERIOD_S, np.zeros(2))], maxlen=round(GOALS_KEPT_S / PERIOD_S))
        self._heard: tuple[HeadPose, float, int] | None = None
        """The newest report, when it came, and how many have come in a row. Replaced whole, by the bus's thread."""
        self._reported: HeadPose | None = None
        self._streams = self._frequent = self._restarts = self._held_back = False
        self._silent = True

    def report(self, report: ReportHeadPose, now: float) -> None:
        last, last_t, count = self._heard or (None, -math.inf, 0)
        t = report.happened_t(now)
        if last is None or t > last.t:
            tilt_deg = self._goals[-1].tilt_deg if report.tilt_deg is None or not self._tilts else report.tilt_deg
            self._heard = HeadPose(t, report.pan_deg, tilt_deg), now, count + 1 if now - last_t <= SILENT_AFTER_S else 1

    def read(self, t: float) -> HeadPose:
        if heard := self._heard:
            self._take(t, *heard)
        reported = self._reported
        if reported and (self._restarts or (self._streams and self._silent)):
            return replace(reported, t=t)
        if reported and self._streams and self._frequent and t - reported.t < FREQUENT_S:
            return reported
        angles_deg = self._expected_deg(t)
        if reported and self._streams:  # frames cannot wait for the next report
            angles_deg += reported.angles_deg - self._expected_deg(reported.t)
        return HeadPose(t, *angles_deg.tolist())

    def write(self, goal: HeadPose) -> HeadPose:
        """The goals start again from where a client finds the head, and wait there while it is away."""
        angles_deg, reported = np.array(goal.angles_deg), self._reported
        if reported and self._restarts:
            angles_deg, self._restarts = np.array(reported.angles_deg), False
            self._goals = deque([self._limited(goal.t - PERIOD_S, angles_deg)], self._goals.maxlen)
        elif reported and self._streams and self._silent:
            angles_deg = _near(_near(angles_deg, reported, LEASH_DEG), self._goals[-1], self._step_deg)
        sent = self._limited(goal.t, angles_deg)
        self._held_back = self._streams and self._silent and (self._held_back or sent != goal)
        if sent.t > self._goals[-1].t:
            self._goals.append(sent)
        return sent

    def faults(self) -> tuple[str, ...]:
        return ("the head's client has stopped sending head_pose",) if self._held_back else ()

    def _take(self, t: float, pose: HeadPose, heard_t: float, count: int) -> None:
        was_silent, self._silent = self._silent, t - heard_t > SILENT_AFTER_S
        self._streams |= count >= STREAMS_AFTER
        if was_silent and not self._silent:
            self._restarts = math.dist(self._goals[-1].angles_deg, pose.angles_deg) > 2 * LEASH_DEG
        elif self._reported and pose is not self._reported:
            self._frequent = pose.t - self._reported.t < FREQUENT_S
            expected_deg = self._expected_deg(pose.t)
            velocity = (expected_deg - self._expected_deg(pose.t - PERIOD_S)) / PERIOD_S
            if math.hypot(*velocity) > LEARNS_LAG_ABOVE_DEG_S:
                behind_s = float((expected_deg - pose.angles_deg) @ velocity / (velocity @ velocity))
                self._lag_s = clamp(self._lag_s + LEARNING_RATE * behind_s, 0.0, MAX_LAG_S)
        self._reported = pose

    def _expected_deg(self, t: float) -> Array:
        return np.array(HeadHistory(tuple(self._goals)).at(t - self._lag_s).angles_deg)

    def _limited(self, t: float, angles_deg: Array) -> HeadPose:
        """Not even a wrong report may come back to the motors as a goal past their limits."""
        return HeadPose(t, *np.clip(angles_deg, *self._limits_deg).tolist())


def _near(angles_deg: Array, center: HeadPose, reach_deg: Array | float) -> Array:
    near: Array = np.clip(angles_deg, np.subtract(center.angles_deg, reach_deg), np.add(center.angles_deg, reach_deg))
    return near
