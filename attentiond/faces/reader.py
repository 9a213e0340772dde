"""Looks closely at one place in a picture, with as few networks as it takes, and says what face is there."""

import math
from dataclasses import dataclass, replace
from typing import Self

from attentiond.crops import Crop, Pyramid
from attentiond.faces import gaze
from attentiond.faces.detector import CloseUp, Detection, Detector
from attentiond.faces.face import Face
from attentiond.faces.head_pose import Angles, HeadPoser, is_turned
from attentiond.faces.mesh import MARGIN, Mesh, Mesher
from attentiond.faces.verifier import Verifier
from attentiond.geometry import Box
from attentiond.models import ModelStore
from attentiond.networks import load, sigmoid

# What each network costs on one core of an x86 server. Work is budgeted by these, never by a clock.
SEARCH_MS, CLOSE_UP_MS, MESH_MS, EYES_MS = 4.0, 1.2, 1.7, 0.6
FOLLOW_MS = MESH_MS + EYES_MS
CONFIRM_MS = CLOSE_UP_MS + MESH_MS + FOLLOW_MS

# The verifier's log odds.
ACCEPTED = 0.65
"""Gives a precision of 0.98 on the crowds that the verifier was fitted to."""
SECOND_OPINION, MESH_OPINION = 1.5, 1.0
"""About the most that a mirrored close-up and a mesh add. A candidate that is further off gets neither."""
STILL_THERE = 0.3
"""Enough where a face was a moment ago."""
SURE_WITHOUT_MESH = 4.0
"""The back of a head, which the mesh does not fit, scores up to 3.6."""

# The mesh's own logit, which is 25 to 30 on a clear frontal face and -5 to 15 in full profile.
MESH_FITS = 0.0
MESH_SURE = 8.0
MESH_VOUCHES = 12.0
LOG_ODDS_PER_MESH_LOGIT = 0.12
OFF_CENTRE = 0.1
"""A mesh is drawn toward the middle of its crop, so it is fitted again if it lies further off, in sides of the crop."""

FACE_WIDTH_M = 0.16
"""What `Mesh.size_px` spans on an adult whose pupils are 63 mm apart, the mean (Dodgson 2004)."""
PROFILE_SHRINKAGE = 0.15
"""The mesh of a simulated head in full profile is this much too small, and the loss goes with the cube of the yaw."""
PROFILE_DEG = 70.0
"""Beyond this the scale errs by a fifth."""

# Blur, in widths of the face.
BLUR_HIDES_IRISES = 0.06
BLUR_HIDES_SCALE = 0.15
BLUR_HIDES_POSE = 0.3
BLUR_SIGMA_DEG = 50.0


@dataclass(frozen=True, slots=True)
class Sighting:
    face: Face
    crop: Crop
    """Where the mesh should look for this face next."""
    meshed: bool
    sure: bool
    """Whether it is certainly a face, and not the back of a head."""

    def moved_to(self, box: Box) -> Self:
        face, crop = self.face, self.crop
        (was_x, was_y), (x, y), scale = face.box.center, box.center, box.w / face.box.w
        crop = Crop(x + (crop.x - was_x) * scale, y + (crop.y - was_y) * scale, crop.side * scale, crop.roll_deg)
        face = replace(face, box=box, metres_per_px=face.metres_per_px and face.metres_per_px / scale, mouth=None)
        return replace(self, face=face, crop=crop)


