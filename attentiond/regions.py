"""Named places, and what to ignore in them."""

import math
from dataclasses import replace
from typing import Annotated, Literal, Self

import numpy as np
from pydantic import model_validator

from attentiond.arrays import Array
from attentiond.geometry import UNMOVED, Box, Direction, facing, wrap_deg
from attentiond.validation import AnyCase, Azimuth, Elevation, Extent, Name, PixelBox, Position, Table
from attentiond.view import View

Ignorable = Literal["faces", "motion", "objects"]


class Region(Table):
    """A place given by angles, by a position, or by a box in a fixed camera's picture.

    On a base that moves, the first two stay in the room, and a box stays in the picture.
    """

    name: Name
    azimuth_deg: tuple[Azimuth, Azimuth] | None = None
    elevation_deg: tuple[Elevation, Elevation] | None = None
    position_m: Position | None = None
    radius_m: Extent = 0.3
    box: PixelBox | None = None
    ignore: tuple[Annotated[Ignorable, AnyCase], ...] = ()

    @model_validator(mode="after")
    def _one_shape(self) -> Self:
        shapes = (self.azimuth_deg or self.elevation_deg, self.position_m, self.box)
        if sum(shape is not None for shape in shapes) != 1:
            raise ValueError(f"give {self.name!r} one of: azimuth_deg and elevation_deg, position_m, or box")
        if self.position_m == (0, 0, 0):
            raise ValueError(f"the position of {self.name!r} is the robot's own")
        return self

    def center(self, view: View | None) -> Direction:
        """Without a view, the base has not moved, and a box has no centre."""
        if self.box and view:
            return view.direction_of(*Box(*self.box).center)
        if self.position_m:
            return Direction.of(self.offset_m(view))
        return Direction(_span(self.azimuth_deg)[0], _span(self.elevation_deg)[0])

    def offset_m(self, view: View | None) -> Array:
        """Its position, from where the robot has got to."""
        offset_m: Array = np.array(self.position_m) - (view.base if view else UNMOVED).position_m
        return offset_m

    def covers(self, x: Array, y: Array, view: View) -> Array:
        """Which of these pixels of a view show the region."""
        if self.box:
            left, top, w, h = self.box
            return (x >= left) & (x <= left + w) & (y >= top) & (y <= top + h)
        if self.position_m:
            from_camera_m = self.offset_m(view) - view.position_m
            reach_m = math.hypot(*from_camera_m)
            within: Array = view.rays(x, y) @ from_camera_m >= reach_m * math.cos(math.atan2(self.radius_m, reach_m))
            return within
        forward, left_m, up = view.locate_all(x, y).T
        azimuth = np.degrees(np.arctan2(left_m, forward))
        elevation = np.degrees(np.arctan2(up, np.hypot(forward, left_m)))
        return _between(azimuth, self.azimuth_deg) & _between(elevation, self.elevation_deg)


def _span(bounds_deg: tuple[float, float] | None) -> tuple[float, float]:
    """The middle, and half the width. A range such as [170, -170] goes the short way, round the back."""
    first, second = bounds_deg or (-180, 180)
    second += 360 if first - second > 180 else 0
    return wrap_deg((first + second) / 2), abs(second - first) / 2


def _between(angles_deg: Array, bounds_deg: tuple[float, float] | None) -> Array:
    middle, half = _span(bounds_deg)
    within: Array = np.abs((angles_deg - middle + 180) % 360 - 180) <= half
    return within


def ignored(regions: tuple[Region, ...], what: Ignorable, x: Array, y: Array, view: View) -> Array:
    """Which of these pixels lie in a region that ignores `what`."""
    hidden = np.zeros(len(x), bool)
    for region in regions:
        if what in region.ignore:
            hidden |= region.covers(x, y, view)
    return hidden


def name_at(regions: tuple[Region, ...], direction: Direction, view: View) -> str | None:
    """The name of the first region in this direction, in view or not."""
    for region in regions:
        seen_from = view if region.box else _turned_to(direction, view)
        pixel = seen_from.pixel_of(direction)
        if pixel and region.covers(np.array(pixel[:1]), np.array(pixel[1:]), seen_from)[0]:
            return region.name
    return None


def _turned_to(direction: Direction, view: View) -> View:
    return replace(view, rotation=facing(*Direction.of(view.point_in(direction) - view.position_m)))
