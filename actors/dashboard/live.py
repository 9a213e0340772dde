"""Feeds the dashboard from a live daemon's messages, and hands the page's commands to its actors."""

import time
import uuid
from collections import deque
from concurrent.futures import Future

from actors.dashboard.feed import Feed, Sight
from actors.wiring import Listener
from attentiond.arrays import Array
from attentiond.commands import Command, SetWeights
from attentiond.config import Weights
from attentiond.devices import Clock, Frame
from attentiond.messages.control import Reply, Request
from attentiond.messages.intentions import AttentionalSet
from attentiond.messages.memories import WorkingMemory
from attentiond.messages.percepts import Motion, Percept, ProtoObject
from attentiond.view import View

FRAMES_KEPT = 8
"""Until memory has taken one in, so that the marks are drawn on the frame that they came from."""
STALE_TURN_DEG = 1.5
"""After this, the boxes of the last segmentation no longer lie on their things."""
ANSWER_WAIT_S = 2.0


class LiveFeed:
    """Its `hear` comes after the bus's, so that a frame's topics are in the feed before the frame is."""

    def __init__(self, feed: Feed, weights: Weights, clock: Clock, post_from_thread: Listener) -> None:
        self._feed, self._clock, self._post = feed, clock, post_from_thread
        self._given = weights.model_dump()
        self._shares: dict[str, float] = {}
        self._frames: deque[Frame] = deque(maxlen=FRAMES_KEPT)
        self._moving: Array | None = None
        self._proto_objects: tuple[ProtoObject, ...] = ()
        self._segmented: View | None = None
        self._asked: dict[tuple[bytes, ...], Future[str | None]] = {}

    def hear(self, message: object) -> None:
        kind = type(message)
        if kind is AttentionalSet or kind is Request or kind is Reply:
            self._follow(message)
        elif self._feed.watched:
            self._watch(message)
        elif self._frames:
            self._frames.clear()

    def _follow(self, message: object) -> None:
        match message:
            case Reply() if answer := self._asked.pop(message.envelope, None):
                answer.set_result(message.error)
            case Request(command=SetWeights() as command):
                self._given = self._given | command.model_dump(exclude_unset=True, exclude={"valences"})
                self._tell_weights()
            case AttentionalSet():
                self._feed.obey = self._obey  # top-down has spoken, and so is there to be asked
                self._shares = {**message.weights._asdict(), "sound": message.sound}
                self._tell_weights()

    def _tell_weights(self) -> None:
        self._feed.publish("weights", {"given": self._given, "shares": self._shares})

    def _watch(self, message: object) -> None:
        match message:
            case Frame():
                self._frames.append(message)
            case Motion():
                self._moving = message.moving
            case Percept(view=view) if message.proto_objects is not None:
                self._proto_objects, self._segmented = message.proto_objects, view
            case Percept(view=view) if self._segmented and view.turn_from(self._segmented) > STALE_TURN_DEG:
                self._proto_objects = ()
            case WorkingMemory(t=t) if self._frames:
                image = min(self._frames, key=lambda frame: abs(frame.t - t)).image
                t_unix = time.time() - self._clock() + t
                self._feed.show(Sight(t, message.view, image, message, self._proto_objects, self._moving, t_unix))

    def _obey(self, command: Command) -> str | None:
        """Runs in a thread of the server's."""
        envelope, answer = (b"dashboard " + uuid.uuid4().bytes,), Future[str | None]()
        self._asked[envelope] = answer
        try:
            self._post(Request(envelope, command))
            return answer.result(ANSWER_WAIT_S)
        except TimeoutError:
            return "the daemon did not answer"
        finally:
            self._asked.pop(envelope, None)
