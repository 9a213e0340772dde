"""Looks for an outstretched index finger, with MediaPipe's hand network. The arm stands in for its palm detector."""

import math
from typing import NamedTuple

import cv2
import numpy as np

from attentiond.arrays import Array
from attentiond.bodies.arms import Arm
from attentiond.crops import Crop, Pyramid
from attentiond.models import ModelStore
from attentiond.networks import Network, cut, sigmoid
from attentiond.ray import unit
from attentiond.view import View

MODEL = "hand_landmark_lite.tflite"
OUTPUTS = (167, 166)
"""Landmarks and presence."""
INPUT_PX = 224
WRIST, INDEX_TIP, OTHER_TIPS = 0, 8, [12, 16, 20]

CROP_SIDE_M, CROP_AHEAD_M = 0.27, 0.075
"""Ahead of the wrist. The network finds far fewer simulated hands in a crop that is a third wider."""
NEARER_M = 0.15
"""Than its shoulder, for a typical hand."""
MIN_PRESENCE, PRESENCE_SOFTNESS = 0.35, 0.08
MAX_CURL, CURL_SOFTNESS = 0.72, 0.04
"""How far the other fingertips reach, as a share of the index finger: 0.45 when pointing, 0.95 for an open hand."""


class Finger(NamedTuple):
    confidence: float
    """That the index finger is stretched out, and the others are curled."""
    tip_ray: Array
    """From the camera."""


class FingerReader:
    def __init__(self, models: ModelStore) -> None:
        self._network = Network(cut(models.load(MODEL), OUTPUTS))

    def read(self, picture: Pyramid, view: View, arm: Arm) -> Finger | None:
        """None if the hand is out of sight."""
        if not arm.wrist.seen:
            return None
        crop = _crop_of(arm, view)
        landmarks, presence = self._network.see(picture.sample(crop, INPUT_PX, cv2.BORDER_REPLICATE))
        pixels = crop.to_picture(landmarks.reshape(-1, 3)[:, :2], INPUT_PX)
        reaches_px = np.linalg.norm(pixels - pixels[WRIST], axis=1)
        curl = reaches_px[OTHER_TIPS].mean() / max(reaches_px[INDEX_TIP], 1.0)
        present = sigmoid((presence.item() - MIN_PRESENCE) / PRESENCE_SOFTNESS)
        return Finger(present * sigmoid((MAX_CURL - curl) / CURL_SOFTNESS), view.ray(*pixels[INDEX_TIP].tolist()))


def _crop_of(arm: Arm, view: View) -> Crop:
    """Turned so that the fingers point up, as the network expects."""
    elbow, wrist, palm = (
        np.array(view.project(view.position_m + each.ray)) for each in (arm.elbow, arm.wrist, arm.palm)
    )
    ahead = unit(unit(wrist - elbow) + unit(palm - wrist))
    px_per_m = view.px_per_m(arm.shoulder.locate(arm.wrist.ray, NEARER_M))
    x, y = (wrist + ahead * CROP_AHEAD_M * px_per_m).tolist()
    return Crop(x, y, CROP_SIDE_M * px_per_m, math.degrees(math.atan2(ahead[0], -ahead[1])))
