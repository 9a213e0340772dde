"""The map's belief about where things move, and where they are expected to."""

import math

import cv2
import numpy as np

from attentiond.arrays import Array, frozen, kernel
from attentiond.geometry import View
from attentiond.memory import grid

QUIET = 0.002
"""The chance that something starts to move, within a frame, where all has been still."""
UNKNOWN = 0.5
"""The same where the camera was not looking, so that what a turn of the head reveals is no surprise."""
GLIMPSED, GLIMPSE_S = 0.45, 0.13
"""The same after one still frame, which may have caught a pause; and how fast that doubt fades."""
GOES_ON = 0.6
"""The same at and around something that moves."""
SURE = 0.95
SPREAD_CELLS = 3
"""How far a thrown thing gets between two frames."""
CALMS_S = 0.7
HABITUATION_S = 20.0
"""A place that often moves, such as a screen or a fan, comes to be expected to."""
NATS_PER_PIXEL = 1.5
NOISE_PIXELS = 2.0
"""Moving pixels in a cell that are evidence neither way."""


class ActivityFilter:
    """Each update makes new layers, so that those handed out never change."""

    def __init__(self) -> None:
        self.expected = frozen(np.full(grid.SHAPE, UNKNOWN, np.float32))
        self.motion = frozen(np.zeros(grid.SHAPE, np.float32))
        self._recent = np.zeros(grid.SHAPE, np.float32)
        self._glimpsed = np.zeros(grid.SHAPE, np.float32)
        self._usual = np.full(grid.SHAPE, QUIET, np.float32)
        self._t = -math.inf

    def update(self, t: float, view: View, cells: Array, moving: Array | None, bodies: Array | bool = False) -> None:
        """`bodies` marks the cells whose motion is somebody swaying or talking, and so will not get far."""
        dt, self._t = t - self._t, t
        motion = np.zeros(grid.SHAPE, np.float32)
        expected = np.full(grid.SHAPE, UNKNOWN, np.float32)
        seen = cells[:, 0].astype(np.intp), cells[:, 1].astype(np.intp)
        self._recent *= math.exp(-dt / CALMS_S)
        self._glimpsed *= math.exp(-dt / GLIMPSE_S)
        if moving is None:
            expected[seen] = self.expected[seen]
        else:
            cell_px = math.radians(grid.CELL_DEG) * view.focal_px * moving.shape[1] / view.width
            _infer(motion, self.expected, cells, moving, cell_px)
            # A faint first sign is not yet expected to go on, or the frame that confirms it could surprise nobody.
            sure = ((motion > SURE) | (np.minimum(motion, self.motion) > 0.5)).astype(np.float32)
            loose = np.where(bodies, np.float32(0), sure)
            ring = cv2.copyMakeBorder(loose, 0, 0, SPREAD_CELLS, SPREAD_CELLS, cv2.BORDER_WRAP)
            spread = cv2.dilate(ring, np.ones((2 * SPREAD_CELLS + 1,) * 2, np.uint8))
            around = np.maximum(sure, spread[:, SPREAD_CELLS:-SPREAD_CELLS])
            self._recent = np.maximum(self._recent, GOES_ON * around)
            self._glimpsed[self.expected == UNKNOWN] = GLIMPSED
            learns = -math.expm1(-min(dt, 1) / HABITUATION_S)
            self._usual[seen] += learns * (np.maximum(GOES_ON * around[seen], QUIET) - self._usual[seen])
            expected[seen] = np.maximum(np.maximum(self._usual, self._recent), self._glimpsed)[seen]
        self.motion, self.expected = frozen(motion), frozen(expected)


@kernel
def _infer(motion: Array, expected: Array, cells: Array, moving: Array, cell_px: float) -> None:
    """Bayes' rule in each cell in view, from the moving pixels in and just around it."""
    height, width = moving.shape
    reach = 0.7 * cell_px
    for i in range(len(cells)):
        row, column, x, y = int(cells[i, 0]), int(cells[i, 1]), cells[i, 2] * width, cells[i, 3] * height
        pixels = moving[max(int(y - reach), 0) : int(y + reach) + 1, max(int(x - reach), 0) : int(x + reach) + 1].sum()
        odds = (
            expected[row, column]
            / (1 - expected[row, column])
            * math.exp(min(NATS_PER_PIXEL * (pixels - NOISE_PIXELS), 12.0))
        )
        motion[row, column] = odds / (1 + odds)
