"""Runs BlazePose (Bazarevsky et al. 2020) on the body below a face. The face stands in for its pose detector."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import cv2
import numpy as np

from attentiond.arrays import Array, kernel
from attentiond.crops import Crop, Pyramid
from attentiond.geometry import Box, clamp
from attentiond.models import ModelStore
from attentiond.networks import Network, cut, rescale
from attentiond.view import View

MODEL = "pose_landmark_full.tflite"
FEATURES, HEATMAPS, LANDMARKS, PRESENCE, METRIC_LANDMARKS = 300, 298, 337, 342, 339
"""Tensors of the model. Its segmentation head, which would add a third to the cost, is left out."""
EARLY, EARLY_STRIDE_PX = 226, 8
"""Up to here are two fifths of the work, and each cell sees only what is near it. So the black beyond the picture's
edge need not be computed. Later layers go by their distance from the input's edge, and need all of it."""
LEVELS, LEVELS_SUM = (219, 229, 254, 273), 279
"""The heatmaps are a linear function of these, finest first, each enlarged and added to the one before."""
INPUT_PX = 256
BLOCK_PX = 16
"""The part that is computed grows in such steps, since each change of its size has a cost."""
USED_ROWS = 192
"""The rest of the input holds only legs. Skipping it saves 22% of the time, and loses 1% of pointing gestures."""
HEATMAP_STRIDE_PX = 4
HEATMAP_REACH = 3
"""In cells: MediaPipe refines each landmark in the same 7x7 window."""
MIN_PEAK = 0.3

CROP_SIDE_M, CROP_DROP_M = 2.0, 0.65
"""The network expects the hips near the centre. A tighter crop loses outstretched hands."""
NARROW_M, TUCKED_IN_M = 0.5, 0.4
"""From the body's axis. Arms within the second are read as well with nothing beyond the first."""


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
JOINTS = [*LEFT, *RIGHT]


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
    tucked_in: bool


class Landmarker:
    def __init__(self, models: ModelStore) -> None:
        model = models.load(MODEL)
        used = np.array((USED_ROWS / INPUT_PX, 1))
        self._early = Network(rescale(cut(model, (EARLY, LEVELS[0])), used))
        self._late = Network(rescale(cut(model, (FEATURES, *LEVELS[1:]), (EARLY,)), used))
        self._head = Network(cut(model, (LANDMARKS, PRESENCE, METRIC_LANDMARKS), (FEATURES,)))
        self._weights, self._bias = _heatmap_weights(model)
        early, finest = self._early.see(np.zeros((USED_ROWS, INPUT_PX, 3), np.uint8))
        self._black = early, finest @ self._weights
        # The head needs a whole square. It is told that the skipped rows are black, as if beyond the picture's edge.
        features = self._late(early)[0]
        self._skipped = features[len(features) - features.shape[1] :]
        _refine(np.zeros((1, 2)), self._black[1][..., :1].copy())

    def fit(self, picture: Pyramid, crop: Crop, narrow: bool = False) -> Landmarks:
        """With `narrow`, all that lies further than `NARROW_M` to either side is taken for black."""
        shown = _shown(picture, crop, narrow)
        early, finest = (black.copy() for black in self._black)
        part, finest_part = self._early.see(picture.sample(crop, INPUT_PX, part=shown))
        shown.scaled(1 / EARLY_STRIDE_PX).crop(early)[:] = part
        shown.scaled(1 / HEATMAP_STRIDE_PX).crop(finest)[:] = self._joints_in(finest_part)
        features, *levels = self._late(early)
        regressed, presence, metric = self._head(np.concatenate((features, self._skipped)))

        heatmaps = self._joints_in(levels[-1]) + self._bias
        for finer in (*map(self._joints_in, levels[-2::-1]), finest):
            heatmaps = cv2.resize(heatmaps, finer.shape[1::-1]) + finer
        points = regressed.reshape(-1, 5)[: RIGHT.hip + 1, :2].astype(float)
        peaks = np.zeros(len(points))
        points[JOINTS], peaks[JOINTS] = _refine(points[JOINTS], heatmaps)
        metric_m = metric.reshape(-1, 3)[: len(points)].astype(float)
        tucked_in = bool(np.abs(points[JOINTS, 0] / INPUT_PX - 0.5).max() * CROP_SIDE_M < TUCKED_IN_M)
        return Landmarks(presence.item(), crop.to_picture(points, INPUT_PX), peaks, metric_m, tucked_in)

    def _joints_in(self, level: Array) -> Array:
        return (level.reshape(-1, level.shape[2]) @ self._weights).reshape(*level.shape[:2], -1)


