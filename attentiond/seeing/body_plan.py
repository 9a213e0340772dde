"""Whose body is worth the costly network on this frame, and how much of it."""

import math
from collections.abc import Sequence

from attentiond.arrays import Array
from attentiond.bodies.body import Body
from attentiond.bodies.landmarks import NARROW_M
from attentiond.cadence import Cadence
from attentiond.effort import FULL
from attentiond.faces.reader import FACE_WIDTH_M
from attentiond.faces.tracker import TrackedFace
from attentiond.geometry import Box
from attentiond.view import View

STILL_PERIOD_S = 1.2
SETTLES_S = 1.0
"""After an arm stops, readings go on for long enough to tell that it points."""
FACING_DEG = 40.0
REACH_FACES = 5.0
MOVING_PX = 6.0
BESIDE_M, RESTING_DEG, TUCKED_FOR_S = 0.2, 1.0, 0.5


class BodyPlan:
    def __init__(self) -> None:
        self._read_t: dict[int, float] = {}
        self._moved_t: dict[int, float] = {}
        self._other_t = -math.inf
        self._cadence = Cadence()
        self.effort = FULL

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
                if self._cadence.take(t, self.effort.body_hz) if track in self._moved_t else waited_s >= STILL_PERIOD_S:
                    due.append((math.inf, track))
            elif (
                track in self._moved_t
                and t - self._other_t >= 1 / self.effort.others_bodies_hz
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


class TuckedArms:
    """Knows whose arms are still close to their body, so that the network need not look far to their sides."""

    def __init__(self) -> None:
        self._known: tuple[float, int, View, Box] | None = None

    def read(self, t: float, view: View, tracked: TrackedFace, body: Body) -> None:
        self._known = (t, tracked.track, view, tracked.face.box) if body.tucked_in else None

    def watch(self, view: View, moving: Array | None) -> None:
        """Any motion out to their side may be an arm. So may any at all that a turn of the camera hides."""
        if self._known is None:
            return
        _, _, then, face = self._known
        if moving is None or view.turn_from(then) > RESTING_DEG:
            self._known = None
            return
        face = face.scaled(moving.shape[1] / view.width)
        (x, y), px_per_m = face.center, face.w / FACE_WIDTH_M
        for side in (-1, 1):
            beside = Box.around(x + side * (NARROW_M + BESIDE_M / 4) * px_per_m, y, BESIDE_M * px_per_m, 2 * px_per_m)
            if beside.crop(moving).sum() > MOVING_PX:
                self._known = None

    def are_tucked_in(self, t: float, track: int) -> bool:
        return self._known is not None and self._known[1] == track and t - self._known[0] < TUCKED_FOR_S
