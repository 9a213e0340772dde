"""Follows faces through video, and shares a frame's budget among the partner, the others and the search for more."""

import itertools
import math
from collections.abc import Collection
from dataclasses import dataclass, replace
from typing import NamedTuple

from attentiond.arrays import Array
from attentiond.crops import Crop, Pyramid
from attentiond.faces.detector import Detection, same_face
from attentiond.faces.face import Face
from attentiond.faces.reader import ACCEPTED, CONFIRM_MS, FOLLOW_MS, SEARCH_MS, FaceReader, Sighting
from attentiond.faces.search import SearchPlan
from attentiond.faces.track import Track, blur, carry
from attentiond.geometry import Box, clamp
from attentiond.models import ModelStore
from attentiond.view import View

PARTNER_HZ = 15.0
MIN_HZ = 4.0
OTHERS_HZ = 24.0
"""Shared among everyone but the partner. Those who move get what the floor of `MIN_HZ` leaves."""
LATENESS = 1.1
"""A period may run over by this factor, so that a camera's jitter around 30 fps does not double the work."""
FRAME_BUDGET_MS = 11.9
"""No work is started on a frame unless its usual cost fits within this."""
ALWAYS_FOLLOWED = 4
"""So many faces a frame are followed whatever it costs, which holds the floors for six people at 10 fps."""
FORGET_S = 1.5
STIRRING = 0.05
"""The mean motion over a face at which it counts as moving."""

CANDIDATE_LOGIT = -1.2
"""Higher than for a still: video gives a face many more chances."""
CANDIDATE_LIFE_S = 0.3
MAX_CANDIDATES = 12
NEWCOMER = ACCEPTED + 0.4
"""The log odds that start a track. Clutter, too, has many chances."""
REJOIN_FACES = 1.5
"""A face found within this many widths of a missing one is that face."""


@dataclass(frozen=True, slots=True)
class TrackedFace:
    track: int
    t: float
    """The capture time of the frame that it was measured on."""
    face: Face


class Candidate(NamedTuple):
    """What a search turned up, waiting for a closer look."""

    t: float
    view: View
    detection: Detection


@dataclass(frozen=True, slots=True)
class Shot:
    t: float
    dt: float
    next_s: float
    """How long it may be until the next one."""
    picture: Pyramid
    view: View
    view_before: View

    def blur(self, box: Box, velocity: Array | float = 0.0) -> float:
        return blur(box, self.view, self.view_before, self.dt, velocity)


