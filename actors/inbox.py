"""An actor's memory channels, one for each edge into it."""

from collections import Counter
from collections.abc import Mapping
from itertools import count

import trio

from actors.wiring import Edge

QUEUE_SIZE = 64


class Inbox:
    def __init__(self, hears: Mapping[type, Edge]) -> None:
        self._edges = hears
        self._channels = {
            kind: trio.open_memory_channel[tuple[int, object]](QUEUE_SIZE if edge is Edge.QUEUE else 1)
            for kind, edge in hears.items()
        }
        self._waiting: Counter[type] = Counter()
        self._order = count()
        self._bell = trio.Event()
        self.overflows = 0
        """Refused by a full queue."""

    def put(self, message: object) -> bool:
        """Never waits. Returns False if a full queue refused the message."""
        kind = type(message)
        edge, (send, receive) = self._edges[kind], self._channels[kind]
        if edge is not Edge.QUEUE and self._waiting[kind]:
            receive.receive_nowait()
            self._waiting[kind] -= 1
        try:
            send.send_nowait((next(self._order), message))
        except trio.WouldBlock:
            self.overflows += 1
            return False
        self._waiting[kind] += 1
        if edge is not Edge.FEEDBACK:
            self._bell.set()
        return True

    async def take(self) -> list[object]:
        """Wait to be woken. Returns the feedback, and then the other messages in the order in which they came."""
        await self._bell.wait()
        self._bell = trio.Event()
        waiting, self._waiting = self._waiting, Counter()
        taken = [self._channels[kind][1].receive_nowait() for kind in waiting.elements()]
        taken.sort(key=lambda entry: (self._edges[type(entry[1])] is not Edge.FEEDBACK, entry[0]))
        return [message for _, message in taken]
