"""What a real camera adds to a perfect picture: motion blur and noise."""

import math
from functools import lru_cache

import cv2
import numpy as np

from attentiond.arrays import Array, Image
from attentiond.view import View

EXPOSURES_S = (0.008, 0.016)
NOISE_LEVELS = (1.5, 3.5)
"""The standard deviation, out of 255."""
VISIBLE_BLUR_PX = 1.0
BANK_ZERO, BANK_DEVIATION = 128, 32
BANK_OFFSETS = 100_000


class Sensor:
    def __init__(self, rng: np.random.Generator) -> None:
        self._rng = rng
        self.exposure_s = rng.uniform(*EXPOSURES_S)
        self._noise_gain = rng.uniform(*NOISE_LEVELS) / BANK_DEVIATION

    def expose(self, picture: Image, opened: View, closed: View) -> Image:
        """The picture as recorded by a camera that turned from one view to the other while its shutter was open."""
        forward, left, up = closed.rotation[:, 0] @ opened.rotation
        across_px, down_px = abs(left / forward) * closed.focal_px, abs(up / forward) * closed.focal_px
        if max(across_px, down_px) > VISIBLE_BLUR_PX:
            picture = cv2.sepFilter2D(picture, -1, _streak(across_px), _streak(down_px))
        start = self._rng.integers(BANK_OFFSETS)
        noise = _noise_bank(picture.size)[start : start + picture.size].reshape(picture.shape)
        return cv2.addWeighted(picture, 1.0, noise, self._noise_gain, -BANK_ZERO * self._noise_gain)


def _streak(length_px: float) -> Array:
    """A centred box filter, whose length need not be whole."""
    half = max(length_px, 1.0) / 2
    reach = math.ceil(half - 0.5)
    weights: Array = np.clip(half + 0.5 - np.abs(np.arange(-reach, reach + 1)), 0, 1) / (2 * half)
    return weights


@lru_cache(maxsize=1)
def _noise_bank(picture_size: int) -> Array:
    """Fresh Gaussian noise would cost more than the picture, so each frame takes a random stretch of this."""
    noise = np.random.default_rng(0).standard_normal(picture_size + BANK_OFFSETS, np.float32)
    return np.clip(np.rint(BANK_ZERO + BANK_DEVIATION * noise), 0, 255).astype(np.uint8)
