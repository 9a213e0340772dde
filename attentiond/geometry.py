"""Directions, boxes and rotations.

The base frame follows REP-103 (x forward, y left, z up), with its origin where the head's axes cross. On a base that
turns, its axes stay as they were in the room (see `base.py`).
Pixel coordinates are continuous: (0, 0) is the top-left corner of the top-left pixel.
"""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from attentiond.arrays import Array

Xyz = tuple[float, float, float]
"""For one vector at a time, plain numbers cost a fifth of what an array does."""

TYPICAL_DISTANCE_M = 2.0
"""Stands in for an unknown range. It matters only for the parallax of a camera that sits off the head's axes."""


def wrap_deg(angle_deg: float) -> float:
    """The same angle in [-180, 180)."""
    return (angle_deg + 180.0) % 360.0 - 180.0


def clamp(value: float, low: float, high: float) -> float:
    value = value if value < high else high
    return value if value > low else low


class Direction(NamedTuple):
    """Azimuth is positive to the robot's left, elevation positive up."""

    azimuth_deg: float
    elevation_deg: float

    @classmethod
    def of(cls, vector: Array | Xyz) -> Direction:
        x, y, z = vector
        return cls(math.degrees(math.atan2(y, x)), math.degrees(math.atan2(z, math.hypot(x, y))))

    def vector(self) -> Array:
        return np.array(self.xyz())

    def xyz(self) -> Xyz:
        azimuth, elevation = math.radians(self.azimuth_deg), math.radians(self.elevation_deg)
        level = math.cos(elevation)
        return level * math.cos(azimuth), level * math.sin(azimuth), math.sin(elevation)

    def angle_to(self, other: Direction) -> float:
        """The great-circle angle in degrees, by the haversine formula."""
        mine, theirs = math.radians(self.elevation_deg), math.radians(other.elevation_deg)
        across = math.sin(math.radians(self.azimuth_deg - other.azimuth_deg) / 2)
        haversine = math.sin((mine - theirs) / 2) ** 2 + math.cos(mine) * math.cos(theirs) * across**2
        return math.degrees(2 * math.asin(math.sqrt(clamp(haversine, 0.0, 1.0))))

    def moved(self, azimuth_deg: float, elevation_deg: float) -> Direction:
        return Direction(wrap_deg(self.azimuth_deg + azimuth_deg), clamp(self.elevation_deg + elevation_deg, -90, 90))


class Box(NamedTuple):
    """A rectangle in pixels, from its top-left corner."""

    x: float
    y: float
    w: float
    h: float

    @classmethod
    def around(cls, x: float, y: float, w: float, h: float) -> Box:
        return cls(x - w / 2, y - h / 2, w, h)

    @property
    def center(self) -> tuple[float, float]:
        return self.x + self.w / 2, self.y + self.h / 2

    def contains(self, x: float, y: float) -> bool:
        return self.x <= x <= self.x + self.w and self.y <= y <= self.y + self.h

    def scaled(self, factor: float) -> Box:
        """The same box in a picture `factor` times as large."""
        return Box(self.x * factor, self.y * factor, self.w * factor, self.h * factor)

    def grown(self, factor: float) -> Box:
        """A box `factor` times as large, about the same centre."""
        return Box.around(*self.center, self.w * factor, self.h * factor)

    def crop(self, image: Array) -> Array:
        """The pixels that the box touches; none if it lies outside the picture."""
        rows = slice(max(math.floor(self.y), 0), max(math.ceil(self.y + self.h), 0))
        return image[rows, max(math.floor(self.x), 0) : max(math.ceil(self.x + self.w), 0)]

    def iou(self, other: Box) -> float:
        """Intersection over union."""
        w = min(self.x + self.w, other.x + other.w) - max(self.x, other.x)
        h = min(self.y + self.h, other.y + other.h) - max(self.y, other.y)
        return w * h / (self.w * self.h + other.w * other.h - w * h) if w > 0 and h > 0 else 0.0


def rotation(roll_deg: float, pitch_deg: float, yaw_deg: float) -> Array:
    """Fixed-axis roll, pitch and yaw, as in REP-103: positive pitch tips the x axis *down*."""
    roll, pitch, yaw = math.radians(roll_deg), math.radians(pitch_deg), math.radians(yaw_deg)
    cr, sr, cp, sp, cy, sy = (f(angle) for angle in (roll, pitch, yaw) for f in (math.cos, math.sin))
    return np.array(
        (
            (cy * cp, cy * sp * sr - sy * cr, cy * sp * cr + sy * sr),
            (sy * cp, sy * sp * sr + cy * cr, sy * sp * cr - cy * sr),
            (-sp, cp * sr, cp * cr),
        )
    )


def facing(azimuth_deg: float, elevation_deg: float) -> Array:
    """The rotation of a pan-tilt head that looks this way."""
    return rotation(0.0, -elevation_deg, azimuth_deg)


class BasePose(NamedTuple):
    """How the base stands in the room, from where it stood at first."""

    yaw_deg: float = 0.0
    position_m: tuple[float, ...] = (0.0, 0.0, 0.0)

    def to_room(self, direction: Direction) -> Direction:
        return direction.moved(self.yaw_deg, 0.0) if self.yaw_deg else direction

    def from_room(self, direction: Direction) -> Direction:
        return direction.moved(-self.yaw_deg, 0.0) if self.yaw_deg else direction


UNMOVED = BasePose()
