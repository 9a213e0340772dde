"""Messages as clients see them: the topics of the bus and of events.jsonl. docs/protocol.md explains them."""

import math
from collections import Counter
from collections.abc import Callable, Iterator
from functools import lru_cache
from typing import Any, cast

from attentiond.base import BaseAxes
from attentiond.geometry import Box, Direction, wrap_deg
from attentiond.messages.control import Health
from attentiond.messages.conversation import Mention, Turn, Utterance
from attentiond.messages.directing import DirectingNews
from attentiond.messages.intentions import JointAttention, SearchNews, Surprise
from attentiond.messages.lessons import Attempt, Emissions, Lesson
from attentiond.messages.memories import Attention, Person, Presence, Recollection, Referent, Thing, WorkingMemory
from attentiond.messages.movements import Fixation, Gaze
from attentiond.messages.rhythms import Synchrony
from attentiond.messages.sounds import Sounds, SoundSource

Fields = dict[str, Any]
Pair = tuple[float, float]
Makers = tuple[tuple[str, Callable[[Any], Fields]], ...]
"""The topics on which a kind of message is published, and what makes the map for each."""


class Topics:
    """Turns messages into maps, and numbers those of each topic so that a client can tell what it missed."""

    def __init__(self) -> None:
        self._counts: Counter[str] = Counter()
        self._base = BaseAxes()

    def of(self, message: object) -> Iterator[tuple[str, Fields]]:
        self._base.hear(message)
        for topic, fields_of in _TOPICS.get(type(message), ()):
            fields = self._base.turned(fields_of(message))
            fields["t"], fields["seq"] = _rounded(cast(Any, message).t, 1e4), self._counts[topic]
            self._counts[topic] += 1
            yield topic, fields


def _plain(message: Any) -> Fields:
    """For a message whose own fields are what clients see."""
    values = {name: getattr(message, name) for name in message.__match_args__}
    return {name: str(value) if isinstance(value, str) else value for name, value in values.items()}


def _fixation(fixation: Fixation) -> Fields:
    focus = fixation.focus
    what = {"kind": focus.kind.value, "target": focus.target, "mode": fixation.mode.value}
    return {**_direction(focus.direction), **what, "reason": focus.reason}


def _sounds(sounds: Sounds) -> Fields:
    sources = [_source(source, sounds.t) for source in sounds.sources]
    return {"sources": sources, "onset_t": sounds.onset and _rounded(sounds.onset.t)}


def _surprise(surprise: Surprise) -> Fields:
    return {**_direction(surprise.direction), "modality": surprise.modality.value, "bits": _rounded(surprise.bits)}


def health_fields(health: Health) -> Fields:
    return {"healthy": not health.faults, **_plain(health)}


def _gaze(gaze: Gaze) -> Fields:
    return dict(_angles(gaze.line_of_sight, gaze.head.angles_deg, gaze.goal.angles_deg, gaze.speeds_deg_s))


@lru_cache(maxsize=1)
def _angles(sight: Direction, head: Pair, goal: Pair, speeds: Pair) -> Fields:
    """A head at rest says the same fifty times a second."""
    angles = {
        "azimuth_deg": sight.azimuth_deg,
        "elevation_deg": sight.elevation_deg,
        "pan_deg": head[0],
        "tilt_deg": head[1],
        "pan_goal_deg": goal[0],
        "tilt_goal_deg": goal[1],
        "pan_speed_deg_s": speeds[0],
        "tilt_speed_deg_s": speeds[1],
        "remainder_azimuth_deg": wrap_deg(sight.azimuth_deg - head[0]),
        "remainder_elevation_deg": sight.elevation_deg - head[1],
    }
    return {name: _rounded(angle, 1e4) for name, angle in angles.items()}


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
    return box and [round(side * 10) / 10 for side in box]


def _rounded(value: float | None, steps: float = 1e3) -> float | None:
    """`round` to so many digits goes by way of text, and was a third of the cost of a message."""
    return None if value is None or not math.isfinite(value) else round(value * steps) / steps


_OF_MEMORY: Makers = (
    ("people", lambda memory: {"people": [_person(person, memory.t) for person in memory.people]}),
    ("objects", lambda memory: {"objects": [_thing(thing, memory.t) for thing in memory.pointers]}),
)
_TOPICS: dict[type, Makers] = {
    Gaze: (("gaze", _gaze),),
    WorkingMemory: _OF_MEMORY,
    Recollection: _OF_MEMORY,
    Fixation: (("fixation", _fixation),),
    Presence: (("presence", _plain),),
    Sounds: (("sound", _sounds),),
    Utterance: (("utterance", _utterance),),
    Turn: (("turn", _plain),),
    Surprise: (("surprise", _surprise),),
    Synchrony: (("synchrony", Synchrony.fields),),
    SearchNews: (("search", _plain),),
    DirectingNews: (("directing", _plain),),
    JointAttention: (("joint_attention", _plain),),
    Emissions: ((Emissions.TOPIC, Emissions.fields),),
    Attempt: ((Attempt.TOPIC, Attempt.fields),),
    Lesson: ((Lesson.TOPIC, Lesson.fields),),
    Health: (("health", health_fields),),
}
