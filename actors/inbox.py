"""An actor's memory channel, and what each kind of edge does to the messages in it."""

import math
from collections.abc import Mapping

import trio

from actors.wiring import Edge

QUEUE_SIZE = 64


class Inbox:
    def __init__(self, hears: Mapping[type, Edge]) -> None:
        self._edges = hears
        self._send, self._receive = trio.open_memory_channel[object](math.inf)
        self._waiting: dict[type, int] = {}
        """How many of each kind are in the channel, which this keeps bounded."""
        self._feedback: dict[type, object] = {}
        self._newer: dict[type, object] = {}
        """Takes the place of the one of its kind that is in the channel."""
        self.overflows = 0
        """Refused by a full queue."""

    def put(self, message: object) -> bool:
        """Never waits. Returns False if a full queue refused the message. Any thread may put feedback."""
        kind = type(message)
        edge, waiting = self._edges[kind], self._waiting.get(kind, 0)
        if edge is Edge.FEEDBACK:
            self._feedback[kind] = message
        elif waiting and edge is Edge.NEWEST:
            self._newer[kind] = message
        elif waiting < QUEUE_SIZE:
            self._waiting[kind] = waiting + 1
            self._send.send_nowait(message)
        else:
            self.overflows += 1
            return False
        return True

    async def take(self) -> list[object]:
        """Wait to be woken. Returns the feedback, and then the other messages in the order in which they came."""
        first = await self._receive.receive()
        rest = [self._receive.receive_nowait() for _ in range(sum(self._waiting.values()) - 1)]
        taken = [self._feedback.popitem()[1] for _ in range(len(self._feedback))]
        taken += [self._newer.get(type(each), each) for each in (first, *rest)]
        self._waiting, self._newer = {}, {}
        return taken
