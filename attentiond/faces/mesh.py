"""The attention mesh (Grishchenko et al. 2020): 468 points on a face in 3D, then a closer look at each eye.

The model joins its two stages with custom operators that LiteRT lacks. It is cut there, and `Mesher.eyes` redoes
them after MediaPipe's own (landmarks_to_transform_matrix, transform_tensor_bilinear and transform_landmarks).
"""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from attentiond.arrays import Array
from attentiond.crops import Crop, Pyramid
from attentiond.geometry import Box
from attentiond.models import ModelStore
from attentiond.networks import Network, cut

MODEL = "face_landmark_with_attention.tflite"
FACE_TENSORS = (186, 35, 710)
"""The points, the feature map that the eyes are cut from, and the logit that a face is there."""
EYE_INPUT_TENSORS = (200, 201)
EYE_TENSORS = (687, 690, 693, 696)
"""The outline and the iris of each eye."""
POINTS = 468
MESH_PX = 192
FEATURE_CELL_PX = 4
EYE_CELLS = 16
MARGIN = 1.5
"""The side of a crop, relative to what it is about, for the face and for each eye."""

# Points by MediaPipe's numbering. Right and left are the person's own.
EYE_CORNERS = ((33, 133), (362, 263))
EYE_SURROUNDS = (
    np.array((35, 124, 46, 53, 52, 65, 143, 111, 117, 118, 119, 120, 121, 128, 245,
              156, 70, 63, 105, 66, 107, 55, 193)),
    np.array((265, 353, 276, 283, 282, 295, 372, 340, 346, 347, 348, 349, 350, 357, 465,
              383, 300, 293, 334, 296, 336, 285, 417)),
)  # fmt: skip
"""The outermost rings of points around each eye."""
RIGHT_SIDE = np.array((33, 133, 127, 234, 93, 116, 50, 70, 105, 54, 103, 129))
LEFT_SIDE = np.array((263, 362, 356, 454, 323, 345, 280, 300, 334, 284, 332, 358))
"""Mirror images of each other, on bone, where talking and smiling move them least."""
FOREHEAD = np.array((10, 109, 338, 151, 67, 297))
UPPER_JAW = np.array((2, 164, 98, 327, 205, 425))
UPPER_LIP, LOWER_LIP = np.array((0, 13)), np.array((17, 14))
"""The middle of each lip's outer and inner edge."""
SIZE_PER_SPAN = 1.62
"""Scales the spans between those points to the side of the detector's box."""


def _mean_of(group: Array) -> Array:
    return np.bincount(group, minlength=POINTS) / len(group)


_SUMMARY = np.array(
    (_mean_of(np.arange(POINTS)), _mean_of(LEFT_SIDE) - _mean_of(RIGHT_SIDE), _mean_of(UPPER_JAW) - _mean_of(FOREHEAD))
)
"""Takes the points to their centre, their span across the face and their span down it."""


@dataclass(frozen=True, slots=True, eq=False)
class Mesh:
    points: Array
    """468 by 3, in the picture's pixels: x right, y down, z away from the camera."""
    axes: Array
    """Rows: unit vectors from ear to ear (image right, on a frontal face), down the face, and out of it."""
    box: Box
    logit: float
    crop: Crop
    next_crop: Crop
    """Frames this face as the network was trained to see it."""
    features: Array

    @property
    def size_px(self) -> float:
        """The width of the face, were it to turn to the camera."""
        return self.box.w

    @property
    def mouth(self) -> float:
        gap = (self.points[LOWER_LIP] - self.points[UPPER_LIP]).sum(axis=0) / 2
        return float(gap @ self.axes[1]) / self.size_px

    @property
    def yaw_deg(self) -> float:
        return math.degrees(math.atan2(self.axes[2, 0], -self.axes[2, 2]))

    @property
    def pitch_deg(self) -> float:
        return math.degrees(math.atan2(-self.axes[2, 1], math.hypot(self.axes[2, 0], self.axes[2, 2])))


