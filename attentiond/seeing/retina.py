"""Scales a frame down once, so that everything after costs the same whatever the camera."""

import math
from dataclasses import dataclass
from typing import Self

import cv2

from attentiond.arrays import Image
from attentiond.crops import Pyramid

SMALL_PIXELS = 192 * 144
"""At 65°, a 10 cm object 4 m away is still four pixels wide."""
MIN_SIDE_PX = 8


@dataclass(frozen=True, slots=True, eq=False)
class Retina:
    picture: Pyramid
    """For the networks."""
    medium: Image
    """For tracking: up to twice `small` each way."""
    small: Image
    """For motion, segmentation and saliency."""

    @classmethod
    def of(cls, image: Image) -> Self:
        picture = Pyramid(image)
        shrink = math.sqrt(picture.width * picture.height / SMALL_PIXELS)
        size = max(round(picture.width / shrink), MIN_SIDE_PX), max(round(picture.height / shrink), MIN_SIDE_PX)
        if 1 <= shrink < 4 and min(image.shape[:2]) >= 2 * MIN_SIDE_PX:
            medium = picture.level(1) if shrink >= 2 else image.copy()  # kernels are compiled for writable arrays
        else:  # sampling reads only a part of a large picture, where halving would read it all
            medium = cv2.resize(image, (2 * size[0], 2 * size[1]))
        return cls(picture, medium, cv2.resize(medium, size))

    @property
    def medium_share(self) -> float:
        """Of the source's width."""
        return float(self.medium.shape[1] / self.picture.width)
