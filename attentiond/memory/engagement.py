"""How taken up a person is with the robot."""

import math

from attentiond.faces.face import Face
from attentiond.messages.memories import Engagement

WARMS_S, COOLS_S = 1.0, 4.0
INTERESTED_ABOVE, ENGAGED_ABOVE, STAYS_ENGAGED_ABOVE = 0.2, 0.6, 0.3
SOCIAL_DISTANCE_M = 4.5
"""A little beyond the 3.7 m at which Hall's social zone ends."""
WALKING_M_S = 0.45
FACING_DEG = 15.0
LEAVING_S = 3.0


def attends(eye_contact: bool | None, face: Face) -> float:
    """The chance that somebody looks at the robot. Where the eyes cannot be read, the head is all there is."""
    if eye_contact is not None:
        return float(eye_contact)
    if face.head_yaw_deg is None:
        return 0.0
    return 0.8 * math.exp(-((math.hypot(face.head_yaw_deg, face.head_pitch_deg or 0.0) / FACING_DEG) ** 4))


class EngagementFilter:
    def __init__(self) -> None:
        self.level = 0.0
        self.state = Engagement.PASSING_BY
        self._leaving_s = 0.0

    def update(self, dt: float, attention: float, distance_m: float, speed_m_s: float) -> None:
        self.level += (attention - self.level) * -math.expm1(-dt / (WARMS_S if attention > self.level else COOLS_S))
        engaged = self.state is Engagement.ENGAGED
        walking, near = speed_m_s > WALKING_M_S, distance_m < SOCIAL_DISTANCE_M + 0.5 * engaged
        if engaged and (self.level < STAYS_ENGAGED_ABOVE or not near or (walking and attention < 0.5)):
            self.state, self._leaving_s, self.level = (
                Engagement.LEAVING,
                LEAVING_S,
                min(self.level, STAYS_ENGAGED_ABOVE),
            )
        elif engaged or (self.level > ENGAGED_ABOVE and near and not walking):
            self.state = Engagement.ENGAGED
        elif self.state is Engagement.LEAVING and self._leaving_s > 0:
            self._leaving_s -= dt
        else:
            self.state = Engagement.INTERESTED if self.level > INTERESTED_ABOVE else Engagement.PASSING_BY
