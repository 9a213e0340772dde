"""Builds and furnishes a room at random. Sizes are metres: depth, width and height."""

import colorsys

import numpy as np

from attentiond.arrays import Array
from drivers.sim.render.meshes import Color
from drivers.sim.room import Room, Spot

WOODS = ((0.66, 0.52, 0.38), (0.45, 0.32, 0.22), (0.76, 0.66, 0.5), (0.55, 0.53, 0.5), (0.85, 0.84, 0.8))
WHITE = (0.95, 0.95, 0.93)
SKY = (1.1, 1.3, 1.5)
"""Brighter than any paint, since it shines by itself."""
WALL_M = 0.2
BOARD_M = 0.03
PLANK_M = 0.35
BAY_M = 1.7
"""The stretch of wall that one window, picture or piece of furniture gets."""
DOOR_X_M = 2.0
SHELF_HEIGHTS_M = (0.45, 0.9, 1.35, 1.8)
SHELF_DEPTH_M = 0.3
PLACE_WIDTH_M = 0.28
"""Enough for the largest thing."""
SIDE_TABLE_WIDTH_M, STAND_WIDTH_M = 0.4, 0.22
MAX_TABLE_HEIGHT_M = 0.8


def furnish(room: Room, rng: np.random.Generator) -> Array:
    """Build the shell and line its walls, leaving the middle free. Returns the place just inside the door."""
    _floor_and_ceiling(room, rng)
    paint = _muted(rng, max_saturation=0.18, values=(0.75, 0.95))
    door_side = rng.choice((-1, 1))
    door_y_m = room.left_m if door_side > 0 else room.right_m
    door = Spot(np.array((DOOR_X_M, door_y_m, room.floor_m)), -90.0 * door_side)
    corners = np.array(
        [(x, y, room.floor_m) for x, y in ((room.front_m, room.right_m), (room.front_m, room.left_m))]
        + [(x, y, room.floor_m) for x, y in ((room.back_m, room.left_m), (room.back_m, room.right_m))]
    )
    for start, end, yaw_deg in zip(corners, np.roll(corners, -1, axis=0), (180, -90, 0, 90), strict=True):
        middle, length_m = Spot((start + end) / 2, yaw_deg), float(np.linalg.norm(end - start))
        room.add(middle, (-WALL_M / 2, 0, room.height_m / 2), (WALL_M, length_m + WALL_M, room.height_m + 0.1), paint)
        room.add(middle, (0, 0, 0.05), (0.03, length_m, 0.1), WHITE)
        bays = int(length_m / BAY_M)
        window_bay = rng.integers(bays)
        for bay in range(bays):
            spot = Spot(start + (end - start) * (bay + 0.5) / bays, yaw_deg)
            if np.linalg.norm(spot.position_m - door.position_m) < BAY_M * 0.8:
                continue
            fittings = (_window,) if bay == window_bay else (_picture, _bookcase, _cabinet)
            fittings[rng.integers(len(fittings))](room, spot, rng)
    _door(room, door, rng)
    return door.locate((0.4, 0, 0))


def table(room: Room, spot: Spot, rng: np.random.Generator, width_m: float = 1.2) -> list[Array]:
    """Add a table, and return the places on it where things can stand."""
    wood, height_m, depth_m = rng.choice(WOODS), rng.uniform(0.7, MAX_TABLE_HEIGHT_M), 0.6
    _table(room, spot, (depth_m, width_m, height_m), wood)
    return [spot.locate((rng.uniform(-0.15, 0.18), y, height_m)) for y in _places_across(width_m)]


def support(room: Room, top_m: Array, rng: np.random.Generator) -> None:
    """Put a side table under a point, or a stand if it is too high for one. The floor needs neither."""
    height_m, wood = top_m[2] - room.floor_m, rng.choice(WOODS)
    spot = Spot(top_m - (0, 0, height_m), rng.uniform(0, 90))
    if height_m > MAX_TABLE_HEIGHT_M:
        room.add(spot, (0, 0, height_m / 2), (0.05, 0.05, height_m - BOARD_M), wood)
        for z in (BOARD_M / 2, height_m - BOARD_M / 2):
            room.add(spot, (0, 0, z), (STAND_WIDTH_M, STAND_WIDTH_M, BOARD_M), wood)
    elif height_m > BOARD_M:
        _table(room, spot, (SIDE_TABLE_WIDTH_M, SIDE_TABLE_WIDTH_M, height_m), wood)


def shelves(room: Room, spot: Spot, rng: np.random.Generator, width_m: float = 0.9) -> list[Array]:
    """Add open shelves, partly filled with books, and return the places on them that are still free."""
    wood, height_m = rng.choice(WOODS), SHELF_HEIGHTS_M[-1]
    for side in (-1, 1):
        room.add(spot, (0, side * (width_m + BOARD_M) / 2, height_m / 2), (SHELF_DEPTH_M, BOARD_M, height_m), wood)
    free = []
    for z in SHELF_HEIGHTS_M:
        room.add(spot, (0, 0, z - BOARD_M / 2), (SHELF_DEPTH_M, width_m, BOARD_M), wood)
        for y in _places_across(width_m):
            if rng.uniform() < 0.35:
                _books(room, Spot(spot.locate((0, y, z)), spot.yaw_deg), rng)
            else:
                free.append(spot.locate((0.05, y, z)))
    return free


