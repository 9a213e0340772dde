"""Where a raised hand is whenever its owner's face is read.

The body is read five times a second at most, which would make a fast wave look like a slow one. So the body says
roughly where the hand is and whether it moves at all, and the motion around that place says the rest.
"""

import math
from collections import deque

import cv2
import numpy as np

from attentiond.arrays import Array
from attentiond.geometry import Box
from attentiond.messages.percepts import PersonSighting
from attentiond.view import View

REMEMBERED_S = 1.5
"""Longer than the time between two readings of a body that keeps still."""
SWEEP_M = 0.5, 0.4
"""The width and height of the space that a hand swings in."""
STEADY_M = 0.04
"""A hand whose readings lie within this is still, and any motion around it is something else's."""
MOVING_PX = 1.0
TURNING_DEG_S = 4.0
"""While the camera turns faster, too little of a hand's motion shows to place it by, and the body alone does."""
RESTS_S = 0.3
"""The pause at the end of a nod is no rest."""
STRAY = 1.5
"""Motion this many times further from the middle than any reading is not the hand's."""
OFFSET_SHARE = 0.1


class HandFollower:
    """Places are in metres from the face: to the right in the picture, and up."""

    def __init__(self) -> None:
        self._readings: deque[tuple[float, complex]] = deque()
        self._before: tuple[float, View] | None = None
        self._place_m: complex | None = None
        self._turned_t = -math.inf
        self._offset_m = 0j
        """From the palm to the centre of the motion, which takes in the forearm."""

    def follow(
        self, t: float, view: View, sighting: PersonSighting, moving: Array | None, moved_from_t: float
    ) -> tuple[float, complex] | None:
        """A time and the hand's place then. None with no hand raised, or if this frame does not tell.

        `moving` is the change since the frame at `moved_from_t`.
        """
        (before_t, view_before), self._before = self._before or (t, view), (t, view)
        face, metres_per_px = sighting.face.box, sighting.face.metres_per_px
        if metres_per_px is None:
            return None
        self._read(t, view, sighting, metres_per_px)
        if not self._readings:
            self._place_m = None
            return None
        middle_m = sum(place_m for _, place_m in self._readings) / len(self._readings)
        reach_m = max(abs(place_m - middle_m) for _, place_m in self._readings)
        if reach_m < STEADY_M / 2:
            self._place_m = self._place_m or middle_m
            return t, self._place_m
        if view.turn_from(view_before) > TURNING_DEG_S * (t - before_t):
            self._turned_t = t
        if moving is not None and t - self._turned_t > RESTS_S:
            scale = moving.shape[1] / view.width
            found_m = _motion_around(middle_m, face.scaled(scale), metres_per_px / scale, moving)
            if found_m is None:
                return (t, self._place_m) if self._place_m else None
            if abs(found_m - middle_m) < STRAY * reach_m + STEADY_M:
                self._offset_m += OFFSET_SHARE * (found_m - middle_m - self._offset_m)
                self._place_m = found_m - self._offset_m
                # A difference of two frames shows the hand in both, and so where it was halfway between them.
                return (t + moved_from_t) / 2, self._place_m
        if self._readings[-1][0] != t:
            return None
        self._place_m = self._readings[-1][1]
        return self._readings[-1]

    def _read(self, t: float, view: View, sighting: PersonSighting, metres_per_px: float) -> None:
        raised = [hand.center_m for hand in sighting.body.hands if hand.raised] if sighting.body else []
        pixels = filter(None, (view.project(np.array(center_m)) for center_m in raised))
        face_x, face_y = sighting.face.box.center
        if places_m := [complex(x - face_x, face_y - y) * metres_per_px for x, y in pixels]:
            self._readings.append((t, min(places_m, key=self._strangeness)))
        while self._readings and t - self._readings[0][0] > REMEMBERED_S:
            self._readings.popleft()

    def _strangeness(self, place_m: complex) -> float:
        """Of two raised hands, keep to the one that is being followed, or else take the higher."""
        return abs(place_m - self._readings[-1][1]) if self._readings else -place_m.imag


def _motion_around(middle_m: complex, face: Box, metres_per_px: float, moving: Array) -> complex | None:
    """The centre of what moves near a place, leaving out the face. Pixels are those of the motion map."""
    face_x, face_y = face.center
    middle_px, size_px = middle_m / metres_per_px, np.divide(SWEEP_M, metres_per_px)
    sweep = Box.around(face_x + middle_px.real, face_y - middle_px.imag, *size_px)
    patch = sweep.crop(moving).copy()
    if not patch.size:
        return None
    left, top = max(math.floor(sweep.x), 0), max(math.floor(sweep.y), 0)
    Box.around(face_x - left, face_y - top, 1.2 * face.w, 1.6 * face.h).crop(patch)[:] = 0
    moments = cv2.moments(patch)
    if moments["m00"] < MOVING_PX:
        return None
    x, y = left + moments["m10"] / moments["m00"] + 0.5, top + moments["m01"] / moments["m00"] + 0.5
    return complex(x - face_x, face_y - y) * metres_per_px
