"""The egocentric map, flattened for people to look at: in the base's own axes, and one byte a cell."""

from typing import Any, NamedTuple

import cv2
import numpy as np

from attentiond.arrays import Array
from attentiond.geometry import Direction
from attentiond.memory.grid import CELL_DEG
from attentiond.memory.occupancy import occupied
from attentiond.messages.memories import WorkingMemory

MOTION_SIZE = 64, 48


class Sketch(NamedTuple):
    shape: tuple[int, ...]
    layers: dict[str, bytes]
    things: list[dict[str, Any]]
    regions: list[dict[str, Any]]


def sketch_of(memory: WorkingMemory) -> Sketch:
    def place(name: str | None, direction: Direction) -> dict[str, Any]:
        return {"name": name, **memory.view.base.from_room(direction)._asdict()}

    layers, turned = memory.map, round(memory.view.base.yaw_deg / CELL_DEG)
    salient = np.sqrt(occupied(layers.occupancy) * layers.saliency)
    flat = {"saliency": salient, "unseen": layers.unseen, "motion": layers.motion, "sound": np.sqrt(layers.sound)}
    return Sketch(
        layers.unseen.shape,
        {name: _bytes(np.roll(layer, -turned, axis=-1)) for name, layer in flat.items()},
        [{"id": it.id, "color": it.color.name, **place(it.name, it.course.direction)} for it in memory.things],
        [place(each.name, each.center(memory.view)) for each in memory.regions],
    )


def motion_bytes(moving: Array) -> bytes:
    """A frame's map of motion, at `MOTION_SIZE`."""
    return _bytes(cv2.resize(moving, MOTION_SIZE, interpolation=cv2.INTER_AREA))


def _bytes(layer: Array) -> bytes:
    """From 0 to 1."""
    return cv2.convertScaleAbs(layer, alpha=255).tobytes()
