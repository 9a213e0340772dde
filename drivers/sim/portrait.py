"""A printed picture of a face, on an easel."""

from dataclasses import dataclass

import numpy as np

from attentiond.arrays import Array
from attentiond.geometry import Direction, facing
from attentiond.view import View
from drivers.sim.furniture import BOARD_M, WHITE, WOODS
from drivers.sim.people.appearance import Appearance
from drivers.sim.people.figure import Figure
from drivers.sim.people.posture import FACE_CENTER_M, UP, Posture, Skeleton
from drivers.sim.render.light import Light
from drivers.sim.render.meshes import Mesh
from drivers.sim.render.raster import Canvas
from drivers.sim.room import Room, Spot

LIFE_SIZE_M = np.array((0.33, 0.44))
"""The width and height of a print whose face is life size."""
COLUMNS, ROWS = 108, 144
"""Three millimetres of the face to a dot, so that an iris is four across."""
SITTING_DISTANCE_M = 2.0
STUDIO_LIGHT = Light(np.full(3, 1.1), key=Direction(20, 25).vector(), fill=Direction(-45, 0).vector())
BACKDROP_LEVELS = (120, 235)
MARGIN_M, LEG_M = 0.03, 0.04


@dataclass(frozen=True, slots=True, eq=False)
class Portrait:
    appearance: Appearance
    face_m: Array
    scale: float
    """1 for life size."""

    def center_m(self, t: float) -> Array:
        return self.face_m

    def put_up(self, room: Room, rng: np.random.Generator) -> None:
        """Stand it on an easel that faces the robot."""
        spot = Spot(self.face_m, Direction.of(-self.face_m).azimuth_deg)
        width_m, height_m = LIFE_SIZE_M * self.scale
        room.decorate(spot, _print(_photograph(self.appearance, rng), width_m, height_m))
        room.add(spot, (-BOARD_M, 0, 0), (BOARD_M, width_m + MARGIN_M, height_m + MARGIN_M), WHITE)
        wood, drop_m = rng.choice(WOODS), self.face_m[2] - room.floor_m
        for side in (-1, 1):
            room.add(spot, (-BOARD_M - LEG_M, side * width_m / 3, -drop_m / 2), (LEG_M, LEG_M, drop_m), wood)


def _photograph(appearance: Appearance, rng: np.random.Generator) -> Array:
    """Head and shoulders, looking into the lens, as red, green and blue from 0 to 1."""
    posture = Posture(np.zeros(3), 0.0, Direction(0.0, 0.0))
    lens_m = Skeleton(appearance, posture).on_head(FACE_CENTER_M) + np.array((SITTING_DISTANCE_M, 0, 0))
    canvas = Canvas(COLUMNS, ROWS)
    canvas.begin(View(COLUMNS, ROWS, COLUMNS * SITTING_DISTANCE_M / LIFE_SIZE_M[0], facing(180, 0), lens_m))
    canvas.samples[..., :3] = rng.integers(*BACKDROP_LEVELS, size=3)
    Figure(appearance).draw(canvas, STUDIO_LIGHT, posture)
    return canvas.picture()[..., ::-1] / 255


def _print(picture: Array, width_m: float, height_m: float) -> Mesh:
    """A flat grid that faces along x, with a vertex for each dot."""
    down, across = np.meshgrid(np.linspace(-0.5, 0.5, ROWS), np.linspace(-0.5, 0.5, COLUMNS), indexing="ij")
    vertices = np.outer(across, (0, width_m, 0)) - np.outer(down, UP * height_m)
    here = np.arange(ROWS * COLUMNS, dtype=np.int64).reshape(ROWS, COLUMNS)[:-1, :-1]
    below = here + COLUMNS
    triangles = np.stack((here, below, below + 1, here, below + 1, here + 1), axis=-1).reshape(-1, 3)
    return Mesh(vertices, triangles, picture.reshape(-1, 3))
