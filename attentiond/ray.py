"""A line of gaze or of pointing, in the robot's base frame."""

import math
from dataclasses import dataclass
from typing import Literal

import numpy as np

from attentiond.arrays import Array
from attentiond.geometry import Xyz


def unit(vector: Array) -> Array:
    scaled: Array = vector / (math.hypot(*vector.tolist()) + 1e-12)
    return scaled


def unit_xyz(vector: Xyz) -> Xyz:
    (x, y, z), length = vector, math.hypot(*vector) + 1e-12
    return x / length, y / length, z / length


def cross_xyz(a: Xyz, b: Xyz) -> Xyz:
    (ax, ay, az), (bx, by, bz) = a, b
    return ay * bz - az * by, az * bx - ax * bz, ax * by - ay * bx


@dataclass(frozen=True, slots=True, eq=False)
class Ray:
    kind: Literal["gaze", "pointing"]
    t: float
    """When it was last measured."""
    since_t: float
    """Since when it has kept this direction."""
    origin_m: Array
    direction: Array
    across_sigma_deg: float
    """The error across its arc on the camera's view sphere, which the picture shows."""
    along_sigma_deg: float
    """The error along that arc, toward or away from the robot, which has to be inferred."""
    camera_m: tuple[float, ...] = (0.0, 0.0, 0.0)
    """From where it was seen."""

    def error_axes(self) -> Array:
        """Two rows: the directions across and along the arc."""
        direction = self.direction.tolist()
        across = unit_xyz(cross_xyz((self.origin_m - self.camera_m + (0, 0, 1e-6)).tolist(), direction))
        return np.array((across, cross_xyz(direction, across)))

    def misfit(self, points_m: Array) -> Array:
        """The squared error, in sigmas, by which the ray misses each point."""
        offsets = points_m - self.origin_m
        sideways = offsets @ self.error_axes().T
        off_m = np.hypot(sideways[..., 0], sideways[..., 1]) + 1e-9
        angle_deg = np.degrees(np.arctan2(off_m, offsets @ self.direction))
        errors = sideways * (angle_deg / off_m)[..., None] / (self.across_sigma_deg, self.along_sigma_deg)
        squared: Array = errors[..., 0] ** 2 + errors[..., 1] ** 2
        return squared
