"""The map's occupancy and saliency: a Bayesian filter over each direction's range (Lanillos 2015, section IV-A).

A direction is in one of seven states: empty, or holding something notable at one of six ranges. Out of view,
belief drifts back to the prior, so what was seen is remembered for a while and then becomes worth another look.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from attentiond.arrays import Array, frozen, kernel
from attentiond.geometry import TYPICAL_DISTANCE_M, Direction
from attentiond.memory import grid

PRIOR = 0.3
"""The chance that a direction which was never seen holds something."""
FORGET_S = 60.0
FORGET_M = 0.5
"""Of driving. With no range to move it by, what the map held from elsewhere is soon worth another look."""
MISSED = 0.3
"""The chance that a thing gives no proto-object in one frame."""
MISSED_IN_BLUR = 0.85
IMAGINED = 0.1
"""The chance that nothing gives one."""
MEASURED_LOG_RANGE_SIGMA = 0.25
UNKNOWN_LOG_RANGE_SIGMA = 1e3
"""One camera gives no depth. Anything but a flat likelihood would sharpen, frame by frame, into a false certainty."""
CUT_OFF_SHARE = 0.05
"""Of the picture. A thing this near to its edge is not properly seen."""
MAX_PEAKS, FAINTEST, PEAK_REACH = 8, 0.01, 2
"""A peak is the highest within so many cells each way."""
_LOG_RANGES = np.log(grid.RANGES_M)


class Blob(NamedTuple):
    """Something seen: a Gaussian about its centre of mass, as wide and high as it is."""

    direction: Direction
    size_deg: tuple[float, float]
    saliency: float
    distance_m: float | None = None


class OccupancyFilter:
    """Each update makes new layers, so that those handed out never change."""

    def __init__(self) -> None:
        self.occupancy = frozen(np.full((*grid.SHAPE, len(grid.RANGES_M)), PRIOR / len(grid.RANGES_M), np.float32))
        self.saliency = frozen(np.zeros(grid.SHAPE, np.float32))
        self.unseen = frozen(np.ones(grid.SHAPE, np.float32))
        self._t: float | None = None

    def update(self, t: float, cells: Array, blobs: Sequence[Blob], sharp: bool = True, driven_m: float = 0.0) -> None:
        kept = math.exp(-(0.0 if self._t is None else t - self._t) / FORGET_S - driven_m / FORGET_M)
        self._t = t
        occupancy, saliency, unseen = _faded(self.occupancy, self.saliency, self.unseen, kept)
        table = np.array([(*b.direction, *b.size_deg, b.saliency, *_log_range(b)) for b in blobs]).reshape(-1, 7)
        _observe(occupancy, saliency, cells, table, grid.AZIMUTHS_DEG, grid.ELEVATIONS_DEG, _LOG_RANGES)
        _look_at(unseen, cells, MISSED if sharp else MISSED_IN_BLUR)
        self.occupancy, self.saliency, self.unseen = frozen(occupancy), frozen(saliency), frozen(unseen)

    def peaks(self) -> list[tuple[Direction, float]]:
        """The highest local maxima of expected saliency, in view or not."""
        peaks = sorted(_peaks(self.occupancy, self.saliency), key=lambda peak: -peak[2])[:MAX_PEAKS]
        return [(grid.direction_of(row, column), height) for row, column, height in peaks]


@kernel
def _faded(occupancy: Array, saliency: Array, unseen: Array, kept: float) -> tuple[Array, Array, Array]:
    share, one = np.float32(kept), np.float32(1)
    prior = np.float32((1 - kept) * PRIOR / occupancy.shape[2])
    faded = (occupancy.ravel() * share + prior).reshape(occupancy.shape)
    return faded, saliency * share, one - share * (one - unseen)


@kernel
def _look_at(unseen: Array, cells: Array, missed: float) -> None:
    for i in range(len(cells)):
        if max(abs(cells[i, 2] - 0.5), abs(cells[i, 3] - 0.5)) < 0.5 - CUT_OFF_SHARE:
            unseen[int(cells[i, 0]), int(cells[i, 1])] *= missed


@kernel
def _peaks(occupancy: Array, saliency: Array) -> list[tuple[int, int, float]]:
    rows, columns = saliency.shape
    expected = np.zeros((rows + 2 * PEAK_REACH, columns + 2 * PEAK_REACH), np.float32)
    cells = [(row, column) for row in range(rows) for column in range(columns) if saliency[row, column] > FAINTEST]
    for row, column in cells:
        expected[row + PEAK_REACH, column + PEAK_REACH] = occupancy[row, column].sum() * saliency[row, column]
    peaks = []
    for row, column in cells:
        height = expected[row + PEAK_REACH, column + PEAK_REACH]
        around = expected[row : row + 2 * PEAK_REACH + 1, column : column + 2 * PEAK_REACH + 1]
        if height > FAINTEST and height >= around.max():
            peaks.append((row, column, float(height)))
    return peaks


def occupied(occupancy: Array) -> Array:
    """The probability that each direction holds something, at whatever range."""
    ranges = occupancy.shape[-1]
    total: Array = occupancy.reshape(-1, ranges) @ np.ones(ranges, np.float32)
    return total.reshape(grid.SHAPE)


def _log_range(blob: Blob) -> tuple[float, float]:
    sigma = UNKNOWN_LOG_RANGE_SIGMA if blob.distance_m is None else MEASURED_LOG_RANGE_SIGMA
    return math.log(blob.distance_m or TYPICAL_DISTANCE_M), sigma


@kernel
def _observe(
    occupancy: Array, saliency: Array, cells: Array, blobs: Array, azimuths: Array, elevations: Array, log_ranges: Array
) -> None:
    ranges = np.ones((len(blobs) + 1, len(log_ranges)))
    for b in range(len(blobs)):
        for r in range(len(log_ranges)):
            ranges[b, r] = math.exp(-0.5 * ((log_ranges[r] - blobs[b, 5]) / blobs[b, 6]) ** 2) + 1e-4
        ranges[b] /= ranges[b].mean()
    for i in range(len(cells)):
        row, column = int(cells[i, 0]), int(cells[i, 1])
        hit, nearest, strongest = 0.0, len(blobs), 0.0
        for b in range(len(blobs)):
            aside_deg = abs(azimuths[column] - blobs[b, 0])
            across = min(aside_deg, 360 - aside_deg) / max(blobs[b, 2] / 2, grid.CELL_DEG)
            down = (elevations[row] - blobs[b, 1]) / max(blobs[b, 3] / 2, grid.CELL_DEG)
            if across * across + down * down < 9:
                density = math.exp(-0.5 * (across * across + down * down))
                strongest = max(strongest, density * blobs[b, 4])
                if density > hit:
                    hit, nearest = density, b
        belief = occupancy[row, column]
        total = max(1 - belief.sum(), 1e-3) * (hit * IMAGINED + (1 - hit) * (1 - IMAGINED))
        for r in range(len(belief)):
            belief[r] *= hit * (1 - MISSED) * ranges[nearest, r] + (1 - hit) * MISSED
            total += belief[r]
        for r in range(len(belief)):
            belief[r] /= total
        saliency[row, column] = strongest
