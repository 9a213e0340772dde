"""What top-down and reorienting say."""

from dataclasses import dataclass
from enum import StrEnum
from typing import Literal, Self

from attentiond.color import Color
from attentiond.config import Valences, Weights
from attentiond.geometry import Direction
from attentiond.interaction.tables import Emission, State
from attentiond.messages.percepts import Features
from attentiond.regions import Region


@dataclass(frozen=True, slots=True)
class AttentionalSet:
    """Which features count, and which surprises matter."""

    weights: Features
    """They sum to 1, unless all are 0."""
    bias: Color
    valences: Valences
    partner: int | None = None
    """The person whose face and body are watched most closely, wherever the robot looks."""
    asleep: bool = False
    sound: float = 0.0
    """The weight of what is heard, on the scale of those of what is seen."""

    @classmethod
    def of(cls, weights: Weights, valences: Valences) -> Self:
        given = [getattr(weights, feature) for feature in Features._fields]
        total = sum(given) or 1.0
        seen = Features(*(weight / total for weight in given))
        return cls(seen, Color.parse(weights.bias_color), valences, sound=weights.sound / total)

    def saliency(self, features: Features) -> float:
        return sum(weight * feature for weight, feature in zip(self.weights, features, strict=True))


class Kind(StrEnum):
    PERSON = "person"
    OBJECT = "object"
    SOUND = "sound"
    PLACE = "place"
    COMMAND = "command"


@dataclass(frozen=True, slots=True)
class Focus:
    """Something to look at, and why."""

    kind: Kind
    direction: Direction
    target: int | None
    """The id of a person or thing. The gaze follows it for as long as memory knows it."""
    reason: str
    on_base: bool = False
    """Whether the direction is a posture, which turns with the base, and not a place in the room."""

    def is_like(self, other: "Focus | None") -> bool:
        """Whether it asks for the same look. A target's direction changes as it moves, and that is no news."""
        if other is None or (self.kind, self.target, self.reason) != (other.kind, other.target, other.reason):
            return False
        return self.target is not None or self.direction == other.direction


@dataclass(frozen=True, slots=True)
class GazeBehaviour:
    """What top-down wants of the gaze. With no focus, that is free view."""

    focus: Focus | None = None
    stopped: bool = False
    curious: bool = True
    """Whether free view may turn to a view only because it is unknown."""

    def is_like(self, other: "GazeBehaviour") -> bool:
        same_focus = self.focus.is_like(other.focus) if self.focus else other.focus is None
        return same_focus and (self.stopped, self.curious) == (other.stopped, other.curious)


class Modality(StrEnum):
    """Each is a key of the valences."""

    MOTION = "motion"
    GESTURE = "gesture"
    """Motion within reach of a known person."""
    SOUND = "sound"
    """A sudden loud one."""
    VOICE = "voice"
    """From out of view."""


ORIENTING_S = 1.3
"""How long a surprise holds the gaze and the attentional set: a turn of the head, and a look."""


@dataclass(frozen=True, slots=True)
class Surprise:
    """Something unexpected that matters, and where it came from."""

    t: float
    direction: Direction
    modality: Modality
    bits: float


@dataclass(frozen=True, slots=True)
class SearchNews:
    t: float
    color: str
    event: Literal["started", "found", "not_found", "cancelled"]
    target: int | None = None


@dataclass(frozen=True, slots=True)
class Label:
    """A client's name for a person or a thing, or else a new named region."""

    name: str
    target: int | Region


class Situation(StrEnum):
    ALONE = "alone"
    ONE_PARTNER = "one_partner"
    GROUP = "group"


@dataclass(frozen=True, slots=True)
class JointAttention:
    t: float
    state: State
    emission: Emission
    partner: int | None
    partner_state: State | None
    target: int | None
    cue: str | None
    situation: Situation
    mode: str
