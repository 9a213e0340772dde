"""Reads the upper body that belongs to one face."""

import math

from attentiond.arrays import Array, Image
from attentiond.bodies.arms import find_arms
from attentiond.bodies.body import Body
from attentiond.bodies.hands import read_hand
from attentiond.bodies.landmarks import LEFT, NOSE, RIGHT, Landmarker, Landmarks, crop_below
from attentiond.bodies.pointing import read_pointing
from attentiond.faces.face import Face
from attentiond.geometry import View
from attentiond.models import ModelStore

FACE_WIDTH_M = 0.16
"""Of a face's box. It gives the scale where no mesh was fitted."""
MIN_PRESENCE = 0.5
MAX_NOSE_OFFSET = 0.6
"""In widths of the face. A nose further from its centre is somebody else's."""
MAX_NECK_M = 0.32
"""From the face to the middle of the shoulders, which is 0.14 to 0.23 m on real and simulated people."""
YAW_SIGMA_DEG = 20.0


class BodyReader:
    """Synchronous and stateless, for one caller at a time."""

    def __init__(self, models: ModelStore) -> None:
        self._landmarker = Landmarker(models)

    def read(self, image: Image, view: View, face: Face) -> Body | None:
        """The body below a face whose box is in this image's pixels. None if none is there, or only somebody else's."""
        view = view.resized(image.shape[1], image.shape[0])
        landmarks = self._landmarker.fit(image, crop_below(_locate(face, view), view))
        return interpret(landmarks, view, face)


def interpret(landmarks: Landmarks, view: View, face: Face) -> Body | None:
    """What the network's landmarks say about the person with this face."""
    if not _belongs_to(landmarks, face) or not (arms := find_arms(landmarks, _locate(face, view), view)):
        return None
    rays = [pointing for arm in arms if (pointing := read_pointing(arm))]
    yaw_deg = _yaw_deg(landmarks) if len(arms) == 2 else None
    return Body(
        yaw_deg,
        None if yaw_deg is None else YAW_SIGMA_DEG,
        hands=tuple(hand for arm in arms if (hand := read_hand(arm))),
        pointing=max(rays, key=lambda ray: ray.confidence, default=None),
    )


def _metres_per_px(face: Face) -> float:
    return face.metres_per_px or FACE_WIDTH_M / face.box.w


def _locate(face: Face, view: View) -> Array:
    x, y = face.box.center
    ray_px = math.hypot(view.focal_px, x - view.width / 2, y - view.height / 2)
    return view.locate(x, y, _metres_per_px(face) * ray_px)


def _belongs_to(landmarks: Landmarks, face: Face) -> bool:
    neck = landmarks.pixels[[LEFT.shoulder, RIGHT.shoulder]].mean(axis=0)
    return (
        landmarks.presence > MIN_PRESENCE
        and math.dist(landmarks.pixels[NOSE], face.box.center) < MAX_NOSE_OFFSET * face.box.w
        and math.dist(neck, face.box.center) * _metres_per_px(face) < MAX_NECK_M
    )


def _yaw_deg(landmarks: Landmarks) -> float:
    right, _, away = (landmarks.metric_m[LEFT.shoulder] - landmarks.metric_m[RIGHT.shoulder]).tolist()
    return math.degrees(math.atan2(away, right))
