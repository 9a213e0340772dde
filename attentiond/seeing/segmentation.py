"""Proto-object segmentation: regions of like, connected pixels (Lanillos 2015, section IV-A)."""

from collections.abc import Sequence

import numpy as np

from attentiond.arrays import Array, kernel
from attentiond.geometry import Box

SAME_SURFACE = 0.075
"""The `Color.difference` from a region's mean up to which a neighbouring pixel joins it."""
FLAT = 0.03
"""A pixel this close to its neighbours lies inside a surface, not on an edge."""
MIN_AREA_PX = 6
MAX_REGIONS = 1024

AREA, LEFT, TOP, RIGHT, BOTTOM, CENTER_X, CENTER_Y, MEAN = range(8)
"""Columns of the table of regions. Right and bottom are exclusive; the three mean colour channels come last."""


def segment(channels: Array) -> Array:
    """One row for each region that is more than a speck or a sliver along an edge."""
    regions = np.empty((MAX_REGIONS, MEAN + 3), np.float32)
    return regions[: _segment(channels, regions)]


def box_of(region: Sequence[float]) -> Box:
    return Box(region[LEFT], region[TOP], region[RIGHT] - region[LEFT], region[BOTTOM] - region[TOP])


@kernel
def _segment(channels: Array, regions: Array) -> int:
    """A pixel is known by one unsigned number, which is far quicker to look up than a row and a column."""
    height, width = channels.shape[:2]
    pixels, labels = channels.reshape(height * width, -1), np.zeros((height + 2) * (width + 1), np.int32)
    # A taken row above and below, and a taken column between the rows, stop a flood at the picture's edge.
    labels[: width + 1], labels[-width - 1 :], labels[width :: width + 1] = -1, -1, -1
    queue = np.empty((height * width, 2), np.uint32)
    label = count = 0
    # Surfaces grow from their insides first. What they leave over is edges, and things too small to have an inside.
    for flat_only in (True, False):
        for y in range(1, height - 1):
            for x in range(1, width - 1):
                pixel, place = y * width + x, (y + 1) * (width + 1) + x
                if labels[np.uint32(place)] or (flat_only and not _is_flat(pixels, pixel, width)):
                    continue
                label += 1
                labels[place], queue[0, 0], queue[0, 1] = label, pixel, place
                area = _grow(pixels, labels, width, queue)
                if area >= MIN_AREA_PX and count < len(regions):
                    count += _describe(pixels, labels, width, queue[:area], regions[count])
    return count


@kernel
def _is_flat(pixels: Array, pixel: int, width: int) -> bool:
    change = np.float32(0)
    for c in range(3):
        across = pixels[np.uint32(pixel + 1), c] - pixels[np.uint32(pixel - 1), c]
        down = pixels[np.uint32(pixel + width), c] - pixels[np.uint32(pixel - width), c]
        change += across * across + down * down
    return bool(change < FLAT**2)


@kernel
def _grow(pixels: Array, labels: Array, width: int, queue: Array) -> int:
    """Flood out from the queue's first pixel. Leaves the region's pixels in it, and returns how many there are."""
    seed, label, limit = queue[0, 0], labels[queue[0, 1]], np.float32(SAME_SURFACE**2)
    first, second, third = pixels[seed, 0], pixels[seed, 1], pixels[seed, 2]
    area, done = 1, 0
    while done < area:
        pixel, place = queue[np.uint32(done), 0], queue[np.uint32(done), 1]
        done += 1
        share = np.float32(1) / np.float32(area)
        mean = first * share, second * share, third * share
        for step, stride in ((1, 1), (-1, -1), (width, width + 1), (-width, -width - 1)):
            beside, its_place = np.uint32(pixel + step), np.uint32(place + stride)
            if labels[its_place]:
                continue
            p, q, r = pixels[beside, 0], pixels[beside, 1], pixels[beside, 2]
            if (p - mean[0]) ** 2 + (q - mean[1]) ** 2 + (r - mean[2]) ** 2 < limit:
                labels[its_place], queue[np.uint32(area), 0], queue[np.uint32(area), 1] = label, beside, its_place
                first, second, third = first + p, second + q, third + r
                area += 1
    return area


@kernel
def _describe(pixels: Array, labels: Array, width: int, members: Array, row: Array) -> bool:
    """Fill in a region's row. Returns whether it has any thickness."""
    left, top, right, bottom = width, len(pixels), 0, 0
    sum_x = sum_y = blocks = 0
    first = second = third = 0.0
    for i in range(len(members)):
        pixel, place = members[i, 0], members[i, 1]
        y = -width - 1 + place - pixel
        x = pixel - y * width
        left, top, right, bottom = min(left, x), min(top, y), max(right, x + 1), max(bottom, y + 1)
        sum_x, sum_y = sum_x + x, sum_y + y
        first, second, third = first + pixels[pixel, 0], second + pixels[pixel, 1], third + pixels[pixel, 2]
        label, above = labels[place], np.uint32(place - width - 1)
        if blocks * 5 < len(members) and label == labels[above]:
            blocks += label == labels[np.uint32(place - 1)] == labels[np.uint32(above - 1)]
    area = len(members)
    row[AREA], row[LEFT], row[TOP], row[RIGHT], row[BOTTOM] = area, left, top, right, bottom
    row[CENTER_X], row[CENTER_Y] = sum_x / area + 0.5, sum_y / area + 0.5
    row[MEAN], row[MEAN + 1], row[MEAN + 2] = first / area, second / area, third / area
    return blocks * 5 >= area
