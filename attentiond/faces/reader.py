"""Looks closely at one place in a picture, with as few networks as it takes, and says what face is there."""

import math
from dataclasses import dataclass

from attentiond.faces import head_pose
from attentiond.faces.detector import CloseUp, Detection, Detector
from attentiond.faces.face import Face
from attentiond.faces.mesh import MARGIN, Mesh, Mesher
from attentiond.faces.verifier import Verifier
from attentiond.geometry import Box
from attentiond.models import ModelStore
from attentiond.networks import Crop, Pyramid, sigmoid

# What each network costs on one core of a 2024 x86 server. Work is budgeted by these, never by a clock.
SEARCH_MS, CLOSE_UP_MS, MESH_MS, EYES_MS = 4.0, 1.2, 1.7, 0.4

# The verifier's log odds.
ACCEPTED = 1.2
"""Gives a precision of 0.96 on crowds, cross-validated on the photographs that the verifier was fitted to."""
STILL_THERE = -0.5
"""Enough where a face was a moment ago."""

# The mesh's own logit, which is 25 to 30 on a clear frontal face and 5 to 15 in full profile.
MESH_FITS = 0.0
MESH_SURE = 10.0

OFF_CENTRE = 0.1
"""A mesh is drawn toward the middle of its crop, so it is fitted again if it lies further off, in sides of the crop."""


@dataclass(frozen=True, slots=True)
class Sighting:
    face: Face
    crop: Crop
    """Where the mesh should look for this face next."""
    meshed: bool


class FaceReader:
    """`blur` is how far a face moved across the picture during the exposure, in widths of the face."""

    def __init__(self, models: ModelStore) -> None:
        self._detector = Detector(models)
        self._mesher = Mesher(models)
        self._verifier = Verifier()
        self.spent_ms = 0.0
        """The nominal cost of all that it has run."""

    def search(self, picture: Pyramid, crop: Crop) -> list[Detection]:
        self.spent_ms += SEARCH_MS
        return self._detector.search(picture, crop)

    def confirm(
        self, picture: Pyramid, candidate: Detection, needed: float = ACCEPTED, blur: float = 0.0
    ) -> Sighting | None:
        """The face that a search may have found, if the log odds that it is one reach `needed`."""
        close = self._close_up(picture, candidate.box)
        if close is None or self._verifier.log_odds(candidate, close) < needed - 1.5:
            return None
        mirror = self._close_up(picture, close.box, mirrored=True)
        if mirror is None or (log_odds := self._verifier.log_odds(candidate, close, mirror)) < needed:
            return None
        mesh = self._fit(picture, _crop_of(close))
        if mesh.logit > MESH_FITS:
            mesh = self._fit(picture, mesh.next_crop)
        return self._read(mesh, sigmoid(log_odds), blur) if _fits(mesh, close.box) else _unmeshed(close, log_odds)

    def follow(self, picture: Pyramid, expected: Sighting, blur: float) -> Sighting | None:
        """A known face, near where it is expected."""
        box, mesh = expected.face.box, None
        if expected.meshed:
            mesh = self._fit(picture, expected.crop)
            if mesh.logit > MESH_FITS and math.dist(mesh.next_crop[:2], mesh.crop[:2]) > OFF_CENTRE * mesh.crop.side:
                mesh = self._fit(picture, mesh.next_crop)
            if mesh.logit > MESH_SURE and _fits(mesh, box):
                return self._read(mesh, sigmoid(mesh.logit / 4), blur)
        close = self._close_up(picture, box, expected.crop.roll_deg)
        if close is None or (log_odds := self._verifier.log_odds(close, close)) < STILL_THERE:
            return None
        if mesh is None or not _fits(mesh, close.box):
            mesh = self._fit(picture, _crop_of(close))
        return self._read(mesh, sigmoid(log_odds), blur) if _fits(mesh, close.box) else _unmeshed(close, log_odds)

    def _close_up(self, picture: Pyramid, box: Box, roll_deg: float = 0.0, mirrored: bool = False) -> CloseUp | None:
        self.spent_ms += CLOSE_UP_MS
        return self._detector.close_up(picture, box, roll_deg, mirrored)

    def _fit(self, picture: Pyramid, crop: Crop) -> Mesh:
        self.spent_ms += MESH_MS
        return self._mesher.fit(picture, crop)

    def _read(self, mesh: Mesh, confidence: float, blur: float) -> Sighting:
        head = head_pose.from_mesh(mesh)
        self._mesher.eyes(mesh)
        return Sighting(Face(mesh.box, confidence, *head, *head, 0.159 / mesh.size_px), mesh.next_crop, meshed=True)


def _unmeshed(close: CloseUp, log_odds: float) -> Sighting:
    head = head_pose.from_keypoints(close)
    return Sighting(Face(close.box, sigmoid(log_odds), *head, *head), _crop_of(close), meshed=False)


def _crop_of(detection: Detection) -> Crop:
    return Crop(*detection.box.center, detection.box.w * MARGIN, detection.roll_deg)


def _fits(mesh: Mesh, box: Box) -> bool:
    """Whether the mesh found a face, and the one that is in this box."""
    return (
        mesh.logit > MESH_FITS
        and math.dist(mesh.box.center, box.center) < 0.5 * box.w
        and 0.65 < mesh.size_px / box.w < 1.5
    )
