"""The top-down controller (Lanillos 2015, section IV-B): commands and goals in; attentional set and behaviour out."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from attentiond import commands
from attentiond.config import Config, Weights
from attentiond.errors import AttentiondError
from attentiond.geometry import Direction
from attentiond.interaction.naming import resolve
from attentiond.interaction.search import ColorSearch, search_weights
from attentiond.messages.control import Reply, Request, Tick
from attentiond.messages.intentions import ORIENTING_S, AttentionalSet, Focus, GazeBehaviour, SearchNews, Surprise
from attentiond.messages.memories import WorkingMemory
from attentiond.messages.movements import Fixation


@dataclass(frozen=True, slots=True)
class _Hold:
    focus: Focus
    until: float


@dataclass(frozen=True, slots=True)
class _Search:
    command: commands.Search
    search: ColorSearch
    until: float
    focus: Focus | None = None


class TopDown:
    def __init__(self, config: Config) -> None:
        self._config = config
        self._weights, self._valences = config.weights, config.valences
        self._memory: WorkingMemory | None = None
        self._gaze = Direction(0.0, 0.0)
        self._task: _Hold | _Search | None = None
        self._stopped = False
        self._orienting_until = 0.0
        self._said_set = self._weights, self._valences
        self._said_behaviour = GazeBehaviour()

    def step(self, message: object, now: float) -> Iterator[object]:
        match message:
            case WorkingMemory():
                self._memory = message
                yield from self._search(message, now)
            case Fixation():
                self._gaze = message.focus.direction
            case Surprise():
                self._orienting_until = now + ORIENTING_S
            case Request():
                try:
                    yield from self._obey(message.command, now)
                    yield Reply(message.envelope)
                except AttentiondError as error:
                    yield Reply(message.envelope, str(error))
            case Tick() if self._task is not None and now >= self._task.until:
                yield from self._end_task(now, timed_out=True)
        yield from self._changes(now)

    def _obey(self, command: commands.Command, now: float) -> Iterator[object]:
        if self._stopped and isinstance(command, commands.LookAt | commands.Search):
            raise AttentiondError("the head is stopped: send resume first")
        match command:
            case commands.LookAt():
                focus = resolve(command, self._memory, self._config.regions, self._gaze)
                yield from self._end_task(now)
                self._task = _Hold(focus, now + command.hold_s)
            case commands.Search():
                yield from self._end_task(now)
                self._task = _Search(command, ColorSearch(command.color, self._config), now + command.timeout_s)
                yield SearchNews(now, command.color, "started")
            case commands.Release():
                yield from self._end_task(now)
            case commands.SetWeights():
                weights = command.model_dump(exclude_unset=True)
                self._valences = self._valences.model_copy(update=weights.pop("valences", {}))
                self._weights = self._weights.model_copy(update=weights)
            case commands.Stop():
                self._stopped = True
                yield from self._end_task(now)
            case commands.Resume():
                self._stopped = False

    def _end_task(self, now: float, timed_out: bool = False) -> Iterator[object]:
        task, self._task = self._task, None
        if isinstance(task, _Search):
            yield SearchNews(now, task.command.color, "not_found" if timed_out else "cancelled")

    def _search(self, memory: WorkingMemory, now: float) -> Iterator[object]:
        task = self._task
        if isinstance(task, _Search) and now >= self._orienting_until:
            focus = task.search.step(memory, self._gaze)
            if focus and task.search.found:
                self._task = _Hold(focus, now + task.command.hold_s)
                yield SearchNews(now, task.command.color, "found", focus.target)
            else:
                self._task = replace(task, focus=focus)

    def _attentional_weights(self, now: float) -> Weights:
        """A surprise resets the attentional set, so that the task's bias does not blind the robot to its cause."""
        if isinstance(self._task, _Search) and now >= self._orienting_until:
            return search_weights(self._task.command.color)
        return self._weights

    def _changes(self, now: float) -> Iterator[object]:
        wanted = self._attentional_weights(now), self._valences
        if wanted != self._said_set:
            self._said_set = wanted
            yield AttentionalSet.of(*wanted)
        behaviour = GazeBehaviour(self._task.focus if self._task else None, self._stopped)
        if behaviour != self._said_behaviour:
            self._said_behaviour = behaviour
            yield behaviour
