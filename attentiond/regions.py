"""Named places, and what to ignore in them."""

import math
from typing import Annotated, Literal, Self

import numpy as np
from pydantic import model_validator

from attentiond.arrays import Array
from attentiond.geometry import Box, Direction, View, facing, wrap_deg
from attentiond.validation import AnyCase, Azimuth, Elevation, Extent, Name, PixelBox, Position, Table

Ignorable = Literal["faces", "motion", "objects"]


class Region(Table):
    """A place given by angles, by a position, or by a box in a fixed camera's picture."""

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
        """Only a box needs the view."""
        if self.box and view:
            return view.direction_of(*Box(*self.box).center)
        if self.position_m:
            return Direction.of(self.position_m)
        return Direction(_span(self.azimuth_deg)[0], _span(self.elevation_deg)[0])

    def covers(self, x: Array, y: Array, view: View) -> Array:
        """Which of these pixels of a view show the region."""
        if self.box:
            left, top, w, h = self.box
            return (x >= left) & (x <= left + w) & (y >= top) & (y <= top + h)
        points = view.locate_all(x, y)
        if self.position_m:
            reach_m = math.hypot(*self.position_m)
            cosine = points @ self.position_m / (np.linalg.norm(points, axis=1) * reach_m)
            within: Array = cosine >= math.cos(math.atan2(self.radius_m, reach_m))
            return within
        forward, left_m, up = points.T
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
        seen_from = view if region.box else View.ahead(2, 2).carried_by(facing(*direction))
        pixel = seen_from.pixel_of(direction)
        if pixel and region.covers(np.array(pixel[:1]), np.array(pixel[1:]), seen_from)[0]:
            return region.name
    return None
