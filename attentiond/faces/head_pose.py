"""Which way a head points, out to full profile.

The mesh's own angle is good to about 40° and then saturates near 58°, so beyond that the detector's keypoints and
hidden layers correct it. `benchmarks/fit_looking.py` fits the weights.
"""

import json
import math
from pathlib import Path
from typing import NamedTuple

import numpy as np

from attentiond.arrays import Array
from attentiond.faces.detector import CloseUp
from attentiond.faces.mesh import POINTS, Mesh
from attentiond.geometry import clamp

WEIGHTS_FILE = Path(__file__).with_name("head_pose.json")
TURNED_DEG, WELL_TURNED_DEG = 25.0, 40.0
"""Between these yaws of the mesh, the detector's correction fades in."""
SATURATION_DEG = 50.0
MAX_DEG = 90.0
SHAPE_POINTS = np.array(((1, 1), (2, 2), (168, 168), (10, 10), (33, 263), (234, 454), (127, 356), (105, 334)))
"""Tip, base and bridge of the nose, the hairline, and pairs at the eyes, cheeks, temples and brows."""
_SHAPE = np.array([np.bincount(pair, minlength=POINTS) / 2 - 1 / POINTS for pair in SHAPE_POINTS])
"""Takes the points to where those lie from their centre."""

# Errors on simulated heads, widened by half for real ones.
FRONTAL_SIGMA_DEG = 4.0
SIGMA_PER_DEG = 0.11
SIGMA_DEG_PX = 90.0
"""Divided by the face's width."""
UNMESHED_SIGMA_DEG = 14.0


class Angles(NamedTuple):
    """From the line to the camera: yaw toward image right and pitch up. Sigma is the error of each."""

    yaw_deg: float
    pitch_deg: float
    sigma_deg: float


def is_turned(mesh: Mesh) -> bool:
    """Whether this head's yaw needs a close-up as well."""
    return abs(mesh.yaw_deg) > TURNED_DEG


def turn_features(mesh: Mesh, close: CloseUp) -> Array:
    """What corrects the mesh's yaw. The mesh grows less sure of a face as it nears profile, which is a cue too."""
    fade = clamp((abs(mesh.yaw_deg) - TURNED_DEG) / (WELL_TURNED_DEG - TURNED_DEG), 0, 1)
    turn, side = mesh.yaw_deg / SATURATION_DEG, math.copysign(1, mesh.yaw_deg)
    return fade * np.concatenate(((turn, turn**3, side, side * mesh.logit / 20), close_up_features(close, axis=0)))


def pitch_features(mesh: Mesh) -> Array:
    """The mesh takes part of a frontal head's pitch for the shape of its face, so that shape is read too."""
    shape = _SHAPE @ mesh.points @ mesh.axes[1:].T / mesh.size_px
    return np.concatenate(((mesh.pitch_deg, 1, abs(mesh.yaw_deg) / SATURATION_DEG), 50 * shape.ravel()))


def close_up_features(close: CloseUp, axis: int) -> Array:
    """Where the eyes, nose, mouth and ears lie in the box, along x or y, and then the hidden layers."""
    right_eye, left_eye, nose, mouth, *ears = (close.keypoints[:, axis] - close.box.center[axis]) / close.box.w
    return np.concatenate(((right_eye + left_eye, nose, mouth, sum(ears)), close.hidden))


class HeadPoser:
    def __init__(self) -> None:
        self._weights = {name: np.array(row) for name, row in json.loads(WEIGHTS_FILE.read_text())["weights"].items()}

    def from_mesh(self, mesh: Mesh, close: CloseUp | None) -> Angles:
        yaw = float(self._weights["yaw"][0]) * mesh.yaw_deg
        if close:
            yaw += float(self._weights["yaw"][1:] @ turn_features(mesh, close))
        pitch = float(self._weights["pitch"] @ pitch_features(mesh))
        unchecked = UNMESHED_SIGMA_DEG if is_turned(mesh) and not close else 0.0
        sigma = math.hypot(FRONTAL_SIGMA_DEG, SIGMA_PER_DEG * yaw, SIGMA_DEG_PX / mesh.size_px, unchecked)
        return Angles(clamp(yaw, -MAX_DEG, MAX_DEG), clamp(pitch, -MAX_DEG, MAX_DEG), sigma)

    def from_close_up(self, close: CloseUp) -> Angles:
        """For a face that the mesh does not fit."""
        yaw, pitch = (
            clamp(float(self._weights[name] @ close_up_features(close, axis)), -MAX_DEG, MAX_DEG)
            for axis, name in enumerate(("unmeshed_yaw", "unmeshed_pitch"))
        )
        return Angles(yaw, pitch, UNMESHED_SIGMA_DEG)
