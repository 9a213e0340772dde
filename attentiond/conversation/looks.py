"""Whom somebody is turned to at one moment, from their eyes, their head and their shoulders."""

import math
from collections.abc import Sequence

from attentiond.conversation.floor import ROBOT, UNSEEN_LEFT, UNSEEN_RIGHT, Party
from attentiond.geometry import Direction, wrap_deg
from attentiond.messages.memories import Person

ASIDE_SIGMA_DEG, UP_SIGMA_DEG = 25.0, 11.0
"""Wider than the gaze's own error: a face in profile is hard to read, and the listener's distance is rough too."""
SHOULDERS_SIGMA_DEG = 70.0
"""People do talk over their shoulder, but less often."""
ELSEWHERE, AT_A_THING, AT_SOMEBODY_UNSEEN = 0.08, 0.5, 0.1
"""Beside 1 for a look straight at a known person."""
SIDEWAYS_DEG = 30.0


def looks_of(person: Person, people: Sequence[Person]) -> dict[Party, float] | None:
    """The chance for each party. The rest is that of a thing, or of nothing. None if the gaze cannot be read."""
    attention = person.attention
    if attention.gaze is None or attention.contact is None:
        return None
    gaze, face_m = Direction.of(attention.gaze.direction), person.face_m
    to_robot_deg = Direction.of(-face_m).azimuth_deg
    weights = {}
    for other in people:
        if other.id != person.id:
            to_them = Direction.of(other.face_m - face_m)
            misfit = (wrap_deg(gaze.azimuth_deg - to_them.azimuth_deg) / ASIDE_SIGMA_DEG) ** 2
            misfit += ((gaze.elevation_deg - to_them.elevation_deg) / UP_SIGMA_DEG) ** 2
            if attention.body_yaw_deg is not None:
                turn_deg = wrap_deg(to_robot_deg + attention.body_yaw_deg - to_them.azimuth_deg)
                misfit += (turn_deg / SHOULDERS_SIGMA_DEG) ** 2
            weights[other.id] = math.exp(-misfit / 2)
    # Somebody who faces the robot and turns anticlockwise looks toward the right of its picture.
    aside_deg = wrap_deg(gaze.azimuth_deg - to_robot_deg)
    level = math.exp(-((gaze.elevation_deg / UP_SIGMA_DEG) ** 2) / 2)
    sideways = min((aside_deg / SIDEWAYS_DEG) ** 2, 1.0)
    weights[UNSEEN_RIGHT if aside_deg > 0 else UNSEEN_LEFT] = AT_SOMEBODY_UNSEEN * level * sideways
    seen = attention.looking_at
    thing = AT_A_THING * seen.confidence if seen and seen.kind in ("object", "place") else 0.0
    share = (1 - attention.contact) / (sum(weights.values()) + thing + ELSEWHERE)
    return {ROBOT: attention.contact, **{party: share * weight for party, weight in weights.items()}}
