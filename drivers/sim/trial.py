"""One run of one scenario. It has no clock and no threads: the world advances to the times that it is given."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from attentiond.arrays import Image
from attentiond.devices import Head, HeadPose
from attentiond.errors import AttentiondError
from drivers.sim.camera import SimulatedCamera
from drivers.sim.rig import Rig
from drivers.sim.scenarios import scenario_named
from drivers.sim.scenarios.scenario import Result
from drivers.sim.scorer import Message, Order, Scorer
from drivers.sim.sound.microphones import SimulatedMicrophones
from drivers.sim.world import TICK_S, World


class Trial:
    """The same seed, rig and calls always give the same pictures and result."""

    def __init__(self, scenario_name: str, seed: int, rig: Rig) -> None:
        self._scenario = scenario_named(scenario_name)
        # Separate streams, so that the number of pictures taken does not change what happens.
        world_rng, camera_rng, sound_rng = np.random.default_rng(seed).spawn(3)
        self.world = World(world_rng, rig)
        """The truth. Only tests may look at it."""
        self.head: Head = _TrialHead(self)
        self._scorer = Scorer(self.world)
        self._camera = SimulatedCamera(self.world, camera_rng)
        self.microphones = SimulatedMicrophones(self.world, rig.microphones, sound_rng) if rig.microphones else None
        self._result: Result | None = None
        if self._scenario.play is None:
            raise AttentiondError(f"{scenario_name} has no room to run in")
        self._story = self._scenario.play(self.world, self._scorer)
        next(self._story)

    @property
    def finished(self) -> bool:
        return self._result is not None

    def advance(self, t: float) -> None:
        while self.world.t + TICK_S <= t + 1e-9:
            self.world.tick()
            if not self.finished:
                self._scorer.tick()
                try:
                    next(self._story)
                except StopIteration as end:
                    self._result = end.value

    def capture(self, t: float) -> Image:
        """The picture exposed at `t`. The caller adds the camera's latency."""
        self.advance(t)
        self._scorer.capture_times.append(t)
        return self._camera.capture(t)

    def observe(self, t: float, topic: str, fields: Mapping[str, Any]) -> None:
        """Show the scorer a message that the daemon published at `t`."""
        if topic in self._scenario.topics:
            self._scorer.messages.append(Message(t, topic, fields))

    def orders(self) -> Iterator[Order]:
        """The commands that the scenario has sent since the last call."""
        while self._scorer.unsent:
            yield self._scorer.unsent.popleft()

    def result(self) -> Result:
        if self._result is None:
            raise AttentiondError("the trial has no result, since it has not finished")
        return self._result


class _TrialHead(Head):
    def __init__(self, trial: Trial) -> None:
        self._trial = trial

    def read(self, t: float) -> HeadPose:
        self._trial.advance(t)
        return self._trial.world.servos.read(t)

    def write(self, goal: HeadPose) -> None:
        self._trial.world.servos.write(goal)
