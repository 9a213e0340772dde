"""Runs one actor, and puts a new one in its place when it raises."""

import math
from collections.abc import Callable, Iterator

from actors.standing import Standing
from actors.wiring import Actor, Stage
from attentiond.config import Config
from attentiond.messages.control import Mishap, Reply, Request, Restarted

RESTART_S = 0.5
"""The least time between two restarts, so that a part which always fails does not take the processor."""


def mishap_of(part: str, error: Exception) -> Mishap:
    """The error's text is left to the log: it may hold anything, and differ every time."""
    return Mishap(part, f"{part} failed with {type(error).__name__}, and was started again", error)


class Supervised:
    """An actor that never raises. It is used from one thread, like the one inside it."""

    def __init__(
        self, stage: Stage, config: Config, standing: Standing, failed: Callable[[str, Exception], None]
    ) -> None:
        self.stage = stage
        self._config, self._standing, self._failed = config, standing, failed
        self._actor: Actor | None = stage.actor(config)
        self._restarted_t = -math.inf

    def step(self, message: object, now: float) -> Iterator[object]:
        answered = False
        try:
            if self._actor is None and now - self._restarted_t >= RESTART_S:
                yield from self._restart(now)
            if self._actor is not None:
                for said in self._actor.step(message, now):
                    if isinstance(message, Request) and isinstance(said, Reply):
                        answered = True
                        if not said.error:
                            self._standing.obeyed(message.command)
                    yield said
                return
        except Exception as error:
            self._actor = None
            self._failed(self.stage.name, error)
        yield from self._standing.in_place_of(self.stage, None if answered else message, now)

    def _restart(self, now: float) -> Iterator[object]:
        self._restarted_t = now
        self._actor = self.stage.actor(self._config)
        for message in (Restarted(now), *self._standing.briefing(self.stage)):
            yield from (said for said in self._actor.step(message, now) if not isinstance(said, Reply))
