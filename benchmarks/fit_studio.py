"""Simulated people who hold exact poses, for fitting, measuring and testing face perception.

`python -m benchmarks.fit_studio` prints the errors of head pose and gaze on people whom nothing was fitted to.
"""

import json
import math
from collections import defaultdict
from dataclasses import dataclass, replace
from typing import NamedTuple

import cv2
import numpy as np

from attentiond.arrays import Array, Image
from attentiond.crops import Crop, Pyramid
from attentiond.faces.face import Face
from attentiond.faces.reader import FaceReader
from attentiond.geometry import Direction, facing
from attentiond.models import ModelStore
from attentiond.view import View
from drivers.sim.people.appearance import Appearance
from drivers.sim.people.figure import Figure
from drivers.sim.people.posture import EYES_M, FACE_CENTER_M, Posture, Skeleton
from drivers.sim.render.raster import Canvas
from drivers.sim.render.sensor import Sensor
from drivers.sim.rig import Rig
from drivers.sim.world import World

CAMERA = View.ahead(640, 480)
CAMERA_MIDDLE = replace(CAMERA, width=280, height=280)
AIM_DEG = 2.0
UNSEEN_SEEDS = range(10_000, 10_090)
DISTANCES_M = (1.0, 1.5, 2.0, 2.5, 3.0, 4.0)
SKIN_TONES = {"light": 0.1, "medium": 0.5, "dark": 0.95}


class Pose(NamedTuple):
    """Angles as `Face` has them: from the line to the camera, toward image right and up."""

    distance_m: float
    azimuth_deg: float = 0.0
    head: tuple[float, float] = (0.0, 0.0)
    gaze: tuple[float, float] | None = None
    """None looks the way the head points."""
    blink: float = 0.0
    mouth: float = 0.0


@dataclass(frozen=True, slots=True)
class Sitter:
    appearance: Appearance
    figure: Figure


class Studio:
    """A random room, with a camera at the origin."""

    def __init__(self, seed: int) -> None:
        self.rng = np.random.default_rng(seed)
        self._room = World(self.rng, Rig()).room
        self._sensor = Sensor(self.rng)

    def sitter(self, skin_tone: float | None = None) -> Sitter:
        appearance = Appearance.random(self.rng)
        if skin_tone is not None:
            appearance = replace(appearance, skin_tone=skin_tone)
        return Sitter(appearance, Figure(appearance))

    def face_m(self, sitter: Sitter, pose: Pose) -> Array:
        return Skeleton(sitter.appearance, self._posture(sitter, pose)).on_head(FACE_CENTER_M)

    def aim(self, sitter: Sitter, pose: Pose, camera: View = CAMERA) -> View:
        """The camera, turned to the sitter's face."""
        return camera.carried_by(facing(*Direction.of(self.face_m(sitter, pose))))

    def photograph(self, view: View, *people: tuple[Sitter, Pose], opened: View | None = None) -> Image:
        """If the shutter `opened` on another view, the picture is blurred."""
        canvas = Canvas(view.width, view.height)
        canvas.begin(view)
        canvas.draw(self._room.mesh)
        for sitter, pose in people:
            sitter.figure.draw(canvas, self._room.light, self._posture(sitter, pose))
        return self._sensor.expose(canvas.picture(), opened or view, view)

    def portrait(self, sitter: Sitter, pose: Pose) -> Image:
        """The middle of the camera's picture, with the face near its centre."""
        view = self.aim(sitter, pose, CAMERA_MIDDLE).carried_by(facing(*self.rng.uniform(-AIM_DEG, AIM_DEG, 2)))
        return self.photograph(view, (sitter, pose))

    def _posture(self, sitter: Sitter, pose: Pose) -> Posture:
        position_m = self._room.on_floor(pose.azimuth_deg, pose.distance_m)
        body_yaw_deg = pose.azimuth_deg + 180 + math.copysign(max(abs(pose.head[0]) - 30, 0), pose.head[0])
        posture = Posture(position_m, body_yaw_deg, Direction(body_yaw_deg, 0), blink=pose.blink, mouth=pose.mouth)
        # Turning the head moves the eyes, and with them the line to the camera.
        for _ in range(3):
            to_camera = facing(*Direction.of(-Skeleton(sitter.appearance, posture).on_head(EYES_M)))
            head, gaze = (to_camera @ Direction(*angles).vector() for angles in (pose.head, pose.gaze or pose.head))
            posture = replace(posture, head=Direction.of(head), eyes=Direction.of(gaze @ facing(*Direction.of(head))))
        return posture


