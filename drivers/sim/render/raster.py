"""A depth-buffered triangle rasteriser.

It works in homogeneous pixel coordinates (x·depth, y·depth, depth), in which a triangle that passes beside or behind
the camera needs no clipping. There, each corner's barycentric weight over depth is a linear function of the pixel.
"""

import math

import cv2
import numpy as np

from attentiond.arrays import Array, Image, kernel
from attentiond.view import View
from drivers.sim.render.meshes import Mesh

SUPERSAMPLING = 2
"""Samples along each side of a pixel. Without them, irises vanish and slowly moving edges flicker."""
NEAR_M = 0.01
SEAM_PX = 1e-6
"""Neighbouring triangles overlap by this much, so that rounding opens no cracks."""

Triple = tuple[float, float, float]
Bounds = tuple[int, int, int, int]
"""Left, top, right and bottom, the last two exclusive."""


class Canvas:
    """The samples of one picture."""

    def __init__(self, width: int, height: int) -> None:
        self._size = width, height
        self.nearness = np.zeros((height * SUPERSAMPLING, width * SUPERSAMPLING), np.float32)
        """One over depth."""
        self._packed = np.zeros(self.nearness.shape, np.int32)
        self.samples = self._packed.view(np.uint8).reshape(*self.nearness.shape, 4)
        """Blue, green, red, and the stencil of the mesh that drew them."""
        self.projection = np.eye(3)
        """From a point's offset from the camera to its homogeneous sample coordinates."""
        self.camera_m = np.zeros(3)

    def begin(self, view: View) -> None:
        """Start a picture. The old colours stay, since a closed room covers them all."""
        lens = np.array(((view.width / 2, -view.focal_px, 0), (view.height / 2, 0, -view.focal_px), (1, 0, 0)))
        self.projection = np.diag((SUPERSAMPLING, SUPERSAMPLING, 1)) @ lens @ view.rotation.T
        self.camera_m = view.position_m
        self.nearness.fill(0)

    def may_show(self, center_m: Array, radius_m: float) -> bool:
        """False if a sphere lies wholly outside the picture."""
        x, y, depth = self.projection
        height, width = self.nearness.shape
        inward = np.array((x, width * depth - x, y, height * depth - y))
        return bool((inward @ (center_m - self.camera_m) > -radius_m * np.linalg.norm(inward, axis=1)).all())

    def draw(self, mesh: Mesh, stencil: int = 0) -> Bounds:
        """Draw a lit mesh, and return bounds that hold all of it that was drawn."""
        points = (mesh.vertices - self.camera_m) @ self.projection.T
        return _draw(self._packed, self.nearness, points, mesh.triangles, mesh.colors, stencil)

    def picture(self) -> Image:
        return cv2.cvtColor(cv2.resize(self.samples, self._size, interpolation=cv2.INTER_AREA), cv2.COLOR_BGRA2BGR)


@kernel
def _cross(p: Triple, q: Triple) -> Triple:
    return p[1] * q[2] - p[2] * q[1], p[2] * q[0] - p[0] * q[2], p[0] * q[1] - p[1] * q[0]


@kernel
def _dot(p: Triple, q: Triple) -> float:
    return p[0] * q[0] + p[1] * q[1] + p[2] * q[2]


@kernel
def _blend(weights: tuple[Triple, Triple, Triple], values: Triple, scale: float) -> Triple:
    """The linear function of (x, y, 1) that gives a value over depth, from the value at each corner."""
    a, b, c = weights
    return (
        scale * _dot((a[0], b[0], c[0]), values),
        scale * _dot((a[1], b[1], c[1]), values),
        scale * _dot((a[2], b[2], c[2]), values),
    )


@kernel
def _extent(coordinates: Triple, depths: Triple, size: int) -> tuple[int, int]:
    """The samples along one axis that a triangle may cover."""
    (p, q, r), (a, b, c) = coordinates, depths
    if max(p, q, r) < 0 or min(p - size * a, q - size * b, r - size * c) > 0 or max(a, b, c) < NEAR_M:
        return 0, 0
    if min(a, b, c) < NEAR_M:
        return 0, size
    low, high = min(p / a, q / b, r / c), max(p / a, q / b, r / c)
    return max(0, math.ceil(low - 0.5)), min(size, math.floor(high + 0.5))


@kernel
def _span(edges: tuple[Triple, Triple, Triple], y: float, left: int, right: int) -> tuple[int, int]:
    """The samples of one row that lie inside all three edges, where each edge's function is negative."""
    low, high = float(left), float(right)
    for per_x, per_y, constant in edges:
        at_zero = per_y * y + constant
        if per_x < 0:
            low = max(low, -at_zero / per_x)
        elif per_x > 0:
            high = min(high, -at_zero / per_x)
        elif at_zero > 0:
            return 0, 0
    if low > high + SEAM_PX:
        return 0, 0
    return math.ceil(low - 0.5 - SEAM_PX), math.floor(high + 0.5 + SEAM_PX)


@kernel
def _draw(packed: Array, nearness: Array, points: Array, triangles: Array, colors: Array, stencil: int) -> Bounds:
    height, width = nearness.shape
    drawn = width, height, 0, 0
    for t in range(len(triangles)):
        i, j, k = triangles[t, 0], triangles[t, 1], triangles[t, 2]
        a = points[i, 0], points[i, 1], points[i, 2]
        b = points[j, 0], points[j, 1], points[j, 2]
        c = points[k, 0], points[k, 1], points[k, 2]
        edges = _cross(b, c), _cross(c, a), _cross(a, b)
        volume = _dot(a, edges[0])
        if volume > -1e-9:  # seen from behind, or edge on
            continue
        left, right = _extent((a[0], b[0], c[0]), (a[2], b[2], c[2]), width)
        top, bottom = _extent((a[1], b[1], c[1]), (a[2], b[2], c[2]), height)
        if left >= right or top >= bottom:
            continue
        drawn = min(drawn[0], left), min(drawn[1], top), max(drawn[2], right), max(drawn[3], bottom)
        near = _blend(edges, (1.0, 1.0, 1.0), 1 / volume)
        red = _blend(edges, (colors[i, 0], colors[j, 0], colors[k, 0]), 255 / volume)
        green = _blend(edges, (colors[i, 1], colors[j, 1], colors[k, 1]), 255 / volume)
        blue = _blend(edges, (colors[i, 2], colors[j, 2], colors[k, 2]), 255 / volume)
        dn, dr, dg, db = np.float32(near[0]), np.float32(red[0]), np.float32(green[0]), np.float32(blue[0])
        for row in range(top, bottom):
            start, stop = _span(edges, row + 0.5, left, right)
            first = start + 0.5, row + 0.5, 1.0
            n0, r0 = np.float32(_dot(near, first)), np.float32(_dot(red, first))
            g0, b0 = np.float32(_dot(green, first)), np.float32(_dot(blue, first))
            # Single precision and unsigned indices let the compiler vectorise this loop.
            for step in range(stop - start):
                at = np.uint64(row), np.uint64(start + step)
                x = np.float32(np.int32(step))
                n = n0 + dn * x
                depth = np.float32(1) / n
                r, g = np.int32((r0 + dr * x) * depth), np.int32((g0 + dg * x) * depth)
                color = np.int32(stencil << 24 | r << 16 | g << 8 | np.int32((b0 + db * x) * depth))
                if n > nearness[at]:
                    nearness[at] = n
                    packed[at] = color
    return drawn
