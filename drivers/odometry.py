"""The base's pose, from what a client reports with `base_pose`."""

import math

import numpy as np

from attentiond.base import BaseHistory
from attentiond.commands import ReportBasePose
from attentiond.geometry import UNMOVED, BasePose, facing, wrap_deg

LEAP_M, FASTEST_M_S = 2.0, 5.0
"""No base gets this much farther than its speed allows. Its odometry was reset, or it found itself on a map."""


class Odometry:
    """Only changes count, so the client may use any frame, and its first report moves nothing."""

    def __init__(self) -> None:
        self._history = BaseHistory()
        self._yaw_deg = 0.0
        self._position_m: tuple[float, ...] | None = None

    def report(self, report: ReportBasePose, now: float) -> BaseHistory | None:
        """None for a report that is older than the last."""
        t, history = report.happened_t(now), self._history
        if history.times and t <= history.times[-1]:
            return None
        position_m = report.position_m and (*report.position_m, 0.0)[:3]
        pose = self._moved(report.yaw_deg, position_m, t - history.times[-1]) if history.poses else UNMOVED
        self._yaw_deg, self._position_m = report.yaw_deg, position_m or self._position_m
        self._history = history.then(t, pose)
        return self._history

    def _moved(self, yaw_deg: float, position_m: tuple[float, ...] | None, dt: float) -> BasePose:
        last = self._history.poses[-1]
        step_m = np.subtract(position_m, self._position_m) if position_m and self._position_m else np.zeros(3)
        if math.hypot(*step_m) > LEAP_M + FASTEST_M_S * dt:
            return last
        in_room_m = last.position_m + facing(last.yaw_deg - self._yaw_deg, 0.0) @ step_m
        return BasePose(last.yaw_deg + wrap_deg(yaw_deg - self._yaw_deg), tuple(in_room_m.tolist()))
