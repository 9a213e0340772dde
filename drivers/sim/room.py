"""Everything that never moves. It is all made of upright blocks, which are both drawn and bumped into."""

import math
from functools import cached_property
from typing import NamedTuple

import numpy as np

from attentiond.arrays import Array
from attentiond.geometry import Direction, facing
from drivers.sim.render.light import Light
from drivers.sim.render.meshes import Color, Mesh, Vector, box, merge

SIGHT_STEP_M = 0.02
DIMMING_PER_M = 0.05
"""Surfaces darken with their distance below the ceiling's lamps."""


class Spot(NamedTuple):
    """Where a piece of furniture stands. In its own axes, x points out of its front and z up from the floor."""

    position_m: Array
    yaw_deg: float

    def locate(self, point_m: Vector) -> Array:
        located: Array = self.position_m + facing(self.yaw_deg, 0) @ point_m
        return located


class Room:
    """Add all the blocks before the first picture is taken."""

    def __init__(self, rng: np.random.Generator) -> None:
        self.light = Light.random(rng)
        self.floor_m = -rng.uniform(1.2, 1.4)
        self.height_m = rng.uniform(2.6, 3.0)
        self.front_m, self.back_m = rng.uniform(4.8, 5.6), -rng.uniform(1.5, 2.5)
        self.left_m, self.right_m = rng.uniform(4.3, 4.8), -rng.uniform(4.3, 4.8)
        self._meshes: list[Mesh] = []
        self._blocks = np.empty((0, 8))
        """A row for each: its centre, half its size, and the cosine and sine of its yaw."""

    def on_floor(self, azimuth_deg: float, distance_m: float) -> Array:
        point_m: Array = Direction(azimuth_deg, 0).vector() * distance_m + (0, 0, self.floor_m)
        return point_m

    def facing_robot(self, azimuth_deg: float, distance_m: float) -> Spot:
        return Spot(self.on_floor(azimuth_deg, distance_m), azimuth_deg + 180)

    def add(self, spot: Spot, center_m: Vector, size_m: Vector, color: Color) -> None:
        """Add a block, given in the spot's own axes."""
        center_m, yaw = spot.locate(center_m), math.radians(spot.yaw_deg)
        self._meshes.append(box(size_m, color).placed(facing(spot.yaw_deg, 0), center_m))
        self._blocks = np.vstack((self._blocks, (*center_m, *np.divide(size_m, 2), math.cos(yaw), math.sin(yaw))))

    def decorate(self, spot: Spot, mesh: Mesh) -> None:
        """Add a surface that is only drawn, given in the spot's own axes."""
        self._meshes.append(mesh.placed(facing(spot.yaw_deg, 0), spot.position_m))

    @cached_property
    def mesh(self) -> Mesh:
        """All the blocks, already lit."""
        lit = self.light.on(merge(self._meshes))
        below_ceiling_m = np.maximum(self.floor_m + self.height_m - lit.vertices[:, 2:], 0)
        return lit._replace(colors=lit.colors * (1 - DIMMING_PER_M * below_ceiling_m))

    def is_solid(self, points_m: Array) -> Array:
        """For each point, whether it is inside a block."""
        level_with = np.abs(points_m[:, 2:] - self._blocks[:, 2]) < self._blocks[:, 5]
        solid: Array = np.asarray((self._in_footprint(points_m) & level_with).any(axis=1))
        return solid

    def surface_below(self, point_m: Array) -> float:
        """The height of what a thing dropped here would land on."""
        tops_m = self._blocks[:, 2] + self._blocks[:, 5]
        return float(tops_m[self._in_footprint(point_m[None])[0] & (tops_m < point_m[2])].max(initial=self.floor_m))

    def hides(self, point_m: Array, eye_m: Array) -> bool:
        steps = math.ceil(math.dist(point_m, eye_m) / SIGHT_STEP_M)
        return bool(self.is_solid(np.linspace(eye_m, point_m, steps)).any())

    def _in_footprint(self, points_m: Array) -> Array:
        center_x, center_y, _, half_x, half_y, _, cosine, sine = self._blocks.T
        x, y = points_m[:, :1] - center_x, points_m[:, 1:2] - center_y
        inside: Array = (np.abs(x * cosine + y * sine) < half_x) & (np.abs(y * cosine - x * sine) < half_y)
        return inside
