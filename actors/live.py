"""The live runner: the actors as trio tasks, with threads for the sensors, vision, hearing and the servos.

On a core that has gone idle, waking the trio thread costs ten times what it does flat out. So the devices' threads
never wake it, and nor does a frame that shows nothing unexpected.
"""

import threading
import time
from collections import deque
from collections.abc import Awaitable, Callable, Iterator, Sequence
from contextlib import suppress
from functools import partial

import trio

from actors.bell import Bell
from actors.gliding import parking
from actors.governor import Governor
from actors.health import FaultSource, HealthMonitor
from actors.inbox import Inbox
from actors.interlock import Interlock
from actors.metrics import Metrics
from actors.ring import Ring
from actors.scheduler import CYCLE_S, next_tick
from actors.servo import Servo
from actors.standing import HALT, Standing
from actors.supervisor import RESTART_S, Supervised, mishap_of
from actors.wiring import WIRING, Listener, Stage
from attentiond.base import BaseHistory
from attentiond.commands import Resume, Stop
from attentiond.config import Config
from attentiond.devices import Audio, Camera, Clock, Frame, Head, Microphone
from attentiond.effort import Effort
from attentiond.errors import AttentiondError
from attentiond.messages.control import Ended, Health, Mishap, Reply, Request, Tick
from attentiond.messages.movements import Gaze, Trajectory
from attentiond.motion.controller import PERIOD_S

HEALTH_PERIOD_S = 1.0
"""A change in the faults is told sooner, with the next tick."""
DRAIN_S = 0.15
"""After a file's last frame, the time for it to get through the actors and out to the clients."""
UNTOLD = 128
"""Readings of all devices together: four ticks' worth."""
GRACE_S = 0.15
"""At shutdown, how long each thread gets to finish. One that a device has hung is left behind."""


