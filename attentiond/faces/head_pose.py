"""Which way a head points, out to full profile."""

import math
from typing import NamedTuple

from attentiond.faces.detector import Detection
from attentiond.faces.mesh import Mesh
from attentiond.geometry import clamp


class Angles(NamedTuple):
    """From the line to the camera: yaw toward image right and pitch up. Sigma is the error of each."""

    yaw_deg: float
    pitch_deg: float
    sigma_deg: float


def from_mesh(mesh: Mesh) -> Angles:
    x, y, z = mesh.axes[2]
    yaw, pitch = math.degrees(math.atan2(x, -z)), math.degrees(math.asin(-y))
    return Angles(clamp(yaw + 20 * (yaw / 50) ** 3, -85, 85), pitch - 4, 5.0)


def from_keypoints(detection: Detection) -> Angles:
    k = detection.keypoints
    return Angles(clamp(110 * float(k[2, 0] - k[4:, 0].mean()) / detection.box.w, -85, 85), 0, 15.0)
