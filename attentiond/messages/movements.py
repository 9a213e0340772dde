"""What the motor actor and the servo loop say."""

import math
from bisect import bisect
from dataclasses import dataclass
from enum import StrEnum
from itertools import pairwise

from attentiond.base import BaseHistory
from attentiond.course import Course
from attentiond.devices import HeadPose
from attentiond.geometry import Direction
from attentiond.messages.intentions import Focus

POSE_EXTRAPOLATION_S = 0.04


class Mode(StrEnum):
    SACCADE = "saccade"
    PURSUIT = "pursuit"
    HOLD = "hold"


@dataclass(frozen=True, slots=True)
class Fixation:
    """One decision. Staying on a target is one too."""

    t: float
    focus: Focus
    mode: Mode


@dataclass(frozen=True, slots=True)
class Trajectory:
    """What the head is to follow."""

    shift: int
    """Counts gaze shifts: a new number starts a saccade."""
    course: Course | None
    """None halts the head."""
    on_base: bool = False
    """Whether the course is in the base's own axes, so that the head rides along when the base turns."""

    def for_head(self, base: BaseHistory, t: float) -> Course | None:
        return self.course if self.course is None or self.on_base else base.seen_from_base(self.course, t)


@dataclass(frozen=True, slots=True)
class Gaze:
    """One tick of the servo loop."""

    t: float
    line_of_sight: Direction
    head: HeadPose
    goal: HeadPose
    speeds_deg_s: tuple[float, float]
    arrived: bool
    """Whether the saccade is over."""


@dataclass(frozen=True, slots=True)
class HeadHistory:
    """The head's recent poses, oldest first, so that a measurement can use the pose at its capture."""

    poses: tuple[HeadPose, ...] = (HeadPose(0.0, 0.0, 0.0),)

    def top_speed_deg_s(self, start_t: float, end_t: float) -> float:
        first = max(bisect(self.poses, start_t, key=lambda pose: pose.t) - 1, 0)
        steps = ((old, new) for old, new in pairwise(self.poses[first:]) if old.t <= end_t)
        turns = (math.hypot(b.pan_deg - a.pan_deg, b.tilt_deg - a.tilt_deg) / (b.t - a.t) for a, b in steps)
        return max(turns, default=0.0)

    def at(self, t: float) -> HeadPose:
        if len(self.poses) == 1 or t <= self.poses[0].t:
            return self.poses[0]
        after = min(bisect(self.poses, t, key=lambda pose: pose.t), len(self.poses) - 1)
        old, new = self.poses[after - 1], self.poses[after]
        share = (min(t, new.t + POSE_EXTRAPOLATION_S) - old.t) / (new.t - old.t)
        return HeadPose(
            t, old.pan_deg + share * (new.pan_deg - old.pan_deg), old.tilt_deg + share * (new.tilt_deg - old.tilt_deg)
        )


@dataclass(frozen=True, slots=True)
class Miswired:
    """The pictures show that the head does not turn as its poses say."""

    reversed: tuple[str, ...]
    """The axes that turn the other way."""
    swapped: bool = False
    """Whether each turns the picture as the other should."""
