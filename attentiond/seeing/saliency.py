"""How much each region stands out, feature by feature, and the proto-objects that the attentional set picks."""

import math

import numpy as np

from attentiond.arrays import Array, frozen, kernel
from attentiond.color import Color
from attentiond.messages.intentions import AttentionalSet
from attentiond.messages.percepts import Features, ProtoObject
from attentiond.seeing.channels import OBLIQUE, RED_GREEN, SHADE, UPRIGHT, YELLOW_BLUE, color_of
from attentiond.seeing.segmentation import AREA, BOTTOM, CENTER_X, CENTER_Y, LEFT, MEAN, RIGHT, TOP, box_of, segment
from attentiond.view import View

MAX_PROTO_OBJECTS = 16
MIN_SALIENCY = 0.012
MIN_OBJECTNESS = 0.1
"""Below this a region is wall, floor, or the line between them."""

# The contrast at which each feature reaches 63% of its ceiling.
STRONG_COLOR = 0.16
STRONG_SHADE = 0.15
STRONG_ORIENTATION = 0.06
STRONG_MOTION = 0.25

VIVID_SATURATION = 0.17
SMALL_OBJECT_PX = 20.0
LARGE_OBJECT_SHARE, VIVID_LARGE_SHARE = 0.05, 0.14
"""Of the picture. Regions larger than this are mostly background, and vivid ones less often."""
CUT_OFF_OBJECTNESS, VIVID_CUT_OFF = 0.3, 0.7
"""At the picture's edge, a dull region is mostly a corner of wall or floor, and a vivid one half of a thing."""
TEXTURE_REACH_PX = 14
"""Orientation stands out against the neighbouring things, so its surround reaches at least this far."""

MOVING = 5
"""Where motion goes in the summed-area table, after the five feature channels."""


def proto_objects(
    channels: Array, moving: Array | None, view: View, attentional_set: AttentionalSet
) -> list[ProtoObject]:
    """The most salient regions of a frame, best first. `view` and the boxes are in the source frame's pixels."""
    regions = segment(channels)
    sums = _summed_area(channels, frozen(np.zeros(channels.shape[:2], np.float32)) if moving is None else moving)
    scores = _score(regions, sums)
    keep = scores[:, 0] >= MIN_OBJECTNESS
    found = []
    for region, (objectness, *contrasts) in zip(regions[keep].tolist(), scores[keep].tolist(), strict=True):
        color_contrast, intensity, orientation, motion = contrasts
        color = color_of(*region[MEAN:])
        bias = objectness * color.likeness(attentional_set.bias)
        features = Features(color_contrast, intensity, bias, orientation, motion)
        found.append((attentional_set.saliency(features), region, color, features, objectness))
    found.sort(key=lambda candidate: -candidate[0])
    scale = view.width / channels.shape[1]
    objects = []
    for saliency, region, color, features, objectness in found[:MAX_PROTO_OBJECTS]:
        if saliency >= MIN_SALIENCY:
            direction = view.direction_of(region[CENTER_X] * scale, region[CENTER_Y] * scale)
            box = box_of(region).scaled(scale)
            conspicuity = _conspicuity(features, color, objectness)
            cut_off = not (view.shows(box[:2], scale / 2) and view.shows((box.x + box.w, box.y + box.h), scale / 2))
            objects.append(
                ProtoObject(box, direction, view.size_deg(box), color, features, conspicuity, saliency, cut_off)
            )
    return objects


def _conspicuity(features: Features, color: Color, objectness: float) -> float:
    """A grey patch on a coloured wall has colour contrast too, but is more often a shadow or a gap than a thing."""
    vivid = min(color.saturation / VIVID_SATURATION, 1.0)
    return min(
        1.0, max(features.color_contrast * (0.6 + vivid), 0.5 * features.intensity, 0.85 * objectness * vivid**3)
    )


@kernel
def _summed_area(channels: Array, moving: Array) -> Array:
    height, width = moving.shape
    sums = np.empty((height + 1, width + 1, MOVING + 1), np.float32)
    sums[0], sums[:, 0] = 0, 0
    for y in range(height):
        above, row = sums[y, 1:], sums[y + 1, 1:]
        a = b = c = d = e = moved = np.float32(0)
        for x in range(width):
            a, b, c = a + channels[y, x, 0], b + channels[y, x, 1], c + channels[y, x, 2]
            d, e, moved = d + channels[y, x, 3], e + channels[y, x, 4], moved + moving[y, x]
            row[x, 0], row[x, 1], row[x, 2] = above[x, 0] + a, above[x, 1] + b, above[x, 2] + c
            row[x, 3], row[x, 4], row[x, MOVING] = above[x, 3] + d, above[x, 4] + e, above[x, MOVING] + moved
    return sums


