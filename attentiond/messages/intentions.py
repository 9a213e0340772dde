"""What top-down and reorienting say."""

from dataclasses import dataclass
from enum import StrEnum
from typing import Literal, Self

from attentiond.color import Color
from attentiond.config import Valences, Weights
from attentiond.geometry import Direction
from attentiond.messages.percepts import Features


@dataclass(frozen=True, slots=True)
class AttentionalSet:
    """Which features count, and which surprises matter."""

    weights: Features
    """They sum to 1, unless all are 0."""
    bias: Color
    valences: Valences

    @classmethod
    def of(cls, weights: Weights, valences: Valences) -> Self:
        given = [getattr(weights, feature) for feature in Features._fields]
        total = sum(given) or 1.0
        return cls(Features(*(weight / total for weight in given)), Color.parse(weights.bias_color), valences)

    def saliency(self, features: Features) -> float:
        return sum(weight * feature for weight, feature in zip(self.weights, features, strict=True))


class Kind(StrEnum):
    PERSON = "person"
    OBJECT = "object"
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


@dataclass(frozen=True, slots=True)
class GazeBehaviour:
    """What top-down wants of the gaze. With no focus, that is free view."""

    focus: Focus | None = None
    stopped: bool = False


class Modality(StrEnum):
    """Each is a key of the valences."""

    MOTION = "motion"
    GESTURE = "gesture"
    """Motion within reach of a known person."""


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
