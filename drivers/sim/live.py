"""A trial in real time, in a child process, so that it costs the daemon no more than hardware would."""

import contextlib
import math
import os
import pickle
import queue
import subprocess
import sys
import threading
import time
from collections import deque
from collections.abc import Callable, Iterator, Mapping
from functools import partial
from typing import IO, Any

from attentiond.devices import Audio, Camera, Clock, Frame, Head, HeadPose
from attentiond.errors import AttentiondError
from drivers.sim.link import Finished, Ready, Start, send
from drivers.sim.rig import Rig
from drivers.sim.scenarios import demo, scenario_named
from drivers.sim.scenarios.scenario import Result
from drivers.sim.scorer import Message, Order
from drivers.sim.servos import Servos

ONE_THREAD = dict.fromkeys(
    ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"), "1"
)
MAX_UNSENT = 16384
"""Minutes of goals and messages. If the child is stalled for longer, the oldest are lost."""
EXIT_WAIT_S = 0.3


class LiveRoom:
    """Only two threads of its own touch the pipes, so no caller ever waits for the child."""

    def __init__(self, scenario_name: str, seed: int, rig: Rig) -> None:
        self._topics = scenario_named(scenario_name).topics
        self._latency_s = rig.latency_s
        self.camera: Camera = self
        self.head: Head = _TwinHead(rig, self._post)
        self.microphone = _RelayedMicrophone(rig.microphones.latency_s) if rig.microphones else None

        self.orders: deque[Order] = deque()
        """The scenario's commands, for the caller to take."""
        self._unsent: deque[object] = deque(maxlen=MAX_UNSENT)
        self._posted = threading.Event()
        self._changed = threading.Condition()
        self._in_transit: deque[Frame] = deque(maxlen=math.ceil(rig.latency_s * rig.fps) + 2)
        self._ready = self._closed = False
        self._outcome: Finished | AttentiondError | None = None

        self.process = subprocess.Popen(
            [sys.executable, "-P", "-m", "drivers.sim.child"],  # -P keeps the working directory off the import path
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=os.environ | ONE_THREAD,
            start_new_session=True,  # out of reach of the terminal's Ctrl-C, even while it imports
        )
        writer_args = self.process.stdin, (scenario_name, seed, rig)
        threading.Thread(target=self._write, args=writer_args, name="sim-writer", daemon=True).start()
        threading.Thread(target=self._read, args=(self.process.stdout,), name="sim-reader", daemon=True).start()

    def wait_ready(self) -> None:
        """Block until the child can render, or the room is closed."""
        with self._changed:
            self._changed.wait_for(lambda: self._ready or self._ended())
        self._raise_failure()

    def frames(self, clock: Clock) -> Iterator[Frame]:
        """Start the trial, and yield its pictures until it finishes."""
        self._post(Start(time.monotonic() - clock()))
        while frame := self._next_arrival(clock):
            yield Frame(clock() - self._latency_s, frame.image)
        self._raise_failure()

    def observe(self, t: float, topic: str, fields: Mapping[str, Any]) -> None:
        """Show the scorer a message that the daemon published at `t`."""
        if topic in self._topics:
            self._post(Message(t, topic, dict(fields)))

    @property
    def cues(self) -> dict[str, Callable[[], None]]:
        """What a viewer can make happen, by name. Any thread may call them."""
        names = demo.cues(self.microphone is not None) if demo.CUE in self._topics else ()
        return {name: partial(self.observe, 0.0, demo.CUE, {"name": name}) for name in names}

    def result(self) -> Result:
        self._raise_failure()
        if not isinstance(self._outcome, Finished):
            raise AttentiondError("the trial has no result, since it has not finished")
        return self._outcome.result

    def close(self) -> None:
        with self._changed:
            self._closed = True
            self._changed.notify_all()
        self._posted.set()
        self.process.kill()  # it holds nothing worth saving, and this ends a stopped process too
        with contextlib.suppress(subprocess.TimeoutExpired):
            self.process.wait(EXIT_WAIT_S)

    def _ended(self) -> bool:
        return self._closed or self._outcome is not None

    def _raise_failure(self) -> None:
        if isinstance(self._outcome, AttentiondError):
            raise self._outcome

    def _next_arrival(self, clock: Clock) -> Frame | None:
        """The newest frame whose latency has passed, as soon as there is one. None at the end."""
        with self._changed:
            while not self._ended():
                arrived = None
                while self._in_transit and self._in_transit[0].t + self._latency_s <= clock():
                    arrived = self._in_transit.popleft()
                if arrived:
                    return arrived
                self._changed.wait(self._in_transit[0].t + self._latency_s - clock() if self._in_transit else None)
        return None

    def _post(self, message: object) -> None:
        self._unsent.append(message)
        self._posted.set()

    def _write(self, pipe: IO[bytes], arguments: object) -> None:
        with contextlib.suppress(OSError), pipe:  # the reader reports a child that has died
            send(pipe, arguments)
            while not self._closed:
                self._posted.wait()
                self._posted.clear()
                while self._unsent:
                    send(pipe, self._unsent.popleft())

    def _read(self, pipe: IO[bytes]) -> None:
        with pipe:
            while not self._ended():
                try:
                    message = pickle.load(pipe)
                except (EOFError, pickle.UnpicklingError):
                    message = AttentiondError(f"the simulated room's process died with status {self.process.wait()}")
                if isinstance(message, Audio) and self.microphone:
                    self.microphone.in_transit.put(message)
                    continue
                with self._changed:
                    if isinstance(message, Frame):
                        self._in_transit.append(message)
                    elif isinstance(message, Order):
                        self.orders.append(message)
                    elif isinstance(message, Ready):
                        self._ready = True
                    elif not self._closed:
                        self._outcome = message
                    self._changed.notify_all()


class _RelayedMicrophone:
    """Holds each of the child's blocks back until its last sample and its latency have passed."""

    def __init__(self, latency_s: float) -> None:
        self.in_transit: queue.SimpleQueue[Audio | None] = queue.SimpleQueue()
        self._latency_s = latency_s

    def blocks(self, clock: Clock) -> Iterator[Audio]:
        while audio := self.in_transit.get():
            time.sleep(max(audio.end_t + self._latency_s - clock(), 0.0))
            yield audio

    def close(self) -> None:
        self.in_transit.put(None)


class _TwinHead(Head):
    """Answers from a twin of the child's servos, which gets the same goals and so moves in the same way."""

    def __init__(self, rig: Rig, post: Callable[[object], None]) -> None:
        self._servos = Servos(rig)
        self._post = post

    def read(self, t: float) -> HeadPose:
        return self._servos.read(t)

    def write(self, goal: HeadPose) -> None:
        self._servos.write(goal)
        self._post(goal)
