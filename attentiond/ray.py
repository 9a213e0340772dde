"""A line of gaze or of pointing, in the robot's base frame."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from attentiond.arrays import Array


def unit(vector: Array) -> Array:
    scaled: Array = vector / (float(vector @ vector) ** 0.5 + 1e-12)
    return scaled


def cross(a: Array, b: Array) -> Array:
    """For single vectors, a tenth of the cost of numpy's."""
    (ax, ay, az), (bx, by, bz) = a.tolist(), b.tolist()
    return np.array((ay * bz - az * by, az * bx - ax * bz, ax * by - ay * bx))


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
        across = unit(cross(self.origin_m - self.camera_m + np.array((0, 0, 1e-6)), self.direction))
        return np.stack((across, cross(self.direction, across)))

    def misfit(self, points_m: Array) -> Array:
        """The squared error, in sigmas, by which the ray misses each point."""
        offsets = points_m - self.origin_m
        sideways = offsets @ self.error_axes().T
        off_m = np.hypot(sideways[..., 0], sideways[..., 1]) + 1e-9
        angle_deg = np.degrees(np.arctan2(off_m, offsets @ self.direction))
        errors = sideways * (angle_deg / off_m)[..., None] / (self.across_sigma_deg, self.along_sigma_deg)
        squared: Array = errors[..., 0] ** 2 + errors[..., 1] ** 2
        return squared
