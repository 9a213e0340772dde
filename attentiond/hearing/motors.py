"""When the robot's own motors can be heard, and how hard they work."""

import math

from attentiond.base import BaseHistory
from attentiond.devices import Audio
from attentiond.messages.movements import HeadHistory

HUMS_S = 0.1
"""The motors are heard this long before and after the readings show them turning."""
TURNING_DEG_S = 6.0
"""Under this, a measured speed is one tick of an encoder at rest."""
DRIVEN_DEG_S = 1.0
CREEPS_S = 0.7
"""After a turn the motors settle, by less than the encoders can tell."""


class Motors:
    def __init__(self) -> None:
        self.head = HeadHistory()
        self.base = BaseHistory()
        self.commanded_deg_s = 0.0
        """Motors are heard as soon as they are driven, which is before the head has measurably moved."""
        self.turned_t = -math.inf

    def speed_deg_s(self, audio: Audio) -> float:
        """During one block. Call it for each in turn."""
        span = audio.t - HUMS_S, audio.end_t + HUMS_S
        measured_deg_s = self.head.top_speed_deg_s(*span)
        if self.base.poses:
            measured_deg_s = max(measured_deg_s, self.base.top_speed_deg_s(*span))
        if measured_deg_s > TURNING_DEG_S or self.commanded_deg_s > DRIVEN_DEG_S:
            self.turned_t = audio.end_t
        if audio.t - self.turned_t > CREEPS_S:
            return measured_deg_s
        return max(measured_deg_s, self.commanded_deg_s, TURNING_DEG_S)
