"""Messages as clients see them: the topics of the bus and of events.jsonl. docs/protocol.md explains them."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import asdict
from typing import Any

from attentiond.base import BaseAxes
from attentiond.geometry import Box, Direction, wrap_deg
from attentiond.messages.control import Health
from attentiond.messages.conversation import Mention, Turn, Utterance
from attentiond.messages.directing import DirectingNews
from attentiond.messages.intentions import JointAttention, SearchNews, Surprise
from attentiond.messages.lessons import Attempt, Emissions, Lesson
from attentiond.messages.memories import Attention, Person, Presence, Referent, Thing, WorkingMemory
from attentiond.messages.movements import Fixation, Gaze
from attentiond.messages.rhythms import Synchrony
from attentiond.messages.sounds import Sounds, SoundSource

Fields = dict[str, Any]


class Topics:
    """Turns messages into maps, and numbers those of each topic so that a client can tell what it missed."""

    def __init__(self) -> None:
        self._counts: Counter[str] = Counter()
        self._base = BaseAxes()

    def of(self, message: object) -> Iterator[tuple[str, Fields]]:
        self._base.hear(message)
        for topic, t, fields in _contents(message):
            yield topic, {**self._base.turned(fields), "t": round(t, 4), "seq": self._counts[topic]}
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
        case Sounds(t=t):
            sources = [_source(source, t) for source in message.sources]
            yield "sound", t, {"sources": sources, "onset_t": message.onset and _rounded(message.onset.t)}
        case Utterance(t=t):
            yield "utterance", t, _utterance(message)
        case Turn(t=t):
            yield "turn", t, asdict(message)
        case Surprise(t=t):
            cause = {"modality": message.modality.value, "bits": _rounded(message.bits)}
            yield "surprise", t, {**_direction(message.direction), **cause}
        case Synchrony(t=t):
            yield "synchrony", t, message.fields()
        case SearchNews(t=t):
            yield "search", t, asdict(message)
        case DirectingNews(t=t):
            yield "directing", t, asdict(message)
        case JointAttention(t=t):
            yield "joint_attention", t, {key: str(v) if isinstance(v, str) else v for key, v in asdict(message).items()}
        case Emissions() | Attempt() | Lesson():
            yield message.TOPIC, message.t, message.fields()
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
    attention = person.attention if person.box else Attention(person.attention.engagement)
    face = person.face if person.box else None
    return {
        "id": person.id,
        "name": person.name,
        "box": _box(person.box),
        "age_s": _rounded(t - person.course.t),
        **_direction(person.course.at(t)),
        "distance_m": _rounded(person.distance_m),
        "head_yaw_deg": face and _rounded(face.head_yaw_deg),
        "head_pitch_deg": face and _rounded(face.head_pitch_deg),
        "head_sigma_deg": face and _rounded(face.head_sigma_deg),
        "gaze_yaw_deg": face and _rounded(face.gaze_yaw_deg),
        "gaze_pitch_deg": face and _rounded(face.gaze_pitch_deg),
        "gaze_sigma_deg": face and _rounded(face.gaze_sigma_deg),
        "eye_contact": attention.eye_contact,
        "looking_at": _referent(attention.looking_at),
        "pointing_at": _referent(attention.pointing_at),
        "showing": _referent(attention.showing),
        "speaking": person.speaking,
        "engagement": attention.engagement.value,
        "engagement_level": _rounded(person.attention.level),
    }


def _utterance(said: Utterance) -> Fields:
    return {
        "id": said.id,
        "start_t": _rounded(said.start_t),
        "end_t": _rounded(said.end_t),
        "speaker": said.speaker,
        "azimuth_deg": _rounded(said.azimuth_deg),
        "addressee": said.addressee,
        "addressee_id": said.addressee_id,
        "referents": [{**(_referent(mention) or {}), "cue": mention.cue} for mention in said.referents],
        "confidence": _rounded(said.confidence),
        "final": said.final,
    }


def _referent(referent: Referent | Mention | None) -> Fields | None:
    if referent is None:
        return None
    what = {
        "kind": referent.kind,
        "id": referent.id,
        "name": referent.name,
        "confidence": _rounded(referent.confidence),
    }
    # The robot has no direction from itself.
    where = dict.fromkeys(Direction._fields) if referent.kind == "robot" else _direction(referent.direction)
    return {**what, **where}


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


def _source(source: SoundSource, t: float) -> Fields:
    return {
        "id": source.id,
        "azimuth_deg": _rounded(source.azimuth_deg),
        "level_db": round(source.level_db, 1),
        "speech": source.speech,
        "age_s": _rounded(t - source.heard_t),
    }


def _direction(direction: Direction) -> Fields:
    return {"azimuth_deg": _rounded(direction.azimuth_deg), "elevation_deg": _rounded(direction.elevation_deg)}


def _box(box: Box | None) -> list[float] | None:
    return box and [round(float(side), 1) for side in box]


def _rounded(value: float | None) -> float | None:
    return None if value is None else round(float(value), 3)
