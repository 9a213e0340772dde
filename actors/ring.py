"""The inbox of a lane that a sensor feeds directly, from thread to thread.

Pictures and sound each come thirty times a second, and waking the trio thread to pass them on is not cheap.
"""

from collections import deque
from collections.abc import Mapping

from actors.bell import Bell
from actors.wiring import Edge

RING_SIZE = 64
"""Two seconds of sound."""


class Ring:
    """Takes `FEEDBACK` edges and one other: `RING`, or `NEWEST` as a ring of one. Any thread may put, and one takes."""

    def __init__(self, hears: Mapping[type, Edge]) -> None:
        self._edges = hears
        self._blocks: deque[object] = deque(maxlen=RING_SIZE if Edge.RING in hears.values() else 1)
        self._feedback: dict[type, object] = {}
        self._bell = Bell()
        self._closed = False
        self.dropped = 0

    def put(self, message: object) -> bool:
        """Never waits, and never refuses: a full ring loses its oldest."""
        if self._edges[type(message)] is Edge.FEEDBACK:
            self._feedback[type(message)] = message
        else:
            self.dropped += len(self._blocks) == self._blocks.maxlen
            self._blocks.append(message)
            self._bell.ring()
        return True

    def take(self) -> list[object]:
        """Wait for a block, and return it after the feedback. Returns nothing once the ring is closed."""
        while not (self._blocks or self._closed):
            self._bell.wait()
        feedback = [self._feedback.popitem()[1] for _ in range(len(self._feedback))]
        return [] if self._closed else [*feedback, self._blocks.popleft()]

    def close(self) -> None:
        self._closed = True
        self._bell.ring()
