"""Scales a frame down once, so that everything after costs the same whatever the camera."""

import math
from dataclasses import dataclass
from typing import Self

import cv2

from attentiond.arrays import Image

SMALL_PIXELS = 192 * 144
"""At 65°, a 10 cm object 4 m away is still four pixels wide."""
MIN_SIDE_PX = 8


@dataclass(frozen=True, slots=True, eq=False)
class Retina:
    medium: Image
    """For tracking."""
    small: Image
    """Half of `medium` each way: for motion, segmentation and saliency."""
    scale: float
    """Source pixels to one small pixel."""

    @classmethod
    def of(cls, image: Image) -> Self:
        height, width = image.shape[:2]
        shrink = math.sqrt(width * height / SMALL_PIXELS)
        size = max(round(width / shrink), MIN_SIDE_PX), max(round(height / shrink), MIN_SIDE_PX)
        medium = cv2.resize(image, (2 * size[0], 2 * size[1]), interpolation=cv2.INTER_LINEAR)
        return cls(medium, cv2.resize(medium, size, interpolation=cv2.INTER_AREA), width / size[0])
