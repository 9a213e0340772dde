"""The ZeroMQ bus: publishes what the actors say, and takes clients' commands."""

import math
import time
import uuid
from collections import Counter, deque
from collections.abc import Callable
from itertools import takewhile
from typing import Any, Self

import msgpack
import trio
import zmq

from actors.publisher import Publisher
from actors.rate import RateLimit
from actors.sockets import Sockets, bind
from actors.supervisor import mishap_of
from actors.wiring import Listener
from attentiond.bus_config import BusConfig
from attentiond.client import readable
from attentiond.commands import Command, State, Status, Stop, parse_command
from attentiond.devices import Clock
from attentiond.errors import AttentiondError
from attentiond.messages.control import Health, Mishap, Reply, Request
from attentiond.messages.movements import Gaze
from attentiond.topics import Fields, Topics, health_fields

COMMANDS_PER_S, BURST = 1000, 500
"""From each connection. One that waits for each reply is paced, and stays below it."""
FLOOD_PER_S = 100
"""More refusals than this are no longer somebody's slip."""
BUSY_S, PAUSE_S = 0.0005, 0.001
"""Commands get so much processor time, and then a pause: no flood can take the processor from the loop."""
MAX_FRAMES, MAX_ADDRESS_BYTES = 16, 255
"""Of one message: the command, and an address for each proxy on its way, which the reply carries back."""
COMPLAIN_EVERY_S = 1.0
UNTAPPED = 1000
LOOK_EVERY_S, HELD_UP_S = 0.5, 1.5
"""After so long without a look at the socket, whoever sent a command that waits there may have given up on it."""
CATCHING_UP_S = 0.25
"""ZeroMQ's own thread may have been held up too, and takes a moment to pass on what has piled up."""