def _heatmap_weights(model: bytes) -> tuple[Array, Array]:
    """The last layer's, for the joints that are used. It shows them when it is given one channel at a time."""
    last = Network(cut(model, (HEATMAPS,), (LEVELS_SUM,)))
    probe = np.zeros(last.shape, np.float32)
    channels = probe.shape[2]
    probe[0, :channels] = np.eye(channels)
    answers = last(probe)[0][..., JOINTS]
    return answers[0, :channels] - answers[1, 0], answers[1, 0].copy()


def _shown(picture: Pyramid, crop: Crop, narrow: bool) -> Box:
    """The blocks of the input that hold any of the picture."""
    corners = np.array(((0, 0), (picture.width, 0), (0, picture.height), (picture.width, picture.height)))
    across, down = (crop.from_picture(corners, INPUT_PX).T / BLOCK_PX).tolist()
    columns, rows = INPUT_PX // BLOCK_PX, USED_ROWS // BLOCK_PX
    margin = round(columns * (0.5 - NARROW_M / CROP_SIDE_M)) if narrow else 0
    left, top = math.floor(clamp(min(across), margin, columns - margin - 1)), math.floor(clamp(min(down), 0, rows - 1))
    right, bottom = (
        math.ceil(clamp(max(across), left + 1, columns - margin)),
        math.ceil(clamp(max(down), top + 1, rows)),
    )
    return Box(left, top, right - left, bottom - top).scaled(BLOCK_PX)


def crop_below(face_m: Array, view: View) -> Crop:
    """The square that holds the body of somebody upright, turned so that the room's vertical runs down it."""
    # The way in which the face's pixel would move if the face sank.
    x, y = view.project(face_m) or (0.0, 0.0)
    sunk_x, sunk_y = view.project(face_m - (0.0, 0.0, 0.01)) or (x, y)
    roll, px_per_m = math.atan2(x - sunk_x, sunk_y - y), view.px_per_m(face_m)
    drop_px = CROP_DROP_M * px_per_m
    return Crop(x - drop_px * math.sin(roll), y + drop_px * math.cos(roll), CROP_SIDE_M * px_per_m, math.degrees(roll))


@kernel
def _refine(points: Array, logits: Array) -> tuple[Array, Array]:
    """Move each regressed point to the centre of its heatmap's mass nearby, which takes a quarter off its error.

    Returns the points, and the height of each peak.
    """
    refined, peaks = points.copy(), np.zeros(len(points))
    for joint in range(len(points)):
        column, row = int(points[joint, 0] // HEATMAP_STRIDE_PX), int(points[joint, 1] // HEATMAP_STRIDE_PX)
        if not (0 <= row < logits.shape[0] and 0 <= column < logits.shape[1]):
            continue
        mass = x = y = 0.0
        for v in range(max(row - HEATMAP_REACH, 0), min(row + HEATMAP_REACH + 1, logits.shape[0])):
            for u in range(max(column - HEATMAP_REACH, 0), min(column + HEATMAP_REACH + 1, logits.shape[1])):
                heat = 0.5 + 0.5 * math.tanh(logits[v, u, joint] / 2)
                mass, x, y, peaks[joint] = mass + heat, x + heat * u, y + heat * v, max(peaks[joint], heat)
        if peaks[joint] >= MIN_PEAK:
            refined[joint, 0], refined[joint, 1] = HEATMAP_STRIDE_PX * x / mass, HEATMAP_STRIDE_PX * y / mass
    return refined, peaks
