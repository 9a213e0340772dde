"""The top-down controller (Lanillos 2015, section IV-B): commands and goals in; attentional set and behaviour out."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from attentiond import commands
from attentiond.base import BaseHistory
from attentiond.color import Color
from attentiond.config import Config
from attentiond.errors import AttentiondError
from attentiond.geometry import Direction
from attentiond.interaction import naming
from attentiond.interaction.directing import Directing
from attentiond.interaction.goals import ONE_COLOR, Goal, attentional_set, situation_of
from attentiond.interaction.manners import Manners
from attentiond.interaction.search import ColorSearch
from attentiond.messages.control import Reply, Request, Tick
from attentiond.messages.intentions import ORIENTING_S, GazeBehaviour, JointAttention, SearchNews, Surprise
from attentiond.messages.memories import BLIND_AFTER_S, Person, WorkingMemory
from attentiond.messages.movements import Gaze
from attentiond.messages.sounds import OwnVoice


@dataclass(slots=True)
class _Task:
    """What a client has asked for. It outranks the robot's own goals, and always expires."""

    goal: Goal
    until: float
    search: tuple[commands.Search, ColorSearch] | None = None
    directing: Directing | None = None


class TopDown:
    def __init__(self, config: Config) -> None:
        self._config = config
        self._weights, self._valences = config.weights, config.valences
        self._manners, self._names = Manners(config), naming.Names(config.regions)
        self._memory: WorkingMemory | None = None
        self._gaze: Gaze | None = None
        self._base = BaseHistory()
        self._task: _Task | None = None
        self._own_goal = Goal()
        self._stopped = False
        self._heard_t = self._orienting_until = 0.0
        self._said_wish: object = None
        self._said_behaviour = GazeBehaviour()
        self._said_exchange: JointAttention | None = None

    def step(self, message: object, now: float) -> Iterator[object]:
        match message:
            case Gaze():
                self._gaze = message
                return
            case BaseHistory():
                self._base = message
                return
            case WorkingMemory():
                self._memory, self._heard_t = message, now
                yield from self._pursue(message, now)
            case Surprise():
                self._orienting_until = now + ORIENTING_S
            case Request():
                try:
                    yield from self._obey(message.command, now)
                    yield Reply(message.envelope)
                except AttentiondError as error:
                    yield Reply(message.envelope, str(error))
            case Tick():
                if self._task is not None and now >= self._task.until:
                    yield from self._end_task(now, timed_out=True)
                if now - self._heard_t > BLIND_AFTER_S:
                    self._break_off()
        yield from self._changes(now)

    def _pursue(self, memory: WorkingMemory, now: float) -> Iterator[object]:
        task, gaze = self._task, self._gaze
        if gaze is None or self._stopped:
            return
        if task is None:
            if self._weights.faces or self._manners.mode != "glance_and_return":
                self._own_goal = self._manners.step(memory, gaze)
                while self._manners.exchange.news:
                    yield self._manners.exchange.news.popleft()
            else:
                self._break_off()
        elif (directing := task.directing) is not None:
            yield from directing.step(memory, gaze, now, task.until)
            task.goal = directing.goal
            if directing.ends_t is not None:
                task.until, task.directing = directing.ends_t, None
        elif task.search is not None and now >= self._orienting_until:
            command, search = task.search
            task.goal = Goal.for_color(search.step(memory, gaze), search.wanted)
            if search.found:
                task.until, task.search = now + command.hold_s, None
                yield SearchNews(now, command.color, "found", search.found.id)

    def _obey(self, command: commands.Command, now: float) -> Iterator[object]:
        if self._stopped and isinstance(command, commands.LookAt | commands.Search):
            raise AttentiondError("the head is stopped: send resume first")
        if self._manners.mode == "sleep" and isinstance(command, commands.DirectAttention | commands.Search):
            raise AttentiondError("the robot is asleep, and sees nothing: send set_mode first")
        sight = self._gaze.line_of_sight if self._gaze else Direction(0.0, 0.0)
        match command:
            case commands.DirectAttention():
                focus = self._names.resolve(command, self._memory, sight, self._base.at(now))
                directing = Directing(command, focus, self._memory, self._gaze, self._manners.partner, self._config)
                yield from self._start(_Task(directing.goal, now + command.timeout_s, directing=directing), now)
                yield directing.news(now, "started")
            case commands.LookAt():
                focus = self._names.resolve(command, self._memory, sight, self._base.at(now))
                yield from self._start(_Task(Goal(focus), now + command.hold_s), now)
            case commands.Search():
                search = ColorSearch(Color.parse(command.color), self._config)
                yield from self._start(
                    _Task(Goal.for_color(None, search.wanted), now + command.timeout_s, (command, search)), now
                )
                yield SearchNews(now, command.color, "started")
            case commands.Release():
                yield from self._end_task(now)
            case commands.SetWeights():
                weights = command.model_dump(exclude_unset=True)
                self._valences = self._valences.model_copy(update=weights.pop("valences", {}))
                self._weights = self._weights.model_copy(update=weights)
            case commands.SetMode():
                if command.id is not None and not isinstance(naming.known(self._memory, command.id), Person):
                    raise AttentiondError(f"{command.id} is an object's id, and only a person can be followed")
                self._manners.set_mode(command.mode, command.id)
                yield from self._start(None, now)
            case commands.SetLabel():
                yield self._names.label(command, self._memory)
            case commands.RobotSpeaking():
                yield OwnVoice(command.happened_t(now) + (command.hold_s if command.speaking else 0.0))
            case commands.Reward():
                yield self._manners.exchange.pupil.reward(command.size, command.attempt, now)
            case commands.Stop():
                self._stopped = True
                yield from self._start(None, now)
            case commands.Resume():
                self._stopped = False

    def _start(self, task: _Task | None, now: float) -> Iterator[object]:
        yield from self._end_task(now)
        self._task = task
        self._break_off()

    def _break_off(self) -> None:
        self._manners.break_off()
        self._own_goal = Goal()

    def _end_task(self, now: float, timed_out: bool = False) -> Iterator[object]:
        task, self._task = self._task, None
        if task is not None and task.search is not None:
            yield SearchNews(now, task.search[0].color, "not_found" if timed_out else "cancelled")
        if task is not None and task.directing is not None:
            yield task.directing.news(now, "timed_out" if timed_out else "cancelled")

    def _changes(self, now: float) -> Iterator[object]:
        manners, faculties, situation = self._manners, self._config.faculties, situation_of(self._memory)
        goal = self._task.goal if self._task else manners.resting or self._own_goal
        behaviour = GazeBehaviour(goal.focus, self._stopped, faculties.informed_search or goal.weights is not ONE_COLOR)
        if now < self._orienting_until or not faculties.top_down_weights:
            # A surprise resets the attentional set, so that the goal's bias does not blind the robot to its cause.
            goal = Goal(absorption=goal.absorption)
        partner = self._task.directing.person if self._task and self._task.directing else manners.partner
        wish = replace(goal, focus=None), situation, self._weights, self._valences, partner, manners.mode
        if wish != self._said_wish:
            self._said_wish = wish
            chosen = attentional_set(goal, situation, self._weights, self._valences)
            yield replace(chosen, partner=partner, asleep=manners.mode == "sleep")
        if not behaviour.is_like(self._said_behaviour):
            self._said_behaviour = behaviour
            yield behaviour
        exchange, machine = manners.exchange, manners.exchange.machine
        partner_state = machine.partner.state if exchange.partner else None
        news = JointAttention(
            0.0,
            machine.state,
            exchange.own.goal,
            manners.partner,
            partner_state,
            exchange.own.focus,
            exchange.cue,
            situation,
            manners.mode,
        )
        if news != self._said_exchange:
            self._said_exchange = news
            yield replace(news, t=now)
