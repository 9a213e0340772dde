"""The feature channels of a picture, computed once for everything that needs them."""

import math

import numpy as np

from attentiond.arrays import Array, Image, kernel
from attentiond.color import CONES_TO_OKLAB, DARK, LINEAR_TO_CONES, SHADE_WEIGHT, SRGB_TO_LINEAR, Color

SHADE, RED_GREEN, YELLOW_BLUE, UPRIGHT, OBLIQUE = range(5)
"""The first three are Oklab, scaled so that the distance between two pixels is their `Color.difference`.
The last two are edge strength at twice the edge's angle, so that parallel edges add up and crossing ones cancel."""

_ROOT_STEPS = 16383
_CUBE_ROOTS = np.cbrt(np.arange(_ROOT_STEPS + 2) / _ROOT_STEPS).astype(np.float32)
_LINEAR = (SRGB_TO_LINEAR * _ROOT_STEPS).astype(np.float32)
_TO_CONES = LINEAR_TO_CONES.astype(np.float32)
_TO_OKLAB = CONES_TO_OKLAB.astype(np.float32)


def feature_channels(image: Image) -> Array:
    """Height by width by 5, float32."""
    channels = np.zeros((*image.shape[:2], 5), np.float32)
    _fill_color(image, _LINEAR, _TO_CONES, _CUBE_ROOTS, _TO_OKLAB, channels)
    _fill_orientation(channels)
    return channels


def color_of(shade: float, red_green: float, yellow_blue: float) -> Color:
    """The colour that the first three channels stand for."""
    lightness = shade / SHADE_WEIGHT
    return Color(lightness, red_green * max(lightness, DARK), yellow_blue * max(lightness, DARK))


@kernel
def _fill_color(image: Image, linear: Array, to_cones: Array, roots: Array, to_oklab: Array, channels: Array) -> None:
    for y in range(image.shape[0]):
        for x in range(image.shape[1]):
            b, g, r = linear[image[y, x, 0]], linear[image[y, x, 1]], linear[image[y, x, 2]]
            long = roots[int(to_cones[0, 0] * r + to_cones[0, 1] * g + to_cones[0, 2] * b + 0.5)]
            mid = roots[int(to_cones[1, 0] * r + to_cones[1, 1] * g + to_cones[1, 2] * b + 0.5)]
            short = roots[int(to_cones[2, 0] * r + to_cones[2, 1] * g + to_cones[2, 2] * b + 0.5)]
            lightness = to_oklab[0, 0] * long + to_oklab[0, 1] * mid + to_oklab[0, 2] * short
            gain = 1 / max(lightness, DARK)
            channels[y, x, SHADE] = lightness * SHADE_WEIGHT
            channels[y, x, RED_GREEN] = gain * (to_oklab[1, 0] * long + to_oklab[1, 1] * mid + to_oklab[1, 2] * short)
            channels[y, x, YELLOW_BLUE] = gain * (to_oklab[2, 0] * long + to_oklab[2, 1] * mid + to_oklab[2, 2] * short)


@kernel
def _fill_orientation(channels: Array) -> None:
    for y in range(1, channels.shape[0] - 1):
        for x in range(1, channels.shape[1] - 1):
            across = channels[y, x + 1, SHADE] - channels[y, x - 1, SHADE]
            down = channels[y + 1, x, SHADE] - channels[y - 1, x, SHADE]
            gain = 1 / math.sqrt(across * across + down * down + 1e-9)
            channels[y, x, UPRIGHT] = (across * across - down * down) * gain
            channels[y, x, OBLIQUE] = 2 * across * down * gain
