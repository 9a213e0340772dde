"""What memory says."""

from dataclasses import dataclass
from typing import Literal

from attentiond.arrays import Array
from attentiond.color import Color
from attentiond.course import Course
from attentiond.faces.face import Face
from attentiond.geometry import Box, Direction, View


@dataclass(frozen=True, slots=True, eq=False)
class EgocentricMap:
    """The log-spherical map. Layers are indexed by elevation, azimuth and, where they have one, range."""

    t: float
    occupancy: Array
    """The probability that something notable is in each cell."""
    saliency: Array
    """How salient it is, if so."""
    motion: Array
    """The probability that something moves in each direction."""
    expected_motion: Array
    """The same, predicted for the next frame."""


@dataclass(frozen=True, slots=True)
class Person:
    id: int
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
    lively: float
    """From 0 to 1: how much their body has just been moving."""
    saliency: float
    novelty: float
    """From 0 to 1: what habituation and inhibition of return leave of the saliency."""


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
    moved_t: float
    """When it was last seen to move."""


@dataclass(frozen=True, slots=True)
class Place:
    """A peak of the map's saliency."""

    direction: Direction
    saliency: float
    novelty: float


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
    map: EgocentricMap

    def find(self, target: int | None) -> Person | Thing | None:
        known: tuple[Person | Thing, ...] = self.people + self.things
        return next((one for one in known if one.id == target), None)


@dataclass(frozen=True, slots=True)
class Presence:
    t: float
    id: int
    event: Literal["entered", "left"]