@kernel
def _mean(sums: Array, channel: int, box: tuple[int, int, int, int]) -> float:
    """The mean of a channel over (left, top, right, bottom), which is cut to the picture but kept a pixel wide."""
    height, width = sums.shape[0] - 1, sums.shape[1] - 1
    left, top = min(max(box[0], 0), width - 1), min(max(box[1], 0), height - 1)
    right, bottom = min(max(box[2], left + 1), width), min(max(box[3], top + 1), height)
    total = sums[bottom, right, channel] - sums[top, right, channel] - sums[bottom, left, channel]
    return float(total + sums[top, left, channel]) / ((right - left) * (bottom - top))


@kernel
def _score(regions: Array, sums: Array) -> Array:
    """For each region: its objectness, then its colour contrast, intensity, orientation and motion."""
    scores = np.zeros((len(regions), 5), np.float32)
    colors, shades = np.empty(4), np.empty(4)
    for i in range(len(regions)):
        region = regions[i]
        x0, y0, x1, y1 = int(region[LEFT]), int(region[TOP]), int(region[RIGHT]), int(region[BOTTOM])
        objectness = _objectness(region, sums.shape[1] - 1, sums.shape[0] - 1)
        out = 1 + max(3, min(x1 - x0, y1 - y0) // 2)
        sides = (
            (x0 - out, y0, x0 - 1, y1),
            (x1 + 1, y0, x1 + out, y1),
            (x0, y0 - out, x1, y0 - 1),
            (x0, y1 + 1, x1, y1 + out),
        )
        for k in range(4):
            shades[k] = abs(region[MEAN + SHADE] - _mean(sums, SHADE, sides[k]))
            red_green = region[MEAN + RED_GREEN] - _mean(sums, RED_GREEN, sides[k])
            colors[k] = math.hypot(red_green, region[MEAN + YELLOW_BLUE] - _mean(sums, YELLOW_BLUE, sides[k]))
        out = max(TEXTURE_REACH_PX, x1 - x0, y1 - y0)
        center, surround = (x0 - 1, y0 - 1, x1 + 1, y1 + 1), (x0 - out, y0 - out, x1 + out, y1 + out)
        scores[i, 0] = objectness
        scores[i, 1] = objectness * _saturate(_all_round(colors) / STRONG_COLOR)
        scores[i, 2] = objectness * _saturate(_all_round(shades) / STRONG_SHADE)
        scores[i, 3] = objectness * _saturate(_orientation_contrast(sums, center, surround) / STRONG_ORIENTATION)
        scores[i, 4] = objectness * _saturate(_mean(sums, MOVING, center) / STRONG_MOTION)
    return scores


@kernel
def _objectness(region: Array, width: int, height: int) -> float:
    """From 0 to 1: whether a region has the size and shape of a thing, and lies whole in the picture."""
    w, h, area = region[RIGHT] - region[LEFT], region[BOTTOM] - region[TOP], region[AREA]
    vivid = math.hypot(region[MEAN + RED_GREEN], region[MEAN + YELLOW_BLUE]) > VIVID_SATURATION
    large_px = (VIVID_LARGE_SHARE if vivid else LARGE_OBJECT_SHARE) * width * height
    size = min(1.0, math.sqrt(area / SMALL_OBJECT_PX)) / (1 + (area / large_px) ** 2)
    compact = min(1.0, 4 * area / (w * w + h * h) + 0.1)
    cut_off = region[LEFT] == 0 or region[TOP] == 0 or region[RIGHT] == width or region[BOTTOM] == height
    return float(size * compact * ((VIVID_CUT_OFF if vivid else CUT_OFF_OBJECTNESS) if cut_off else 1.0))


@kernel
def _all_round(contrasts: Array) -> float:
    """A thing differs from its surround on every side, and a piece of an edge does not: count the weakest most."""
    return float((contrasts.min() + contrasts.mean()) / 2)


@kernel
def _orientation_contrast(sums: Array, center: tuple[int, int, int, int], surround: tuple[int, int, int, int]) -> float:
    """The strength of the centre's edges, less as far as those around it run the same way."""
    upright, oblique = _mean(sums, UPRIGHT, center), _mean(sums, OBLIQUE, center)
    share = (
        (center[2] - center[0]) * (center[3] - center[1]) / ((surround[2] - surround[0]) * (surround[3] - surround[1]))
    )
    around = _mean(sums, UPRIGHT, surround) - share * upright, _mean(sums, OBLIQUE, surround) - share * oblique
    strength = math.hypot(upright, oblique)
    agreement = (upright * around[0] + oblique * around[1]) / (
        math.hypot(around[0], around[1]) + 0.02 * strength + 1e-6
    )
    return (strength - agreement) / 2


@kernel
def _saturate(value: float) -> float:
    return 1 - math.exp(-max(value, 0.0))
