"""The map's belief about where things move, and where they are expected to."""

import math

import numpy as np

from attentiond.arrays import Array, frozen, kernel
from attentiond.memory import grid
from attentiond.view import View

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
FORESEEN = 0.25
"""Motion that had this chance is worth two bits at most, which interrupts nothing at the usual valences."""
GONE, FOR_EVER_S = 1e-6, 100.0
"""A fainter trace is dropped, as every trace is after this long: the processor is slow with tiny numbers."""
RECENT, JUST_GLIMPSED, USUAL = range(3)
NOBODY = frozen(np.zeros(grid.SHAPE, bool))


class ActivityFilter:
    """Each update makes new layers, so that those handed out never change."""

    def __init__(self) -> None:
        self.expected = frozen(np.full(grid.SHAPE, UNKNOWN, np.float32))
        self.motion = frozen(np.zeros(grid.SHAPE, np.float32))
        self._traces = np.zeros((3, *grid.SHAPE), np.float32)
        self._traces[USUAL] = QUIET
        self._t = -math.inf

    def update(self, t: float, view: View, cells: Array, moving: Array | None, bodies: Array = NOBODY) -> None:
        """`bodies` marks the cells whose motion is somebody swaying or talking, and so will not get far."""
        dt, self._t = min(t - self._t, FOR_EVER_S), t
        motion = np.zeros(grid.SHAPE, np.float32)
        if moving is not None:
            _infer(motion, self.expected, cells, moving, _reach_px(view, moving))
        before = self.motion, self.expected
        expected = _predict(self._traces, cells, motion, *before, bodies, float(dt), moving is not None)
        self.motion, self.expected = frozen(motion), frozen(expected)


def is_foreseen(moving: Array, view: View, expected: Array) -> bool:
    """Whether all the motion in a small picture is where a map expects some, and so can be no surprise."""
    return _is_foreseen(expected, grid.cells_in(view), moving, _reach_px(view, moving))


def _reach_px(view: View, moving: Array) -> float:
    """From a cell's centre to just beyond its edge."""
    return 0.7 * math.radians(grid.CELL_DEG) * view.focal_px * int(moving.shape[1]) / view.width


@kernel
def _predict(
    traces: Array, cells: Array, motion: Array, moved: Array, expected: Array, bodies: Array, dt: float, told: bool
) -> Array:
    """What each cell is expected to do in the next frame. `moved` and `expected` are of the frame before."""
    recent, glimpsed, usual = traces[RECENT], traces[JUST_GLIMPSED], traces[USUAL]
    rows, columns = motion.shape
    around = np.zeros((rows, columns), np.bool_)
    for i in range(len(cells)):
        row, column = int(cells[i, 0]), int(cells[i, 1])
        # A faint first sign is not yet expected to go on, or the frame that confirms it could surprise nobody.
        if motion[row, column] > SURE or min(motion[row, column], moved[row, column]) > 0.5:
            spread = 0 if bodies[row, column] else SPREAD_CELLS
            for v in range(max(row - spread, 0), min(row + spread + 1, rows)):
                for u in range(column - spread, column + spread + 1):
                    around[v, u - columns if u >= columns else u] = True
    calms, fades = np.float32(math.exp(-dt / CALMS_S)), np.float32(math.exp(-dt / GLIMPSE_S))
    for row in range(rows):
        for column in range(columns):
            calmed, faded = recent[row, column] * calms, glimpsed[row, column] * fades
            recent[row, column] = GOES_ON if around[row, column] else calmed if calmed > GONE else 0
            unknown = told and expected[row, column] == np.float32(UNKNOWN)
            glimpsed[row, column] = GLIMPSED if unknown else faded if faded > GONE else 0
    coming, learns = np.full((rows, columns), UNKNOWN, np.float32), -math.expm1(-min(dt, 1.0) / HABITUATION_S)
    for i in range(len(cells)):
        row, column = int(cells[i, 0]), int(cells[i, 1])
        if told:
            usual[row, column] += learns * ((GOES_ON if around[row, column] else QUIET) - usual[row, column])
            coming[row, column] = max(usual[row, column], recent[row, column], glimpsed[row, column])
        else:
            coming[row, column] = expected[row, column]
    return coming


@kernel
def _infer(motion: Array, expected: Array, cells: Array, moving: Array, reach_px: float) -> None:
    """Bayes' rule in each cell in view."""
    for i, pixels in enumerate(_moving_pixels(cells, moving, reach_px)):
        row, column = int(cells[i, 0]), int(cells[i, 1])
        odds = expected[row, column] / (1 - expected[row, column])
        odds *= math.exp(min(NATS_PER_PIXEL * (float(pixels) - NOISE_PIXELS), 12.0))
        motion[row, column] = odds / (1 + odds)


@kernel
def _is_foreseen(expected: Array, cells: Array, moving: Array, reach_px: float) -> bool:
    for i, pixels in enumerate(_moving_pixels(cells, moving, reach_px)):
        if pixels > NOISE_PIXELS and expected[int(cells[i, 0]), int(cells[i, 1])] < FORESEEN:
            return False
    return True


@kernel
def _moving_pixels(cells: Array, moving: Array, reach_px: float) -> Array:
    """In and just around each cell. Sums down the columns come first, since those can be added many at a time."""
    height, width = moving.shape
    above, pixels = np.empty((height + 1, width), np.float32), np.zeros(len(cells), np.float32)
    above[0] = 0
    for v in range(height):
        for u in range(width):
            above[v + 1, u] = above[v, u] + moving[v, u]
    for i in range(len(cells)):
        x, y = cells[i, 2] * width, cells[i, 3] * height
        top, bottom = above[max(int(y - reach_px), 0)], above[min(int(y + reach_px) + 1, height)]
        for u in range(max(int(x - reach_px), 0), min(int(x + reach_px) + 1, width)):
            pixels[i] += bottom[np.uintp(u)] - top[np.uintp(u)]
    return pixels
