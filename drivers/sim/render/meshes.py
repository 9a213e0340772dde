"""Triangle meshes, and the few shapes from which everything in the room is made."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from attentiond.arrays import Array, kernel

Color = tuple[float, float, float] | Array
"""Red, green and blue, from 0 to 1."""
Vector = tuple[float, float, float] | Array

CAPSULE_SIDES = 12
CAP_RINGS = 4


class Mesh(NamedTuple):
    vertices: Array
    triangles: Array
    """Counter-clockwise as seen from outside. The inside is never drawn."""
    colors: Array
    """One for each vertex."""

    @classmethod
    def plain(cls, vertices: Array, triangles: Array, color: Color) -> Mesh:
        return cls(vertices, triangles, np.full(vertices.shape, color, float))

    def placed(self, axes: Array, position_m: Vector) -> Mesh:
        """Turned (or stretched) by a matrix, and then moved."""
        return self._replace(vertices=self.vertices @ axes.T + position_m)


class Capsule(NamedTuple):
    """A tapered cylinder with round ends."""

    start_m: Array
    end_m: Array
    start_radius_m: float
    end_radius_m: float
    color: Color


def merge(meshes: Sequence[Mesh]) -> Mesh:
    offsets = np.cumsum([0] + [len(mesh.vertices) for mesh in meshes[:-1]])
    return Mesh(
        np.concatenate([mesh.vertices for mesh in meshes]),
        np.concatenate([mesh.triangles + offset for mesh, offset in zip(meshes, offsets, strict=True)]),
        np.concatenate([mesh.colors for mesh in meshes]),
    )


@cache
def tube_triangles(rings: int, sides: int, copies: int = 1) -> Array:
    """Joins rings of vertices, each counter-clockwise about the direction in which the rings follow one another."""
    here = np.arange(copies * rings * sides, dtype=np.int64).reshape(copies, rings, sides)[:, :-1]
    beside = np.roll(here, -1, axis=2)
    return np.stack((here, beside, beside + sides, here, beside + sides, here + sides), axis=-1).reshape(-1, 3)


def lathe(heights_m: Array, depths_m: Array, widths_m: Array, color: Color, sides: int = 20) -> Mesh:
    """A stack of ellipses about the z axis, from the bottom up. Depths (x) and widths (y) are radii."""
    around = np.linspace(0, 2 * np.pi, sides, endpoint=False)
    x, y = np.outer(depths_m, np.cos(around)), np.outer(widths_m, np.sin(around))
    vertices = np.stack((x.ravel(), y.ravel(), np.repeat(heights_m, sides)), axis=1)
    return Mesh.plain(vertices, tube_triangles(len(heights_m), sides), color)


def _unit_cube() -> tuple[Array, Array]:
    """Each side has its own four vertices, so that it is lit flat."""
    top = np.array(((-1, -1, 1), (1, -1, 1), (1, 1, 1), (-1, 1, 1))) / 2
    sides = [np.roll(side, axis, axis=1) for side in (top, -top[::-1]) for axis in range(3)]
    return np.concatenate(sides), (4 * np.arange(6, dtype=np.int64)[:, None] + (0, 1, 2, 0, 2, 3)).reshape(-1, 3)


_CUBE_VERTICES, _CUBE_TRIANGLES = _unit_cube()


def box(size_m: Vector, color: Color) -> Mesh:
    """Centred on the origin."""
    return Mesh.plain(_CUBE_VERTICES * size_m, _CUBE_TRIANGLES, color)


def _unit_capsule() -> Array:
    quarter = np.linspace(0, np.pi / 2, CAP_RINGS)
    latitude = np.concatenate((quarter - np.pi / 2, quarter))
    return lathe(np.sin(latitude), np.cos(latitude), np.cos(latitude), (0, 0, 0), CAPSULE_SIDES).vertices


_CAPSULE_ENDS = _unit_capsule().reshape(2, -1, 3)


def capsules(parts: Sequence[Capsule]) -> Mesh:
    """One mesh for many capsules, made together since a body has dozens."""
    ends = np.array([(part.start_m, part.end_m) for part in parts])
    radii = np.array([(part.start_radius_m, part.end_radius_m) for part in parts])
    along = ends[:, 1] - ends[:, 0]
    along /= np.linalg.norm(along, axis=1, keepdims=True)
    across = np.cross(along, np.eye(3)[np.abs(along).argmin(axis=1)])
    across /= np.linalg.norm(across, axis=1, keepdims=True)
    axes = np.stack((across, np.cross(along, across), along), axis=1)
    vertices = _CAPSULE_ENDS @ (axes[:, None] * radii[:, :, None, None]) + ends[:, :, None]
    colors = np.repeat(np.array([part.color for part in parts], float), _CAPSULE_ENDS.size // 3, axis=0)
    return Mesh(vertices.reshape(-1, 3), tube_triangles(2 * CAP_RINGS, CAPSULE_SIDES, len(parts)), colors)


def smooth_profile(at: Array, knots: Array, values: Array) -> Array:
    """A cubic Hermite curve through a few measurements of an outline."""
    slopes = np.gradient(values, knots)
    i = np.clip(np.searchsorted(knots, at) - 1, 0, len(knots) - 2)
    span = knots[i + 1] - knots[i]
    s = (at - knots[i]) / span
    bend = span * s * (1 - s) * ((1 - s) * slopes[i] - s * slopes[i + 1])
    curve: Array = values[i] + (values[i + 1] - values[i]) * s * s * (3 - 2 * s) + bend
    return curve


@kernel
def vertex_normals(vertices: Array, triangles: Array) -> Array:
    """The area-weighted mean of the normals of the triangles around each vertex."""
    normals = np.zeros(vertices.shape)
    for t in range(len(triangles)):
        a, b, c = triangles[t, 0], triangles[t, 1], triangles[t, 2]
        for axis, j, k in ((0, 1, 2), (1, 2, 0), (2, 0, 1)):
            area = (vertices[b, j] - vertices[a, j]) * (vertices[c, k] - vertices[a, k])
            area -= (vertices[b, k] - vertices[a, k]) * (vertices[c, j] - vertices[a, j])
            normals[a, axis] += area
            normals[b, axis] += area
            normals[c, axis] += area
    for v in range(len(normals)):
        length = np.sqrt(normals[v, 0] ** 2 + normals[v, 1] ** 2 + normals[v, 2] ** 2) + 1e-20
        for axis in range(3):
            normals[v, axis] /= length
    return normals
