"""The offline runner: delivers each message at its arrival time, as fast as it can, the same way every time."""

import heapq
from collections.abc import Sequence
from itertools import count

from actors.scheduler import CYCLE_S, next_tick
from actors.servo import Servo
from actors.wiring import WIRING, Listener, Stage
from attentiond.base import BaseHistory
from attentiond.config import Config
from attentiond.devices import Head
from attentiond.messages.control import Tick
from attentiond.messages.movements import Trajectory
from attentiond.motion.controller import PERIOD_S

_SERVO_TURN = object()


class OfflineRunner:
    """The caller owns time: it posts frames and commands, and says how far to run."""

    def __init__(
        self,
        config: Config,
        head: Head | None,
        listeners: Sequence[Listener],
        wiring: Sequence[Stage] = WIRING,
        robot: bool = True,
    ) -> None:
        """Without a `robot`, there is no servo loop and no fixation cycle."""
        self.now = 0.0
        self._actors = [(stage, stage.actor(config)) for stage in wiring]
        self._servo = Servo(config.head, head)
        self._listeners = listeners
        self._pending: list[tuple[float, int, object]] = []
        self._order = count()
        if robot:
            self.post(_SERVO_TURN, 0.0)
            self.post(Tick(0.0), 0.0)

    def post(self, message: object, arrival_t: float) -> None:
        heapq.heappush(self._pending, (max(arrival_t, self.now), next(self._order), message))

    def run_until(self, t: float) -> None:
        while self._pending and self._pending[0][0] <= t:
            self.now, _, message = heapq.heappop(self._pending)
            if message is _SERVO_TURN:
                self.post(_SERVO_TURN, next_tick(self.now, PERIOD_S))
                for said in self._servo.turn(self.now):
                    self._deliver(said)
            else:
                self._deliver(message)
        self.now = max(self.now, t)

    def _deliver(self, message: object) -> None:
        if isinstance(message, Tick):
            t = next_tick(self.now, CYCLE_S)
            self.post(Tick(t), t)
        elif isinstance(message, Trajectory):
            self._servo.trajectory = message
        elif isinstance(message, BaseHistory):
            self._servo.base = message
        for listener in self._listeners:
            listener(message)
        for stage, actor in self._actors:
            if type(message) in stage.hears:
                for steps, said in enumerate(actor.step(message, self.now), start=1):
                    self.post(said, self.now + steps * stage.cost_s)
