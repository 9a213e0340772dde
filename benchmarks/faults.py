"""Each fault of the camera, the microphone, an actor, the clock and a client, 20 times, in one live daemon."""

import os
import tempfile
import time
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple
from unittest.mock import patch

import numpy as np

from attentiond.config import Config
from attentiond.errors import AttentiondError
from attentiond.geometry import Direction
from benchmarks.clients import flooding, subscribing, vanishing
from benchmarks.daemon import Daemon
from benchmarks.fakes import FakeCamera, FakeMicrophone
from drivers.sim.rig import Rig
from drivers.sim.trial import Trial

INJECTIONS = 20
LASTS_S = (0.3, 2.5)
"""At random, so that the device comes back at every point of the driver's round of retries."""
GIVE_UP_S = 10.0
QUIET_POLLS = 20
"""Over half a second, in which a part that still failed would be restarted and fail again."""
RATE_HZ, FPS = 16_000, 15
HURRY = 4
"""The film is a second long. At its true pace the face stirs so little that it may be taken for a poster."""
PARTS = ("perception", "hearing", "memory", "top-down", "reorienting", "motor", "a listener", "the servo loop")

Message = dict[str, Any]


class Fault(NamedTuple):
    during: Callable[[], AbstractContextManager[object]]
    words: str
    """Part of what `health` must say. A client that has gone is no fault of the robot's, and has none."""


class Bench:
    """A daemon on the fake camera and microphone, and all that it has published."""

    def __init__(self, stack: ExitStack, absent: bool = False) -> None:
        trial, state = Trial("free-view", 0, Rig(mount="base")), "unplugged" if absent else None
        pictures = [trial.capture(HURRY * shot / FPS) for shot in range(FPS)]
        hiss = 0.001 * np.random.default_rng(0).standard_normal((1, RATE_HZ))
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        self.camera = stack.enter_context(FakeCamera(lambda number: pictures[number % FPS], FPS, state))
        self.microphone = stack.enter_context(FakeMicrophone(folder, hiss, RATE_HZ, state))
        sound = "--set", "microphone.source=fakemic", "--set", f"microphone.rate_hz={RATE_HZ}"
        with patch.dict(os.environ, self.microphone.environment):
            daemon = Daemon("--wait", "--camera", self.camera.url, *sound, program="benchmarks.saboteur")
        self.daemon = stack.enter_context(daemon)
        self._subscription = daemon.client.subscribe("fixation", "gaze", "people")
        self.heard: dict[str, list[Message]] = {"fixation": [], "gaze": [], "people": []}

    def status(self) -> Message:
        while message := self._subscription.receive(0):
            self.heard[message["topic"]].append(message)
        return self.daemon.client.send("status")

    def says(self, words: str) -> bool:
        return any(words in fault for fault in self.status()["faults"])

    def wait(self, condition: Callable[[], bool], limit_s: float = GIVE_UP_S) -> float | None:
        """How long it took."""
        began = time.monotonic()
        while not condition():
            if time.monotonic() - began > limit_s:
                return None
            time.sleep(0.03)
        return time.monotonic() - began

    def recovers(self, limit_s: float = GIVE_UP_S) -> float | None:
        """How long it takes until no device is at fault, no part fails any more, and everything is said afresh."""
        since_t, failures = self.status()["t"], deque([-1], maxlen=QUIET_POLLS)

        def recovered() -> bool:
            status = self.status()
            failures.append(status["restarts"])
            fresh = all(messages and messages[-1]["t"] > since_t for messages in self.heard.values())
            return (
                fresh
                and failures[0] == failures[-1]
                and any(person["box"] for person in self.heard["people"][-1]["people"])
                and "failed" not in self.heard["fixation"][-1]["reason"]
                and not any("camera" in fault or "microphone" in fault for fault in status["faults"])
                and self._obeys()
            )

        return self.wait(recovered, limit_s)

    def faults(self) -> dict[str, Fault]:
        table = {
            f"{name}_{kind}": Fault(partial(_failing, device, kind), name)
            for name, device in (("camera", self.camera), ("microphone", self.microphone))
            for kind in device.FAULTS
        }
        for part in PARTS:
            table[f"{part} raises".replace(" ", "_")] = Fault(partial(self.sabotage, raises=part), f"{part} failed")
        return table | {
            "clock_ahead": Fault(partial(self.sabotage, clock_s=3600), "wall clock"),
            "clock_behind": Fault(partial(self.sabotage, clock_s=-3600), "wall clock"),
            "client_floods": Fault(partial(flooding, self.daemon), "floods"),
            "client_is_slow": Fault(partial(subscribing, self.daemon, deaf=1), "subscriber"),
            "client_vanishes": Fault(partial(vanishing, self.daemon), ""),
        }

    @contextmanager
    def sabotage(self, **trouble: object) -> Iterator[None]:
        self.daemon.client.send("sabotage", **trouble)
        yield
        self.daemon.client.send("sabotage")

    def inject(self, fault: Fault, lasts_s: float) -> tuple[bool, float | None]:
        """Whether `health` told of it, and the time from its end to recovery. It lasts at least until it is told."""
        with fault.during():
            until = time.monotonic() + lasts_s
            told = not fault.words or self.wait(partial(self.says, fault.words), 3 * GIVE_UP_S) is not None
            self.wait(lambda: bool(self.status()) and time.monotonic() > until)
        return told, self.recovers()

    def _obeys(self) -> bool:
        with suppress(AttentiondError):
            return bool(self.daemon.client.send("release"))
        return False


@contextmanager
def _failing(device: FakeCamera | FakeMicrophone, fault: str) -> Iterator[None]:
    device.fault = fault
    yield
    device.fault = None


def measure(data: Path) -> dict[str, Any]:
    """A crash ends the benchmark. A passing fault is shown for 10 s, so `told` may be of the injection before."""
    figures: dict[str, Any] = {}
    random, head = np.random.default_rng(0), Config().head
    with ExitStack() as stack:
        bench = Bench(stack)
        bench.recovers()
        for name, fault in bench.faults().items():
            told, took_s = zip(*(bench.inject(fault, random.uniform(*LASTS_S)) for _ in range(INJECTIONS)), strict=True)
            recovered_s = [each for each in took_s if each is not None]
            figures[name] = {"told": sum(told), "recovered": len(recovered_s), "max_s": max(recovered_s, default=None)}
        goals = (Direction(gaze["pan_goal_deg"], gaze["tilt_goal_deg"]) for gaze in bench.heard["gaze"])
        figures["goals_past_a_limit"] = sum(not head.reaches(goal) for goal in goals)
        figures |= {key: bench.status()[key] for key in ("deadlines_missed", "max_decision_gap_s")}
    return figures
