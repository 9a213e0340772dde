"""What memory says."""

import math
from dataclasses import dataclass, field
from enum import StrEnum
from typing import TYPE_CHECKING, Literal, NamedTuple

from attentiond.arrays import Array
from attentiond.color import Color
from attentiond.course import Course
from attentiond.faces.face import Face
from attentiond.geometry import Box, Direction
from attentiond.memory.auditory import SILENT
from attentiond.messages.conversation import Turn
from attentiond.ray import Ray
from attentiond.regions import Region
from attentiond.view import View

if TYPE_CHECKING:
    from attentiond.memory.deixis import Candidates

BLIND_AFTER_S = 1.5
"""With no news from memory for this long, what it last said is no longer acted on."""


@dataclass(frozen=True, slots=True, eq=False)
class Gist:
    """What the scene is usually like. Layers are indexed as the map's are."""

    things: Array
    """From 0 to 1: high at tables and shelves, and low on bare walls."""
    people: Array
    floor_m: float
    """The floor's height in the base frame."""


@dataclass(frozen=True, slots=True, eq=False)
class EgocentricMap:
    """The log-spherical map. Layers are indexed by elevation, azimuth and, where they have one, range."""

    t: float
    occupancy: Array
    """The probability that something notable is in each cell."""
    saliency: Array
    """How salient it is, if so."""
    unseen: Array
    """1 where the robot has not looked for a long time, and 0 where it has just had a good look."""
    gist: Gist
    motion: Array
    """The probability that something moves in each direction."""
    expected_motion: Array
    """The same, predicted for the next frame."""
    sound: Array = field(default_factory=lambda: SILENT)
    """Auditory saliency, indexed by azimuth alone."""


class Referent(NamedTuple):
    """What somebody looks at, points at or shows. A place with no name is only a direction."""

    kind: Literal["robot", "person", "object", "place"]
    id: int | None
    name: str | None
    direction: Direction
    confidence: float


class Engagement(StrEnum):
    PASSING_BY = "passing_by"
    INTERESTED = "interested"
    ENGAGED = "engaged"
    LEAVING = "leaving"


@dataclass(frozen=True, slots=True)
class Attention:
    """Where a person's attention is. What cannot be seen just now is None."""

    engagement: Engagement = Engagement.PASSING_BY
    level: float = 0.0
    """From 0 to 1: how much they have lately attended to the robot."""
    eye_contact: bool | None = None
    contact: float | None = None
    """The chance that they look at the robot, from the head if the eyes cannot be read."""
    contact_t: float = -math.inf
    """When they last did."""
    speed_m_s: float = 0.0
    gesturing: bool = False
    body_yaw_deg: float | None = None
    """Of the shoulders, as `Body` gives it."""
    gaze: Ray | None = None
    pointing: Ray | None = None
    looking_at: Referent | None = None
    pointing_at: Referent | None = None
    showing: Referent | None = None
    showing_since_t: float = 0.0


@dataclass(frozen=True, slots=True)
class Person:
    id: int
    name: str | None
    track: int
    course: Course
    """Of the face. Its time is when the face was last measured."""
    distance_m: float | None
    rough_distance_m: float
    """The distance or, where that is unknown, a guess that is good enough to size the body by."""
    box: Box | None
    """None when out of view."""
    face: Face
    """As last measured."""
    skin: Color | None
    clothes: Color | None
    saliency: float
    novelty: float
    """From 0 to 1: what habituation and inhibition of return leave of the saliency."""
    alive: bool
    """Whether the face has been seen to stir. Until then it may be a picture."""
    attention: Attention
    speaking: bool | None = None
    apparent: Direction | None = None
    """Only for a camera that sits off the origin."""

    @property
    def seen_at(self) -> Direction:
        """The face's direction among those of patches, motion and things, whose range is unknown."""
        return self.apparent or self.course.direction

    @property
    def face_m(self) -> Array:
        return self.course.direction.vector() * self.rough_distance_m


@dataclass(frozen=True, slots=True)
class Thing:
    """A proto-object that has lasted."""

    id: int
    name: str | None
    course: Course
    size_deg: tuple[float, float]
    box: Box | None
    color: Color
    saliency: float
    novelty: float
    conspicuity: float
    """From 0 to 1: how much it looks like an object of its own, whatever the attentional set."""
    first_t: float
    moved_t: float
    """When it was last seen to move."""


@dataclass(frozen=True, slots=True)
class Place:
    """A peak of the map's saliency."""

    direction: Direction
    saliency: float
    novelty: float
    heard: bool = False
    """Whether it is a peak of auditory saliency."""


@dataclass(frozen=True, slots=True)
class WorkingMemory:
    """All that the robot holds in mind after one frame."""

    t: float
    view: View
    people: tuple[Person, ...]
    pointers: tuple[Thing, ...]
    """The deictic pointers: at most five things, tracked covertly."""
    things: tuple[Thing, ...]
    """The pointers, and the things that are remembered without being tracked. Only pointers have boxes."""
    places: tuple[Place, ...]
    regions: tuple[Region, ...]
    """Those of the config, and those that clients have labelled."""
    map: EgocentricMap
    candidates: "Candidates | None" = None
    """All that a person could refer to. It is worked out only while somebody is there."""
    turn: Turn | None = None

    def find(self, target: int | None) -> Person | Thing | None:
        known: tuple[Person | Thing, ...] = () if target is None else self.people + self.things
        for one in known:
            if one.id == target:
                return one
        return None


@dataclass(frozen=True, slots=True)
class Recollection(WorkingMemory):
    """The same again, after a glimpse from a camera at rest. Clients hear of every frame, and no actor need."""


@dataclass(frozen=True, slots=True)
class Presence:
    t: float
    id: int
    event: Literal["entered", "engaged", "left"]
