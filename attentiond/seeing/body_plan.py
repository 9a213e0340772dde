"""Whose body is worth the costly network on this frame."""

import math
from collections.abc import Sequence

from attentiond.arrays import Array
from attentiond.cadence import Cadence
from attentiond.faces.tracker import TrackedFace
from attentiond.geometry import Box, View

PARTNER_HZ = 5.0
OTHERS_PERIOD_S = 0.5
"""Shared by everybody else who faces the robot, in turns."""
STILL_PERIOD_S = 1.2
SETTLES_S = 1.0
"""After an arm stops, readings go on for long enough to tell that it points."""
FACING_DEG = 40.0
REACH_FACES = 5.0
MOVING_PX = 6.0


class BodyPlan:
    def __init__(self) -> None:
        self._read_t: dict[int, float] = {}
        self._moved_t: dict[int, float] = {}
        self._other_t = -math.inf
        self._cadence = Cadence(PARTNER_HZ)

    def choose(
        self, t: float, view: View, faces: Sequence[TrackedFace], moving: Array | None, partner: int | None
    ) -> int | None:
        """At most one track a frame. None while the head's turn blurs the picture."""
        self._read_t = {track: then for track, then in self._read_t.items() if t - then < 10 * STILL_PERIOD_S}
        self._moved_t = {track: then for track, then in self._moved_t.items() if t - then < SETTLES_S}
        if moving is None:
            return None
        due = []
        for tracked in faces:
            face, track = tracked.face, tracked.track
            x, y = face.box.center
            reach = Box.around(x, y + face.box.h, 2 * REACH_FACES * face.box.w, 2 * REACH_FACES * face.box.h)
            if reach.scaled(moving.shape[1] / view.width).crop(moving).sum() > MOVING_PX:
                self._moved_t[track] = t
            waited_s = t - self._read_t.get(track, -math.inf)
            if track == partner:
                if self._cadence.take(t) if track in self._moved_t else waited_s >= STILL_PERIOD_S:
                    due.append((math.inf, track))
            elif (
                track in self._moved_t
                and t - self._other_t >= OTHERS_PERIOD_S
                and abs(face.head_yaw_deg or 0) < FACING_DEG
            ):
                due.append((min(waited_s, 1e3), track))
        if not due:
            return None
        _, track = max(due)
        self._read_t[track] = t
        if track != partner:
            self._other_t = t
        return track
