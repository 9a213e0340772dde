"""One face over time: where it should be in a new frame, however the camera has turned."""

import math

import numpy as np

from attentiond.arrays import Array
from attentiond.crops import Pyramid
from attentiond.faces.reader import Sighting
from attentiond.faces.template import Template
from attentiond.geometry import Box
from attentiond.view import View

VELOCITY_TIME_CONSTANT_S = 0.08
COAST_S = 0.35
"""How long an unseen face is taken to keep its velocity."""
EXPOSURE_S = 0.01
"""Typical of a webcam indoors."""
MOVING_FACES_PER_S = 0.7
DOUBT_S = 3.0
TEMPLATE_LIFE_S = 0.3
"""The networks read a face again after this long, however little it has changed."""


def carry(box: Box, then: View, now: View, shift: Array | float = 0.0) -> Box | None:
    """A box of an earlier view as it lies in this one, its ray having moved by `shift`. None behind the camera."""
    ray = then.ray(*box.center) + shift
    centre = now.project(now.position_m + ray)
    if centre is None:
        return None
    # Size goes with the inverse of depth, which changes as a face nears the edge of the picture.
    side = box.w * now.range_m(*centre, 1.0) / math.hypot(*ray.tolist()) / then.range_m(*box.center, 1.0)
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
        self._read_t = t
        self._template: Template | None = None

    @property
    def missing(self) -> bool:
        return self.tried_t > self.seen_t

    @property
    def moving(self) -> bool:
        return math.hypot(*self.velocity) * self.view.focal_px > MOVING_FACES_PER_S * self.sighting.face.box.w

    def expected(self, t: float, view: View) -> Sighting | None:
        """The last sighting, moved to where it should now be. None if that is outside the picture."""
        was = self.sighting.face.box
        box = carry(was, self.view, view, self.velocity * min(t - self.seen_t, COAST_S))
        if box is None or not view.shows(box.center, margin_px=-0.25 * box.w):
            return None
        return self.sighting.moved_to(box)

    def unchanged(self, t: float, picture: Pyramid, expected: Sighting) -> Sighting | None:
        """The last reading in its new place, if the face still looks just as it did then."""
        fresh = expected.meshed and not self.missing and t - self._read_t < TEMPLATE_LIFE_S
        box = self._template.find(picture, expected.face.box) if fresh and self._template else None
        return expected.moved_to(box) if box else None

    def memorise(self, t: float, picture: Pyramid, sighting: Sighting) -> None:
        """Keep the look of a face that the networks have just read."""
        self._read_t, self._template = t, Template(picture, sighting.face.box)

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
