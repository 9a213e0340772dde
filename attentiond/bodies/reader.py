"""Reads the upper body that belongs to one face."""

import math

from attentiond.arrays import Image
from attentiond.bodies.arms import find_arms
from attentiond.bodies.body import Body
from attentiond.bodies.fingers import FingerReader
from attentiond.bodies.hands import read_hand
from attentiond.bodies.landmarks import LEFT, NOSE, RIGHT, Landmarker, Landmarks, crop_below
from attentiond.bodies.pointing import MIN_PROMISE, promise, read_pointing
from attentiond.crops import Pyramid
from attentiond.faces.face import Face
from attentiond.faces.reader import FACE_WIDTH_M
from attentiond.models import ModelStore
from attentiond.networks import load
from attentiond.view import View

MIN_PRESENCE = 0.5
MAX_NOSE_OFFSET = 0.6
"""In widths of the face. A nose further from its centre is somebody else's."""
MAX_NECK_M = 0.32
"""From the face to the middle of the shoulders, which is 0.14 to 0.23 m on real and simulated people who stand."""
YAW_SIGMA_DEG = 31.0
"""On simulated people turned by up to 70°, whose turns the network mostly understates."""


class BodyReader:
    """Synchronous and stateless, for one caller at a time."""

    def __init__(self, models: ModelStore) -> None:
        self._landmarker, self._fingers = load(Landmarker, models), load(FingerReader, models)

    def read(self, image: Image, view: View, face: Face, narrow: bool = False) -> Body | None:
        """The body below a face, whose box is in this image's pixels. None if there is none, or only another's.

        `narrow` saves time, where the arms are known to be close to the body.
        """
        picture = Pyramid(image)
        view = view.resized(picture.width, picture.height)
        face_m = view.locate(*face.box.center, view.range_m(*face.box.center, _metres_per_px(face)))
        landmarks = self._landmarker.fit(picture, crop_below(face_m, view), narrow)
        if not _belongs_to(landmarks, face) or not (arms := find_arms(landmarks, face_m, view)):
            return None
        # The hand network costs half as much again, so it sees one hand at most, and only one that may be pointing.
        promised, arm = max(((promise(arm), arm) for arm in arms), key=lambda pair: pair[0])
        pointing = read_pointing(arm, self._fingers.read(picture, view, arm)) if promised > MIN_PROMISE else None
        yaw_deg, yaw_sigma_deg = (_yaw_deg(landmarks), YAW_SIGMA_DEG) if len(arms) == 2 else (None, None)
        return Body(yaw_deg, yaw_sigma_deg, tuple(filter(None, map(read_hand, arms))), pointing, landmarks.tucked_in)


def _metres_per_px(face: Face) -> float:
    return face.metres_per_px or FACE_WIDTH_M / face.box.w


def _belongs_to(landmarks: Landmarks, face: Face) -> bool:
    neck = (landmarks.pixels[LEFT.shoulder] + landmarks.pixels[RIGHT.shoulder]) / 2
    return (
        landmarks.presence > MIN_PRESENCE
        and math.dist(landmarks.pixels[NOSE], face.box.center) < MAX_NOSE_OFFSET * face.box.w
        and math.dist(neck, face.box.center) * _metres_per_px(face) < MAX_NECK_M
    )


def _yaw_deg(landmarks: Landmarks) -> float:
    right, _, away = (landmarks.metric_m[LEFT.shoulder] - landmarks.metric_m[RIGHT.shoulder]).tolist()
    return math.degrees(math.atan2(away, right))