def _table(room: Room, spot: Spot, size_m: tuple[float, float, float], wood: Color) -> None:
    depth_m, width_m, height_m = size_m
    room.add(spot, (0, 0, height_m - BOARD_M / 2), (depth_m, width_m, BOARD_M), wood)
    for x, y in ((-1, -1), (-1, 1), (1, -1), (1, 1)):
        leg_m = (x * (depth_m / 2 - 0.05), y * (width_m / 2 - 0.05), (height_m - BOARD_M) / 2)
        room.add(spot, leg_m, (0.05, 0.05, height_m - BOARD_M), wood)


def _places_across(width_m: float) -> Array:
    count = int(width_m / PLACE_WIDTH_M)
    return (np.arange(count) + 0.5) * width_m / count - width_m / 2


def _muted(rng: np.random.Generator, max_saturation: float = 0.45, values: tuple[float, float] = (0.25, 0.8)) -> Color:
    return colorsys.hsv_to_rgb(rng.uniform(), rng.uniform(0, max_saturation), rng.uniform(*values))


def _floor_and_ceiling(room: Room, rng: np.random.Generator) -> None:
    middle = Spot(np.array(((room.front_m + room.back_m) / 2, 0, room.floor_m)), 0)
    length_m, wood = room.front_m - room.back_m + WALL_M, rng.choice(WOODS)
    room.add(middle, (0, 0, room.height_m + WALL_M / 2), (length_m, 3 * room.left_m, WALL_M), np.multiply(WHITE, 1.9))
    for y in np.arange(room.right_m, room.left_m + PLANK_M, PLANK_M):
        room.add(middle, (0, y, -0.001), (length_m, PLANK_M + 1e-4, 0.002), wood * rng.uniform(0.9, 1.0))


def _window(room: Room, spot: Spot, rng: np.random.Generator) -> None:
    width_m, height_m = rng.uniform(1.0, 1.5), rng.uniform(1.0, 1.3)
    room.add(spot, (0, 0, 1.6), (0.04, width_m, height_m), WHITE)
    for side in (-1, 1):
        room.add(spot, (0, side * (width_m / 4 - 0.015), 1.6), (0.05, width_m / 2 - 0.08, height_m - 0.12), SKY)


def _door(room: Room, spot: Spot, rng: np.random.Generator) -> None:
    room.add(spot, (0, 0, 1.05), (0.05, 1.05, 2.1), WHITE)
    room.add(spot, (0, 0, 1.01), (0.07, 0.9, 2.02), rng.choice(WOODS))
    room.add(spot, (0.06, 0.33, 1.02), (0.04, 0.13, 0.025), (0.3, 0.3, 0.32))


def _picture(room: Room, spot: Spot, rng: np.random.Generator) -> None:
    width_m, height_m, z = rng.uniform(0.4, 1.0), rng.uniform(0.4, 0.8), rng.uniform(1.5, 1.8)
    room.add(spot, (0, 0, z), (0.03, width_m + 0.06, height_m + 0.06), rng.choice(WOODS))
    room.add(spot, (0, 0, z), (0.04, width_m, height_m), _muted(rng))
    for layer in range(1, 4):
        y, up = rng.uniform(-0.25, 0.25, 2) * (width_m, height_m)
        width_share, height_share = rng.uniform(0.15, 0.45, 2)
        size_m = (0.04 + 0.004 * layer, width_share * width_m, height_share * height_m)
        room.add(spot, (0, y, z + up), size_m, _muted(rng))


def _bookcase(room: Room, spot: Spot, rng: np.random.Generator) -> None:
    shelves(room, Spot(spot.locate((SHELF_DEPTH_M / 2, 0, 0)), spot.yaw_deg), rng, rng.uniform(0.7, 1.3))


def _cabinet(room: Room, spot: Spot, rng: np.random.Generator) -> None:
    width_m, height_m, color = rng.uniform(0.8, 1.4), rng.uniform(0.6, 1.1), _muted(rng, max_saturation=0.3)
    room.add(spot, (0.2, 0, height_m / 2), (0.4, width_m, height_m), np.multiply(color, 0.8))
    for side in (-1, 1):
        room.add(spot, (0.4, side * width_m / 4, height_m / 2), (0.02, width_m / 2 - 0.03, height_m - 0.1), color)
    for y in _places_across(width_m):
        if rng.uniform() < 0.5:
            size_m = rng.uniform(0.08, 0.25, 3)
            room.add(spot, (0.2, y, height_m + size_m[2] / 2), size_m, _muted(rng))


def _books(room: Room, spot: Spot, rng: np.random.Generator) -> None:
    for y in (-0.09, -0.03, 0.03, 0.09):
        height_m = rng.uniform(0.17, 0.3)
        room.add(spot, (0, y, height_m / 2), (0.18, rng.uniform(0.04, 0.058), height_m), _muted(rng))
