"""The live runner: the actors as trio tasks, with threads for the sensors, vision, hearing and the servos."""

import threading
import time
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import partial

import trio

from actors.health import HealthMonitor
from actors.inbox import Inbox
from actors.ring import RING_SIZE, Ring
from actors.scheduler import CYCLE_S, next_tick
from actors.servo import Servo
from actors.wiring import WIRING, Actor, Listener, Stage
from attentiond.config import Config
from attentiond.devices import Audio, Camera, Clock, Frame, Head, Microphone
from attentiond.messages.control import Health, Reply, Request, Tick
from attentiond.messages.movements import Trajectory
from attentiond.motion.controller import PERIOD_S

HEALTH_PERIOD_S = 1.0
DRAIN_S = 0.15
"""After a file's last frame, the time for it to get through the actors and out to the clients."""
GRACE_S = 0.15
"""At shutdown, how long each thread gets to finish. One that a device has hung is left behind."""


class LiveRunner:
    def __init__(
        self,
        config: Config,
        camera: Camera,
        head: Head | None,
        wiring: Sequence[Stage] = WIRING,
        microphone: Microphone | None = None,
    ) -> None:
        self.listeners: list[Listener] = []
        self._camera, self._microphone = camera, microphone
        self._servo = Servo(config.head, head)
        self._actors = [(stage, stage.actor(config)) for stage in wiring]
        self._rings = {stage.name: Ring(stage.hears) for stage in wiring if stage.threaded}
        self._inboxes = {stage.name: Inbox(stage.hears) for stage in wiring if stage.name not in self._rings}
        self._untold: deque[Frame | Audio] = deque(maxlen=RING_SIZE)
        """Readings that the listeners will hear of when something else next wakes the trio thread."""
        self._routes: dict[type, list[Inbox | Ring]] = {}
        for stage in wiring:
            for kind in stage.hears:
                self._routes.setdefault(kind, []).append(self._rings.get(stage.name) or self._inboxes[stage.name])
        self._monitor = HealthMonitor(self._inboxes, self._routes, hearing=microphone is not None)
        self._ending = threading.Event()
        self._started = time.monotonic()

    def clock(self) -> float:
        """Seconds since `run` began."""
        return time.monotonic() - self._started

    def health(self) -> Health:
        return self._monitor.health(self.clock())

    async def run(self) -> None:
        """Run until the camera ends or the task is cancelled. An error in any actor or driver ends it too."""
        self._token, self._started = trio.lowlevel.current_trio_token(), time.monotonic()
        async with trio.open_nursery() as nursery:
            for stage, actor in self._actors:
                nursery.start_soon(self._serve, stage, actor, name=stage.name)
            nursery.start_soon(self._in_thread, self._turn_servos, name="servo")
            nursery.start_soon(self._every, CYCLE_S, lambda: Tick(self.clock()), name="scheduler")
            nursery.start_soon(self._every, HEALTH_PERIOD_S, self.health, name="health")
            if self._microphone is not None:
                nursery.start_soon(self._in_thread, partial(self._read, self._microphone.blocks), name="microphone")
            await self._in_thread(partial(self._read, self._camera.frames))
            await trio.sleep(DRAIN_S)
            nursery.cancel_scope.cancel()

    def post(self, message: object) -> None:
        """Hand a message to all who hear it. Only the trio thread may call this."""
        if isinstance(message, Trajectory):
            self._servo.trajectory = message
        for inbox in self._routes.get(type(message), ()):
            if not inbox.put(message) and isinstance(message, Request):
                self.post(Reply(message.envelope, "too many commands at once: this one was not carried out"))
        while self._untold:
            self._tell(self._untold.popleft())
        self._tell(message)

    def _tell(self, message: object) -> None:
        self._monitor.hear(message, self.clock())
        for listener in self.listeners:
            listener(message)

    async def _serve(self, stage: Stage, actor: Actor) -> None:
        def work(messages: list[object], post: Listener) -> None:
            for message in messages:
                for said in actor.step(message, self.clock()):
                    post(said)

        def drain(ring: Ring) -> None:
            while messages := ring.take():
                work(messages, self._post_from_thread)

        if stage.threaded:
            await self._in_thread(partial(drain, self._rings[stage.name]))
        else:
            while True:
                work(await self._inboxes[stage.name].take(), self.post)

    async def _every(self, period_s: float, message: Callable[[], object]) -> None:
        while True:
            self.post(message())
            now = self.clock()
            await trio.sleep(next_tick(now, period_s) - now)

    def _read(self, sensor: Callable[[Clock], Iterator[Frame | Audio]]) -> None:
        for reading in sensor(self.clock):
            if self._ending.is_set():
                return
            self._untold.append(reading)
            for ring in self._routes[type(reading)]:
                ring.put(reading)

    def _turn_servos(self) -> None:
        t = 0.0
        while not self._ending.is_set():
            self._post_from_thread(*self._servo.turn(t))
            time.sleep(max(next_tick(self.clock(), PERIOD_S) - self.clock(), 0.0))
            t = self.clock()

    def _post_from_thread(self, *messages: object) -> None:
        def deliver() -> None:
            for message in messages:
                self.post(message)

        with suppress(trio.RunFinishedError):
            self._token.run_sync_soon(lambda: None if self._ending.is_set() else deliver())

    async def _in_thread(self, work: Callable[[], None]) -> None:
        idle = threading.Lock()

        def guarded() -> None:
            with idle:
                if not self._ending.is_set():
                    work()

        try:
            await trio.to_thread.run_sync(guarded, abandon_on_cancel=True)
        except trio.Cancelled:
            self._ending.set()
            for source in filter(None, (self._camera, self._microphone, *self._rings.values())):
                source.close()
            idle.acquire(timeout=GRACE_S)
            raise
