"""A head whose motors a client moves. The goals reach it in the `gaze` topic, and it may answer with `head_pose`."""

import math

from attentiond.commands import ReportHeadPose
from attentiond.devices import Head, HeadPose
from attentiond.geometry import clamp
from attentiond.heads import HeadConfig

SILENT_AFTER_S = 0.5
"""A client that reports does so many times a second. After this, it is taken to have died, and the head to stand."""
STREAMS_AFTER = 3
"""So many reports in a row make a client one that reports. Fewer just say where the head is to be estimated from."""


class BusHead(Head):
    """Until a client streams reports, the head is taken to trail its goals as a hobby servo does."""

    def __init__(self, config: HeadConfig) -> None:
        self._config = config
        rest = (clamp(0.0, axis.min_deg, axis.max_deg) for axis in (config.pan, config.tilt))
        self._estimate = self._goal = HeadPose(0.0, *rest)
        self._heard: tuple[HeadPose, float, int] | None = None
        """The newest report, when it came, and how many have come in a row. Replaced whole, by the bus's thread."""
        self._taken: HeadPose | None = None
        self._streamed = self._silent = False

    def report(self, report: ReportHeadPose, now: float) -> None:
        last, last_t, count = self._heard or (None, -math.inf, 0)
        t = report.happened_t(now)
        if last is None or t > last.t:
            tilt_deg = report.tilt_deg if self._config.tilts else 0.0
            pose = HeadPose(t, report.pan_deg, self._estimate.tilt_deg if tilt_deg is None else tilt_deg)
            self._heard = pose, now, count + 1 if now - last_t <= SILENT_AFTER_S else 1

    def read(self, t: float) -> HeadPose | None:
        """None makes the servo loop hold its goals, and start afresh from the next pose that it is given."""
        self._follow_goal(t)
        if (heard := self._heard) is None:
            return self._estimate
        pose, heard_t, count = heard
        self._streamed |= count >= STREAMS_AFTER
        if t - heard_t > SILENT_AFTER_S:
            self._silent, self._taken = self._streamed, None
            return None if self._streamed else self._estimate
        first, self._taken, self._silent = self._taken is None, pose, False
        if first:
            self._estimate = self._goal = HeadPose(t, pose.pan_deg, pose.tilt_deg)
            return None
        return pose if self._streamed else self._estimate

    def write(self, goal: HeadPose) -> None:
        self._goal = goal

    def faults(self) -> tuple[str, ...]:
        return ("the head's client has stopped sending head_pose",) if self._silent else ()

    def _follow_goal(self, t: float) -> None:
        was, goal = self._estimate, self._goal
        # With this share a tick, it trails a goal that moves steadily by just the lag.
        dt = max(t - was.t, 0.0)
        share = dt / max(self._config.lag_ms / 1000, dt, 1e-9)
        pan_deg, tilt_deg = (
            now + share * (wanted - now) for now, wanted in ((was.pan_deg, goal.pan_deg), (was.tilt_deg, goal.tilt_deg))
        )
        self._estimate = HeadPose(t, pan_deg, tilt_deg)
