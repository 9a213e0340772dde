"""Decides where in the picture a new face is worth looking for, and when."""

import math

import cv2
import numpy as np

from attentiond.arrays import Array
from attentiond.crops import Crop
from attentiond.effort import FULL
from attentiond.faces.detector import tiles
from attentiond.geometry import Box
from attentiond.view import View

WHOLE_FRAME_PERIOD_S, STILL_PERIOD_S = 0.5, 2.0
"""The second holds once two searches have been made of a picture with nobody in it, in which nothing moves."""
TILE_SHARE = 0.57
"""A tile's side, as a share of the frame's longer one. At 65°, the detector then sees faces out to about 5 m."""
TILE_OVERLAP = 0.1
GRID = (32, 24)

# Interest in a cell. It grows until a tile that covers the cell is searched.
WORTH_A_LOOK = 1.0
MOST_FROM_MOTION = 4.0
UNSEEN = 40.0
JUST_LOST = 400.0
MOTION_PER_S = 40.0
"""A fifth of a cell in full motion for an eighth of a second is worth a look."""
STALENESS_PER_S = 0.1
"""Even where nothing seems to move, the detector gets another chance every ten seconds."""
URGENT_SHARE = 0.2
"""A tile does not wait its turn when this much of it has never been searched."""

PERSON_IN_FACES = (3.0, 1.5)
"""How far to each side of a known face, and how far above it, that person's own movements reach."""


class SearchPlan:
    """A coarse map of how much each part of the view deserves a search, which turns with the camera."""

    def __init__(self) -> None:
        self._interest = np.full(GRID[::-1], UNSEEN, np.float32)
        self._view: View | None = None
        self._whole_t = self._tile_t = -math.inf
        self._still_searches = 0
        self.tile_period_s = 1 / FULL.far_search_hz
        """The time between tiles, unless the view is new."""
        self._tiles: list[tuple[Crop, tuple[slice, slice]]] = []

    def observe(self, dt: float, view: View, motion: Array, known: list[Box]) -> None:
        """Take in a frame's pose and motion. Known faces explain the motion of the bodies beneath them."""
        earlier, self._view = self._view, view
        if earlier is None or (earlier.width, earlier.height) != (view.width, view.height):
            crops = tiles(view.width, view.height, TILE_SHARE * max(view.width, view.height), TILE_OVERLAP)
            self._tiles = [(crop, _cells(Box.around(crop.x, crop.y, crop.side, crop.side), view)) for crop in crops]
        if earlier and earlier is not view and not np.array_equal(earlier.rotation, view.rotation):
            warp = np.linalg.inv(_from_cells(view)) @ view.homography_from(earlier) @ _from_cells(earlier)
            self._interest = cv2.warpPerspective(self._interest, warp, GRID, borderValue=UNSEEN)

        if known or earlier is None or view.turn_from(earlier) > 0.01 or cv2.hasNonZero(motion):
            self._still_searches = 0
        gain = cv2.resize(motion, GRID, interpolation=cv2.INTER_AREA) * MOTION_PER_S
        aside, above = PERSON_IN_FACES
        for face in known:
            x, y = face.center
            gain[_cells(Box(x - aside * face.w, y - above * face.h, 2 * aside * face.w, 2 * view.height), view)] = 0
        grown = np.minimum(self._interest + (gain + STALENESS_PER_S) * dt, MOST_FROM_MOTION)
        self._interest = np.maximum(self._interest, grown)

    def lost(self, box: Box, view: View) -> None:
        """A face was here a moment ago."""
        cells = _cells(box.grown(2), view)
        self._interest[cells] = np.maximum(self._interest[cells], JUST_LOST)

    def whole_frame(self, t: float, dt: float, view: View) -> Crop | None:
        """The whole frame, if waiting for the next one would leave it unsearched for too long."""
        period_s = STILL_PERIOD_S if self._still_searches >= 2 else WHOLE_FRAME_PERIOD_S
        if self._whole_t <= t <= self._whole_t + period_s - dt + 1e-3:
            return None
        self._whole_t, self._still_searches = t, self._still_searches + 1
        return Crop(view.width / 2, view.height / 2, max(view.width, view.height))

    def next_tile(self, t: float) -> Crop | None:
        """The tile to search now, if any. It then counts as searched."""
        if self._interest.max() < WORTH_A_LOOK:
            return None
        due = not 0 <= t - self._tile_t < self.tile_period_s
        wanted = np.where(self._interest >= (WORTH_A_LOOK if due else UNSEEN / 2), self._interest, 0)
        shares = [cv2.mean(wanted[cells])[0] / UNSEEN for _, cells in self._tiles]
        if max(shares) <= (0 if due else URGENT_SHARE):
            return None
        crop, cells = self._tiles[shares.index(max(shares))]
        self._interest[cells] = 0
        self._tile_t = t
        return crop


def _cells(box: Box, view: View) -> tuple[slice, slice]:
    across, down = GRID[0] / view.width, GRID[1] / view.height
    edges = box.y * down, (box.y + box.h) * down, box.x * across, (box.x + box.w) * across
    top, bottom, left, right = (max(0, round(edge)) for edge in edges)
    return slice(top, bottom), slice(left, right)


def _from_cells(view: View) -> Array:
    """Maps the index of a cell to the pixel at its centre."""
    width, height = view.width / GRID[0], view.height / GRID[1]
    return np.array(((width, 0, width / 2), (0, height, height / 2), (0, 0, 1)))
