"""What must outlive an actor that raises: the clients' standing orders, and what the others have told it."""

from collections.abc import Iterator
from dataclasses import replace

from actors.wiring import Edge, Stage
from attentiond.commands import Command, Resume, SetMode, SetWeights, Stop
from attentiond.geometry import Direction
from attentiond.messages.control import Reply, Request, Tick
from attentiond.messages.conversation import Turn, Utterance
from attentiond.messages.intentions import Focus, GazeBehaviour, Kind
from attentiond.messages.memories import Presence, WorkingMemory
from attentiond.messages.movements import Fixation, Gaze, Mode, Trajectory
from attentiond.messages.sounds import OwnVoice

HALT = Trajectory(0, None)


class Standing:
    """The trio thread tells it everything. Any thread may ask."""

    def __init__(self) -> None:
        self.stopped = False
        """Set by the runner the moment that a `stop` arrives, so that it depends on no actor."""
        self._newest: dict[type, object] = {}
        self._mode: SetMode | None = None
        self._weights: dict[str, object] = {}
        self._valences: dict[str, float] = {}

    def hear(self, message: object) -> None:
        self._newest[type(message)] = message

    @property
    def mid_utterance(self) -> bool:
        return isinstance(said := self._newest.get(Utterance), Utterance) and not said.final

    def obeyed(self, command: Command) -> None:
        match command:
            case SetMode():
                self._mode = command
            case SetWeights():
                weights = command.model_dump(exclude_unset=True)
                self._valences |= weights.pop("valences", {})
                self._weights |= weights

    def briefing(self, stage: Stage) -> list[object]:
        """What a new actor hears first: the newest of all that is said only when it changes, and the orders."""
        kinds = [
            kind for kind, edge in stage.hears.items() if edge is Edge.FEEDBACK or kind in (GazeBehaviour, OwnVoice)
        ]
        news = [self._newest[kind] for kind in kinds if kind in self._newest]
        if Request not in stage.hears:
            return news
        weights = SetWeights.model_validate({**self._weights, "valences": self._valences})
        orders = Stop() if self.stopped else None, self._mode, weights
        return [*news, *(Request((), order) for order in orders if order)]

    def in_place_of(self, stage: Stage, message: object, now: float) -> Iterator[object]:
        """What is said for an actor that is out of action, so that nobody waits on it or acts on its last word."""
        if isinstance(message, Request):
            done = isinstance(message.command, Stop | Resume)  # by the runner
            yield Reply(message.envelope, None if done else f"{stage.name} has failed: see health, and try again")
        gaze, memory, behaviour = (self._newest.get(kind) for kind in (Gaze, WorkingMemory, GazeBehaviour))
        match stage.name:
            case "top-down" if behaviour != (neutral := GazeBehaviour(stopped=self.stopped)):
                yield neutral
            case "memory":
                if isinstance(said := self._newest.get(Utterance), Utterance) and not said.final:
                    yield replace(said, t=now, final=True)
                if isinstance(turn := self._newest.get(Turn), Turn) and turn.state != "open":
                    yield Turn(now, "open", False, "memory has failed")
                if isinstance(memory, WorkingMemory) and memory.people:
                    yield from (Presence(now, person.id, "left") for person in memory.people)
                    yield replace(memory, people=(), turn=None)
            case "motor":
                yield HALT
                if isinstance(message, Tick):
                    sight = gaze.line_of_sight if isinstance(gaze, Gaze) else Direction(0.0, 0.0)
                    yield Fixation(now, Focus(Kind.PLACE, sight, None, "the motor actor has failed"), Mode.HOLD)
