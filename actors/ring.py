"""The inbox of a lane that a sensor feeds directly, from thread to thread.

Pictures and sound each come thirty times a second, and waking the trio thread to pass them on is not cheap.
"""

import threading
from collections import deque
from collections.abc import Mapping

from actors.wiring import Edge

RING_SIZE = 64
"""Two seconds of sound."""


class Ring:
    """Takes `FEEDBACK` edges and one other: `RING`, or `NEWEST` as a ring of one. Any thread may use it."""

    def __init__(self, hears: Mapping[type, Edge]) -> None:
        self._edges = hears
        self._blocks: deque[object] = deque(maxlen=RING_SIZE if Edge.RING in hears.values() else 1)
        self._feedback: dict[type, object] = {}
        self._changed = threading.Condition()
        self._closed = False
        self.dropped = 0

    def put(self, message: object) -> bool:
        """Never waits, and never refuses: a full ring loses its oldest."""
        with self._changed:
            if self._edges[type(message)] is Edge.FEEDBACK:
                self._feedback[type(message)] = message
            else:
                self.dropped += len(self._blocks) == self._blocks.maxlen
                self._blocks.append(message)
                self._changed.notify()
        return True

    def take(self) -> list[object]:
        """Wait for a block, and return it after the feedback. Returns nothing once the ring is closed."""
        with self._changed:
            self._changed.wait_for(lambda: self._blocks or self._closed)
            feedback, self._feedback = self._feedback, {}
            return [] if self._closed else [*feedback.values(), self._blocks.popleft()]

    def close(self) -> None:
        with self._changed:
            self._closed = True
            self._changed.notify()
