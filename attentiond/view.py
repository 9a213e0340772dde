"""A camera at the moment of a capture: from its pixels to directions and points in the room, and back."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from attentiond.arrays import Array
from attentiond.geometry import TYPICAL_DISTANCE_M, UNMOVED, BasePose, Box, Direction, Xyz, clamp, facing
from attentiond.lens import Lens


@dataclass(frozen=True, slots=True, eq=False)
class View:
    """A camera as it stood when it captured one frame."""

    width: int
    height: int
    focal_px: float
    rotation: Array
    """From the camera's axes (x along the optical axis, y left, z up) to the base's."""
    position_m: Array
    lens: Lens | None = None
    """None for a pinhole."""
    base: BasePose = UNMOVED
    """Its turn is already in `rotation` and `position_m`."""
    _rows: Sequence[Xyz] = field(init=False, repr=False)
    _at_m: Xyz = field(init=False, repr=False)
    _resized: dict[tuple[int, int], View] = field(init=False, repr=False, default_factory=dict)

    def __post_init__(self) -> None:
        object.__setattr__(self, "_rows", self.rotation.tolist())
        object.__setattr__(self, "_at_m", self.position_m.tolist())

    @classmethod
    def ahead(cls, width: int, height: int, hfov_deg: float = 65.0) -> View:
        """A camera at the origin that looks straight ahead."""
        return cls.through(None, width, height, width / 2 / math.tan(math.radians(hfov_deg / 2)))

    @classmethod
    def through(cls, lens: Lens | None, width: int, height: int, focal_px: float) -> View:
        return cls(width, height, focal_px, np.eye(3), np.zeros(3), lens)

    def carried_by(self, rotation: Array, position_m: Array | None = None) -> View:
        """This camera, once the frame that it stands in is turned and then moved."""
        position = rotation @ self.position_m + (0.0 if position_m is None else position_m)
        return View(self.width, self.height, self.focal_px, rotation @ self.rotation, position, self.lens, self.base)

    def on(self, base: BasePose) -> View:
        """This camera, once its base stands so."""
        return self if base is UNMOVED else replace(self.carried_by(facing(base.yaw_deg, 0.0)), base=base)

    def resized(self, width: int, height: int) -> View:
        """The same object each time, so that a camera at rest can be known by `is`."""
        size = width, height
        if size == (self.width, self.height):
            return self
        if size not in self._resized:
            self._resized[size] = replace(self, width=width, height=height, focal_px=self.focal_px * width / self.width)
        return self._resized[size]

    @property
    def off_origin(self) -> bool:
        return any(self._at_m)

    @property
    def axis(self) -> Direction:
        return Direction.of(self.rotation[:, 0])

    @property
    def half_fov_deg(self) -> tuple[float, float]:
        """Across and down."""
        w, h = self.width, self.height
        edges = (0, h / 2), (w, h / 2), (w / 2, 0), (w / 2, h)
        left, right, top, bottom = [math.degrees(math.acos(self._own_ray(*edge)[0])) for edge in edges]
        return (left + right) / 2, (top + bottom) / 2

    def ray(self, x: float, y: float) -> Array:
        """The unit vector, in base axes, from the camera through a pixel."""
        return np.array(self._ray(x, y))

    def rays(self, x: Array, y: Array) -> Array:
        """`ray` for many pixels: one a row."""
        left, up = (self.width / 2 - x) / self.focal_px, (self.height / 2 - y) / self.focal_px
        if self.lens:
            own = self.lens.rays(np.column_stack((-left, -up)))
        else:
            own = np.column_stack((np.ones(len(x)), left, up)) / np.sqrt(1 + left**2 + up**2)[:, None]
        rays: Array = own @ self.rotation.T
        return rays

    def locate(self, x: float, y: float, distance_m: float | None = None) -> Array:
        """The point in the base frame that a pixel shows, `distance_m` from the camera."""
        return np.array(self._locate(x, y, distance_m))

    def locate_all(self, x: Array, y: Array) -> Array:
        """`locate` for many pixels of unknown range: one point a row."""
        points: Array = self.position_m + self.rays(x, y) * TYPICAL_DISTANCE_M
        return points

    def direction_of(self, x: float, y: float, distance_m: float | None = None) -> Direction:
        return Direction.of(self._locate(x, y, distance_m))

    def project(self, point_m: Array) -> tuple[float, float] | None:
        """The pixel, perhaps outside the picture, of a point in the base frame. None behind the camera."""
        return self._project(point_m.tolist())

    def _project(self, point_m: Xyz) -> tuple[float, float] | None:
        (xx, xy, xz), (yx, yy, yz), (zx, zy, zz) = self._rows
        x, y, z = point_m[0] - self._at_m[0], point_m[1] - self._at_m[1], point_m[2] - self._at_m[2]
        forward, left, up = x * xx + y * yx + z * zx, x * xy + y * yy + z * zy, x * xz + y * yz + z * zz
        if self.lens:
            if math.degrees(math.atan2(math.hypot(left, up), forward)) > max(self.lens.holds_to_deg, 90.0):
                return None
            right, down = self.lens.places(np.array(((forward, left, up),)))[0].tolist()
            return self.width / 2 + self.focal_px * right, self.height / 2 + self.focal_px * down
        if forward < 1e-6:
            return None
        return self.width / 2 - self.focal_px * left / forward, self.height / 2 - self.focal_px * up / forward

    def pixel_of(self, direction: Direction, distance_m: float | None = None) -> tuple[float, float] | None:
        """The inverse of `direction_of`."""
        return self._project(self._point_in(direction, distance_m))

    def point_in(self, direction: Direction, distance_m: float | None = None) -> Array:
        """The point in a direction from the origin that is `distance_m` from the camera."""
        return np.array(self._point_in(direction, distance_m))

    def apparent(self, point_m: Array) -> Direction:
        """The direction that a point would be given if its range were unknown, as that of every patch and thing is."""
        offset_m = point_m - self.position_m
        return Direction.of(self.position_m + offset_m * (TYPICAL_DISTANCE_M / (math.hypot(*offset_m) + 1e-9)))

    def range_m(self, x: float, y: float, metres_per_px: float) -> float:
        """How far from the camera something is that has this scale at a pixel."""
        if self.lens:
            return metres_per_px * math.degrees(math.sqrt(math.prod(self._px_per_deg(x, y))))
        # The scale gives the depth along the optical axis. Off the axis, a thing is farther away than that.
        return metres_per_px * math.hypot(self.focal_px, x - self.width / 2, y - self.height / 2)

    def px_per_m(self, point_m: Array) -> float:
        """The scale at a point before the camera: the inverse of `range_m`."""
        pixel = self.project(point_m) or (self.width / 2, self.height / 2)
        return self.range_m(*pixel, 1.0) / math.dist(point_m, self.position_m)

    def size_deg(self, box: Box) -> tuple[float, float]:
        """The angles that a box spans, across and down."""
        across, down = self._px_per_deg(*box.center)
        return box.w / across, box.h / down

    def box_of(
        self, direction: Direction, size_deg: tuple[float, float], distance_m: float | None = None
    ) -> Box | None:
        """The inverse of `direction_of` and `size_deg`. None if the centre is out of the picture."""
        pixel = self.pixel_of(direction, distance_m)
        if pixel is None or not self.shows(pixel):
            return None
        across, down = self._px_per_deg(*pixel)
        return Box.around(*pixel, size_deg[0] * across, size_deg[1] * down)

    def shows(self, pixel: tuple[float, float] | None, margin_px: float = 0.0) -> bool:
        """Whether a pixel lies in the picture, at least `margin_px` from its edges."""
        return (
            pixel is not None
            and margin_px <= pixel[0] <= self.width - margin_px
            and margin_px <= pixel[1] <= self.height - margin_px
        )

    def turn_from(self, earlier: View) -> float:
        """How far, in degrees, the camera has turned since an earlier view."""
        if self.rotation is earlier.rotation:
            return 0.0
        cosine = (float(np.vdot(self.rotation, earlier.rotation)) - 1) / 2
        return math.degrees(math.acos(clamp(cosine, -1.0, 1.0)))

    def travel_from(self, earlier: View) -> float:
        """How far, in metres, the base has driven since an earlier view."""
        return math.dist(self.base.position_m, earlier.base.position_m)

    def homography_from(self, earlier: View) -> Array:
        """Maps a distant thing's pixel in an earlier view to its pixel in this one. Exact only for a pinhole."""
        homography: Array = (
            self._intrinsics() @ self.rotation.T @ earlier.rotation @ np.linalg.inv(earlier._intrinsics())
        )
        return homography

    def _own_ray(self, x: float, y: float) -> Xyz:
        left, up = (self.width / 2 - x) / self.focal_px, (self.height / 2 - y) / self.focal_px
        if self.lens:
            forward, left, up = self.lens.rays(np.array(((-left, -up),)))[0].tolist()
            return forward, left, up
        length = math.hypot(1, left, up)
        return 1 / length, left / length, up / length

    def _ray(self, x: float, y: float) -> Xyz:
        (xx, xy, xz), (yx, yy, yz), (zx, zy, zz) = self._rows
        f, left, up = self._own_ray(x, y)
        return xx * f + xy * left + xz * up, yx * f + yy * left + yz * up, zx * f + zy * left + zz * up

    def _locate(self, x: float, y: float, distance_m: float | None) -> Xyz:
        (x, y, z), (at_x, at_y, at_z), reach = self._ray(x, y), self._at_m, distance_m or TYPICAL_DISTANCE_M
        return at_x + x * reach, at_y + y * reach, at_z + z * reach

    def _point_in(self, direction: Direction, distance_m: float | None) -> Xyz:
        (x, y, z), (at_x, at_y, at_z), reach = direction.xyz(), self._at_m, distance_m or TYPICAL_DISTANCE_M
        along = x * at_x + y * at_y + z * at_z
        across_squared = at_x * at_x + at_y * at_y + at_z * at_z - along * along
        length = along + math.sqrt(max(reach * reach - across_squared, 0.0))
        return x * length, y * length, z * length

    def _px_per_deg(self, x: float, y: float) -> tuple[float, float]:
        across, down = x - self.width / 2, y - self.height / 2
        if self.lens:
            steps = np.array(((across - 1, down), (across + 1, down), (across, down - 1), (across, down + 1)))
            left, right, top, bottom = self.lens.rays(steps / self.focal_px).tolist()
            return math.radians(2 / (math.dist(left, right) + 1e-9)), math.radians(2 / (math.dist(top, bottom) + 1e-9))
        stretch = math.radians(self.focal_px**2 + across**2 + down**2)
        return stretch / math.hypot(self.focal_px, down), stretch / math.hypot(self.focal_px, across)

    def _intrinsics(self) -> Array:
        return np.array(((self.width / 2, -self.focal_px, 0), (self.height / 2, 0, -self.focal_px), (1, 0, 0)))
