"""From a face in the picture to a person in the room: how far away, and in what clothes."""

import cv2

from attentiond.bodies.body import Body
from attentiond.color import Color
from attentiond.faces.tracker import TrackedFace
from attentiond.geometry import Box
from attentiond.messages.percepts import PersonSighting
from attentiond.seeing.retina import Retina
from attentiond.view import View

CHEST_BELOW_FACE = 2.0
"""In heights of the face's box."""


def sight(tracked: TrackedFace, retina: Retina, view: View, stirred: bool | None, body: Body | None) -> PersonSighting:
    face = tracked.face
    x, y = face.box.center
    distance_m = face.metres_per_px and view.range_m(x, y, face.metres_per_px)
    chest = Box.around(x, y + CHEST_BELOW_FACE * face.box.h, 1.5 * face.box.w, face.box.h)
    return PersonSighting(
        tracked.track, face, distance_m, _color(face.box.grown(0.4), retina), _color(chest, retina), stirred, body
    )


def _color(box: Box, retina: Retina) -> Color | None:
    pixels = box.scaled(retina.medium_share).crop(retina.medium)
    return Color.from_rgb(*(round(level) for level in cv2.mean(pixels)[2::-1])) if pixels.size else None
