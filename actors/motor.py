"""The action module (Lanillos 2015, section IV-D): decides the focus of attention, and what the head follows."""

from collections.abc import Iterator
from dataclasses import replace

from attentiond.config import Config
from attentiond.course import Course
from attentiond.geometry import Direction
from attentiond.memory import grid
from attentiond.memory.figure import gestures_at
from attentiond.messages.control import Tick
from attentiond.messages.intentions import ORIENTING_S, Focus, GazeBehaviour, Kind, Surprise
from attentiond.messages.memories import WorkingMemory
from attentiond.messages.movements import Fixation, Gaze, Mode, Trajectory
from attentiond.motion.controller import SACCADE_S, SACCADE_S_PER_DEG
from attentiond.motion.selection import focus_on, free_view

DWELL_S = {Kind.PERSON: 2.0, Kind.OBJECT: 0.5, Kind.PLACE: 0.4, Kind.COMMAND: 0.0}
"""The least time that free view stays on a focus, once the head has got there."""
BLIND_AFTER_S = 1.0
SAME_PLACE_DEG = 1.0
FOLLOWS_MOTION_DEG = 15.0


class Motor:
    """In order of precedence: a stop, a client's hold, a surprise, top-down's focus, free view."""

    def __init__(self, config: Config) -> None:
        self._config = config
        self._memory: WorkingMemory | None = None
        self._heard_t = 0.0
        self._behaviour = GazeBehaviour()
        self._focus = Focus(Kind.PLACE, Direction(0.0, 0.0), None, "")
        self._aim = Course(0.0, self._focus.direction)
        self._shift = 0
        self._dwell_until = 0.0
        self._orienting: Focus | None = None
        self._orienting_until = 0.0

    def step(self, message: object, now: float) -> Iterator[object]:
        match message:
            case Tick():
                yield from self._decide(now)
            case GazeBehaviour():
                self._behaviour, self._dwell_until = message, 0.0
                yield from self._decide(now)
            case Surprise() if not self._held:
                self._orienting = Focus(Kind.PLACE, message.direction, None, f"surprised by sudden {message.modality}")
                self._orienting_until = now + ORIENTING_S
                yield from self._decide(now)
            case WorkingMemory():
                yield from self._notice(message, now)
            case Gaze() if self._behaviour.stopped or not self._shift:
                # Until the first shift, and while stopped, the robot looks wherever its head happens to be.
                self._aim = Course(now, message.line_of_sight)
                self._focus = replace(self._focus, direction=message.line_of_sight)

    @property
    def _held(self) -> bool:
        focus = self._behaviour.focus
        return self._behaviour.stopped or (focus is not None and focus.kind is Kind.COMMAND)

    def _notice(self, memory: WorkingMemory, now: float) -> Iterator[object]:
        known = {person.id for person in self._memory.people} if self._memory else set()
        self._memory, self._heard_t = memory, now
        if self._orienting is not None and self._orienting is self._focus:
            self._orienting = self._focus = self._cause(self._orienting, memory)
        newcomer = any(person.id not in known for person in memory.people)
        if newcomer and self._focus.kind is not Kind.PERSON:
            self._dwell_until = 0.0
            yield from self._decide(now)
        else:
            yield self._trajectory(self._focus, now)

    def _cause(self, orienting: Focus, memory: WorkingMemory) -> Focus:
        """Stay with whatever set off a surprise: the motion as it goes on, or the person whose it turns out to be."""
        if orienting.target is not None:
            return orienting
        for person in memory.people:
            if person.box and person.course.speed_deg_s and gestures_at(person, orienting.direction):
                return focus_on(person, memory.t, "moved suddenly")
        direction, cells = grid.centroid(memory.map.motion, orienting.direction, FOLLOWS_MOTION_DEG)
        return replace(orienting, direction=direction) if cells > 0.5 else orienting

    def _decide(self, now: float) -> Iterator[object]:
        before = self._focus
        if now >= self._orienting_until or self._held:
            self._orienting = None
        focus = self._choose(before, now)
        shifts = focus.target != before.target or (
            focus.target is None and focus.direction.angle_to(before.direction) > SAME_PLACE_DEG
        )
        if shifts:
            self._shift += 1
            turn_s = SACCADE_S + SACCADE_S_PER_DEG * focus.direction.angle_to(before.direction)
            self._dwell_until = now + turn_s + DWELL_S[focus.kind]
        trajectory = self._trajectory(focus, now)
        self._focus = focus
        moves = trajectory.course is not None and any(trajectory.course.velocity_at(now))
        mode = Mode.SACCADE if shifts and trajectory.course else Mode.PURSUIT if moves else Mode.HOLD
        yield trajectory
        yield Fixation(now, replace(focus, direction=self._aim.at(now)), mode)

    def _choose(self, before: Focus, now: float) -> Focus:
        here = self._aim.at(now)
        if self._behaviour.stopped:
            return Focus(Kind.COMMAND, here, None, "told to stop")
        wanted = self._orienting or self._behaviour.focus
        if wanted is not None:
            return wanted
        if self._memory is None or now - self._heard_t > BLIND_AFTER_S:
            return Focus(Kind.PLACE, here, None, "no pictures are coming")
        lost = before.target is not None and self._memory.find(before.target) is None
        if now < self._dwell_until and not lost:
            return before
        current = replace(before, direction=here)
        return free_view(self._memory, now, current, self._config) or Focus(
            Kind.PLACE, here, None, "nothing stands out"
        )

    def _trajectory(self, focus: Focus, now: float) -> Trajectory:
        """Follow the target's course. One that memory has lost is looked for where it was last."""
        target = self._memory.find(focus.target) if self._memory else None
        if target is not None:
            self._aim = target.course
        elif focus.target is None or focus.target != self._focus.target:
            self._aim = Course(now, focus.direction)
        return Trajectory(self._shift, None if self._behaviour.stopped else self._aim)
