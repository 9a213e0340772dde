"""The feature channels of a picture, computed once for everything that needs them."""

import numpy as np

from attentiond.arrays import Array, Image, kernel
from attentiond.color import CONES_TO_OKLAB, DARK, LINEAR_TO_CONES, SHADE_WEIGHT, SRGB_TO_LINEAR, Color

SHADE, RED_GREEN, YELLOW_BLUE, UPRIGHT, OBLIQUE = range(5)
"""The first three are Oklab, scaled so that the distance between two pixels is their `Color.difference`.
The last two are edge strength at twice the edge's angle, so that parallel edges add up and crossing ones cancel."""

_ROOT_STEPS = 16383
_CUBE_ROOTS = np.cbrt(np.arange(_ROOT_STEPS + 2) / _ROOT_STEPS).astype(np.float32)
_LINEAR = (SRGB_TO_LINEAR * _ROOT_STEPS).astype(np.float32)
_TO_CONES = tuple(map(tuple, LINEAR_TO_CONES.astype(np.float32)))
_TO_OKLAB = tuple(map(tuple, CONES_TO_OKLAB.astype(np.float32)))


def feature_channels(image: Image) -> Array:
    """Height by width by 5, float32."""
    channels = np.empty((*image.shape[:2], 5), np.float32)
    _fill_color(image, _LINEAR, _CUBE_ROOTS, channels)
    _fill_orientation(channels)
    return channels


def color_of(shade: float, red_green: float, yellow_blue: float) -> Color:
    """The colour that the first three channels stand for."""
    lightness = shade / SHADE_WEIGHT
    return Color(lightness, red_green * max(lightness, DARK), yellow_blue * max(lightness, DARK))


@kernel
def _fill_color(image: Image, linear: Array, roots: Array, channels: Array) -> None:
    (lr, lg, lb), (mr, mg, mb), (sr, sg, sb) = _TO_CONES
    (ll, lm, ls), (al, am, as_), (bl, bm, bs) = _TO_OKLAB
    half, dark, shade_weight = np.float32(0.5), np.float32(DARK), np.float32(SHADE_WEIGHT)
    for y in range(image.shape[0]):
        for x in range(image.shape[1]):
            b, g, r = linear[image[y, x, 0]], linear[image[y, x, 1]], linear[image[y, x, 2]]
            long = roots[np.uint32(lr * r + lg * g + lb * b + half)]
            mid = roots[np.uint32(mr * r + mg * g + mb * b + half)]
            short = roots[np.uint32(sr * r + sg * g + sb * b + half)]
            lightness = ll * long + lm * mid + ls * short
            gain = np.float32(1) / max(lightness, dark)
            channels[y, x, SHADE] = lightness * shade_weight
            channels[y, x, RED_GREEN] = gain * (al * long + am * mid + as_ * short)
            channels[y, x, YELLOW_BLUE] = gain * (bl * long + bm * mid + bs * short)
            channels[y, x, UPRIGHT] = channels[y, x, OBLIQUE] = 0


@kernel
def _fill_orientation(channels: Array) -> None:
    # Counting from 0 spares each index a test for being negative.
    for y in range(channels.shape[0] - 2):
        above, row, below = channels[y], channels[y + 1], channels[y + 2]
        for x in range(channels.shape[1] - 2):
            across, down = row[x + 2, SHADE] - row[x, SHADE], below[x + 1, SHADE] - above[x + 1, SHADE]
            gain = np.float32(1) / np.sqrt(across * across + down * down + np.float32(1e-9))
            row[x + 1, UPRIGHT] = (across * across - down * down) * gain
            row[x + 1, OBLIQUE] = (across + across) * down * gain
