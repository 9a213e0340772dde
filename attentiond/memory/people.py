"""The people whom the robot knows. They keep their ids when it loses their faces, or looks away."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from attentiond.arrays import Array
from attentiond.color import Color
from attentiond.course import CourseFilter
from attentiond.geometry import Box, Direction
from attentiond.memory import grid
from attentiond.memory.inhibition import Inhibition
from attentiond.messages.intentions import AttentionalSet
from attentiond.messages.memories import Attention, Person, Presence
from attentiond.messages.percepts import Features, PersonSighting
from attentiond.view import View

SIGHTINGS_TO_ENTER = 2
LEAVES_AFTER_S = 1.2
"""Without a sighting, while the camera looks where they should be."""
OUT_OF_VIEW_S = 30.0
"""How long somebody is taken to be still there while the camera looks elsewhere."""
RECOGNISED_FOR_S = 120.0
MAX_DEPARTED = 32
POSTER_S, FROZEN_S = 5.0, 20.0
"""A face that does not stir for this long is a picture: the first if it never has, and the second if it once did."""

FACE_SIGMA_DEG = 0.15
FACE_BOX_M = 0.17
DISTANCE_SMOOTHING_S = 0.4
USUAL_PACE_M_S = 1.2
SAME_CLOTHES = 0.09
"""A `Color.difference`."""
LIVELY_SMOOTHING_S = 0.5
EDGE_MARGIN = 0.06
"""Of the picture's width. A face nearer to the edge than this may be cut off."""


@dataclass(slots=True, eq=False)
class _Record:
    id: int | None
    sighting: PersonSighting
    view: View
    """In which they were last sighted."""
    filter: CourseFilter
    distance_m: float | None = None
    """From the origin, as the direction is. A sighting's is from the camera."""
    clothes: Color | None = None
    sightings: int = 0
    missing_s: float = 0.0
    present: bool = False
    lively: float = 0.0
    name: str | None = None
    alive: bool = False
    frozen_s: float = 0.0
    """For how long the face has been watched without stirring."""

    @property
    def is_picture(self) -> bool:
        return self.frozen_s > (FROZEN_S if self.alive else POSTER_S)

    @property
    def rough_distance_m(self) -> float:
        return self.distance_m or FACE_BOX_M * self.view.focal_px / self.sighting.face.box.w

    def range_m(self, view: View) -> float | None:
        """From a camera."""
        return self.distance_m and math.dist(self.filter.course.direction.vector() * self.distance_m, view.position_m)


class People:
    def __init__(self, ids: Iterator[int]) -> None:
        self._ids = ids
        self._records: list[_Record] = []
        self._t = 0.0

    def update(
        self, t: float, view: View, sightings: Sequence[PersonSighting], motion: Array, asleep: bool
    ) -> list[Presence]:
        """Take in one frame, and say who entered and who left. A robot that sleeps vouches for nobody."""
        dt, self._t = t - self._t, t
        for record, sighting in self._associate(t, view, sightings):
            _absorb(record, t, view, sighting)
        news = []
        for record in self._records:
            age_s = t - record.filter.course.t
            if age_s == 0 and record.sightings >= SIGHTINGS_TO_ENTER and not (record.present or record.is_picture):
                record.id, record.present = record.id or next(self._ids), True
                news.append(Presence(t, record.id, "entered"))
            elif age_s > 0 and (asleep or _should_be_seen(record, t, view)):
                record.missing_s += dt
            if record.missing_s > LEAVES_AFTER_S or age_s > OUT_OF_VIEW_S:
                record.sightings = 0
            if record.id and record.present and (record.is_picture or not record.sightings):
                record.present = False
                news.append(Presence(t, record.id, "left"))
            if record.present:
                record.lively += (_stirring(record, motion) - record.lively) * -math.expm1(-dt / LIVELY_SMOOTHING_S)
        self._forget(t)
        return news

    def leave_behind(self, step_m: Array) -> None:
        """The robot has driven this far, and everybody has stayed where they were."""
        for record in self._records:
            face_m = record.filter.course.direction.vector() * record.rough_distance_m - step_m
            record.filter.displace(Direction.of(face_m))
            record.distance_m = record.distance_m and math.hypot(*face_m)

    def label(self, target: int | None, name: str) -> None:
        """A name goes to one person only."""
        for record in self._records:
            meant = target is not None and record.id == target
            if meant or (record.name or "").casefold() == name.casefold():
                record.name = name if meant else None

    def known(self, view: View, attentional_set: AttentionalSet, inhibition: Inhibition) -> tuple[Person, ...]:
        people = []
        for record in self._records:
            if record.present and record.id:
                sighting, box = record.sighting, _box(record, self._t, view)
                saliency = attentional_set.saliency(Features(faces=_prominence(record), motion=record.lively))
                people.append(
                    Person(
                        id=record.id,
                        name=record.name,
                        track=sighting.track,
                        course=record.filter.course,
                        distance_m=record.distance_m,
                        rough_distance_m=record.rough_distance_m,
                        box=box,
                        face=sighting.face,
                        skin=sighting.skin,
                        clothes=record.clothes,
                        saliency=saliency,
                        novelty=inhibition.novelty_of_person(record.id),
                        alive=record.alive,
                        attention=Attention(),
                        apparent=_apparent(record, view),
                    )
                )
        return tuple(people)

    def carried_on(self, person: Person, t: float, view: View) -> Person:
        """Somebody known, with their box where their course has taken it."""
        if not person.course.speed_deg_s:
            return person
        return replace(person, box=next(_box(record, t, view) for record in self._records if record.id == person.id))

    def _associate(
        self, t: float, view: View, sightings: Sequence[PersonSighting]
    ) -> list[tuple[_Record, PersonSighting]]:
        """A track that goes on keeps its person. A new one goes to the likeliest person who has none, or is new."""
        free = {record.sighting.track: record for record in self._records}
        pairs = [(free.pop(sighting.track), sighting) for sighting in sightings if sighting.track in free]
        followed = {sighting.track for _, sighting in pairs}
        new = {sighting.track: sighting for sighting in sightings if sighting.track not in followed}
        costs = sorted((_mismatch(free[old], t, view, new[track]), old, track) for old in free for track in new)
        for cost, old, track in costs:
            if cost < math.inf and old in free and track in new:
                pairs.append((free.pop(old), new.pop(track)))
        for sighting in new.values():
            direction = view.direction_of(*sighting.face.box.center, sighting.distance_m)
            self._records.append(_Record(None, sighting, view, CourseFilter(t, direction, FACE_SIGMA_DEG)))
            pairs.append((self._records[-1], sighting))
        return pairs

    def _forget(self, t: float) -> None:
        """Somebody with a name is never forgotten."""
        kept = [record for record in self._records if record.sightings or record.name]
        if len(kept) == len(self._records):
            return
        departed = [r for r in self._records if r not in kept and r.id and t - r.filter.course.t < RECOGNISED_FOR_S]
        self._records = kept + sorted(departed, key=lambda record: -record.filter.course.t)[:MAX_DEPARTED]


