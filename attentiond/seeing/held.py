"""A thing on a raised hand that segmentation has run together with clothes of the same colour.

Segmenting only a window above the hand cuts it loose. The wall, or a torso behind the hand, fills that window to its
top, and a held thing does not.
"""

import math

import numpy as np

from attentiond.arrays import Array
from attentiond.bodies.body import Hand
from attentiond.geometry import Box
from attentiond.messages.percepts import Features, ProtoObject
from attentiond.seeing.channels import color_of
from attentiond.seeing.saliency import VIVID_SATURATION
from attentiond.seeing.segmentation import AREA, BOTTOM, CENTER_X, CENTER_Y, MEAN, TOP, box_of, segment
from attentiond.view import View

WINDOW_M = 0.24, 0.3
"""Across, and up from the palm."""
MIN_AREA_M2 = 0.06**2
ON_PALM_M = 0.06
HELD_SALIENCY = 0.1


def held_patch(channels: Array, view: View, hand: Hand) -> ProtoObject | None:
    small = view.resized(channels.shape[1], channels.shape[0])
    pixel = small.project(np.array(hand.center_m))
    if pixel is None:
        return None
    px_per_m = small.focal_px / math.dist(hand.center_m, view.position_m)
    w, h = (round(side_m * px_per_m) for side_m in WINDOW_M)
    x, y = round(pixel[0] - w / 2), round(pixel[1]) - h
    window = Box(x, y, w, h).crop(channels)
    if min(w, h) < 6 or window.shape[:2] != (h, w):
        return None
    for region in segment(np.ascontiguousarray(window)).tolist():
        color = color_of(*region[MEAN:])
        on_palm = region[BOTTOM] > h - ON_PALM_M * px_per_m and abs(region[CENTER_X] - w / 2) < ON_PALM_M * px_per_m
        stands_free = region[TOP] > 0 and region[AREA] > MIN_AREA_M2 * px_per_m**2
        if on_palm and stands_free and color.saturation > 0.7 * VIVID_SATURATION:
            scale = view.width / small.width
            left, top, *size = box_of(region)
            box = Box(x + left, y + top, *size).scaled(scale)
            direction = small.direction_of(x + region[CENTER_X], y + region[CENTER_Y])
            return ProtoObject(
                box, direction, view.size_deg(box), color, Features(color_contrast=1.0), 1.0, HELD_SALIENCY, held=True
            )
    return None
