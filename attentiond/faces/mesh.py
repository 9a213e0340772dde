"""The attention mesh (Grishchenko et al. 2020): 468 points on a face in 3D, then a closer look at each eye.

The model joins its two stages with custom operators that LiteRT lacks. It is cut there, and `Mesher.eyes` redoes
them after MediaPipe's own (landmarks_to_transform_matrix, transform_tensor_bilinear and transform_landmarks).
"""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from attentiond.arrays import Array, kernel
from attentiond.crops import Crop, Pyramid
from attentiond.geometry import Box, Xyz
from attentiond.models import ModelStore
from attentiond.networks import Network, cut
from attentiond.ray import cross_xyz, unit_xyz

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
LID_POINTS = 16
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


_LIP_GAP = _mean_of(LOWER_LIP) - _mean_of(UPPER_LIP)
_ALL = np.arange(POINTS)
_SUMMARY = np.array(
    (_mean_of(_ALL), _mean_of(LEFT_SIDE) - _mean_of(RIGHT_SIDE), _mean_of(UPPER_JAW) - _mean_of(FOREHEAD))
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
        return float(_LIP_GAP @ self.points @ self.axes[1]) / self.size_px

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
    def widths_px(self) -> list[float]:
        return [math.dist(eye[0], eye[8]) for eye in self.lids.tolist()]

    @property
    def opening(self) -> float:
        """The gap between the lids, in widths of the eye."""
        return sum(math.dist(eye[12], eye[4]) for eye in self.lids.tolist()) / sum(self.widths_px)


class Mesher:
    def __init__(self, models: ModelStore) -> None:
        model = models.load(MODEL)
        self._face = Network(cut(model, FACE_TENSORS))
        self._eyes = Network(cut(model, EYE_TENSORS, EYE_INPUT_TENSORS))
        blank = Pyramid(np.zeros((MESH_PX, MESH_PX, 3), np.uint8))
        self.eyes(self.fit(blank, Crop(0.0, 0.0, MESH_PX)))  # compiles the kernels

    def fit(self, picture: Pyramid, crop: Crop) -> Mesh:
        flat, features, logit = self._face.see(picture.sample(crop, MESH_PX, cv2.BORDER_REPLICATE))
        points, (centre, across, down) = _placed(flat.reshape(-1, 3), crop.matrix(MESH_PX), _SUMMARY)
        size = SIZE_PER_SPAN * math.sqrt(math.hypot(*across) * math.hypot(*down))
        across = unit_xyz(across)
        out = unit_xyz(cross_xyz(down, across))
        down = cross_xyz(across, out)
        roll = math.atan2(-down[0], down[1])
        x, y, width, height = _extent(points, _ALL, roll)
        framing = Crop(x, y, MARGIN * max(width, height), math.degrees(roll))
        box = Box.around(centre[0], centre[1], size, size)
        return Mesh(points, np.array((across, down, out)), box, logit.item(), crop, framing, features)

    def eyes(self, mesh: Mesh) -> Eyes:
        to_cells = cv2.invertAffineTransform(mesh.crop.matrix(MESH_PX // FEATURE_CELL_PX))
        patches, placements = [], []
        for corners, surround in zip(EYE_CORNERS, EYE_SURROUNDS, strict=True):
            warp, placement = _eye_window(mesh.points, corners, surround, to_cells)
            flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
            patches.append(cv2.warpAffine(mesh.features, warp, (EYE_CELLS, EYE_CELLS), flags=flags))
            placements.append(placement)
        found, lids, irises = self._eyes(*patches), np.empty((2, LID_POINTS, 2)), np.empty((2, 2))
        for eye, placement in enumerate(placements):
            _place_eye(
                found[2 * eye].reshape(-1, 2), found[2 * eye + 1].reshape(-1, 2), placement, lids[eye], irises[eye]
            )
        return Eyes(lids, irises)


@kernel
def _placed(found: Array, matrix: Array, summary: Array) -> tuple[Array, tuple[Xyz, Xyz, Xyz]]:
    """The network's points in the picture, and their summary."""
    points, sums, stride = np.empty(found.shape), np.zeros((3, 3)), math.hypot(matrix[0, 0], matrix[1, 0])
    for i in range(len(found)):
        points[i, 0], points[i, 1] = _mapped(matrix, found[i, 0], found[i, 1])
        points[i, 2] = stride * found[i, 2]
        for row in range(3):
            for axis in range(3):
                sums[row, axis] += summary[row, i] * points[i, axis]
    a, b, c = sums
    return points, ((a[0], a[1], a[2]), (b[0], b[1], b[2]), (c[0], c[1], c[2]))


@kernel
def _mapped(matrix: Array, x: float, y: float) -> tuple[float, float]:
    return matrix[0, 0] * x + matrix[0, 1] * y + matrix[0, 2], matrix[1, 0] * x + matrix[1, 1] * y + matrix[1, 2]


@kernel
def _extent(points: Array, which: Array, roll: float) -> tuple[float, float, float, float]:
    """The centre, width and height of the smallest rectangle, turned clockwise by `roll`, that holds some points."""
    cos, sin = math.cos(roll), math.sin(roll)
    left = top = 1e30
    right = bottom = -1e30
    for i in which:
        x, y = cos * points[i, 0] + sin * points[i, 1], cos * points[i, 1] - sin * points[i, 0]
        left, top, right, bottom = min(left, x), min(top, y), max(right, x), max(bottom, y)
    x, y = (left + right) / 2, (top + bottom) / 2
    return cos * x - sin * y, sin * x + cos * y, right - left, bottom - top


@kernel
def _eye_window(points: Array, corners: tuple[int, int], surround: Array, to_cells: Array) -> tuple[Array, Array]:
    """Two maps: from an eye's patch to the feature map, and from the eye network's points to the picture."""
    start, end = points[corners[0]], points[corners[1]]
    roll = math.atan2(end[1] - start[1], end[0] - start[0])
    x, y, width, height = _extent(points, surround, roll)
    cos, sin, across, down = math.cos(roll), math.sin(roll), MARGIN * width / EYE_CELLS, MARGIN * height / EYE_CELLS
    window = np.array(((cos * across, -sin * down, x), (sin * across, cos * down, y)))
    window[0, 2], window[1, 2] = _mapped(window, -EYE_CELLS / 2, -EYE_CELLS / 2)
    warp = np.empty((2, 3))
    for row in range(2):
        for column in range(2):
            warp[row, column] = to_cells[row, 0] * window[0, column] + to_cells[row, 1] * window[1, column]
    # OpenCV counts from the centre of the first cell.
    centre_x, centre_y = _mapped(window, 0.5, 0.5)
    cell_x, cell_y = _mapped(to_cells, centre_x, centre_y)
    warp[0, 2], warp[1, 2] = cell_x - 0.5, cell_y - 0.5
    window[:, :2] /= FEATURE_CELL_PX
    return warp, window


@kernel
def _place_eye(outline: Array, ring: Array, placement: Array, lids: Array, iris: Array) -> None:
    for i in range(len(lids)):
        lids[i, 0], lids[i, 1] = _mapped(placement, outline[i, 0], outline[i, 1])
    iris[0], iris[1] = _mapped(placement, ring[:, 0].mean(), ring[:, 1].mean())
