"""The room's light: ambient, a key light and a weaker fill from the other side. Nothing casts a shadow."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from attentiond.arrays import Array
from attentiond.geometry import Direction
from drivers.sim.render.meshes import Mesh, vertex_normals

AMBIENT = 0.5
FROM_ABOVE = 0.08
KEY = 0.42
FILL = 0.16
LEVELS = (0.7, 1.15)
MAX_WARMTH = 0.08
"""What a camera's white balance leaves: the gain of red, and the loss of blue."""


@dataclass(frozen=True, slots=True, eq=False)
class Light:
    gains: Array
    """Level and tint, as factors for red, green and blue."""
    key: Array
    """The unit vector toward the key light."""
    fill: Array

    @classmethod
    def random(cls, rng: np.random.Generator) -> Light:
        warmth = rng.uniform(-MAX_WARMTH, MAX_WARMTH)
        aside_deg = rng.uniform(-75, 75)
        return cls(
            gains=rng.uniform(*LEVELS) * np.array((1 + warmth, 1, 1 - warmth)),
            key=Direction(180 + aside_deg, rng.uniform(15, 50)).vector(),
            fill=Direction(180 - np.copysign(45, aside_deg), 0).vector(),
        )

    def on(self, mesh: Mesh) -> Mesh:
        """The mesh with its colours as they look in this light."""
        normals = vertex_normals(mesh.vertices, mesh.triangles)
        brightness = AMBIENT + FROM_ABOVE * normals[:, 2]
        brightness += KEY * np.maximum(normals @ self.key, 0) + FILL * np.maximum(normals @ self.fill, 0)
        return mesh._replace(colors=np.minimum(mesh.colors * np.outer(brightness, self.gains), 1.0))
