"""The simulated robot's hardware."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from attentiond.geometry import Direction, facing, rotation
from attentiond.view import View


@dataclass(frozen=True)
class Microphones:
    positions_m: tuple[tuple[float, ...], ...]
    """In the axes of what they are mounted on."""
    on_sphere: bool = False
    mount: Literal["head", "base"] = "head"
    latency_s: float = 0.01
    full_scale_db: float = 120.0


@dataclass(frozen=True)
class Rig:
    """A camera, a pan-tilt head, and perhaps microphones."""

    width: int = 640
    height: int = 480
    hfov_deg: float = 65.0
    fps: float = 15.0
    latency_s: float = 0.05
    mount: Literal["head", "base"] = "head"
    position_m: tuple[float, float, float] = (0.0, 0.0, 0.0)
    """Of the camera, in the frame of what it is mounted on."""
    rpy_deg: tuple[float, float, float] = (0.0, 0.0, 0.0)
    pan_limits_deg: tuple[float, float] = (-90.0, 90.0)
    tilt_limits_deg: tuple[float, float] = (-35.0, 35.0)
    max_speed_deg_s: tuple[float, float] = (180.0, 120.0)
    """Pan, then tilt."""
    microphones: Microphones | None = None

    def view(self, head: Direction) -> View:
        """The camera while the head points this way."""
        mounted = View.ahead(self.width, self.height, self.hfov_deg).carried_by(
            rotation(*self.rpy_deg), np.array(self.position_m, float)
        )
        return mounted.carried_by(facing(*head)) if self.mount == "head" else mounted

    def reaches(self, direction: Direction) -> bool:
        """Whether the head can point this way."""
        (right, left), (down, up) = self.pan_limits_deg, self.tilt_limits_deg
        return right <= direction.azimuth_deg <= left and down <= direction.elevation_deg <= up
