"""Finds the direction of a straight limb from one picture.

The picture gives the limb's bearing around the line of sight. How far it leans toward the camera shows only in how
short it looks, for the pose network reports most arms as lying flat. So every lean is weighed against what was seen.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from attentiond.arrays import Array
from attentiond.ray import unit

LEANS_DEG = np.arange(-69.5, 90.0)
"""Toward the camera."""
COSINES, SINES = np.cos(np.radians(LEANS_DEG)), np.sin(np.radians(LEANS_DEG))
BEHIND_DEG, BEHIND_SOFTNESS_DEG, BEHIND_SHARE = -10.0, 5.0, 0.02
"""People who face a robot seldom point behind themselves."""
LEAN_PRIOR = COSINES * (BEHIND_SHARE + 1 / (1 + np.exp((BEHIND_DEG - LEANS_DEG) / BEHIND_SOFTNESS_DEG)))
LENGTHS_SIGMAS = np.linspace(-2.5, 2.5, 11)[:, None]
"""The lengths that are tried, in sigmas from the expected one."""
MIN_LIKELIHOOD = 1e-4
"""Below this no lean fits. An arm that is too long is a neighbour's."""
FLAT_DEG, FLAT_SIGMA_DEG, NETWORK_SIGMA_DEG, NETWORK_RIGHT_SHARE = 3.0, 8.0, 25.0, 0.3
"""On simulated people the network's lean is either about `FLAT_DEG`, whatever the truth, or roughly right."""
SLACK = 0.9
"""A limb that looks this share of its length may lie flat. Without it, all noise would read as depth."""


class Pivot(NamedTuple):
    """A joint whose place is known. Offsets lie on the plane through it that faces the camera, in base axes."""

    position_m: Array
    sight: Array
    """The unit vector from the camera to it."""
    range_m: float

    @classmethod
    def seen_from(cls, camera_m: Array, position_m: Array) -> Pivot:
        return cls(position_m, unit(position_m - camera_m), math.dist(position_m, camera_m))

    @property
    def camera_m(self) -> Array:
        camera_m: Array = self.position_m - self.sight * self.range_m
        return camera_m

    def offset_m(self, ray: Array) -> Array:
        """Where something appears that lies along this ray from the camera."""
        offset_m: Array = (ray / (ray @ self.sight) - self.sight) * self.range_m
        return offset_m

    def locate(self, ray: Array, nearer_m: float) -> Array:
        """The point on a ray from the camera that is this much nearer than the pivot."""
        point_m: Array = self.camera_m + ray * (self.range_m - nearer_m) / (ray @ self.sight)
        return point_m

    def direction(self, bearing: Array, lean_deg: float) -> Array:
        direction: Array = bearing * math.cos(math.radians(lean_deg)) - self.sight * math.sin(math.radians(lean_deg))
        return direction


class Mark(NamedTuple):
    """A point of a limb."""

    length_m: float
    """From the pivot."""
    apparent_m: float
    sigma_m: float
    at_least: bool = False
    """Whether the limb leaves the picture there, so that the point may lie further out."""


def find_lean(
    marks: Sequence[Mark], length_sigma: float, range_m: float, network_deg: float = FLAT_DEG
) -> tuple[float, float] | None:
    """A limb's lean and its sigma, in degrees. `length_sigma` is the share by which all its lengths may be off."""
    squares = LENGTHS_SIGMAS**2
    for mark in marks:
        length_m = mark.length_m * (1 + length_sigma * LENGTHS_SIGMAS)
        # Leaning toward the camera shortens a limb, but also magnifies its end.
        excess_m = mark.apparent_m - length_m * COSINES * range_m / np.maximum(range_m - length_m * SINES, 0.01)
        squares = squares + ((np.maximum(excess_m, 0) if mark.at_least else excess_m) / mark.sigma_m) ** 2
    likelihood = np.exp(-squares / 2).sum(axis=0)
    if likelihood.max() < MIN_LIKELIHOOD:
        return None
    # Quantiles, since a mean would be dragged toward the limb's mirror image, behind the person.
    cumulative = np.cumsum(LEAN_PRIOR * likelihood * _network_likelihood(network_deg))
    low_deg, lean_deg, high_deg = np.interp((0.16, 0.5, 0.84), cumulative / cumulative[-1], LEANS_DEG + 0.5).tolist()
    return lean_deg, (high_deg - low_deg) / 2


def depth_m(length_m: float, apparent_m: float) -> float:
    """A rough answer for a short limb: what it lacks in the picture, it has in depth."""
    return math.sqrt(max((SLACK * length_m) ** 2 - apparent_m**2, 0.0))


def _network_likelihood(network_deg: float) -> Array:
    flat = math.exp(-(((network_deg - FLAT_DEG) / FLAT_SIGMA_DEG) ** 2) / 2) / FLAT_SIGMA_DEG
    right: Array = np.exp(-(((network_deg - LEANS_DEG) / NETWORK_SIGMA_DEG) ** 2) / 2) / NETWORK_SIGMA_DEG
    return (1 - NETWORK_RIGHT_SHARE) * flat + NETWORK_RIGHT_SHARE * right
