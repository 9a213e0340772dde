"""One face over time: where it should be in a new frame, however the camera has turned."""

import math
from dataclasses import replace

import numpy as np

from attentiond.arrays import Array
from attentiond.faces.reader import Sighting
from attentiond.geometry import Box, View

VELOCITY_TIME_CONSTANT_S = 0.08
COAST_S = 0.35
"""How long an unseen face is taken to keep its velocity."""
EXPOSURE_S = 0.01
"""Typical of a webcam indoors."""
MOVING_FACES_PER_S = 0.7
DOUBT_S = 3.0


def carry(box: Box, then: View, now: View, shift: Array | float = 0.0) -> Box | None:
    """A box of an earlier view as it lies in this one, its ray having moved by `shift`. None behind the camera."""
    ray = then.ray(*box.center)
    centre = now.project(now.position_m + ray + shift)
    if centre is None:
        return None
    # Size goes with the inverse of depth, which changes as a face nears the edge of the picture.
    nearer = float(ray @ then.rotation[:, 0] / ((ray + shift) @ now.rotation[:, 0]))
    side = box.w * nearer * now.focal_px / then.focal_px
    return Box.around(*centre, side, side)


def blur(box: Box, view: View, before: View, dt: float, velocity: Array | float = 0.0) -> float:
    """How far a face slid across the picture while it was exposed, in its own widths. Pursuit keeps it sharp."""
    was = carry(box, view, before.resized(view.width, view.height), -velocity * dt)
    return math.dist(box.center, was.center) / box.w * EXPOSURE_S / dt if was and dt > 0 else 0.0


class Track:
    """Holds the last sighting as it was measured. Only the velocity is smoothed, so the box has no lag."""

    def __init__(self, number: int, t: float, view: View, sighting: Sighting) -> None:
        self.number = number
        self.seen_t = self.tried_t = self.sure_t = t
        self.view, self.sighting = view, sighting
        self.velocity: Array = np.zeros(3)
        """Of the unit ray to the face, in base axes, per second."""

    @property
    def missing(self) -> bool:
        return self.tried_t > self.seen_t

    @property
    def moving(self) -> bool:
        return math.hypot(*self.velocity) * self.view.focal_px > MOVING_FACES_PER_S * self.sighting.face.box.w

    def expected(self, t: float, view: View) -> Sighting | None:
        """The last sighting, moved to where it should now be. None if that is outside the picture."""
        face, crop = self.sighting.face, self.sighting.crop
        box = carry(face.box, self.view, view, self.velocity * min(t - self.seen_t, COAST_S))
        if box is None or not view.shows(box.center, margin_px=-0.25 * face.box.w):
            return None
        (was_x, was_y), (x, y), scale = face.box.center, box.center, box.w / face.box.w
        crop = crop._replace(x=x + (crop.x - was_x) * scale, y=y + (crop.y - was_y) * scale, side=crop.side * scale)
        return Sighting(replace(face, box=box), crop, self.sighting.meshed and not self.missing, self.sighting.sure)

    def believes(self, t: float, sighting: Sighting) -> bool:
        """A doubtful sighting carries a track through profile, but not on round to the back of the head for good."""
        return sighting.sure or t - self.sure_t < DOUBT_S

    def saw(self, t: float, view: View, sighting: Sighting) -> None:
        if (dt := t - self.seen_t) > 0:
            step = view.ray(*sighting.face.box.center) - self.view.ray(*self.sighting.face.box.center)
            self.velocity += (step / dt - self.velocity) * -math.expm1(-dt / VELOCITY_TIME_CONSTANT_S)
        if sighting.sure:
            self.sure_t = t
        self.seen_t = self.tried_t = t
        self.view, self.sighting = view, sighting
