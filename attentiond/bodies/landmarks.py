"""Runs BlazePose (Bazarevsky et al. 2020) on the body below a face. The face stands in for its pose detector."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from attentiond.arrays import Array
from attentiond.geometry import View
from attentiond.models import ModelStore
from attentiond.networks import Crop, Network, Pyramid, cut, rescale, sigmoid

MODEL = "pose_landmark_full.tflite"
FEATURES, HEATMAPS, LANDMARKS, PRESENCE, METRIC_LANDMARKS = 300, 298, 337, 342, 339
"""Tensors of the model. Its segmentation head, which would add a third to the cost, is left out."""
INPUT_PX = 256
USED_ROWS = 192
"""The rest of the input holds only legs. Skipping it saves 22% of the time, and loses 1% of pointing gestures."""
HEATMAP_STRIDE_PX = 4
HEATMAP_REACH = 3
"""In cells: MediaPipe refines each landmark in the same 7x7 window."""
MIN_PEAK = 0.3

CROP_SIDE_M, CROP_DROP_M = 2.0, 0.65
"""The network expects the hips near the centre. A tighter crop loses outstretched hands."""


class ArmIndices(NamedTuple):
    shoulder: int
    elbow: int
    wrist: int
    little_finger: int
    index_finger: int
    hip: int


NOSE = 0
LEFT, RIGHT = ArmIndices(11, 13, 15, 17, 19, 23), ArmIndices(12, 14, 16, 18, 20, 24)
"""The person's own."""


@dataclass(frozen=True, slots=True, eq=False)
class Landmarks:
    """Each array has a row for each landmark. The network places them all, whether it can see them or not."""

    presence: float
    """That the crop holds a body."""
    pixels: Array
    """In the picture, or beyond its edge."""
    peaks: Array
    """The height of each heatmap there, from 0 to 1. It is low for a landmark that was only guessed."""
    metric_m: Array
    """The network's own idea of the pose: right, down and away from the camera, from between the hips."""


class Landmarker:
    def __init__(self, models: ModelStore) -> None:
        model = models.load(MODEL)
        trunk = cut(model, (FEATURES, HEATMAPS))
        self._trunk = Network(rescale(trunk, np.array((USED_ROWS / INPUT_PX, 1.0))))
        self._head = Network(cut(model, (LANDMARKS, PRESENCE, METRIC_LANDMARKS), (FEATURES,)))
        # The head needs a whole square. It is told that the skipped rows are black, as if beyond the picture's edge.
        black, _ = self._trunk(np.zeros((USED_ROWS, INPUT_PX, 3), np.float32))
        self._skipped = black[len(black) - black.shape[1] :]

    def fit(self, picture: Pyramid, crop: Crop) -> Landmarks:
        features, heatmaps = self._trunk(picture.tensor(crop, INPUT_PX)[:USED_ROWS])
        regressed, presence, metric = self._head(np.concatenate((features, self._skipped)))
        points = regressed.reshape(-1, 5)[: RIGHT.hip + 1, :2].astype(float)
        peaks = np.zeros(len(points))
        for index in (*LEFT, *RIGHT):
            points[index], peaks[index] = _refine(points[index], heatmaps[..., index])
        metric_m = metric.reshape(-1, 3)[: len(points)].astype(float)
        return Landmarks(presence.item(), crop.to_picture(points, INPUT_PX), peaks, metric_m)


def crop_below(face_m: Array, view: View) -> Crop:
    """The square that holds the body of somebody upright, turned so that the room's vertical runs down it."""
    # The way in which the face's pixel would move if the face sank.
    x, y = view.project(face_m) or (0.0, 0.0)
    sunk_x, sunk_y = view.project(face_m - (0.0, 0.0, 0.01)) or (x, y)
    roll, px_per_m = math.atan2(x - sunk_x, sunk_y - y), view.px_per_m(face_m)
    drop_px = CROP_DROP_M * px_per_m
    return Crop(x - drop_px * math.sin(roll), y + drop_px * math.cos(roll), CROP_SIDE_M * px_per_m, math.degrees(roll))


def _refine(point: Array, logits: Array) -> tuple[Array, float]:
    """Move a regressed point to the centre of its heatmap's mass nearby, which takes a quarter off its error."""
    column, row = (int(at // HEATMAP_STRIDE_PX) for at in point.tolist())
    if not (0 <= row < logits.shape[0] and 0 <= column < logits.shape[1]):
        return point, 0.0
    left, top = max(column - HEATMAP_REACH, 0), max(row - HEATMAP_REACH, 0)
    window = logits[top : row + HEATMAP_REACH + 1, left : column + HEATMAP_REACH + 1]
    peak = sigmoid(float(window.max()))
    if peak < MIN_PEAK:
        return point, peak
    mass = 1 + np.tanh(window / 2)
    x, y = mass.sum(axis=0) @ np.arange(mass.shape[1]), mass.sum(axis=1) @ np.arange(mass.shape[0])
    return HEATMAP_STRIDE_PX * (np.array((x, y)) / mass.sum() + (left, top)), peak
