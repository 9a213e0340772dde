"""Covert tracking: follows the deictic pointers' things in the picture, while they move."""

import cv2

from attentiond.arrays import Array, Image
from attentiond.geometry import Box
from attentiond.memory.figure import PLAIN_THING, gestures_at
from attentiond.messages.memories import Thing, WorkingMemory
from attentiond.seeing.correlation import CorrelationTracker
from attentiond.seeing.retina import Retina
from attentiond.view import View

STIRRED_SHARE = 0.04
"""Of a thing's box. Below it the thing is at rest, where its direction alone finds it, at no cost."""


def worth_following(memory: WorkingMemory) -> tuple[Thing, ...]:
    """The pointers, less the dull ones that somebody's arms sweep over. A tracker would only be carried off."""
    gesturing = [person for person in memory.people if person.attention.gesturing]
    return tuple(
        thing
        for thing in memory.pointers
        if thing.conspicuity > PLAIN_THING
        or not any(gestures_at(person, thing.course.direction) for person in gesturing)
    )


class CovertTracking:
    def __init__(self) -> None:
        self._trackers: dict[int, CorrelationTracker] = {}
        self._before: tuple[float, Image, View] | None = None

    def follow(
        self, t: float, retina: Retina, view: View, moving: Array | None, pointers: tuple[Thing, ...]
    ) -> tuple[tuple[int, Box], ...]:
        """The id and box of each pointer's thing that moves and was found."""
        medium = view.resized(retina.medium.shape[1], retina.medium.shape[0])
        before, self._before = self._before, (t, retina.medium, medium)
        if moving is None or before is None:
            return ()
        trackers, self._trackers = self._trackers, {}
        if not (pointers and cv2.hasNonZero(moving)):
            return ()
        for thing in pointers:
            expected = medium.box_of(thing.course.at(t), thing.size_deg)
            if expected is None or not _stirred(moving, expected.scaled(moving.shape[1] / medium.width)):
                continue
            tracker = trackers.get(thing.id) or _start(thing, *before)
            if tracker and tracker.update(retina.medium, expected.center):
                self._trackers[thing.id] = tracker
        return tuple(
            (target, tracker.box.scaled(1 / retina.medium_share)) for target, tracker in self._trackers.items()
        )


def _start(thing: Thing, t: float, image: Image, view: View) -> CorrelationTracker | None:
    """Learn how the thing looked in the frame before it stirred."""
    box = view.box_of(thing.course.at(t), thing.size_deg)
    return box and CorrelationTracker(image, box)


def _stirred(moving: Array, box: Box) -> bool:
    inside = box.crop(moving)
    return bool(inside.size and cv2.mean(inside)[0] > STIRRED_SHARE)
