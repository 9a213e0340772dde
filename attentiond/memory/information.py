"""Which view would tell the robot most: the one that covers the most entropy in the map."""

import cv2
import numpy as np

from attentiond.arrays import Array
from attentiond.geometry import Direction, clamp
from attentiond.heads import HeadConfig
from attentiond.memory import grid
from attentiond.memory.occupancy import PRIOR, occupied
from attentiond.messages.memories import EgocentricMap
from attentiond.view import View

USEFUL_SHARE = 0.8
"""Of the picture's width and height. Things at its very edge are cut off."""
TURN_COST = 0.003
"""The share of a view's worth that is lost for each degree that the head must turn."""
MIN_TURN_DEG = 15.0


def most_informative_view(
    ego_map: EgocentricMap, view: View, head: HeadConfig, gaze: Direction, people: float = 0.0
) -> tuple[Direction, float]:
    """Where a head that carries the camera should turn next, and the share of that view which is unknown.

    The gist says where things are likely. `people` is how much it matters, beside that, to find a face.
    """
    likely = ego_map.gist.things + people * ego_map.gist.people
    unknown = (_entropy(occupied(ego_map.occupancy)) / _entropy(np.array(PRIOR)) * likely / likely.max()).astype(
        np.float32
    )
    across, down = (2 * round(USEFUL_SHARE * half_deg / grid.CELL_DEG) + 1 for half_deg in view.half_fov_deg)
    covered = cv2.blur(np.pad(unknown, ((0, 0), (across, across)), "wrap"), (across, down))[:, across:-across]
    turn_deg = np.degrees(np.arccos(np.clip(grid.UNIT_VECTORS.reshape(-1, 3) @ gaze.vector(), -1, 1))).reshape(
        grid.SHAPE
    )
    reachable = _within(grid.ELEVATIONS_DEG, head.tilt.min_deg, head.tilt.max_deg)[:, None] & _within(
        grid.azimuths_from(view.base.yaw_deg), head.pan.min_deg, head.pan.max_deg
    )
    worth = covered * (1 - TURN_COST * turn_deg) * (reachable & (turn_deg >= MIN_TURN_DEG))
    row, column = divmod(int(worth.argmax()), grid.SHAPE[1])
    if worth[row, column] <= 0:
        return gaze, 0.0
    azimuth, elevation = view.base.from_room(grid.direction_of(row, column))
    pan, tilt = (
        clamp(azimuth, head.pan.min_deg, head.pan.max_deg),
        clamp(elevation, head.tilt.min_deg, head.tilt.max_deg),
    )
    return view.base.to_room(Direction(pan, tilt)), float(worth[row, column])


def _within(centers_deg: Array, low_deg: float, high_deg: float) -> Array:
    return (centers_deg >= low_deg - grid.CELL_DEG / 2) & (centers_deg <= high_deg + grid.CELL_DEG / 2)


def _entropy(probability: Array) -> Array:
    p = np.clip(probability, 1e-4, 1 - 1e-4)
    bits: Array = -p * np.log2(p) - (1 - p) * np.log2(1 - p)
    return bits