class FaceTracker:
    """Synchronous and deterministic: the same frames always give the same tracks."""

    def __init__(self, models: ModelStore) -> None:
        self._reader = FaceReader(models)
        self.plan = SearchPlan()
        self.numbers = itertools.count(1)
        self._tracks: list[Track] = []
        self._candidates: list[Candidate] = []
        self._before: tuple[float, View] | None = None
        self._expected: dict[Track, Sighting] = {}
        """Where each track that is in view lies in the current frame."""
        self._measured: list[Track] = []
        self._limit_ms = self._dt = 0.0

    @property
    def spent_ms(self) -> float:
        """The nominal cost of all the networks run so far, which does not depend on the machine."""
        return self._reader.spent_ms

    def update(
        self, t: float, picture: Pyramid, view: View, motion: Array, partner: int | None, lips: Collection[int] = ()
    ) -> list[TrackedFace]:
        """The faces that were measured on this frame, which need not be all that are being followed.

        `view` is the camera's pose at capture, `motion` a small map of what moved (0 to 1) with the camera's own
        motion removed, `partner` the track that the robot attends to, and `lips` those whose lips must be read.
        """
        view = view.resized(picture.width, picture.height)
        before_t, view_before = self._before or (t, view)
        dt = max(t - before_t, 0.0)
        frame = Shot(t, dt, max(dt, self._dt), picture, view, view_before)
        self._before, self._dt = (t, view), dt
        self._limit_ms = self.spent_ms + FRAME_BUDGET_MS
        self._tracks = [track for track in self._tracks if 0 <= t - track.seen_t <= FORGET_S]
        self._expected = {track: where for track in self._tracks if (where := track.expected(t, view))}
        self._measured = []

        # The whole frame is paid for first and searched later, when it is known which faces are accounted for.
        whole = self.plan.whole_frame(t, frame.next_s, view)
        for place, track in enumerate(self._due(frame, motion, partner, lips)):
            if place < ALWAYS_FOLLOWED or self._affords(FOLLOW_MS + (SEARCH_MS if whole else 0.0)):
                self._follow(frame, track, afresh=track.number in lips)
        known = [where.face.box for track, where in self._expected.items() if not track.missing]
        self.plan.observe(frame.dt, view, motion, known)
        if whole:
            self._search(frame, whole)
        self._examine_candidates(frame)
        while not self._candidates and self._affords(SEARCH_MS) and (tile := self.plan.next_tile(t)):
            self._search(frame, tile)
            self._examine_candidates(frame)
        return [TrackedFace(track.number, t, _unstretched(track.sighting.face, view)) for track in self._measured]

    def _affords(self, ms: float) -> bool:
        return self.spent_ms + ms < self._limit_ms

    def _due(self, frame: Shot, motion: Array, partner: int | None, lips: Collection[int]) -> list[Track]:
        """The tracks that cannot wait for the next frame: the partner, and then those that have waited longest."""
        others = [track for track in self._expected if track.number != partner]
        restless = [
            track
            for track in others
            if track.moving or _motion_in(self._expected[track].face.box, frame.view, motion) > STIRRING
        ]
        spare_hz = OTHERS_HZ - MIN_HZ * (len(others) - len(restless))
        restless_hz = clamp(spare_hz / max(len(restless), 1), MIN_HZ, PARTNER_HZ)

        def due(track: Track) -> bool:
            closely = track.number == partner or track.number in lips
            hz = PARTNER_HZ if closely else restless_hz if track in restless else MIN_HZ
            return frame.t + frame.next_s - track.tried_t > min(LATENESS / hz, 1 / MIN_HZ)

        return sorted(filter(due, self._expected), key=lambda track: (track.number != partner, track.tried_t))

    def _follow(self, frame: Shot, track: Track, afresh: bool) -> None:
        expected = self._expected[track]
        sighting = None if afresh else track.unchanged(frame.t, frame.picture, expected)
        if sighting is None:
            sighting = self._reader.follow(frame.picture, expected, frame.blur(expected.face.box, track.velocity))
            if sighting:
                track.memorise(frame.t, frame.picture, sighting)
        if sighting and track.believes(frame.t, sighting) and not self._taken(sighting.face.box, but=track):
            self._record(frame, track, sighting)
            return
        if not track.missing:
            self.plan.lost(expected.face.box, frame.view)
        track.tried_t = frame.t

    def _taken(self, box: Box, but: Track | None = None) -> bool:
        """Whether a track is already on this face."""
        return any(
            track is not but and not track.missing and same_face(box, where.face.box)
            for track, where in self._expected.items()
        )

    def _record(self, frame: Shot, track: Track, sighting: Sighting) -> None:
        track.saw(frame.t, frame.view, sighting)
        self._expected[track] = sighting
        self._measured.append(track)

    def _search(self, frame: Shot, crop: Crop) -> None:
        found = [each for each in self._reader.search(frame.picture, crop) if each.logit > CANDIDATE_LOGIT]
        self._candidates += [Candidate(frame.t, frame.view, detection) for detection in found]
        self._candidates.sort(key=lambda candidate: -candidate.detection.logit)
        del self._candidates[MAX_CANDIDATES:]

    def _examine_candidates(self, frame: Shot) -> None:
        """One that has already waited may overdraw the budget a little, or a crowd would keep newcomers out."""
        while self._candidates and self._affords(CONFIRM_MS if frame.t == self._candidates[0].t else FOLLOW_MS):
            t, view, detection = self._candidates.pop(0)
            box = carry(detection.box, view, frame.view)
            if frame.t - t <= CANDIDATE_LIFE_S and box and frame.view.shows(box.center) and not self._taken(box):
                self._examine(frame, replace(detection, box=box))

    def _examine(self, frame: Shot, candidate: Detection) -> None:
        track = self._missing_near(candidate.box)
        needed = ACCEPTED if track else NEWCOMER
        sighting = self._reader.confirm(frame.picture, candidate, needed, frame.blur(candidate.box))
        if sighting is None or not sighting.sure or self._taken(sighting.face.box):
            return
        if track is None:
            track = Track(next(self.numbers), frame.t, frame.view, sighting)
            self._tracks.append(track)
        self._record(frame, track, sighting)

    def _missing_near(self, box: Box) -> Track | None:
        distances = {
            track: math.dist(box.center, where.face.box.center) / box.w
            for track, where in self._expected.items()
            if track.missing and 0.5 < where.face.box.w / box.w < 2
        }
        nearest = min(distances, key=distances.__getitem__, default=None)
        return nearest if nearest and distances[nearest] < REJOIN_FACES else None


def _unstretched(face: Face, view: View) -> Face:
    """Perspective stretches a face toward the picture's edge, along one of the two axes that its scale comes from."""
    if face.metres_per_px is None or view.lens:  # a lens's own scale already allows for both axes
        return face
    stretch = math.hypot(1, math.dist(face.box.center, (view.width / 2, view.height / 2)) / view.focal_px)
    return replace(face, metres_per_px=face.metres_per_px * math.sqrt(stretch))


def _motion_in(box: Box, view: View, motion: Array) -> float:
    patch = box.scaled(motion.shape[1] / view.width).crop(motion)
    return float(patch.mean()) if patch.size else 0.0