def _absorb(record: _Record, t: float, view: View, sighting: PersonSighting) -> None:
    if sighting.distance_m is not None:
        share = -math.expm1(-(t - record.filter.course.t) / DISTANCE_SMOOTHING_S)
        distance_m = math.hypot(*view.locate(*sighting.face.box.center, sighting.distance_m))
        known = record.distance_m or distance_m
        record.distance_m = known * (distance_m / known) ** share
    if sighting.clothes is not None:
        # Slowly, because hands and held things pass in front of the chest.
        share = max(1 / (record.sightings + 1), 0.08)
        pairs = zip(record.clothes or sighting.clothes, sighting.clothes, strict=True)
        record.clothes = Color(*(old + share * (new - old) for old, new in pairs))
    if sighting.stirred:
        record.alive, record.frozen_s = True, 0.0
    elif sighting.stirred is not None:
        record.frozen_s += min(t - record.filter.course.t, 0.5)
    record.filter.update(t, view.direction_of(*sighting.face.box.center, record.range_m(view)))
    record.sighting, record.view, record.missing_s = sighting, view, 0.0
    record.sightings += 1


def _mismatch(record: _Record, t: float, view: View, sighting: PersonSighting) -> float:
    """How badly a new track fits somebody known; infinite if it cannot be them."""
    course = record.filter.course
    age_s = t - course.t
    direction = view.direction_of(*sighting.face.box.center, sighting.distance_m)
    apart_m = math.radians(course.at(t).angle_to(direction)) * record.rough_distance_m
    clothes = record.clothes.difference(sighting.clothes) if record.clothes and sighting.clothes else None
    in_place = apart_m < FACE_BOX_M + min(age_s, 1.0) * 0.3
    if in_place and (
        age_s < LEAVES_AFTER_S
        or record.frozen_s > POSTER_S / 2
        or (record.present and (clothes or 0.0) < 2 * SAME_CLOTHES)
    ):
        return apart_m
    # Somebody who is still being followed is measured several times a second, so cannot have turned up elsewhere.
    could_walk = age_s > 0.35 and apart_m < FACE_BOX_M + USUAL_PACE_M_S * age_s
    if could_walk and clothes is not None and clothes < SAME_CLOTHES:
        return 1 + clothes / SAME_CLOTHES + apart_m / (1 + age_s)
    return math.inf


def _should_be_seen(record: _Record, t: float, view: View) -> bool:
    """False only if it is the camera that turned away. Somebody who walks out of the picture is missed."""
    direction, margin_px = record.filter.course.at(t), EDGE_MARGIN * view.width
    unmoved = view.turn_from(record.view) < 2.0 and view.travel_from(record.view) < 0.05
    return unmoved or view.shows(view.pixel_of(direction, record.range_m(view)), margin_px)


def _box(record: _Record, t: float, view: View) -> Box | None:
    box = record.sighting.face.box
    if record.filter.course.t == t:
        return box
    return view.box_of(record.filter.course.at(t), record.view.size_deg(box), record.range_m(view))


def _apparent(record: _Record, view: View) -> Direction | None:
    if not (record.distance_m and view.off_origin):
        return None
    return view.apparent(record.filter.course.direction.vector() * record.distance_m)


def _prominence(record: _Record) -> float:
    """The face feature: highest for a near face that is turned to the robot."""
    face = record.sighting.face
    turned_deg = math.hypot(face.head_yaw_deg or 0.0, face.head_pitch_deg or 0.0)
    near = math.pow(min(1.0, 2.5 / record.rough_distance_m), 0.3)
    whole = record.view.shows(face.box.center, face.box.w / 2)
    return near * (1 - 0.25 * min(turned_deg / 60, 1.0)) * (1.0 if whole else 0.6)


def _stirring(record: _Record, motion: Array) -> float:
    """Whether anything moves down the line from the face to the waist."""
    face = _apparent(record, record.view) or record.filter.course.direction
    waist = Direction(face.azimuth_deg, face.elevation_deg - math.degrees(0.6 / record.rough_distance_m))
    (top, _), (bottom, _) = grid.cell_of(face), grid.cell_of(waist)
    return float(motion[bottom : top + 1, grid.columns_near(face.azimuth_deg, grid.CELL_DEG)].max())
