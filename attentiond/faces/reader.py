"""Looks closely at one place in a picture, with as few networks as it takes, and says what face is there."""

import math
from dataclasses import dataclass

from attentiond.faces.detector import Detection, Detector
from attentiond.faces.face import Face
from attentiond.faces.mesh import MARGIN, Mesh, Mesher
from attentiond.models import ModelStore
from attentiond.networks import Crop, Pyramid, sigmoid


@dataclass(frozen=True, slots=True)
class Sighting:
    face: Face
    crop: Crop


class FaceReader:
    def __init__(self, models: ModelStore) -> None:
        self.detector = Detector(models)
        self.mesher = Mesher(models)

    def confirm(self, picture: Pyramid, candidate: Detection) -> Sighting | None:
        close = self.detector.close_up(picture, candidate.box)
        if close is None or close.logit < 0:
            return None
        mesh = self.mesher.fit(picture, Crop(*close.box.center, close.box.w * MARGIN, close.roll_deg))
        return self._sighting(mesh) if mesh.logit > 0 else None

    def follow(self, picture: Pyramid, crop: Crop) -> Sighting | None:
        mesh = self.mesher.fit(picture, crop)
        return self._sighting(mesh) if mesh.logit > 0 else None

    def _sighting(self, mesh: Mesh) -> Sighting:
        x, y, z = mesh.axes[2]
        yaw, pitch = math.degrees(math.atan2(x, -z)), math.degrees(math.asin(-y))
        face = Face(mesh.box, sigmoid(mesh.logit), yaw, pitch, 5.0, yaw, pitch, 15.0, 0.15 / mesh.size_px)
        return Sighting(face, mesh.next_crop)
