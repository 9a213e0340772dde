"""Messages as clients see them: the topics of the bus and of events.jsonl. docs/protocol.md explains them."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import asdict
from typing import Any

from attentiond.geometry import Box, Direction, wrap_deg
from attentiond.messages.control import Health
from attentiond.messages.intentions import SearchNews, Surprise
from attentiond.messages.memories import Person, Presence, Thing, WorkingMemory
from attentiond.messages.movements import Fixation, Gaze

Fields = dict[str, Any]


class Topics:
    """Turns messages into maps, and numbers those of each topic so that a client can tell what it missed."""

    def __init__(self) -> None:
        self._counts: Counter[str] = Counter()

    def of(self, message: object) -> Iterator[tuple[str, Fields]]:
        for topic, t, fields in _contents(message):
            yield topic, {**fields, "t": round(t, 4), "seq": self._counts[topic]}
            self._counts[topic] += 1


def _contents(message: object) -> Iterator[tuple[str, float, Fields]]:
    match message:
        case Gaze():
            yield "gaze", message.t, _gaze(message)
        case WorkingMemory(t=t):
            yield "people", t, {"people": [_person(person, t) for person in message.people]}
            yield "objects", t, {"objects": [_thing(thing, t) for thing in message.pointers]}
        case Fixation(t=t, focus=focus):
            what = {"kind": focus.kind.value, "target": focus.target, "mode": message.mode.value}
            yield "fixation", t, {**_direction(focus.direction), **what, "reason": focus.reason}
        case Presence(t=t):
            yield "presence", t, {"id": message.id, "event": message.event}
        case Surprise(t=t):
            cause = {"modality": message.modality.value, "bits": _rounded(message.bits)}
            yield "surprise", t, {**_direction(message.direction), **cause}
        case SearchNews(t=t):
            yield "search", t, asdict(message)
        case Health(t=t):
            yield "health", t, health_fields(message)


def health_fields(health: Health) -> Fields:
    return {"healthy": not health.faults, **asdict(health)}


def _gaze(gaze: Gaze) -> Fields:
    sight, head = gaze.line_of_sight, gaze.head
    angles = {
        "azimuth_deg": sight.azimuth_deg,
        "elevation_deg": sight.elevation_deg,
        "pan_deg": head.pan_deg,
        "tilt_deg": head.tilt_deg,
        "pan_goal_deg": gaze.goal.pan_deg,
        "tilt_goal_deg": gaze.goal.tilt_deg,
        "pan_speed_deg_s": gaze.speeds_deg_s[0],
        "tilt_speed_deg_s": gaze.speeds_deg_s[1],
        "remainder_azimuth_deg": wrap_deg(sight.azimuth_deg - head.pan_deg),
        "remainder_elevation_deg": sight.elevation_deg - head.tilt_deg,
    }
    return {name: round(angle, 4) for name, angle in angles.items()}


def _person(person: Person, t: float) -> Fields:
    face = person.face if person.box else None
    return {
        "id": person.id,
        "box": _box(person.box),
        "age_s": _rounded(t - person.course.t),
        **_direction(person.course.at(t)),
        "distance_m": _rounded(person.distance_m),
        "head_yaw_deg": face and _rounded(face.head_yaw_deg),
        "head_pitch_deg": face and _rounded(face.head_pitch_deg),
        "eye_contact": face and face.eye_contact,
        "looking_at": None,
        "pointing_at": None,
        "speaking": None,
        "engagement": None,
    }


def _thing(thing: Thing, t: float) -> Fields:
    return {
        "id": thing.id,
        "name": thing.name,
        "box": _box(thing.box),
        "age_s": _rounded(t - thing.course.t),
        **_direction(thing.course.at(t)),
        "color": thing.color.name,
        "saliency": _rounded(thing.saliency),
    }


def _direction(direction: Direction) -> Fields:
    return {"azimuth_deg": _rounded(direction.azimuth_deg), "elevation_deg": _rounded(direction.elevation_deg)}


def _box(box: Box | None) -> list[float] | None:
    return box and [round(float(side), 1) for side in box]


def _rounded(value: float | None) -> float | None:
    return None if value is None else round(float(value), 3)
