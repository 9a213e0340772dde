"""Simulated people who hold exact poses, for fitting, measuring and testing face perception."""

import math
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from attentiond.arrays import Array, Image
from attentiond.geometry import Direction, View, facing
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
