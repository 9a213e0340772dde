"""What perception says."""

from dataclasses import dataclass
from typing import NamedTuple

from attentiond.arrays import Array
from attentiond.bodies.body import Body
from attentiond.color import Color
from attentiond.faces.face import Face
from attentiond.geometry import Box, Direction
from attentiond.view import View


class Features(NamedTuple):
    """How strongly something shows each feature, from 0 to 1; or how much each feature counts."""

    color_contrast: float = 0.0
    intensity: float = 0.0
    color_bias: float = 0.0
    orientation: float = 0.0
    motion: float = 0.0
    faces: float = 0.0


@dataclass(frozen=True, slots=True, eq=False)
class Motion:
    """What moved since the frame before, with the head's own motion taken out. Sent before all else in a frame."""

    t: float
    view: View
    moving: Array | None
    """A small map of the whole view, from 0 to 1. None when nothing can be told, as in mid-saccade."""
    can_wait: bool = False
    """Whether a runner may pass it on with the next message that cannot wait."""


@dataclass(frozen=True, slots=True)
class ProtoObject:
    """A patch of like pixels that may be a thing."""

    box: Box
    direction: Direction
    """Of its centre of mass."""
    size_deg: tuple[float, float]
    color: Color
    features: Features
    conspicuity: float
    saliency: float
    cut_off: bool = False
    """Whether it runs out of the picture, so that its size and centre are only of a part."""
    held: bool = False
    """Whether it was found on a raised hand."""


@dataclass(frozen=True, slots=True)
class PersonSighting:
    track: int
    """The same for as long as perception follows the face without a break."""
    face: Face
    distance_m: float | None
    """From the camera."""
    skin: Color | None
    clothes: Color | None
    stirred: bool | None
    """Whether the face has changed at all since the camera came to rest. None while that cannot be told."""
    body: Body | None
    """None on the frames, which are most, on which it was not read."""


@dataclass(frozen=True, slots=True)
class Percept:
    """What one frame showed."""

    t: float
    view: View
    people: tuple[PersonSighting, ...]
    """Those who were measured in this frame."""
    followed: tuple[tuple[int, Box], ...]
    """Each deictic pointer that is moving, by id, and where its thing now is."""
    proto_objects: tuple[ProtoObject, ...] | None
    """Most salient first. None for a frame that was not segmented."""
    glimpse: bool = False
    """Whether it has nothing to say of people or things, so that what is known of them stands."""
    can_wait: bool = False
