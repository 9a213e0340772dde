"""Cuts the networks' inputs out of a picture."""

import math
from typing import NamedTuple

import cv2
import numpy as np

from attentiond.arrays import Array, Image
from attentiond.geometry import Box, clamp

MAX_STRIDE_PX = 1.7
"""Bilinear samples that lie much further apart than this skip pixels, and so alias."""
WHOLE_SHARE = 0.25
"""For a crop that covers less of the picture, only its own part is halved."""


class Crop(NamedTuple):
    """A square of a picture: its centre and side in pixels, and how far it is turned clockwise."""

    x: float
    y: float
    side: float
    roll_deg: float = 0.0
    mirrored: bool = False

    def matrix(self, size: int) -> Array:
        """The 2x3 map to the picture's pixels from those of this crop, when it is sampled `size` pixels wide."""
        return np.array(self.rows(size))

    def rows(self, size: int) -> tuple[tuple[float, float, float], tuple[float, float, float]]:
        """`matrix` in plain numbers."""
        stride, roll = self.side / size, math.radians(self.roll_deg)
        cos, sin, flip, half = stride * math.cos(roll), stride * math.sin(roll), -1 if self.mirrored else 1, size / 2
        return (
            (flip * cos, -sin, self.x - (flip * cos - sin) * half),
            (flip * sin, cos, self.y - (flip * sin + cos) * half),
        )

    def to_picture(self, points: Array, size: int) -> Array:
        """Where a network's points, with x and y on the last axis, lie in the picture."""
        matrix = self.matrix(size)
        placed: Array = points @ matrix[:, :2].T + matrix[:, 2]
        return placed

    def from_picture(self, points: Array, size: int) -> Array:
        """The inverse of `to_picture`."""
        matrix = self.matrix(size)
        placed: Array = (points - matrix[:, 2]) @ matrix[:, :2] * (size / self.side) ** 2
        return placed


class Pyramid:
    """A picture and its halvings, each made when a crop first needs it."""

    def __init__(self, image: Image) -> None:
        self.height, self.width = image.shape[:2]
        self._levels = [np.ascontiguousarray(image)]

    def sample(self, crop: Crop, size: int, border: int = cv2.BORDER_CONSTANT, part: Box | None = None) -> Image:
        """The crop as a picture `size` pixels wide, or a `part` of that.

        Beyond the picture's edge it is black, unless `border` differs.
        """
        level = 0
        while crop.side / size / 2**level > MAX_STRIDE_PX and min(self.height, self.width) >> level > 1:
            level += 1
        image, left, top = self._around(crop, level)
        shrink, (u, v, width, height) = 0.5**level, part or (0, 0, size, size)
        (xx, xy, x), (yx, yy, y) = crop.rows(size)
        # OpenCV counts from the centre of the first pixel, and we from its corner.
        x, y = x + xx * (u + 0.5) + xy * (v + 0.5), y + yx * (u + 0.5) + yy * (v + 0.5)
        matrix = np.array(
            ((xx * shrink, xy * shrink, x * shrink - left - 0.5), (yx * shrink, yy * shrink, y * shrink - top - 0.5))
        )
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        return cv2.warpAffine(image, matrix, (int(width), int(height)), flags=flags, borderMode=border)

    def level(self, halvings: int) -> Image:
        while len(self._levels) <= halvings:
            self._levels.append(_halved(self._levels[-1]))
        return self._levels[halvings]

    def _around(self, crop: Crop, level: int) -> tuple[Image, int, int]:
        """A part of a level that holds the crop, and its left and top there."""
        if level < len(self._levels) or 2 * crop.side**2 > WHOLE_SHARE * self.width * self.height:
            return self.level(level), 0, 0
        x, y, reach = crop.x / 2**level, crop.y / 2**level, crop.side / 2**level / math.sqrt(2) + 2
        left = int(clamp(x - reach, 0, (self.width >> level) - 1))
        top = int(clamp(y - reach, 0, (self.height >> level) - 1))
        right, bottom = max(int(x + reach), left) + 1, max(int(y + reach), top) + 1
        left_to_do = level - (len(self._levels) - 1)
        part = self._levels[-1][top << left_to_do : bottom << left_to_do, left << left_to_do : right << left_to_do]
        for _ in range(left_to_do):
            part = _halved(part)
        return part, left, top


def _halved(image: Image) -> Image:
    height, width = image.shape[0] // 2, image.shape[1] // 2
    return cv2.resize(image[: 2 * height, : 2 * width], (width, height), interpolation=cv2.INTER_AREA)
