"""The actors of `analyze --observer`: perception and memory as they are in a robot, but for nobody's sake."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from actors.memory import Memory
from actors.perception import Perception
from actors.wiring import WIRING, Actor
from attentiond.config import Config
from attentiond.conversation.talk import Conversation
from attentiond.observing.evenly import EvenBodyPlan, EvenFaceTracker
from attentiond.observing.inventory import Inventory
from attentiond.observing.reader import ObservedReader
from attentiond.observing.targets import Targets


class EvenPerception(Perception):
    def __init__(self, config: Config) -> None:
        super().__init__(config)
        self._faces, self._body_plan = EvenFaceTracker(config.models.store), EvenBodyPlan()


class ObserversMemory(Memory):
    def __init__(self, config: Config) -> None:
        super().__init__(config, Inventory, partial(ObservedReader, Targets()))
        self._talk = Conversation(config, robot=False)


_ACTORS: dict[str, Callable[[Config], Actor]] = {"perception": EvenPerception, "memory": ObserversMemory}
_ROBOTS_OWN = ("top-down", "reorienting", "motor")

OBSERVER_WIRING = tuple(
    replace(stage, actor=_ACTORS.get(stage.name, stage.actor)) for stage in WIRING if stage.name not in _ROBOTS_OWN
)