@dataclass(frozen=True, slots=True, eq=False)
class Eyes:
    """In the picture's pixels, the person's right eye first."""

    lids: Array
    """2 by 16 by 2: from the outer corner along the lower lid to the inner corner (8), then the upper lid."""
    irises: Array
    """2 by 2: their centres."""

    @property
    def widths_px(self) -> Array:
        widths: Array = np.hypot(*(self.lids[:, 0] - self.lids[:, 8]).T)
        return widths

    @property
    def opening(self) -> float:
        """The gap between the lids, in widths of the eye."""
        return float(np.hypot(*(self.lids[:, 12] - self.lids[:, 4]).T).sum() / self.widths_px.sum())


class Mesher:
    def __init__(self, models: ModelStore) -> None:
        model = models.load(MODEL)
        self._face = Network(cut(model, FACE_TENSORS))
        self._eyes = Network(cut(model, EYE_TENSORS, EYE_INPUT_TENSORS))

    def fit(self, picture: Pyramid, crop: Crop) -> Mesh:
        flat, features, logit = self._face.see(picture.sample(crop, MESH_PX, cv2.BORDER_REPLICATE))
        placement = np.diag((0, 0, crop.side / MESH_PX))
        placement[:2, :2] = (matrix := crop.matrix(MESH_PX))[:, :2]
        points = flat.reshape(-1, 3) @ placement.T + (*matrix[:, 2], 0)
        centre, across, down = _SUMMARY @ points
        width, height = math.hypot(*across), math.hypot(*down)
        across /= width
        down -= across * (down @ across)
        down /= math.hypot(*down)
        (ax, ay, az), (dx, dy, dz) = across.tolist(), down.tolist()
        axes = np.array((across, down, (dy * az - dz * ay, dz * ax - dx * az, dx * ay - dy * ax)))
        size = SIZE_PER_SPAN * math.sqrt(width * height)
        box = Box.around(float(centre[0]), float(centre[1]), size, size)
        return Mesh(points, axes, box, logit.item(), crop, _framing(points, math.atan2(-dx, dy)), features)

    def eyes(self, mesh: Mesh) -> Eyes:
        cells = mesh.crop.from_picture(mesh.points[:, :2], MESH_PX // FEATURE_CELL_PX)
        patches, placements = [], []
        for (start, end), surround in zip(EYE_CORNERS, EYE_SURROUNDS, strict=True):
            along = cells[end] - cells[start]
            cos, sin = along / math.hypot(*along)
            turn = np.array(((cos, -sin), (sin, cos)))
            level = cells[surround] @ turn
            low, high = level.min(axis=0), level.max(axis=0)
            linear = turn * (MARGIN * (high - low) / EYE_CELLS)
            corner = turn @ (low + high) / 2 - linear.sum(axis=1) * EYE_CELLS / 2
            warp = np.column_stack((linear, corner + (linear.sum(axis=1) - 1) / 2))
            flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
            patches.append(cv2.warpAffine(mesh.features, warp, (EYE_CELLS, EYE_CELLS), flags=flags))
            placements += 2 * [(linear, corner * FEATURE_CELL_PX)]
        right_lids, right_iris, left_lids, left_iris = (
            mesh.crop.to_picture(flat.reshape(-1, 2)[:16] @ linear.T + corner, MESH_PX)
            for flat, (linear, corner) in zip(self._eyes(*patches), placements, strict=True)
        )
        return Eyes(np.array((right_lids, left_lids)), np.array((right_iris.mean(axis=0), left_iris.mean(axis=0))))


def _framing(points: Array, roll: float) -> Crop:
    upright = np.array(((math.cos(roll), -math.sin(roll)), (math.sin(roll), math.cos(roll))))
    turned = upright.T @ points[:, :2].T
    low, high = turned.min(axis=1), turned.max(axis=1)
    x, y = (upright @ (low + high) / 2).tolist()
    return Crop(x, y, MARGIN * float((high - low).max()), math.degrees(roll))
