"""A head whose motors a client moves. The goals reach it in the `gaze` topic, and it may answer with `head_pose`."""

import math

from attentiond.commands import ReportHeadPose
from attentiond.devices import Head, HeadPose
from attentiond.geometry import clamp
from attentiond.heads import HeadConfig
from attentiond.motion.controller import PERIOD_S

SILENT_AFTER_S = 0.5
"""A client that reports does so many times a second. After this, it is taken to have died, and the head to stand."""
STREAMS_AFTER = 3
"""So many reports in a row make a client one that reports. Fewer only say from where the pose is to be estimated."""
LEASH_DEG = 2.0
"""How far the goals may stray from a silent head: no jump, yet enough to rouse a client that reports only changes."""


class BusHead(Head):
    """Until a client streams reports, the head is taken to trail its goals as a hobby servo does."""

    def __init__(self, config: HeadConfig) -> None:
        self._config = config
        rest = (clamp(0.0, axis.min_deg, axis.max_deg) for axis in (config.pan, config.tilt))
        self._estimate = self._goal = HeadPose(0.0, *rest)
        self._heard: tuple[HeadPose, float, int] | None = None
        """The newest report, when it came, and how many have come in a row. Replaced whole, by the bus's thread."""
        self._reported: HeadPose | None = None
        self._streams = self._restarts = self._held_back = False
        self._silent = True

    def report(self, report: ReportHeadPose, now: float) -> None:
        last, last_t, count = self._heard or (None, -math.inf, 0)
        t = report.happened_t(now)
        if last is None or t > last.t:
            tilt_deg = self._estimate.tilt_deg if report.tilt_deg is None or not self._config.tilts else report.tilt_deg
            self._heard = HeadPose(t, report.pan_deg, tilt_deg), now, count + 1 if now - last_t <= SILENT_AFTER_S else 1

    def read(self, t: float) -> HeadPose:
        self._trail_goal(t)
        if (heard := self._heard) is None:
            return self._estimate
        self._reported, heard_t, count = heard
        was_silent, self._silent = self._silent, t - heard_t > SILENT_AFTER_S
        self._streams |= count >= STREAMS_AFTER
        if was_silent and not self._silent:
            self._estimate = HeadPose(t, *self._reported.angles_deg)
            self._restarts = math.dist(self._goal.angles_deg, self._reported.angles_deg) > 2 * LEASH_DEG
        return self._reported if self._streams else self._estimate

    def write(self, goal: HeadPose) -> HeadPose:
        """The goals start again from where a client finds the head, and wait there while it is away."""
        wanted, reported = goal, self._reported
        if reported and self._restarts:
            goal, self._restarts = HeadPose(goal.t, *reported.angles_deg), False
        elif reported and self._streams and self._silent:
            steps_deg = (axis.max_speed_deg_s * PERIOD_S for axis in (self._config.pan, self._config.tilt))
            axes = zip(goal.angles_deg, reported.angles_deg, self._goal.angles_deg, steps_deg, strict=True)
            goal = HeadPose(goal.t, *(_near(_near(new, at, LEASH_DEG), old, step) for new, at, old, step in axes))
        self._held_back = self._silent and (self._held_back or goal != wanted)
        self._goal = goal
        return goal

    def faults(self) -> tuple[str, ...]:
        return ("the head's client has stopped sending head_pose",) if self._held_back else ()

    def _trail_goal(self, t: float) -> None:
        # With this share a tick, it trails a goal that moves steadily by just the lag.
        dt = max(t - self._estimate.t, 0.0)
        share = dt / max(self._config.lag_ms / 1000, dt, 1e-9)
        axes = zip(self._estimate.angles_deg, self._goal.angles_deg, strict=True)
        self._estimate = HeadPose(t, *(angle + share * (goal - angle) for angle, goal in axes))


def _near(angle_deg: float, center_deg: float, reach_deg: float) -> float:
    return clamp(angle_deg, center_deg - reach_deg, center_deg + reach_deg)
