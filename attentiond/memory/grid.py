"""The cells of the log-spherical map: even in azimuth and elevation, logarithmic in range."""

import math
from functools import lru_cache

import numpy as np

from attentiond.arrays import Array, frozen, kernel
from attentiond.geometry import TYPICAL_DISTANCE_M, Direction
from attentiond.view import View

CELL_DEG = 3.0
AZIMUTHS_DEG = frozen(np.arange(-180 + CELL_DEG / 2, 180, CELL_DEG))
ELEVATIONS_DEG = frozen(np.arange(-90 + CELL_DEG / 2, 90, CELL_DEG))
RANGES_M = frozen(0.45 * 1.7 ** np.arange(6))
SHAPE = len(ELEVATIONS_DEG), len(AZIMUTHS_DEG)

_AZIMUTH, _ELEVATION = np.meshgrid(np.radians(AZIMUTHS_DEG), np.radians(ELEVATIONS_DEG))
UNIT_VECTORS = frozen(
    np.stack((np.cos(_ELEVATION) * np.cos(_AZIMUTH), np.cos(_ELEVATION) * np.sin(_AZIMUTH), np.sin(_ELEVATION)), -1)
)


def cell_of(direction: Direction) -> tuple[int, int]:
    """Row and column."""
    row = min(max(math.floor((direction.elevation_deg + 90) / CELL_DEG), 0), SHAPE[0] - 1)
    return row, math.floor((direction.azimuth_deg + 180) / CELL_DEG) % SHAPE[1]


def cells_of(points_m: Array) -> tuple[Array, Array]:
    """`cell_of` for many points, one a row."""
    x, y, z = points_m.T
    rows = np.minimum((np.degrees(np.arctan2(z, np.hypot(x, y))) + 90) // CELL_DEG, SHAPE[0] - 1)
    return rows.astype(np.intp), ((np.degrees(np.arctan2(y, x)) + 180) // CELL_DEG).astype(np.intp) % SHAPE[1]


def columns_near(azimuth_deg: float, aside_deg: float) -> slice | Array:
    """Those that reach to within an angle of an azimuth, round the back too."""
    right = math.floor((azimuth_deg + 180 - aside_deg) / CELL_DEG)
    left = math.floor((azimuth_deg + 180 + aside_deg) / CELL_DEG)
    return slice(right, left + 1) if right >= 0 and left < SHAPE[1] else np.arange(right, left + 1) % SHAPE[1]


def direction_of(row: int, column: int) -> Direction:
    return Direction(float(AZIMUTHS_DEG[column]), float(ELEVATIONS_DEG[row]))


def azimuths_from(azimuth_deg: float) -> Array:
    """How far each column lies to the left of an azimuth."""
    return (AZIMUTHS_DEG - azimuth_deg + 180) % 360 - 180


def around(direction: Direction, radius_deg: float) -> Array:
    """Which cells lie within an angle of a direction."""
    within: Array = UNIT_VECTORS.reshape(-1, 3) @ direction.vector() > math.cos(math.radians(radius_deg))
    return within.reshape(SHAPE)


def centroid(layer: Array, near: Direction, radius_deg: float) -> tuple[Direction, float]:
    """The centre of mass of a layer around a direction, and that mass."""
    weights = layer * around(near, radius_deg)
    mass = float(weights.sum())
    return (Direction.of(weights.ravel() @ UNIT_VECTORS.reshape(-1, 3)) if mass else near), mass


@lru_cache(maxsize=1)
def cells_in(view: View) -> Array:
    """The cells that a view shows, one a row: row, column, and the pixel's x and y as shares of the picture."""
    origin = view.position_m / TYPICAL_DISTANCE_M
    if view.lens:
        rays = (UNIT_VECTORS.reshape(-1, 3) - origin) @ view.rotation
        corners = view.rays(np.array((0, view.width) * 2), np.repeat((0, view.height), 2)) @ view.rotation[:, 0]
        (near,) = np.nonzero(rays[:, 0] > corners.min() - math.hypot(*origin))
        shares = 0.5 + view.lens.places(rays[near]) * view.focal_px / (view.width, view.height)
        cells = np.column_stack((*np.divmod(near, SHAPE[1]), shares)).astype(np.float32)
        return frozen(cells[((shares >= 0) & (shares < 1)).all(1)])
    focal_x, focal_y = view.focal_px / view.width, view.focal_px / view.height
    return frozen(_project(UNIT_VECTORS, view.rotation, origin, focal_x, focal_y))


@kernel
def _project(units: Array, rotation: Array, origin: Array, focal_x: float, focal_y: float) -> Array:
    cells = np.empty((units.shape[0] * units.shape[1], 4), np.float32)
    count = 0
    for row in range(units.shape[0]):
        for column in range(units.shape[1]):
            a, b, c = (
                units[row, column, 0] - origin[0],
                units[row, column, 1] - origin[1],
                units[row, column, 2] - origin[2],
            )
            forward = a * rotation[0, 0] + b * rotation[1, 0] + c * rotation[2, 0]
            if forward <= 0.01:
                continue
            x = 0.5 - focal_x * (a * rotation[0, 1] + b * rotation[1, 1] + c * rotation[2, 1]) / forward
            y = 0.5 - focal_y * (a * rotation[0, 2] + b * rotation[1, 2] + c * rotation[2, 2]) / forward
            if 0 <= x < 1 and 0 <= y < 1:
                cells[count, 0], cells[count, 1], cells[count, 2], cells[count, 3] = row, column, x, y
                count += 1
    return cells[:count]
