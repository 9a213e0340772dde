"""Small coloured objects that can be moved, held or thrown."""

from __future__ import annotations

import colorsys
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from attentiond.arrays import Array
from attentiond.geometry import facing
from drivers.sim.render.meshes import Color, Mesh, box, lathe

HUES_DEG = {"red": 0, "orange": 28, "yellow": 54, "green": 125, "blue": 220, "purple": 280}
HUE_SPREAD_DEG = 6.0
SHAPES = ("ball", "box", "cup")
SIZES_M = (0.08, 0.2)


@dataclass(slots=True, eq=False)
class Thing:
    color: str
    shape: str
    size_m: float
    """Its height, which is also its greatest width."""
    mesh: Mesh
    path: Callable[[float], Array]
    """Where its centre is at each time. Replace this to move it."""

    @classmethod
    def random(cls, rng: np.random.Generator, on_m: Array, color: str | None = None) -> Thing:
        """A thing that stands on the point `on_m`."""
        color = color or str(rng.choice(list(HUES_DEG)))
        shape, size_m = str(rng.choice(SHAPES)), rng.uniform(*SIZES_M)
        center_m = on_m + np.array((0, 0, size_m / 2))
        mesh = _unit_mesh(shape, shade_of(color, rng)).placed(size_m * facing(rng.uniform(0, 90), 0), (0, 0, 0))
        return cls(color, shape, size_m, mesh, lambda _: center_m)

    def center_m(self, t: float) -> Array:
        return self.path(t)


def shade_of(color: str, rng: np.random.Generator) -> Color:
    """One of the many colours that people would call by this name."""
    hue_deg = HUES_DEG[color] + rng.uniform(-HUE_SPREAD_DEG, HUE_SPREAD_DEG)
    return colorsys.hsv_to_rgb(hue_deg / 360 % 1, rng.uniform(0.7, 0.92), rng.uniform(0.7, 0.95))


def _unit_mesh(shape: str, color: Color) -> Mesh:
    if shape == "box":
        return box((0.65, 0.75, 1.0), color)
    if shape == "ball":
        latitude = np.linspace(-np.pi / 2, np.pi / 2, 11)
        heights, radii = np.sin(latitude) / 2, np.cos(latitude) / 2
    else:  # up the outside of the cup, over its rim and down the inside
        heights = np.array((-0.5, -0.5, -0.48, 0.48, 0.5, 0.48, -0.4, -0.4))
        radii = np.array((0.0, 0.29, 0.3, 0.42, 0.4, 0.38, 0.27, 0.0))
    return lathe(heights, radii, radii, color)