def _read(reader: FaceReader, studio: Studio, sitter: Sitter, pose: Pose) -> Face | None:
    picture = Pyramid(studio.portrait(sitter, pose))
    found = reader.search(picture, Crop(picture.width / 2, picture.height / 2, picture.width))
    sighting = reader.confirm(picture, found[0]) if found else None
    return sighting.face if sighting else None


def _glance(rng: np.random.Generator, distance_m: float) -> Pose:
    """A gaze of up to 50° aside and 30° down, of which the head covers 40 to 80%."""
    yaw, pitch, share = rng.uniform(-50, 50), rng.uniform(-30, 10), rng.uniform(0.4, 0.8)
    return Pose(distance_m, rng.uniform(-30, 30), (share * yaw, share * pitch), (yaw, pitch))


def _facing_camera(rng: np.random.Generator, contact: bool) -> Pose:
    """A nearly frontal head within 2 m. Averted eyes are 15 to 30° off the camera, in any direction."""
    off_deg, bearing = 0.0 if contact else rng.uniform(15, 30), rng.uniform(0, 2 * math.pi)
    head = rng.uniform(-15, 15), rng.uniform(-8, 8)
    return Pose(
        rng.uniform(1, 2), rng.uniform(-30, 30), head, (off_deg * math.cos(bearing), off_deg * math.sin(bearing))
    )


def measure() -> dict[str, float]:
    """Figures from single frames. Errors and sigmas are root mean squares, in degrees."""
    reader, errors, shares = FaceReader(ModelStore()), defaultdict(list), defaultdict(list)
    for seed in UNSEEN_SEEDS:
        studio = Studio(seed)
        tone = list(SKIN_TONES)[seed % len(SKIN_TONES)]
        sitter = studio.sitter(SKIN_TONES[tone])
        for distance_m in DISTANCES_M:
            face = _read(reader, studio, sitter, pose := _glance(studio.rng, distance_m))
            shares[f"found_{tone}"].append(face is not None)
            if face:
                measured = face.head_yaw_deg, face.head_pitch_deg, face.gaze_yaw_deg, face.gaze_pitch_deg
                misses = np.array(measured) - np.ravel((pose.head, pose.gaze or pose.head))
                for group in (f"{distance_m}_m", tone) if distance_m <= 2 else (f"{distance_m}_m",):
                    for name, miss in zip(("head_yaw", "head_pitch", "gaze_yaw", "gaze_pitch"), misses, strict=True):
                        errors[f"{name}_error_{group}"].append(miss)
                    errors[f"gaze_sigma_{group}"].append(face.gaze_sigma_deg)
        for contact in 3 * (True, False):
            face = _read(reader, studio, sitter, _facing_camera(studio.rng, contact))
            seen = bool(face and face.eye_contact)
            for group in ("all", tone):
                if contact:
                    shares[f"eye_contact_recall_{group}"].append(seen)
                if seen:
                    shares[f"eye_contact_precision_{group}"].append(contact)
    figures = {name: round(float(np.sqrt(np.mean(np.square(values)))), 1) for name, values in errors.items()}
    return dict(sorted((figures | {name: round(float(np.mean(hits)), 3) for name, hits in shares.items()}).items()))


if __name__ == "__main__":
    cv2.setNumThreads(1)
    print(json.dumps(measure(), indent=2))
