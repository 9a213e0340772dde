"""Places a body's shoulders in the room, and measures its arms against them.

Lengths are between the network's landmarks, at the scale of the face. They are medians over simulated people, and
those of the real people in Intel's sample videos agree within 7%.
"""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from attentiond.arrays import Array, kernel
from attentiond.bodies.foreshortening import Pivot
from attentiond.bodies.landmarks import LEFT, RIGHT, ArmIndices, Landmarks
from attentiond.ray import unit
from attentiond.view import View

UP = np.array((0.0, 0.0, 1.0))

ARM_M = 0.535
"""From the shoulder to the wrist."""
UPPER_ARM_SHARE = 0.525
HANGING_ARM_M, TORSO_M, SHOULDERS_M = 0.525, 0.49, 0.32
BEHIND_FACE_M = 0.1
"""Of the shoulders."""
PIVOT_OUT_M, PIVOT_DOWN_M = 0.018, 0.012
"""From the shoulder's landmark to where a raised arm turns: the landmark rides up and in with the arm."""
EDGE_M = 0.07
"""The network draws a limb that leaves the picture as if it ended this close to the edge, or closer."""

# How well each measurement foretells the length of the arm, as a share of it.
FACE_SIGMA, SHOULDERS_SIGMA, TORSO_SIGMA, HANGING_ARM_SIGMA = 0.06, 0.12, 0.055, 0.035
SIZES = np.linspace(0.55, 1.35, 81)
"""Of a body, for its face. A small child's is 0.6."""
DEGREES_OF_FREEDOM = 4
"""Of Student's t. Its tails let the other measurements outvote a part that is foreshortened or misplaced."""
HANGING_COSINE = math.cos(math.radians(20))
SEEN_PEAK = 0.45


class Joint(NamedTuple):
    ray: Array
    """From the camera."""
    offset_m: Array
    """Where it appears, from the shoulder."""
    inside_m: float
    """How far it lies inside the picture's edge, and negative beyond it."""
    peak: float

    @property
    def seen(self) -> bool:
        return self.inside_m > 0 and self.peak > SEEN_PEAK

    @property
    def cut_off(self) -> bool:
        """Whether it may really lie further out, beyond the picture."""
        return self.inside_m < EDGE_M


@dataclass(frozen=True, slots=True, eq=False)
class Arm:
    """Vectors are in the base frame's axes."""

    shoulder: Pivot
    outward: Array
    """The unit vector from the other shoulder to this one."""
    elbow: Joint
    wrist: Joint
    palm: Joint
    length_m: float
    length_sigma: float
    """As a share of the length."""
    network_lean_deg: float
    """How far the network thinks that the arm leans toward the camera."""


def find_arms(landmarks: Landmarks, face_m: Array, view: View) -> list[Arm]:
    """The arms whose shoulders can be seen."""
    rays = view.rays(*landmarks.pixels.T.astype(float))
    points_m = _on_upright_plane(rays, face_m, view)
    pixel_m = math.dist(face_m, view.position_m) / view.focal_px
    inside_m = pixel_m * np.minimum(landmarks.pixels, (view.width, view.height) - landmarks.pixels).min(axis=1)
    seen = (inside_m > 0) & (landmarks.peaks > SEEN_PEAK)

    def arm(own: ArmIndices, other: ArmIndices) -> Arm:
        outward = unit(points_m[own.shoulder] - points_m[other.shoulder])
        shoulder = Pivot.seen_from(view.position_m, points_m[own.shoulder] + PIVOT_OUT_M * outward - PIVOT_DOWN_M * UP)

        def joint(*indices: int) -> Joint:
            first, *others = indices
            ray = sum((rays[index] for index in others), rays[first]) / len(indices)
            mean_inside_m = float(sum(inside_m[index] for index in indices)) / len(indices)
            return Joint(ray, shoulder.offset_m(ray), mean_inside_m, float(landmarks.peaks[first]))

        size, sigma = _body_size(points_m, seen & (inside_m > EDGE_M), other)
        right, down, away = (landmarks.metric_m[own.wrist] - landmarks.metric_m[own.shoulder]).tolist()
        return Arm(
            shoulder,
            outward,
            elbow=joint(own.elbow),
            wrist=joint(own.wrist),
            palm=joint(own.wrist, own.little_finger, own.index_finger),
            length_m=ARM_M * size,
            length_sigma=sigma / size,
            network_lean_deg=math.degrees(math.atan2(-away, math.hypot(right, down))),
        )

    return [arm(own, other) for own, other in ((LEFT, RIGHT), (RIGHT, LEFT)) if seen[own.shoulder]]


def _on_upright_plane(rays: Array, face_m: Array, view: View) -> Array:
    """Where rays meet the plane of a body that stands below this face, square to the camera."""
    to_face_m = face_m - view.position_m
    normal = unit(to_face_m * (1, 1, 0))
    ranges_m = (to_face_m @ normal + BEHIND_FACE_M) / np.maximum(rays @ normal, 0.1)
    points_m: Array = view.position_m + rays * ranges_m[:, None]
    return points_m


def _body_size(points_m: Array, seen: Array, other: ArmIndices) -> tuple[float, float]:
    """How large the body is for its face, and the error of that. Foreshortening can be read no better than this."""
    sizes = [(1.0, FACE_SIGMA)]
    shoulders_m = points_m[LEFT.shoulder], points_m[RIGHT.shoulder]
    if seen[other.shoulder]:
        sizes.append((math.dist(*shoulders_m) / SHOULDERS_M, SHOULDERS_SIGMA))
    if seen[LEFT.hip] and seen[RIGHT.hip]:
        torso_m = math.dist(shoulders_m[0] + shoulders_m[1], points_m[LEFT.hip] + points_m[RIGHT.hip]) / 2
        sizes.append((torso_m / TORSO_M, TORSO_SIGMA))
    shoulder_m, elbow_m, wrist_m = points_m[other.shoulder], points_m[other.elbow], points_m[other.wrist]
    if seen[other.wrist] and min(unit(shoulder_m - elbow_m)[2], unit(elbow_m - wrist_m)[2]) > HANGING_COSINE:
        sizes.append((math.dist(shoulder_m, wrist_m) / HANGING_ARM_M, HANGING_ARM_SIGMA))
    return likeliest_size(np.array(sizes), SIZES)


@kernel
def likeliest_size(measured: Array, sizes: Array) -> tuple[float, float]:
    """The posterior's mean and deviation, from rows of a size and its sigma."""
    total = mean = square = 0.0
    for size in sizes:
        misfit = 1.0
        for i in range(len(measured)):
            misfit *= 1 + ((size - measured[i, 0]) / measured[i, 1]) ** 2 / DEGREES_OF_FREEDOM
        weight = misfit ** (-(DEGREES_OF_FREEDOM + 1) / 2)
        total, mean, square = total + weight, mean + weight * size, square + weight * size * size
    return mean / total, math.sqrt(square / total - (mean / total) ** 2)
