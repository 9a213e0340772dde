"""What memory says of a conversation."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

from attentiond.geometry import Direction

Addressee = Literal["robot", "left", "right", "group", "unknown"]
"""Left and right are of the speaker, as the robot sees them."""


class Mention(NamedTuple):
    """Something that the speaker pointed at, showed or looked at."""

    kind: str
    id: int | None
    name: str | None
    direction: Direction
    confidence: float
    cue: str


@dataclass(frozen=True, slots=True)
class Utterance:
    """One turn's speech, with its pauses. It is said again as it goes on, and a last time as `final`."""

    t: float
    id: int
    start_t: float
    end_t: float
    speaker: int | None
    azimuth_deg: float | None
    addressee: Addressee
    addressee_id: int | None
    referents: tuple[Mention, ...]
    confidence: float
    final: bool


@dataclass(frozen=True, slots=True)
class Turn:
    t: float
    state: Literal["theirs", "open", "robot"]
    may_speak: bool
    reason: str
    utterance: int | None = None
    """The id of the one that holds the floor or, when it is open, of the one that just ended."""
    speaker: int | None = None
    addressee: Addressee | None = None
    next_speaker: int | None = None