class FaceReader:
    """`blur` is how far a face moved across the picture during the exposure, in widths of the face."""

    def __init__(self, models: ModelStore) -> None:
        self._detector, self._mesher = load(Detector, models), load(Mesher, models)
        self._verifier = Verifier()
        self._poser = HeadPoser()
        self._gaze = gaze.GazeReader()
        self.eyes_up_to_deg = gaze.MAX_HEAD_DEG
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
        if close is None or (log_odds := self._verifier.log_odds(candidate, close)) < needed - SECOND_OPINION:
            return None
        if log_odds < needed + SECOND_OPINION:
            mirror = self._close_up(picture, close.box, mirrored=True)
            if (
                mirror is None
                or (log_odds := self._verifier.log_odds(candidate, close, mirror)) < needed - MESH_OPINION
            ):
                return None
        mesh = self._fit(picture, crop_of(close))
        if mesh.logit > MESH_FITS:
            mesh = self._fit(picture, mesh.next_crop)
        if _fits(mesh, close.box):
            log_odds += LOG_ODDS_PER_MESH_LOGIT * max(0.0, mesh.logit - MESH_VOUCHES)
        return self._read(picture, mesh, close, log_odds, blur) if log_odds >= needed else None

    def follow(self, picture: Pyramid, expected: Sighting, blur: float) -> Sighting | None:
        """A known face, near where it is expected. The mesh alone will do while it is sure."""
        box, mesh = expected.face.box, None
        if expected.meshed:
            mesh = self._fit(picture, expected.crop)
            if mesh.logit > MESH_FITS and math.dist(mesh.next_crop[:2], mesh.crop[:2]) > OFF_CENTRE * mesh.crop.side:
                mesh = self._fit(picture, mesh.next_crop)
            if mesh.logit > MESH_SURE and _fits(mesh, box):
                close = self._close_up(picture, mesh.box) if is_turned(mesh) else None
                return self._meshed(picture, mesh, close, ACCEPTED + LOG_ODDS_PER_MESH_LOGIT * mesh.logit, blur)
        # The detector's own idea of roll would feed back on itself, so only a mesh's is undone.
        close = self._close_up(picture, box, expected.crop.roll_deg if expected.meshed else 0.0)
        if close is None or (log_odds := self._verifier.log_odds(close, close)) < STILL_THERE:
            return None
        if mesh is None or not _fits(mesh, close.box):
            mesh = self._fit(picture, crop_of(close))
        return self._read(picture, mesh, close, log_odds, blur)

    def _close_up(self, picture: Pyramid, box: Box, roll_deg: float = 0.0, mirrored: bool = False) -> CloseUp | None:
        self.spent_ms += CLOSE_UP_MS
        return self._detector.close_up(picture, box, roll_deg, mirrored)

    def _fit(self, picture: Pyramid, crop: Crop) -> Mesh:
        self.spent_ms += MESH_MS
        return self._mesher.fit(picture, crop)

    def _read(self, picture: Pyramid, mesh: Mesh, close: CloseUp, log_odds: float, blur: float) -> Sighting:
        if _fits(mesh, close.box):
            return self._meshed(picture, mesh, close, log_odds, blur)
        face = _face(close.box, log_odds, self._poser.from_close_up(close), None, blur)
        return Sighting(face, crop_of(close), meshed=False, sure=log_odds > SURE_WITHOUT_MESH)

    def _meshed(self, picture: Pyramid, mesh: Mesh, close: CloseUp | None, log_odds: float, blur: float) -> Sighting:
        head, eyes = self._poser.from_mesh(mesh, close), None
        if blur < BLUR_HIDES_IRISES and mesh.logit > MESH_SURE and gaze.irises_show(mesh, head, self.eyes_up_to_deg):
            self.spent_ms += EYES_MS
            eyes = self._gaze.read(picture, mesh, self._mesher.eyes(mesh), head)
        box = mesh.box.grown(1 / (1 - PROFILE_SHRINKAGE * abs(head.yaw_deg / 90) ** 3))
        measurable = mesh.logit > MESH_SURE and abs(head.yaw_deg) < PROFILE_DEG and blur < BLUR_HIDES_SCALE
        face = _face(box, log_odds, head, eyes, blur, *((FACE_WIDTH_M / box.w, mesh.mouth) if measurable else ()))
        return Sighting(face, mesh.next_crop, meshed=True, sure=True)


def crop_of(detection: Detection) -> Crop:
    """Where the mesh should look for a face that the detector found."""
    return Crop(*detection.box.center, detection.box.w * MARGIN, detection.roll_deg)


def _fits(mesh: Mesh, box: Box) -> bool:
    """Whether the mesh found a face, and the one that is in this box."""
    near = math.dist(mesh.box.center, box.center) < 0.5 * box.w
    return mesh.logit > MESH_FITS and near and 0.65 < mesh.size_px / box.w < 1.5


def _face(box: Box, log_odds: float, head: Angles, eyes: Angles | None, blur: float, *scale_and_mouth: float) -> Face:
    if blur > BLUR_HIDES_POSE:
        return Face(box, sigmoid(log_odds))
    head = head._replace(sigma_deg=math.hypot(head.sigma_deg, BLUR_SIGMA_DEG * blur))
    return Face(box, sigmoid(log_odds), *head, *(eyes or gaze.from_head(head)), *scale_and_mouth)
