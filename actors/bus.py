"""The ZeroMQ bus: publishes what the actors say, and takes clients' commands. Its sockets live on the trio thread."""

import socket
import time
import uuid
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, Self

import msgpack
import trio
import zmq

from actors.wiring import Listener
from attentiond.client import Socket, readable
from attentiond.commands import Command, State, Status, parse_command
from attentiond.config import BusConfig
from attentiond.devices import Clock
from attentiond.errors import AttentiondError
from attentiond.messages.control import Health, Reply, Request
from attentiond.protocol import MAX_COMMAND_BYTES
from attentiond.topics import Fields, Topics, health_fields

LINGER_MS = 50
COMMAND_PAUSE_S = 0.001
"""Between two commands, so that no flood of them can take the processor from the loop."""


class Bus:
    def __init__(self, config: BusConfig) -> None:
        self._context = zmq.Context[Socket]()
        try:
            self._publisher = self._bind(zmq.PUB, config.publish, "bus.publish")
            self._router = self._bind(zmq.ROUTER, config.command, "bus.command")
        except BaseException:
            self._context.destroy(linger=0)
            raise
        self.publish_address = self._publisher.getsockopt_string(zmq.LAST_ENDPOINT)
        self.command_address = self._router.getsockopt_string(zmq.LAST_ENDPOINT)
        self.taps: list[Callable[[str, Fields], None]] = []
        """Each gets every topic and map that is published, and must return at once."""
        self._topics = Topics()
        self._newest: dict[str, Fields] = {}
        self._run_id = uuid.uuid4().hex[:12]
        self._wait = trio.CancelScope()
        self.handlers: dict[type[Command], Callable[[Any], Fields | None]] = {State: self._state}
        """Commands that no actor hears. A handler returns the reply's fields at once, or raises AttentiondError."""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self._context.destroy(linger=LINGER_MS)

    def hear(self, clock: Clock, message: object) -> None:
        if isinstance(message, Reply):
            self._answer(message.envelope, {"ok": False, "error": message.error} if message.error else {"ok": True})
            # A send can swallow the edge that the reader waits for, so make it look again.
            self._wait.cancel()
        for topic, fields in self._topics.of(message):
            fields |= {"t_unix": time.time() - clock() + fields["t"], "run_id": self._run_id}
            self._newest[topic] = fields
            for tap in self.taps:
                tap(topic, fields)
            # A PUB socket never blocks: it drops what a slow subscriber has no room for.
            self._publisher.send(topic.encode(), zmq.SNDMORE)
            self._publisher.send(msgpack.packb(fields))

    async def serve(self, post: Listener, health: Callable[[], Health]) -> None:
        self.handlers[Status] = lambda _: {"run_id": self._run_id, **health_fields(health())}
        while True:
            with trio.CancelScope() as self._wait:
                await readable(self._router)
            with suppress(zmq.Again):
                self._take(self._router.recv_multipart(zmq.NOBLOCK), post)
                await trio.sleep(COMMAND_PAUSE_S)

    def _take(self, frames: list[bytes], post: Listener) -> None:
        # A REQ socket puts an empty frame after its identity. A DEALER may not.
        body = frames.index(b"", 1, -1) + 1 if b"" in frames[1:-1] else 1
        envelope = tuple(frames[:body])
        try:
            if len(frames) != body + 1:
                raise AttentiondError(f"a command must be one frame, not {len(frames) - body}")
            command = parse_command(frames[body])
            if handler := self.handlers.get(type(command)):
                self._answer(envelope, {"ok": True, **(handler(command) or {})})
            else:
                post(Request(envelope, command))
        except AttentiondError as error:
            self._answer(envelope, {"ok": False, "error": str(error)})

    def _state(self, command: State) -> Fields:
        return {"topics": self._newest}

    def _answer(self, envelope: tuple[bytes, ...], reply: Fields) -> None:
        self._router.send_multipart([*envelope, msgpack.packb(reply)])

    def _bind(self, kind: int, address: str, key: str) -> Socket:
        bound = self._context.socket(kind)
        bound.ipv6 = "[" in address
        # Far above the limit a sender is cut off. Nearer to it, it is told why.
        bound.maxmsgsize = 16 * MAX_COMMAND_BYTES
        bound.rcvhwm = 32
        problem = _taken(Path(address.removeprefix("ipc://"))) if address.startswith("ipc://") else None
        try:
            if problem is None:
                bound.bind(address)
                return bound
        except zmq.ZMQError as error:
            problem = zmq.strerror(error.errno or 0)
        bound.close(linger=0)
        raise AttentiondError(f"cannot bind {key} to {address}: {problem}")


def _taken(path: Path) -> str | None:
    """ZeroMQ deletes whatever is at an ipc path, so look first."""
    if not path.is_socket():
        return "a file is there" if path.exists() else None
    with socket.socket(socket.AF_UNIX) as probe:
        return "Address already in use" if probe.connect_ex(str(path)) == 0 else None
