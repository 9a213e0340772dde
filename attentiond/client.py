"""A client of the daemon's bus, for plain, asyncio and trio programs. It needs only pyzmq and msgpack."""

from __future__ import annotations

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Self

import msgpack
import zmq

from attentiond.errors import AttentiondError, suggest
from attentiond.keys import read_keys
from attentiond.protocol import COMMAND_ADDRESS, PUBLISH_ADDRESS, TOPICS

Message = dict[str, Any]
Socket = zmq.Socket[bytes]
KEEPALIVE: dict[int, int] = {
    zmq.TCP_KEEPALIVE: 1,
    zmq.TCP_KEEPALIVE_IDLE: 30,
    zmq.TCP_KEEPALIVE_INTVL: 5,
    zmq.TCP_KEEPALIVE_CNT: 4,
}
"""A peer whose machine has lost power is let go within a minute. A subscriber would otherwise wait for it for ever."""


class Client:
    """Subscribes to topics and sends commands.

    >>> with Client() as robot:
    ...     robot.send("look_at", azimuth_deg=30, hold_s=2)
    ...     for fixation in robot.subscribe("fixation"):
    ...         print(fixation["reason"])
    """

    def __init__(
        self,
        publish: str | None = None,
        command: str | None = None,
        timeout_s: float = 2.0,
        key: str | Path | None = None,
    ) -> None:
        """`key` is this client's file from `attentiond keys`, for a daemon that has `bus.keys`.

        What is left out comes from ATTENTIOND_PUBLISH, ATTENTIOND_COMMAND and ATTENTIOND_KEY, or is the default.
        """
        self.publish_address = _address(publish or os.environ.get("ATTENTIOND_PUBLISH") or PUBLISH_ADDRESS)
        self.command_address = _address(command or os.environ.get("ATTENTIOND_COMMAND") or COMMAND_ADDRESS)
        self._timeout_s, key = timeout_s, key or os.environ.get("ATTENTIOND_KEY")
        self._keys = read_keys(Path(key), "public_key", "secret_key", "server_key") if key else None
        self._context = zmq.Context[Socket]()
        # Without lingering, a command that nobody took is dropped, and cannot move a robot that starts later.
        self._context.setsockopt(zmq.LINGER, 0)
        self._context.sockopts.update(KEEPALIVE)
        self._idle: list[Socket] = []

    def subscribe(self, *topics: str) -> Subscription:
        """The messages of these topics, or of all, from now on. Iterate with `for` or `async for`."""
        for topic in topics:
            if topic not in TOPICS:
                raise AttentiondError(f"unknown topic {topic!r}: {suggest(topic, TOPICS)}")
        socket = self._connect(zmq.SUB, self.publish_address)
        for topic in topics or ("",):
            socket.subscribe(topic)
        return Subscription(socket)

    def send(self, command: str, /, **fields: Any) -> Message:
        """Send a command and return the reply. Raises AttentiondError if the daemon refuses it or does not answer."""
        with self._asking(command, fields) as socket:
            socket.poll(round(self._timeout_s * 1000))
            return self._reply(socket)

    async def send_async(self, command: str, /, **fields: Any) -> Message:
        """`send`, for asyncio and trio."""
        with self._asking(command, fields) as socket:
            await readable(socket, self._timeout_s)
            return self._reply(socket)

    def close(self) -> None:
        self._context.destroy()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def _connect(self, kind: int, address: str) -> Socket:
        socket = self._context.socket(kind)
        socket.ipv6 = "[" in address
        try:
            if self._keys:
                socket.curve_publickey, socket.curve_secretkey, socket.curve_serverkey = self._keys
            socket.connect(address)
        except zmq.ZMQError as error:
            socket.close()
            raise AttentiondError(f"cannot connect to {address!r}: {zmq.strerror(error.errno or 0)}") from error
        return socket

    @contextmanager
    def _asking(self, command: str, fields: Message) -> Iterator[Socket]:
        """Each open question has a socket to itself, so that a late reply never answers the next one."""
        try:
            payload = msgpack.packb({**fields, "command": command}, default=_plain)
        except (TypeError, ValueError, OverflowError) as error:
            raise AttentiondError(f"cannot send {command}: {error}") from error
        socket = self._idle.pop() if self._idle else self._connect(zmq.REQ, self.command_address)
        try:
            socket.send(payload)
            yield socket
        except BaseException:
            socket.close()
            raise
        self._idle.append(socket)

    def _reply(self, socket: Socket) -> Message:
        if not socket.poll(0):
            doubt = f"is the daemon running, and does it {'allow this' if self._keys else 'need a'} key?"
            raise AttentiondError(f"no answer from {self.command_address} in {self._timeout_s:g} s: {doubt}")
        reply: Message = msgpack.unpackb(socket.recv())
        if not reply["ok"]:
            raise AttentiondError(reply["error"])
        return reply


class Subscription:
    """A stream of messages, each a dict with its `topic` added."""

    def __init__(self, socket: Socket) -> None:
        self._socket = socket

    def receive(self, timeout_s: float | None = None) -> Message | None:
        """The next message, or None if there is none in time."""
        return next(self) if self._socket.poll(None if timeout_s is None else round(timeout_s * 1000)) else None

    def close(self) -> None:
        self._socket.close()

    def __del__(self) -> None:
        self.close()

    def __iter__(self) -> Self:
        return self

    def __next__(self) -> Message:
        topic, payload = self._socket.recv_multipart()
        return {"topic": topic.decode(), **msgpack.unpackb(payload)}

    def __aiter__(self) -> Self:
        return self

    async def __anext__(self) -> Message:
        await readable(self._socket)
        return next(self)


async def readable(socket: Socket, timeout_s: float | None = None) -> None:
    """Wait, under trio or asyncio, until a socket has a message or the time is up."""
    trio = sys.modules.get("trio")
    if trio is None or not trio.lowlevel.in_trio_task():
        from zmq.asyncio import Poller

        poller = Poller()
        poller.register(socket, zmq.POLLIN)
        await poller.poll(None if timeout_s is None else round(timeout_s * 1000))
        return
    with trio.move_on_after(float("inf") if timeout_s is None else timeout_s):
        await trio.lowlevel.checkpoint()
        # The descriptor is edge-triggered, so ask the socket itself before each wait.
        while not socket.poll(0):
            await trio.lowlevel.wait_readable(socket.fileno())


def _address(given: str) -> str:
    """People type host:port, where ZeroMQ wants to be told the transport."""
    return given if "://" in given else f"tcp://{given}"


def _plain(value: Any) -> Any:
    """Lets numpy's numbers and arrays into a command."""
    if hasattr(value, "tolist"):
        return value.tolist()
    raise TypeError(f"a command cannot hold {value!r}")