class LiveRunner:
    """Whatever raises is shown in `health` and set going again. Only a sensor's AttentiondError ends the run."""

    def __init__(
        self,
        config: Config,
        camera: Camera,
        head: Head | None,
        wiring: Sequence[Stage] = WIRING,
        microphone: Microphone | None = None,
    ) -> None:
        interlock = Interlock(config.head, self.post)
        self.listeners: list[Listener] = [interlock.hear]
        self.publish_gaze: Callable[[Gaze], None] = lambda gaze: None
        """Is called on the servo thread, at each tick. The listeners hear of it up to a frame later."""
        self.tasks: dict[str, Callable[[], Awaitable[object]]] = {}
        """Run beside the actors, each under the name that `health` calls it by."""
        self._servo = Servo(config.head, head)
        self.fault_sources: list[FaultSource] = [self._servo.faults, interlock.faults]
        self.strict = False
        """Let any error end the run, as a trial must."""
        self.metrics = Metrics()
        self._camera, self._microphone = camera, microphone
        self._standing, self._governor = Standing(), Governor()
        self._actors = [Supervised(stage, config, self._standing, self._failed) for stage in wiring]
        self._rings = {stage.name: Ring(stage.hears) for stage in wiring if stage.threaded}
        self._inboxes = {stage.name: Inbox(stage.hears) for stage in wiring if stage.name not in self._rings}
        self._untold: deque[object] = deque(maxlen=UNTOLD)
        """Readings that the listeners will hear of when something else next wakes the trio thread."""
        self._unposted: deque[object] = deque()
        self._called = False
        """Whether the trio thread has already been called to collect what the other threads have said."""
        self._routes: dict[type, list[Inbox | Ring]] = {}
        for stage in wiring:
            for kind in stage.hears:
                self._routes.setdefault(kind, []).append(self._rings.get(stage.name) or self._inboxes[stage.name])
        self._monitor = HealthMonitor(self._inboxes, self._routes, hearing=microphone is not None)
        self._busy_since: dict[str, float | None] = dict.fromkeys(("servo", *self._rings))
        self._parking = False
        self._ending = threading.Event()
        self._halting = Bell()
        """A `stop` does not wait for the next tick."""
        self._started = time.monotonic()

    def clock(self) -> float:
        """Seconds since `run` began."""
        return time.monotonic() - self._started

    def health(self) -> Health:
        reported = (fault for source in self.fault_sources for fault in source())
        return self._monitor.health(self.clock(), self._standing.stopped, reported)

    def longest_step_s(self) -> float:
        """How long the slowest of the worker threads has been at its present step."""
        return max((self.clock() - t for t in self._busy_since.values() if t is not None), default=0.0)

    async def run(self) -> None:
        """Run until the camera ends or the task is cancelled."""
        self._token, self._started = trio.lowlevel.current_trio_token(), time.monotonic()
        async with trio.open_nursery() as nursery:
            for actor in self._actors:
                nursery.start_soon(self._serve, actor, name=actor.stage.name)
            nursery.start_soon(self._in_thread, self._turn_servos, name="servo")
            for name, task in {"the scheduler": self._schedule, **self.tasks}.items():
                nursery.start_soon(self._keep_up, name, task, name=name)
            if self._microphone is not None:
                nursery.start_soon(self._sense, "the microphone", self._microphone.blocks)
            await self._sense("the camera", self._camera.frames)
            self.post(Ended(self.clock()))
            for _ in range(2):
                await trio.sleep(DRAIN_S / 2)
                self._collect()
            await self.park()
            nursery.cancel_scope.cancel()

    async def wind_down(self) -> None:
        """Before a run is cut short: end the utterance that is under way, and park."""
        if self._standing.mid_utterance:
            self.post(Ended(self.clock()))
            await trio.sleep(DRAIN_S)
        await self.park()

    async def park(self) -> None:
        """Bring real servos slowly to rest, unless they are stopped. `run` must go on, so that a `stop` is heard."""
        if self._servo.config.driver == "dynamixel" and self._servo.trajectory.course is not None:
            self._parking, glide = True, parking(self._servo, self.clock())
            self.listeners.append(glide.hear)
            while not glide.is_over(self.clock()):  # noqa: ASYNC110
                await trio.sleep(PERIOD_S)

    def post(self, message: object) -> None:
        """Hand a message to all who hear it. Only the trio thread may call this."""
        if self._parking and isinstance(message, Request) and not isinstance(message.command, Stop):
            message = Reply(message.envelope, "the daemon is ending, and takes no command but stop")
        refused = not all([inbox.put(message) for inbox in self._routes.get(type(message), ())])  # noqa: C419
        match message:
            case Trajectory() if not self._parking:
                self._servo.trajectory = HALT if self._standing.stopped else message
            case BaseHistory():
                self._servo.base = message
            case Request(command=Stop()):
                news, self._standing.stopped, self._servo.trajectory = not self._standing.stopped, True, HALT
                if news:
                    self._halting.ring()
                if refused:
                    self.post(Reply(message.envelope))
            case Request() if refused:
                self.post(Reply(message.envelope, "too many commands at once: this one was not carried out"))
            case Request(command=Resume()):
                self._standing.stopped = False
        while self._untold:
            self._tell(self._untold.popleft())
        self._tell(message)

    def post_from_thread(self, message: object) -> None:
        self._unposted.append(message)
        if not (self._called or getattr(message, "can_wait", False)):
            self._called = True
            with suppress(trio.RunFinishedError):
                self._token.run_sync_soon(self._collect)

    def _collect(self) -> None:
        self._called = False
        while self._unposted and not self._ending.is_set():
            self.post(self._unposted.popleft())

    def _tell(self, message: object) -> None:
        now = self.clock()
        self._standing.hear(message)
        self._monitor.hear(message, now)
        self.metrics.hear(message, now)
        for listener in self.listeners:
            try:
                listener(message)
            except Exception as error:
                if not isinstance(message, Mishap):  # or it would fail for ever on the news of its failure
                    self._failed("a listener", error)

    def _failed(self, part: str, error: Exception) -> None:
        if self.strict:
            raise error
        self.post_from_thread(mishap_of(part, error))

    async def _serve(self, actor: Supervised) -> None:
        name = actor.stage.name

        def work(messages: list[object], post: Listener) -> None:
            for message in messages:
                for said in actor.step(message, self.clock()):
                    post(said)

        def drain(ring: Ring) -> None:
            while messages := ring.take():
                began_t = self._busy_since[name] = self.clock()
                work(messages, self.post_from_thread)
                if Effort in actor.stage.hears:
                    self._governor.busy_s += self.clock() - began_t
                self._busy_since[name] = None

        if actor.stage.threaded:
            await self._in_thread(partial(drain, self._rings[name]))
        else:
            while True:
                work(await self._inboxes[name].take(), self.post)

    async def _keep_up(self, name: str, task: Callable[[], Awaitable[object]]) -> None:
        while True:
            try:
                await task()
                return
            except Exception as error:
                self._failed(name, error)
            await trio.sleep(CYCLE_S)

    async def _schedule(self) -> None:
        told, due_t = None, 0.0
        while True:
            self._collect()
            self.post(Tick(self.clock()))
            if effort := self._governor.review(self.clock()):
                self.post(effort)
            health = self.health()
            if health.t >= due_t or (health.faults, health.stopped) != told:
                told, due_t = (health.faults, health.stopped), health.t + HEALTH_PERIOD_S - CYCLE_S / 2
                self.post(health)
            now = self.clock()
            await trio.sleep(next_tick(now, CYCLE_S) - now)

    async def _sense(self, name: str, sensor: Callable[[Clock], Iterator[Frame | Audio]]) -> None:
        try:
            await self._in_thread(partial(self._read, name, sensor))
        except AttentiondError:
            await self.park()
            raise

    def _read(self, name: str, sensor: Callable[[Clock], Iterator[Frame | Audio]]) -> None:
        while not self._ending.is_set():
            try:
                for reading in sensor(self.clock):
                    if self._ending.is_set():
                        break
                    self._hand_over(reading)
                return
            except AttentiondError:
                raise
            except Exception as error:
                self._failed(name, error)
                self._ending.wait(RESTART_S)

    def _turn_servos(self) -> None:
        t = 0.0
        while not self._ending.is_set():
            self._busy_since["servo"] = t
            try:
                for said in self._servo.turn(t):
                    self._hand_over(said)
                    if isinstance(said, Gaze):
                        self.publish_gaze(said)
            except Exception as error:
                self._failed("the servo loop", error)
            due_t, done_t = next_tick(t, PERIOD_S), self.clock()
            self._halting.wait(max(due_t - done_t, 0.0))
            t = self.clock()
            self.metrics.ticked(max(t - due_t, 0.0))
            # Waiting for a silent servo makes a tick late too, but says nothing of the processor.
            if (overslept_s := t - max(due_t, done_t)) > PERIOD_S:
                self._governor.stalled_s += overslept_s

    def _hand_over(self, reading: object) -> None:
        """From a device's thread, straight to the rings and the feedback edges. Neither wakes the trio thread."""
        self._untold.append(reading)
        for inbox in self._routes.get(type(reading), ()):
            inbox.put(reading)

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
