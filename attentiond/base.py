"""A base that moves, and the one change of axes that it asks for.

Inside the daemon, directions keep to the room's axes: those of the base as it stood when it first reported. A turn of
the base is then just a turn of the sensors, like the head's, and no model has to know of it. The base's own axes are
used only at the edges: by the servo loop, in commands and in topics. The origin travels with the robot, so when the
base drives, memory moves what it holds by parallax.
"""

import math
from bisect import bisect
from dataclasses import dataclass
from itertools import pairwise

from attentiond.course import Course
from attentiond.geometry import UNMOVED, BasePose, clamp, wrap_deg

HISTORY_S = 2.0
COASTS_S = 0.3
"""A base is taken to go on as it did for this long after a report. If none follows, it stopped where it last said."""
NEAREST_M = 1.0
"""Driving shifts what is this near through the picture as a turn would. Nearer things may then seem to move."""
MIN_INTERVAL_S = 0.005
"""Reports that come in a burst say nothing about speed."""


@dataclass(frozen=True, slots=True)
class BaseHistory:
    """The base's recent poses, oldest first. Yaw counts whole turns too, so that it has no seam."""

    times: tuple[float, ...] = ()
    poses: tuple[BasePose, ...] = ()

    def then(self, t: float, pose: BasePose) -> "BaseHistory":
        """With one more report, which is later than the others."""
        first = max(bisect(self.times, t - HISTORY_S) - 1, 0)
        burst = len(self.times) > 1 and self.times[-1] - self.times[-2] < MIN_INTERVAL_S
        kept = slice(first, -1 if burst else None)
        return BaseHistory((*self.times[kept], t), (*self.poses[kept], pose))

    def at(self, t: float) -> BasePose:
        if not self.poses:
            return UNMOVED
        after = bisect(self.times, t)
        if after == 0:
            return self.poses[0]
        rates = self._rates(after) if after < len(self.times) else self._coasting(t)
        yaw_deg, *position_m = (
            start + rate * (t - self.times[after - 1])
            for start, rate in zip(_numbers(self.poses[after - 1]), rates, strict=True)
        )
        return BasePose(yaw_deg, tuple(position_m))

    def top_speed_deg_s(self, start_t: float, end_t: float) -> float:
        """How fast the room swept past a sensor on the base."""
        first = max(bisect(self.times, start_t), 1)
        steps = (self._rates(i) for i in range(first, len(self.times)) if self.times[i - 1] <= end_t)
        return max((abs(yaw) + math.degrees(math.hypot(*drive) / NEAREST_M) for yaw, *drive in steps), default=0.0)

    def seen_from_base(self, course: Course, t: float) -> Course:
        """A course in the room as the head must follow it: what the base turns, the head turns back."""
        if not self.poses:
            return course
        across, up = course.velocity_at(t)
        return Course(t, self.at(t).from_room(course.at(t)), (across - self._coasting(t)[0], up))

    def _rates(self, index: int) -> list[float]:
        """From the report before to this one."""
        dt = self.times[index] - self.times[index - 1]
        old, new = _numbers(self.poses[index - 1]), _numbers(self.poses[index])
        return [(after - before) / dt for before, after in zip(old, new, strict=True)]

    def _coasting(self, t: float) -> list[float]:
        """The slower of the last two steps, so that a single leap or a late report is not carried on."""
        last = len(self.times) - 1
        if last < 2 or t - self.times[-1] > COASTS_S or any(b - a > COASTS_S for a, b in pairwise(self.times[-3:])):
            return [0.0] * 4
        steps = zip(self._rates(last - 1), self._rates(last), strict=True)
        return [clamp(new, min(old, 0.0), max(old, 0.0)) for old, new in steps]


def _numbers(pose: BasePose) -> tuple[float, ...]:
    return pose.yaw_deg, *pose.position_m


class BaseAxes:
    """For those who tell people about directions: it listens to the run, and knows how the base now stands."""

    def __init__(self) -> None:
        self._history, self._now = BaseHistory(), 0.0

    def hear(self, message: object) -> None:
        if isinstance(message, BaseHistory):
            self._history, self._now = message, max(self._now, message.times[-1])
        elif self._history.poses:
            self._now = max(self._now, getattr(message, "t", 0.0))

    @property
    def pose(self) -> BasePose:
        return self._history.at(self._now)

    def turned(self, fields: dict[str, object]) -> dict[str, object]:
        """A topic's fields, with every azimuth in them, however deep, counted from the base."""
        return _turned(fields, self.pose.yaw_deg) if self._history.poses else fields


def _turned(fields: dict[str, object], yaw_deg: float) -> dict[str, object]:
    def turn(key: str, value: object) -> object:
        if isinstance(value, dict):
            return _turned(value, yaw_deg)
        if isinstance(value, list | tuple):
            return [turn(key, each) for each in value]
        if key.endswith("azimuth_deg") and isinstance(value, float | int):
            return round(wrap_deg(value - yaw_deg), 4)
        return value

    return {key: turn(key, value) for key, value in fields.items()}
