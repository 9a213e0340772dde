"""Proto-object segmentation: regions of like, connected pixels (Lanillos 2015, section IV-A)."""

import numpy as np

from attentiond.arrays import Array, kernel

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


@kernel
def _segment(channels: Array, regions: Array) -> int:
    height, width = channels.shape[:2]
    labels = np.zeros((height, width), np.int32)
    queue = np.empty((height * width, 2), np.int32)
    label = count = 0
    # Surfaces grow from their insides first. What they leave over is edges, and things too small to have an inside.
    for flat_only in (True, False):
        for y in range(1, height - 1):
            for x in range(1, width - 1):
                if labels[y, x] or (flat_only and not _is_flat(channels, x, y)):
                    continue
                label += 1
                area = _grow(channels, labels, label, x, y, queue)
                if area >= MIN_AREA_PX and count < len(regions):
                    count += _describe(channels, labels, queue[:area], regions[count])
    return count


@kernel
def _is_flat(channels: Array, x: int, y: int) -> bool:
    change = 0.0
    for c in range(3):
        change += (channels[y, x + 1, c] - channels[y, x - 1, c]) ** 2
        change += (channels[y + 1, x, c] - channels[y - 1, x, c]) ** 2
    return change < FLAT**2


@kernel
def _grow(channels: Array, labels: Array, label: int, x: int, y: int, queue: Array) -> int:
    """Flood out from a seed. Leaves the region's pixels in the queue, and returns how many there are."""
    height, width = labels.shape
    first, second, third = channels[y, x, 0], channels[y, x, 1], channels[y, x, 2]
    labels[y, x], queue[0, 0], queue[0, 1] = label, x, y
    area, done = 1, 0
    while done < area:
        x, y = queue[done, 0], queue[done, 1]
        done += 1
        share = np.float32(1 / area)
        mean = first * share, second * share, third * share
        for u, v in ((x + 1, y + 0), (x - 1, y + 0), (x + 0, y + 1), (x + 0, y - 1)):
            if not (0 <= u < width and 0 <= v < height) or labels[v, u]:
                continue
            p, q, r = channels[v, u, 0], channels[v, u, 1], channels[v, u, 2]
            if (p - mean[0]) ** 2 + (q - mean[1]) ** 2 + (r - mean[2]) ** 2 < SAME_SURFACE**2:
                labels[v, u], queue[area, 0], queue[area, 1] = label, u, v
                first, second, third = first + p, second + q, third + r
                area += 1
    return area


@kernel
def _describe(channels: Array, labels: Array, pixels: Array, row: Array) -> bool:
    """Fill in a region's row. Returns whether it has any thickness."""
    height, width = labels.shape
    left, top, right, bottom = width, height, 0, 0
    sum_x = sum_y = blocks = 0
    first = second = third = 0.0
    for i in range(len(pixels)):
        x, y = pixels[i, 0], pixels[i, 1]
        left, top, right, bottom = min(left, x), min(top, y), max(right, x + 1), max(bottom, y + 1)
        sum_x, sum_y = sum_x + x, sum_y + y
        first, second, third = first + channels[y, x, 0], second + channels[y, x, 1], third + channels[y, x, 2]
        if x and y and labels[y, x] == labels[y - 1, x] == labels[y, x - 1] == labels[y - 1, x - 1]:
            blocks += 1
    area = len(pixels)
    row[AREA], row[LEFT], row[TOP], row[RIGHT], row[BOTTOM] = area, left, top, right, bottom
    row[CENTER_X], row[CENTER_Y] = sum_x / area + 0.5, sum_y / area + 0.5
    row[MEAN], row[MEAN + 1], row[MEAN + 2] = first / area, second / area, third / area
    return blocks * 5 >= area
