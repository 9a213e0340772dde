"""What goes down to a viewer: a 4-byte length, that much JSON, and then the binary `parts` that the JSON lists."""

import struct
from collections.abc import Mapping
from functools import cached_property

import cv2
import numpy as np
from pydantic_core import to_json

from actors.dashboard.feed import Feed, Sight
from attentiond.marks import COLORS, in_base_axes, marks
from attentiond.memory.sketch import Sketch, motion_bytes, sketch_of
from attentiond.topics import Fields

MAX_SIDE_PX = 800
JPEG_QUALITY = 70
MAP_PERIOD_S = 0.25
OUTLINE = ((0, 0), (0.5, 0), (1, 0), (1, 0.5), (1, 1), (0.5, 1), (0, 1), (0, 0.5))
"""Round the picture's edge, as shares of it."""

Parts = dict[str, bytes]


class Picture:
    """A sight, encoded once for all viewers, and only if one of them is ready for it."""

    def __init__(self, sight: Sight, topics: Mapping[str, Fields]) -> None:
        self.sight, self._topics = sight, topics

    @cached_property
    def camera(self) -> tuple[Fields, Parts]:
        sight, parts = self.sight, Parts()
        fields: Fields = {"t": sight.t, "t_unix": sight.t_unix, "size": (sight.view.width, sight.view.height)}
        fields |= {"marks": [mark._asdict() for mark in marks(self._topics, sight.view)]}
        if (image := sight.image) is not None:
            if (shrink := max(image.shape[:2]) / MAX_SIDE_PX) > 1:
                image = cv2.resize(image, [max(round(side / shrink), 1) for side in image.shape[1::-1]])
            parts["jpeg"] = cv2.imencode(".jpg", image, (cv2.IMWRITE_JPEG_QUALITY, JPEG_QUALITY))[1].tobytes()
        if sight.moving is not None:
            parts["moving"] = motion_bytes(sight.moving)
        return fields, parts

    @cached_property
    def proto_objects(self) -> list[Fields] | None:
        found = self.sight.proto_objects
        return None if found is None else [{"box": each.box, **each.features._asdict()} for each in found]

    @cached_property
    def map(self) -> tuple[Fields, Parts]:
        view, memory = in_base_axes(self.sight.view), self.sight.memory
        fields: Fields = {"outline": [view.direction_of(x * view.width, y * view.height) for x, y in OUTLINE]}
        if memory is None:
            return fields, {}
        sketch = memory if isinstance(memory, Sketch) else sketch_of(memory)
        return fields | {"shape": sketch.shape, "things": sketch.things, "regions": sketch.regions}, sketch.layers


class Viewer:
    """Knows what one viewer has been sent. One that is slow skips pictures, and still gets every event."""

    def __init__(self, feed: Feed) -> None:
        self._feed = feed
        self._greeted = False
        self._states: dict[str, Fields] = {}
        self._serial = 0
        self._picture: Picture | None = None
        self._proto_objects: object = None
        self._map_t = -np.inf

    def lacks(self, picture: Picture | None) -> bool:
        return picture is not None and picture is not self._picture

    def packet(self, picture: Picture | None) -> bytes:
        feed, parts = self._feed, Parts()
        states, before = feed.newest.copy(), self._states
        events = [event for event in feed.events.copy() if event[0] > self._serial]
        self._states, self._serial = states, events[-1][0] if events else self._serial
        head: Fields = {
            "topics": {topic: fields for topic, fields in states.items() if fields is not before.get(topic)},
            "steers": feed.obey is not None,
            "events": [{**fields, "topic": topic} for _, topic, fields in events],
        }
        if not self._greeted:
            self._greeted = True
            head["hello"] = {"source": feed.source, "cues": [*feed.cues], "colors": COLORS}
        if picture and self.lacks(picture):
            self._picture, sight = picture, picture.sight
            head["camera"], parts = picture.camera
            if sight.proto_objects is not self._proto_objects:
                self._proto_objects, head["proto_objects"] = sight.proto_objects, picture.proto_objects
            if sight.t - self._map_t >= MAP_PERIOD_S:
                self._map_t, head["map"], parts = sight.t, picture.map[0], parts | picture.map[1]
        head["parts"] = [(name, len(part)) for name, part in parts.items()]
        text = to_json(head, inf_nan_mode="null", fallback=lambda number: number.item())
        return b"".join((struct.pack(">I", len(text)), text, *parts.values()))
