"""A real lens: where it puts each ray, and back, by OpenCV's plain and fisheye models.

OpenCV's own functions fold rays from outside the picture back into it, and end at 90° from the axis. Here each model
is tabulated as far as it holds, and carried on from there, so that every ray has one place and every place one ray.
"""

import math
from collections.abc import Sequence

import numpy as np

from attentiond.arrays import Array, frozen, kernel

TABLE_STEP_DEG = 0.05
"""Interpolating over this step errs by under a hundredth of a pixel."""
WIDEST_PLAIN_DEG, WIDEST_FISHEYE_DEG = 85.0, 135.0
MIN_SLOPE = 0.15
"""Where the picture is squeezed to this share of its central scale, a polynomial is about to fold over."""
TANGENTIAL_STEPS = 6


class Lens:
    """Places are (right, down) from the picture's centre, in focal lengths, so that they fit a picture of any size."""

    def __init__(
        self,
        fisheye: bool,
        radial: Sequence[float],
        tangential: tuple[float, float],
        center: tuple[float, float],
        aspect: float,
    ) -> None:
        """`radial` is k1 onward, `tangential` p1 and p2, `center` the axis's place, and `aspect` fy / fx."""
        angles = np.radians(np.arange(0, WIDEST_FISHEYE_DEG if fisheye else WIDEST_PLAIN_DEG, TABLE_STEP_DEG))
        ideal = angles if fisheye else np.tan(angles)
        above, below = (radial, ()) if fisheye else (radial[:3], radial[3:])
        with np.errstate(all="ignore"):
            radii = ideal * np.polyval([*above[::-1], 1], ideal**2) / np.polyval([*below[::-1], 1], ideal**2)
            slopes = np.diff(radii) / np.diff(angles)
        last = int(np.argmin(np.append(slopes > MIN_SLOPE, False)))
        self.holds_to_deg = math.degrees(angles[last])
        behind = radii[last] + (math.pi - angles[last]) * max(slopes[max(last - 1, 0)], 1.0)
        self._angles = frozen(np.append(angles[: last + 1], math.pi))
        self._radii = frozen(np.append(radii[: last + 1], behind))
        self._shape = frozen(np.array((*tangential, *center, aspect, angles[last]), float))

    def places(self, rays: Array) -> Array:
        """Of rays in the camera's axes (forward, left, up), one a row."""
        return _places(np.ascontiguousarray(rays, float), self._angles, self._radii, self._shape)

    def rays(self, places: Array) -> Array:
        """The inverse of `places`, as unit vectors."""
        return _rays(np.ascontiguousarray(places, float), self._angles, self._radii, self._shape)


@kernel
def _places(rays: Array, angles: Array, radii: Array, shape: Array) -> Array:
    places = np.empty((len(rays), 2))
    for i in range(len(rays)):
        aside = math.hypot(rays[i, 1], rays[i, 2]) + 1e-300
        angle, right, down = math.atan2(aside, rays[i, 0]), -rays[i, 1] / aside, -rays[i, 2] / aside
        radius = _look_up(angle, angles, radii)
        x, y = _tangential(angle, right, down, shape)
        places[i, 0], places[i, 1] = shape[2] + radius * right + x, shape[3] + (radius * down + y) * shape[4]
    return places


@kernel
def _rays(places: Array, angles: Array, radii: Array, shape: Array) -> Array:
    rays = np.empty((len(places), 3))
    for i in range(len(places)):
        x = y = angle = right = down = 0.0
        for _ in range(TANGENTIAL_STEPS if shape[0] or shape[1] else 1):
            right, down = places[i, 0] - shape[2] - x, (places[i, 1] - shape[3]) / shape[4] - y
            radius = math.hypot(right, down) + 1e-300
            angle, right, down = _look_up(radius, radii, angles), right / radius, down / radius
            x, y = _tangential(angle, right, down, shape)
        rays[i, 0], rays[i, 1], rays[i, 2] = math.cos(angle), -math.sin(angle) * right, -math.sin(angle) * down
    return rays


@kernel
def _tangential(angle: float, right: float, down: float, shape: Array) -> tuple[float, float]:
    """The shift that a lens which sits askew adds, along a unit vector of the picture."""
    p1, p2, squared = shape[0], shape[1], math.tan(min(angle, shape[5])) ** 2
    along = 2 * (p2 * right + p1 * down)
    return squared * (p2 + along * right), squared * (p1 + along * down)


@kernel
def _look_up(x: float, xs: Array, ys: Array) -> float:
    i = min(max(int(np.searchsorted(xs, x)), 1), len(xs) - 1)
    return float(ys[i - 1] + (ys[i] - ys[i - 1]) * (min(x, xs[-1]) - xs[i - 1]) / (xs[i] - xs[i - 1]))
