"""What a recording holds only for the dashboard's panels. No rerun reads it."""

import base64
from typing import Self

import numpy as np
from pydantic import Field

from attentiond.arrays import Array
from attentiond.memory.sketch import MOTION_SIZE, Sketch, motion_bytes
from attentiond.messages.intentions import AttentionalSet
from attentiond.messages.percepts import Features, ProtoObject
from attentiond.recordings.channels import Base64, Channel, text_of
from attentiond.schemas.shapes import Box, Directed, Shape

MAP_EVERY_S = 0.5


class Patch(Shape):
    box: Box
    features: Features
    """Colour contrast, intensity, colour bias, orientation, motion and faces, each from 0 to 1."""


class Patches(Channel):
    NAME, SCHEMA = "vision/proto_objects", "attentiond.ProtoObjects"
    patches: tuple[Patch, ...]

    @classmethod
    def of(cls, found: tuple[ProtoObject, ...]) -> Self:
        def patch(each: ProtoObject) -> Patch:
            x, y, w, h = (round(float(side), 1) for side in each.box)
            return Patch(box=(x, y, w, h), features=Features(*(round(float(level), 2) for level in each.features)))

        return cls(patches=tuple(map(patch, found)))


class Moving(Channel):
    """It shows outlines, and so is recorded only with the pictures."""

    NAME, SCHEMA = "vision/motion", "attentiond.Motion"
    cells: Base64
    """48 rows of 64 bytes."""

    @classmethod
    def of(cls, moving: Array) -> Self:
        return cls(cells=text_of(motion_bytes(moving)))

    def moving(self) -> Array:
        return np.frombuffer(base64.b64decode(self.cells), np.uint8).reshape(MOTION_SIZE[::-1]) / np.float32(255)


class Shares(Channel):
    NAME, SCHEMA = "top_down/weights", "attentiond.Weights"
    shares: dict[str, float]

    @classmethod
    def of(cls, attention: AttentionalSet) -> Self:
        return cls(shares={**attention.weights._asdict(), "sound": attention.sound})


class Place(Directed):
    name: str | None


class Remembered(Place):
    id: int
    color: str


class Layers(Shape):
    saliency: Base64
    unseen: Base64
    motion: Base64
    sound: Base64


class Map(Channel):
    NAME, SCHEMA = "memory/map", "attentiond.Map"
    shape: tuple[int, ...] = Field(min_length=2, max_length=2)
    """Cells of elevation, and of azimuth. `sound` has one row."""
    layers: Layers
    things: list[Remembered]
    regions: list[Place]

    @classmethod
    def of(cls, sketch: Sketch) -> Self:
        layers = {name: text_of(cells) for name, cells in sketch.layers.items()}
        return cls.model_validate(sketch._asdict() | {"layers": layers})

    def sketch(self) -> Sketch:
        layers, plain = {name: base64.b64decode(text) for name, text in self.layers}, self.model_dump()
        return Sketch(self.shape, layers, plain["things"], plain["regions"])
