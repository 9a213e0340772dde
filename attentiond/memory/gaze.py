"""A person's line of gaze and of pointing, averaged for as long as each keeps its direction."""

import math
from dataclasses import replace

import numpy as np

from attentiond.arrays import Array
from attentiond.bodies.body import Pointing
from attentiond.faces.face import EYE_CONTACT_MAX_SIGMA_DEG, Face
from attentiond.ray import Ray, cross_xyz, unit, unit_xyz
from attentiond.view import View

GAZE_AVERAGES_S = 0.4
JUMP_SIGMAS, MIN_JUMP_DEG = 1.5, 9.0
"""Two readings in a row this far from the average are a new look. One alone may be a blink."""
MAX_GAP_S = 0.6
BLINK_S = 0.35
"""Lids that stay down for longer are following a look downward."""
ALONG_SIGMA_GROWTH, MAX_ALONG_SIGMA_DEG = 0.2, 13.0
"""Degrees of error for each degree that the gaze is turned from the camera, up to a ceiling."""
MAX_ACROSS_SIGMA_DEG = 8.0
"""Unseen eyes may go more or less far than the head, but they go the same way."""

AIM_SIGMA_DEG = 1.3
"""Of a careful aim. The long tails of the ray's fit allow for a careless one."""
ALONG_CAUTION = 1.2
"""The lean of an arm is either about right or far off, which one sigma understates."""
SAME_POINT_DEG = 14.0
POINTS_FOR_S = 0.38
"""An arm that passes through a direction in a gesture does not keep it this long."""
POINTING_FADES_S = 1.5


class GazeFilter:
    def __init__(self) -> None:
        self.ray: Ray | None = None
        self.eye_contact: bool | None = None
        """With the robot's face, which may be well away from its camera."""
        self._eyes_read = -math.inf, (0.0, 0.0)
        self._mean = 0j
        """Yaw and pitch in degrees, as the real and the imaginary part."""
        self._weight = self._sigma_deg = 0.0
        self._stray: tuple[float, complex] | None = None

    def update(self, t: float, face: Face, face_m: Array, view: View) -> None:
        if face.gaze_yaw_deg is None or face.gaze_pitch_deg is None or face.gaze_sigma_deg is None:
            if self.ray and t - self.ray.t > MAX_GAP_S:
                self.ray = self.eye_contact = None
            return
        if self._eyes_hidden(t, face):
            return
        since_t = self._average(t, complex(face.gaze_yaw_deg, face.gaze_pitch_deg), face.gaze_sigma_deg)
        yaw_deg, pitch_deg = self._mean.real, self._mean.imag
        axes = _axes(face_m, view)
        yaw, pitch = math.radians(yaw_deg), math.radians(pitch_deg)
        direction = (math.cos(pitch) * math.cos(yaw), math.cos(pitch) * math.sin(yaw), math.sin(pitch)) @ axes
        across_deg = min(self._sigma_deg, MAX_ACROSS_SIGMA_DEG)
        along_deg = max(self._sigma_deg, ALONG_SIGMA_GROWTH * math.hypot(yaw_deg, pitch_deg))
        self.ray = Ray(
            "gaze",
            t,
            since_t,
            face_m,
            direction,
            across_deg,
            min(along_deg, MAX_ALONG_SIGMA_DEG),
            tuple(view.position_m),
        )
        ahead, right, up = (axes @ face_m / -math.hypot(*face_m.tolist())).tolist()
        from_robot = yaw_deg - math.degrees(math.atan2(right, ahead)), pitch_deg - math.degrees(math.asin(up))
        steadied = replace(
            face, gaze_yaw_deg=from_robot[0], gaze_pitch_deg=from_robot[1], gaze_sigma_deg=self._sigma_deg
        )
        self.eye_contact = steadied.eye_contact

    def _eyes_hidden(self, t: float, face: Face) -> bool:
        """Whether a blink or blur hides eyes that were just read. While the head stays put, that reading stands."""
        head_deg = face.head_yaw_deg or 0.0, face.head_pitch_deg or 0.0
        if (face.gaze_sigma_deg or 0.0) <= EYE_CONTACT_MAX_SIGMA_DEG:
            self._eyes_read = t, head_deg
            return False
        then, head_then_deg = self._eyes_read
        return t - then < BLINK_S and math.dist(head_deg, head_then_deg) < MIN_JUMP_DEG

    def _average(self, t: float, angles_deg: complex, sigma_deg: float) -> float:
        """Take a reading into the average, and return the time at which this look began."""
        weight, stray, self._stray = sigma_deg**-2, self._stray, None
        if self.ray is None or t - self.ray.t > MAX_GAP_S:
            self._mean, self._weight, self._sigma_deg = angles_deg, weight, sigma_deg
            return t
        if abs(angles_deg - self._mean) > max(JUMP_SIGMAS * sigma_deg, MIN_JUMP_DEG):
            if stray is None:
                self._stray = t, angles_deg
                return self.ray.since_t
            self._mean, self._weight, self._sigma_deg = angles_deg, weight, sigma_deg
            return stray[0]
        self._weight = self._weight * math.exp((self.ray.t - t) / GAZE_AVERAGES_S) + weight
        share = weight / self._weight
        self._mean = self._mean + share * (angles_deg - self._mean)
        # Most of the error is the same in every frame, so the average is no surer than a reading.
        self._sigma_deg += share * (sigma_deg - self._sigma_deg)
        return self.ray.since_t


def _axes(face_m: Array, view: View) -> Array:
    """The rows point from the face to the camera, to the picture's right, and up."""
    toward = unit_xyz((view.position_m - face_m).tolist())
    right = unit_xyz(cross_xyz(view.rotation[:, 2].tolist(), toward))
    return np.array((toward, right, cross_xyz(toward, right)))


class PointingFilter:
    def __init__(self) -> None:
        self._ray: Ray | None = None
        self._readings = self._misses = 0

    def update(self, t: float, pointing: Pointing | None) -> None:
        """Take in one reading of the body. A single one without the gesture does not end it."""
        if pointing is None:
            self._misses += 1
            if self._misses > 1 or self.steady(t) is None:
                self._ray = None
            return
        old, self._misses = self._ray, 0
        new = Ray(
            "pointing",
            t,
            t,
            np.array(pointing.origin_m),
            np.array(pointing.direction),
            math.hypot(pointing.across_sigma_deg, AIM_SIGMA_DEG),
            ALONG_CAUTION * pointing.along_sigma_deg,
            pointing.camera_m,
        )
        if old is None or t - old.t > POINTING_FADES_S or not _agree(old, new):
            self._ray, self._readings = new, 1
            return
        self._readings += 1
        share = max(1 / self._readings, 0.3)
        direction = unit(old.direction + share * (new.direction - old.direction))
        self._ray = replace(new, since_t=old.since_t, direction=direction)

    def steady(self, t: float) -> Ray | None:
        ray = self._ray
        return ray if ray and ray.t - ray.since_t >= POINTS_FOR_S and t - ray.t < POINTING_FADES_S else None


def _agree(old: Ray, new: Ray) -> bool:
    """The picture shows a change across the arc at once. Along it, readings scatter."""
    across, along = np.degrees(np.abs(old.error_axes() @ new.direction)).tolist()
    return bool(
        old.direction @ new.direction > 0
        and across < SAME_POINT_DEG / 2
        and along < SAME_POINT_DEG + 2 * new.along_sigma_deg
    )
