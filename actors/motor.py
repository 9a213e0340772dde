"""The action module (Lanillos 2015, section IV-D): decides the focus of attention, and what the head follows."""

from collections.abc import Iterator
from dataclasses import replace

from attentiond.base import BaseHistory
from attentiond.config import Config
from attentiond.course import Course
from attentiond.geometry import Direction
from attentiond.messages.control import Tick
from attentiond.messages.intentions import Focus, GazeBehaviour, Kind, Surprise
from attentiond.messages.memories import BLIND_AFTER_S, WorkingMemory
from attentiond.messages.movements import Fixation, Gaze, Mode, Trajectory
from attentiond.messages.rhythms import Synchrony
from attentiond.messages.sounds import Sounds
from attentiond.motion.controller import turn_s
from attentiond.motion.listening import LISTENING_S, Listening
from attentiond.motion.orienting import Orienting
from attentiond.motion.selection import free_view
from attentiond.rhythm.nodding import Nodder

DWELL_S = {Kind.PERSON: 2.0, Kind.OBJECT: 0.6, Kind.SOUND: 0.6, Kind.PLACE: 0.4, Kind.COMMAND: 0.0}
"""The least time that free view stays on a focus, once the head has got there."""
FIRST_LOOK_S = 0.3
"""Faces take a few frames to find. Until then, free view does not commit the head to anything less."""
SAME_PLACE_DEG = 0.8
"""The head does not stir for less. A camera at rest sees motion far better, and servos at rest are quiet."""


class Motor:
    """In order of precedence: a stop, a client's hold, a surprise, top-down's focus, free view."""

    def __init__(self, config: Config) -> None:
        self._config = config
        self._memory: WorkingMemory | None = None
        self._first_heard_t = self._heard_t = 0.0
        self._behaviour, self._base = GazeBehaviour(), BaseHistory()
        self._orienting: Orienting | Listening | None = None
        self._focus = Focus(Kind.PLACE, Direction(0.0, 0.0), None, "")
        self._aim = Course(0.0, self._focus.direction)
        self._nodder = Nodder(config)
        self._shift = 0
        self._dwell_until = 0.0

    def step(self, message: object, now: float) -> Iterator[object]:
        match message:
            case Tick():
                yield from self._decide(now)
            case GazeBehaviour():
                self._behaviour, self._dwell_until = message, 0.0
                yield from self._decide(now)
            case Surprise() if not self._held:
                self._orienting = (Listening if message.modality in LISTENING_S else Orienting)(message, now)
                yield from self._decide(now)
            case Sounds() if isinstance(self._orienting, Listening):
                self._orienting.hear(message)
                if self._orienting.focus.target is None:
                    self._focus = self._orienting.focus
                    yield self._trajectory(self._focus, now)
            case WorkingMemory():
                yield from self._notice(message, now)
            case BaseHistory():
                self._base = message
            case Synchrony():
                self._nodder.hear(message)
            case Gaze() if self._limp:
                self._aim = Course(now, message.line_of_sight)
                self._focus = replace(self._focus, direction=message.line_of_sight)

    @property
    def _limp(self) -> bool:
        """Until the first shift, and while stopped, the robot looks wherever its head happens to be."""
        return self._behaviour.stopped or not self._shift

    @property
    def _held(self) -> bool:
        focus = self._behaviour.focus
        return self._behaviour.stopped or (focus is not None and focus.kind is Kind.COMMAND)

    def _notice(self, memory: WorkingMemory, now: float) -> Iterator[object]:
        if self._memory is None:
            self._first_heard_t = now
        known = {person.id for person in self._memory.people} if self._memory else set()
        self._memory, self._heard_t = memory, now
        if self._orienting is not None:
            self._orienting.follow(memory)
            if self._orienting.focus.target is None:
                self._focus = self._orienting.focus
        if any(person.id not in known for person in memory.people) and self._focus.kind is not Kind.PERSON:
            self._dwell_until = 0.0
            yield from self._decide(now)
        else:
            yield self._trajectory(self._focus, now)

    def _decide(self, now: float) -> Iterator[object]:
        if self._orienting is not None and (now >= self._orienting.until or self._held):
            self._orienting = None
        before, focus = self._focus, self._choose(now)
        turn_deg = self._in_room(focus, now).angle_to(self._aim.at(now))
        least_deg = 0.0 if self._limp else SAME_PLACE_DEG
        shifts = focus.target != before.target or (focus.target is None and turn_deg > least_deg)
        if focus.on_base:
            shifts = focus != before
        if shifts:
            self._shift += 1
            self._dwell_until = now + turn_s(turn_deg) + DWELL_S[focus.kind]
        trajectory = self._trajectory(focus, now)
        self._focus = focus
        mode = Mode.SACCADE if shifts else Mode.PURSUIT if any(self._aim.velocity_at(now)) else Mode.HOLD
        yield trajectory
        yield Fixation(now, replace(focus, direction=self._aim.at(now)), mode if trajectory.course else Mode.HOLD)

    def _choose(self, now: float) -> Focus:
        memory, current = self._memory, replace(self._focus, direction=self._aim.at(now), on_base=False)

        def stay(reason: str, kind: Kind = Kind.PLACE) -> Focus:
            return Focus(kind, current.direction, None, reason)

        if self._behaviour.stopped:
            return stay("told to stop", Kind.COMMAND)
        if wanted := (self._orienting.focus if self._orienting else self._behaviour.focus):
            return wanted
        if memory is None or now - self._heard_t > BLIND_AFTER_S:
            return stay("waiting for a picture")
        if now - self._first_heard_t < FIRST_LOOK_S and not memory.people:
            return stay("taking in the first view")
        lost = current.target is not None and memory.find(current.target) is None
        if now < self._dwell_until and not lost:
            return current
        return free_view(memory, now, current, self._config, self._behaviour.curious) or stay("nothing stands out")

    def _in_room(self, focus: Focus, now: float) -> Direction:
        return self._base.at(now).to_room(focus.direction) if focus.on_base else focus.direction

    def _trajectory(self, focus: Focus, now: float) -> Trajectory:
        """Follow the target's course. One that memory has lost is looked for where it was last."""
        if focus.on_base:
            self._aim = Course(now, self._in_room(focus, now))
            return Trajectory(self._shift, Course(now, focus.direction), on_base=True)
        target = self._memory.find(focus.target) if self._memory else None
        if target is not None:
            rests = focus.target == self._focus.target and not (target.course.speed_deg_s or self._aim.speed_deg_s)
            if not rests or target.course.direction.angle_to(self._aim.direction) > SAME_PLACE_DEG:
                self._aim = target.course
        elif focus.target is None or focus.target != self._focus.target:
            self._aim = Course(now, focus.direction)
        course = self._nodder.along(self._aim, None if self._held else focus.target, now)
        return Trajectory(self._shift, None if self._limp else course)
