"""BlazeFace (Bazarevsky et al. 2019), MediaPipe's full-range face detector."""

import math
from dataclasses import dataclass
from functools import cache

import numpy as np

from attentiond.arrays import Array
from attentiond.crops import Crop, Pyramid
from attentiond.geometry import Box
from attentiond.models import ModelStore
from attentiond.networks import Network, cut, rescale

MODEL = "face_detection_full_range_sparse.tflite"
GRID_TENSORS = (574, 560)
"""Each cell's box and keypoints, and its logit, before the model flattens them."""
HIDDEN_TENSORS = (514, 455)
"""The decoder's coarser layers. They know a face from a hand or the back of a head better than the logit does."""
BLACK = -1.0
CELL_PX = 4
SEARCH_PX = 192
"""The size it was trained at."""
SEARCH_ROWS = (128, 160, SEARCH_PX)
"""A wide picture leaves the top and bottom of the square black, and those are left out."""
CLOSE_UP_PX = 96
"""Enough for one face, at a quarter of the cost."""
CLOSE_UP_SIDES = 3.0
"""The width of a close-up, in faces."""
POOL_SIGMA_CELLS = 0.6
MIN_LOGIT = -2.2
"""Low, since a closer look decides."""


@dataclass(frozen=True, slots=True, eq=False)
class Detection:
    box: Box
    logit: float
    keypoints: Array
    """Pixels of the eyes (the person's right first), nose tip, mouth and ears (right first)."""

    @property
    def roll_deg(self) -> float:
        """How far the line from the mouth to the eyes leans clockwise. Unlike the eye line, it survives in profile."""
        right, down = (self.keypoints[0] + self.keypoints[1]) / 2 - self.keypoints[3]
        return math.degrees(math.atan2(right, -down))


@dataclass(frozen=True, slots=True, eq=False)
class CloseUp(Detection):
    hidden: Array
    """The hidden layers' channels, where the face is."""


def same_face(one: Box, other: Box) -> bool:
    """Whether two boxes are too close together to be two people's faces."""
    return math.dist(one.center, other.center) < 0.5 * max(one.w, other.w)


def tiles(width: int, height: int, side: float, overlap: float) -> list[Crop]:
    """Squares that cover a picture, each sharing at least `overlap` of its side with the next."""

    def centres(length: int) -> list[float]:
        if length <= side:
            return [length / 2]
        count = 1 + math.ceil((length - side) / (side * (1 - overlap)))
        return [side / 2 + (length - side) * index / (count - 1) for index in range(count)]

    return [Crop(x, y, side) for y in centres(height) for x in centres(width)]


class Detector:
    def __init__(self, models: ModelStore) -> None:
        model = models.load(MODEL)
        grid = cut(model, GRID_TENSORS)
        self._search = cache(lambda rows: Network(rescale(grid, np.array((rows / SEARCH_PX, 1))), BLACK))
        """Each holds some megabytes, and a camera needs two."""
        self._close_up = Network(rescale(cut(model, GRID_TENSORS + HIDDEN_TENSORS), CLOSE_UP_PX / SEARCH_PX), BLACK)

    def search(self, picture: Pyramid, crop: Crop) -> list[Detection]:
        """Everything in a crop that may be a face, likeliest first. It sees faces from a twentieth of the crop up."""
        reach_px = max(crop.y, picture.height - crop.y) * SEARCH_PX / crop.side
        rows = next((rows for rows in SEARCH_ROWS if rows >= 2 * reach_px), SEARCH_PX)
        top = (SEARCH_PX - rows) // 2
        shapes, logits = self._search(rows).see(picture.sample(crop, SEARCH_PX, part=Box(0, top, SEARCH_PX, rows)))
        return decode(shapes, logits, crop._replace(y=crop.y + top * crop.side / SEARCH_PX))

    def close_up(self, picture: Pyramid, box: Box, roll_deg: float = 0.0, mirrored: bool = False) -> CloseUp | None:
        """The face at about this box, seen at the size that suits the network best."""
        crop = Crop(*box.center, box.w * CLOSE_UP_SIDES, roll_deg, mirrored)
        shapes, logits, *hidden = self._close_up.see(picture.sample(crop, CLOSE_UP_PX))
        near = [
            found
            for found in decode(shapes, logits, crop)
            if math.dist(found.box.center, box.center) < 0.8 * box.w and 0.5 < found.box.w / box.w < 2
        ]
        if not near:
            return None
        found = min(near, key=lambda found: math.dist(found.box.center, box.center))
        x, y = crop.from_picture(np.array(found.box.center), 1).tolist()
        features = np.concatenate([_pool(layer, x, y) for layer in hidden])
        return CloseUp(found.box, found.logit, found.keypoints, features)


def _pool(layer: Array, x: float, y: float) -> Array:
    """A layer's channels, averaged over about one cell, at a point given in shares of its side."""
    cells = len(layer)
    offsets = np.arange(cells) + 0.5 - cells * np.array(((x,), (y,)))
    across, down = np.exp(-0.5 * (offsets / POOL_SIGMA_CELLS) ** 2)
    weights = np.outer(down, across).ravel()
    pooled: Array = weights @ layer.reshape(cells * cells, -1) / weights.sum()
    return pooled


def decode(shapes: Array, logits: Array, crop: Crop) -> list[Detection]:
    size = logits.shape[1] * CELL_PX
    rows, columns = np.nonzero(logits[..., 0] > MIN_LOGIT)
    logits = logits[rows, columns, 0]
    shapes = shapes[rows, columns].reshape(-1, 8, 2)
    anchors = (np.stack((columns, rows), axis=1) + 0.5) * CELL_PX
    points = crop.to_picture(shapes[:, (0, 2, 3, 4, 5, 6, 7)] + anchors[:, None], size)
    if crop.mirrored:
        points = points[:, (0, 2, 1, 3, 4, 6, 5)]
    sides = shapes[:, 1].mean(axis=1) * crop.side / size

    # Neighbouring cells vote for the same face. Their weighted mean is steadier than the best of them.
    detections = []
    left = sides > 0
    while left.any():
        best = np.argmax(np.where(left, logits, -np.inf))
        votes = left & (np.hypot(*(points[:, 0] - points[best, 0]).T) < 0.5 * sides[best])
        weights = np.exp(logits[votes] - logits[best])
        weights /= weights.sum()
        mean, side = np.einsum("v,vpd->pd", weights, points[votes]), float(weights @ sides[votes])
        x, y = mean[0].tolist()
        detections.append(Detection(Box.around(x, y, side, side), float(logits[best]), mean[1:]))
        left &= ~votes
    return detections
