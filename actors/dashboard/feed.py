"""What the page shows and may ask for. A live daemon fills it, or a replay; the server reads it from another thread."""

from collections import deque
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from itertools import count
from typing import Protocol

from attentiond.arrays import Array, Image
from attentiond.commands import Command
from attentiond.memory.sketch import Sketch
from attentiond.messages.memories import WorkingMemory
from attentiond.messages.percepts import Features
from attentiond.topics import Fields
from attentiond.view import View

Document = Callable[[], tuple[bytes, str]]
"""Gives a body and its media type. It is called in the dashboard's thread."""

MAX_FPS = 16.0
"""A little over 15, so that a camera of 15 or 30 frames a second loses no more to its jitter."""
STATES = frozenset(("people", "objects", "fixation", "gaze", "sound", "joint_attention", "turn", "health", "weights"))
"""The page gets the newest of these. `weights` is the dashboard's own: the `given` ones, and the `shares` in force."""
EVENTS = frozenset(("joint_attention", "turn", "utterance", "presence", "surprise"))
"""It gets every one of these, and every saccade."""
MAX_EVENTS = 1000


class Featured(Protocol):
    """A proto-object, or what a recording keeps of one."""

    @property
    def box(self) -> Sequence[float]: ...

    @property
    def features(self) -> Features: ...


@dataclass(frozen=True, slots=True, eq=False)
class Sight:
    """What one frame showed beyond its topics. The page leaves out whatever is missing."""

    t: float
    view: View
    image: Image | None = None
    memory: WorkingMemory | Sketch | None = None
    proto_objects: Sequence[Featured] | None = None
    moving: Array | None = None
    t_unix: float | None = None
    """Of the capture, if it is live."""


class Feed:
    """No call waits. While nobody watches, it only keeps references to maps that were made anyway."""

    def __init__(self, source: str) -> None:
        self.source = source
        """In words, for the page's heading."""
        self.obey: Callable[[Command], str | None] | None = None
        """Carries out a command, and returns why not if it fails. It may block. With None, the page only shows."""
        self.cues: Mapping[str, Callable[[], None]] = {}
        """The simulated room's buttons."""
        self.wake: Callable[[], None] | None = None
        """The server's, and set only while somebody watches."""
        self.newest: dict[str, Fields] = {}
        self.events: deque[tuple[int, str, Fields]] = deque(maxlen=MAX_EVENTS)
        self.shown: tuple[Sight, Mapping[str, Fields]] | None = None
        """The newest sight, and the topics as they stood then."""
        self._serials = count(1)
        self._due_t = 0.0

    @property
    def watched(self) -> bool:
        return self.wake is not None

    def publish(self, topic: str, fields: Fields) -> None:
        """Take a map as it goes on the bus. It must not be changed afterwards."""
        if topic in STATES:
            self.newest[topic] = fields
        if topic in EVENTS or (topic == "fixation" and fields["mode"] == "saccade"):
            self.events.append((next(self._serials), topic, fields))

    def show(self, sight: Sight) -> None:
        """Take a frame, after its `people` and `objects`. Those beyond `MAX_FPS` are dropped."""
        if (wake := self.wake) and sight.t >= self._due_t:
            self._due_t = max(self._due_t, sight.t - 1 / MAX_FPS) + 1 / MAX_FPS
            self.shown = sight, self.newest.copy()
            wake()