class Bus:
    def __init__(self, config: BusConfig, listening: bool = True) -> None:
        """Unless it is `listening` from the start, call `listen` just before `serve`."""
        self._config, self._sockets = config, Sockets(config)
        self._publisher, self._router = Publisher(self._sockets.publisher), self._sockets.router
        try:
            self.publish_address = bind(self._sockets.publisher, config.publish, "bus.publish")
            if listening:
                self.listen()
        except BaseException:
            self._sockets.close()
            raise
        self.taps: list[Callable[[str, Fields], None]] = []
        """Each gets every topic and map that is published, and must return at once."""
        self.handlers: dict[type[Command], Callable[[Any], Fields | None]] = {State: self._state}
        """Commands that no actor hears. A handler returns the reply's fields at once, or raises AttentiondError."""
        self.outcomes = Counter(accepted=0, refused=0)
        self._topics, self._gazes_come_early = Topics(), False
        self._sent: deque[tuple[str, Fields, bool]] = deque(maxlen=UNTAPPED)
        """Not yet shown to the taps, which run on the trio thread."""
        self._newest: dict[str, Fields] = {}
        self._run_id = uuid.uuid4().hex[:12]
        self._wait = trio.CancelScope()
        self._post: Listener = lambda message: None
        self._commands, self._refusals = RateLimit(COMMANDS_PER_S, BURST), RateLimit(FLOOD_PER_S, FLOOD_PER_S)
        self._complained_t: dict[str, float] = {}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self._publisher.close()
        self._sockets.close()

    def listen(self) -> None:
        """Until now a command has waited with its client, and has been dropped if that gave up."""
        self.command_address = bind(self._router, self._config.command, "bus.command")

    def hear(self, clock: Clock, message: object) -> None:
        if isinstance(message, Reply) and message.envelope:
            self._answer(message.envelope, error=message.error)
            # A send can swallow the edge that the reader waits for, so make it look again.
            self._wait.cancel()
        if not (self._gazes_come_early and isinstance(message, Gaze)):
            self._publish_topics(clock, message)
        self._catch_up()

    def publish_gaze(self, clock: Clock, gaze: Gaze) -> None:
        """For the servo thread to call, so that the trio thread need not wake fifty times a second."""
        self._gazes_come_early = True
        self._publish_topics(clock, gaze)

    def publish(self, topic: str, fields: Fields) -> None:
        self._send(topic, fields)
        self._catch_up()

    def _publish_topics(self, clock: Clock, message: object) -> None:
        for topic, fields in self._topics.of(message):
            fields["t_unix"], fields["run_id"] = time.time() - clock() + fields["t"], self._run_id
            self._send(topic, fields)

    def _send(self, topic: str, fields: Fields) -> None:
        self._newest[topic] = fields
        self._sent.append((topic, fields, self._publisher.send(topic, fields)))

    def _catch_up(self) -> None:
        while self._sent:
            topic, fields, reached_all = self._sent.popleft()
            for tap in self.taps:
                tap(topic, fields)
            if not reached_all:
                self._complain("a subscriber does not keep up, and loses messages")

    async def serve(self, post: Listener, health: Callable[[], Health]) -> None:
        """ZeroMQ takes one command from each connection in turn, so no client's backlog delays another's `stop`."""
        self._post = post
        self.handlers[Status] = lambda _: {"run_id": self._run_id, **health_fields(health())}
        looked_t, caught_up_t = time.monotonic(), -math.inf
        while True:
            with trio.CancelScope() as self._wait:
                await readable(self._router, LOOK_EVERY_S)
            before_t, looked_t = looked_t, time.monotonic()
            if looked_t - before_t > HELD_UP_S:
                caught_up_t = looked_t + CATCHING_UP_S
            until = time.thread_time() + BUSY_S
            while time.thread_time() < until and (frames := await self._receive()):
                if self._take(frames, stale=looked_t < caught_up_t):
                    await trio.lowlevel.checkpoint()
            await trio.sleep(PAUSE_S)

    async def _receive(self) -> list[zmq.Frame]:
        """The next message if there is one, cut off after one frame too many. A picture is not copied."""
        try:
            frames = [frame := self._router.recv(zmq.NOBLOCK, copy=False)]
        except zmq.Again:
            return []
        while frame.more:
            frame = self._router.recv(zmq.NOBLOCK, copy=False)
            if len(frames) <= MAX_FRAMES:
                frames.append(frame)
            else:
                await trio.lowlevel.checkpoint()
        return frames

    def _take(self, frames: list[zmq.Frame], stale: bool) -> bool:
        """Answer a command, or else pass it on to the actors and return True."""
        # A REQ socket puts an empty frame after its identity. A DEALER may not.
        addresses = [frame.bytes for frame in takewhile(lambda each: len(each) <= MAX_ADDRESS_BYTES, frames[:-1])]
        body = addresses.index(b"") + 1 if b"" in addresses else 1
        envelope = tuple(addresses[:body])
        try:
            if len(frames) != body + 1 or len(frames) > MAX_FRAMES:
                raise AttentiondError("a command must be one frame")
            command = parse_command(frames[body].buffer)
            if not (isinstance(command, Stop) or self._commands.allows(time.monotonic(), envelope[0])):
                raise AttentiondError(f"a client may send {COMMANDS_PER_S} commands a second: this one was too many")
            if type(command) not in self.handlers:
                if stale and not isinstance(command, Stop):
                    raise AttentiondError("the daemon was held up, so this command may be old: it was not carried out")
                self._post(Request(envelope, command))
                return True
            self._answer(envelope, self.handlers[type(command)](command))
        except AttentiondError as error:
            self._answer(envelope, error=str(error))
        except Exception as error:  # the bus must be there for the next command, which may be a stop
            self._answer(envelope, error="the daemon failed on this command: see its log")
            self._post(mishap_of("the bus", error))
        return False

    def _state(self, command: State) -> Fields:
        return {"topics": self._newest}

    def _answer(self, envelope: tuple[bytes, ...], fields: Fields | None = None, error: str | None = None) -> None:
        """A ROUTER never blocks: it drops what is for a client that has gone, or does not read."""
        reply = {"ok": False, "error": error} if error else {"ok": True, **(fields or {})}
        self._router.send_multipart([*envelope, msgpack.packb(reply)])
        self.outcomes["refused" if error else "accepted"] += 1
        if error and not self._refusals.allows(time.monotonic()):
            self._complain("a client floods the bus with commands that are refused")

    def _complain(self, words: str) -> None:
        if (now := time.monotonic()) - self._complained_t.get(words, -math.inf) >= COMPLAIN_EVERY_S:
            self._complained_t[words] = now
            self._post(Mishap("a client", words))
