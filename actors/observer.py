"""The actors of `analyze --observer`: perception and memory as they are in a robot, but for nobody's sake."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

from actors.memory import Memory
from actors.perception import Perception
from actors.wiring import WIRING, Actor
from attentiond.config import Config
from attentiond.conversation.talk import Conversation
from attentiond.messages.memories import Person
from attentiond.messages.percepts import Percept, ProtoObject
from attentiond.observing.evenly import EvenBodyPlan, EvenFaceTracker
from attentiond.observing.inventory import Inventory, is_worn_by
from attentiond.observing.reader import ObservedReader
from attentiond.observing.targets import Targets
from attentiond.regions import Region


class EvenPerception(Perception):
    def __init__(self, config: Config) -> None:
        super().__init__(config)
        self._faces, self._body_plan = EvenFaceTracker(config.models.store), EvenBodyPlan()


class ObserversMemory(Memory):
    def __init__(self, config: Config) -> None:
        super().__init__(config, Inventory, partial(ObservedReader, Targets()))
        self._talk = Conversation(config, robot=False)

    def _take_in(
        self, percept: Percept, patches: Sequence[ProtoObject], people: Sequence[Person], regions: tuple[Region, ...]
    ) -> None:
        patches = [patch for patch in patches if not any(is_worn_by(person, patch) for person in people)]
        super()._take_in(percept, patches, [replace(person, clothes=None) for person in people], regions)


_ACTORS: dict[str, Callable[[Config], Actor]] = {"perception": EvenPerception, "memory": ObserversMemory}
_ROBOTS_OWN = ("top-down", "reorienting", "motor")

OBSERVER_WIRING = tuple(
    replace(stage, actor=_ACTORS.get(stage.name, stage.actor)) for stage in WIRING if stage.name not in _ROBOTS_OWN
)
