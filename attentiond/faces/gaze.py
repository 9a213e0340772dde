"""Where the eyes look: a linear model of the head's angle, the irises and lids, and the eyes' own pixels.

The network's iris alone leaves errors of 5° in yaw and 9° in pitch. Where the white of the eye shows brings them down
to 3° and 4°, even on eyes 8 px wide. `benchmarks/fit_looking.py` fits the weights.
"""

import json
import math
from pathlib import Path
from typing import NamedTuple

import numpy as np

from attentiond.arrays import Array
from attentiond.crops import Crop, Pyramid
from attentiond.faces.head_pose import Angles
from attentiond.faces.mesh import LID_POINTS, Eyes, Mesh
from attentiond.geometry import Box, clamp

WEIGHTS_FILE = Path(__file__).with_name("gaze.json")
MIN_FACE_PX = 26.0
MAX_HEAD_DEG = 55.0
"""Beyond this the nose hides the far eye."""
MIN_OPENING = 0.19
"""The gap between the lids, in widths of the eye. Open eyes have 0.25 to 0.4, and shut ones under 0.18."""

PATCH_PX = 16
PATCH_PART = Box(0, 3, PATCH_PX, 10)
PATCH_EYES = 1.4
"""The width of a patch, in widths of the eye."""
DARK_LEVEL = 8.0
"""Added before the logarithm, so that noise in the darkest pixels is not blown up."""
LEAST_CONTRAST = 0.03

EYE_CORNERS = np.array((33, 133, 362, 263))
NOSE_BRIDGE = np.array((168, 6, 197))
BROWS = np.array((105, 334, 66, 296, 63, 293))
_ON_MESH = np.concatenate((EYE_CORNERS, NOSE_BRIDGE, BROWS))


def _marks() -> Array:
    """Takes the irises, the lids and `_ON_MESH` to the middle of each group, from the middle of the eyes' corners."""
    lids = 2 + np.arange(2 * LID_POINTS).reshape(2, -1)
    on_mesh = np.split(lids.size + 2 + np.arange(len(_ON_MESH)), np.cumsum((len(EYE_CORNERS), len(NOSE_BRIDGE))))
    groups = np.arange(2), *on_mesh, lids[:, 11:14], lids[:, 3:6], lids[:, (0, 8)]
    means = np.array([np.bincount(group.ravel(), minlength=on_mesh[-1][-1] + 1) / group.size for group in groups])
    marks: Array = means[:-1] - means[-1]
    return marks


_MARKS = _marks()

# Errors on simulated faces and on real portraits.
SIGMA_DEG = 3.5
SIGMA_DEG_PX = 110.0
"""Divided by the face's width."""
SIGMA_PER_HEAD_DEG = 0.1
EYES_PER_HEAD, EYES_IN_HEAD_SIGMA_DEG = 0.55, 11.0
"""The eyes cover 20 to 60% of a gaze shift, and the head the rest."""
USUAL_EYE_RANGE_DEG = 22.0, 15.0


class EyeFeatures(NamedTuple):
    """Inputs for the two components of the gaze's unit vector: along the line through the eyes, and up from it."""

    along: Array
    up: Array
    axes: Array
    """Those two directions in the picture, as rows."""


def irises_show(mesh: Mesh, head: Angles, max_head_deg: float = MAX_HEAD_DEG) -> bool:
    return mesh.size_px >= MIN_FACE_PX and max(abs(head.yaw_deg), abs(head.pitch_deg)) <= max_head_deg


def from_head(head: Angles) -> Angles:
    """The gaze when the eyes cannot be seen. They usually go further the way that the head has turned."""
    yaw_deg, pitch_deg = (
        angle + clamp(EYES_PER_HEAD * angle, -most, most)
        for angle, most in zip(head[:2], USUAL_EYE_RANGE_DEG, strict=True)
    )
    return Angles(yaw_deg, pitch_deg, math.hypot(head.sigma_deg, EYES_IN_HEAD_SIGMA_DEG))


def eye_features(picture: Pyramid, mesh: Mesh, eyes: Eyes) -> EyeFeatures:
    line = eyes.lids[1, 0] - eyes.lids[0, 0]
    cos, sin = (line / math.hypot(*line)).tolist()
    axes = np.array(((cos, sin), (sin, -cos)))
    centres = (eyes.lids[:, 0] + eyes.lids[:, 8]) / 2
    marks = _MARKS @ np.concatenate((eyes.irises, eyes.lids.reshape(-1, 2), mesh.points[_ON_MESH, :2]))
    marks_along, marks_up = axes @ marks.T / mesh.size_px
    head_along, head_up = (axes @ mesh.axes[2, :2]).tolist()

    # With one eye mirrored, a glance aside makes the two patches differ, while a glance up changes both alike.
    roll_deg = math.degrees(math.atan2(sin, cos))
    right, left = (
        _patch(picture, Crop(x, y, PATCH_EYES * width, roll_deg, mirrored))
        for (x, y), width, mirrored in zip(centres.tolist(), eyes.widths_px, (False, True), strict=True)
    )
    # The factors set how much each input is held back when the weights are fitted.
    along = np.concatenate(((3 * head_along,), 16 * marks_along[:4], 0.015 * (right - left)))
    up = np.concatenate(((3 * head_up, 3 * head_along**2, 10.0), 16 * marks_up, 0.015 * (right + left)))
    # A turned head shows its eyes askew, so that some of each component leaks into the other.
    return EyeFeatures(
        np.concatenate((along, head_along * up, (10.0,))), np.concatenate((up, head_along * along)), axes
    )


def _patch(picture: Pyramid, crop: Crop) -> Array:
    """An eye's pattern of light and dark, whatever the skin and the lighting. The white shows best in blue."""
    pattern: Array = np.log(picture.sample(crop, PATCH_PX, part=PATCH_PART)[..., 0].ravel() + DARK_LEVEL)
    pattern -= pattern.sum() / pattern.size
    return pattern / (math.sqrt(pattern @ pattern / pattern.size) + LEAST_CONTRAST)


class GazeReader:
    def __init__(self) -> None:
        weights = json.loads(WEIGHTS_FILE.read_text())["weights"]
        self._along, self._up = np.array(weights["along"]), np.array(weights["up"])

    def read(self, picture: Pyramid, mesh: Mesh, eyes: Eyes, head: Angles) -> Angles | None:
        """None if the eyes are shut, or not both in the picture."""
        in_picture = all(0 < x < picture.width and 0 < y < picture.height for x, y in eyes.irises.tolist())
        if eyes.opening < MIN_OPENING or not in_picture:
            return None
        along, up, axes = eye_features(picture, mesh, eyes)
        right, down = (np.array((self._along @ along, self._up @ up)) @ axes).tolist()
        pitch = math.asin(clamp(-down, -0.99, 0.99))
        yaw = math.asin(clamp(right / math.cos(pitch), -0.99, 0.99))
        sigma = math.hypot(SIGMA_DEG, SIGMA_DEG_PX / mesh.size_px, SIGMA_PER_HEAD_DEG * head.yaw_deg)
        return Angles(math.degrees(yaw), math.degrees(pitch), sigma)
