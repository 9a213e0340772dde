"""Follows faces through video."""

import itertools
from dataclasses import dataclass

from attentiond.arrays import Array, Image
from attentiond.faces.detector import same_face
from attentiond.faces.face import Face
from attentiond.faces.reader import FaceReader, Sighting
from attentiond.faces.search import SearchPlan
from attentiond.geometry import View
from attentiond.models import ModelStore
from attentiond.networks import Pyramid


@dataclass(frozen=True, slots=True)
class TrackedFace:
    track: int
    t: float
    """The capture time of the frame that it was measured on."""
    face: Face


class FaceTracker:
    def __init__(self, models: ModelStore) -> None:
        self._reader = FaceReader(models)
        self._plan = SearchPlan()
        self._numbers = itertools.count(1)
        self._tracks: dict[int, Sighting] = {}
        self._last: tuple[float, View] | None = None

    def update(self, t: float, image: Image, view: View, motion: Array, partner: int | None) -> list[TrackedFace]:
        picture = Pyramid(image)
        earlier_t, earlier = self._last or (t, view)
        self._last = t, view
        tracks: dict[int, Sighting] = {}
        for number, old in self._tracks.items():
            x, y, w = view.homography_from(earlier) @ (old.crop.x, old.crop.y, 1)
            if new := self._reader.follow(picture, old.crop._replace(x=x / w, y=y / w)):
                tracks[number] = new
        self._plan.observe(t - earlier_t, view, motion, [each.face.box for each in tracks.values()])
        for crop in (self._plan.whole_frame(t, t - earlier_t), self._plan.next_tile(t)):
            for candidate in self._reader.detector.search(picture, crop) if crop else ():
                known = any(same_face(candidate.box, each.face.box) for each in tracks.values())
                if not known and (new := self._reader.confirm(picture, candidate)):
                    tracks[next(self._numbers)] = new
        self._tracks = tracks
        return [TrackedFace(number, t, each.face) for number, each in tracks.items()]
