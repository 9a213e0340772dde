"""Where to look in a conversation: at the speaker, at whoever is to answer, and at each listener in turn."""

import math
import random

import numpy as np

from attentiond.config import Config
from attentiond.geometry import Direction
from attentiond.interaction.look import Look
from attentiond.messages.conversation import Turn
from attentiond.messages.intentions import Focus, Kind
from attentiond.messages.memories import Person, WorkingMemory
from attentiond.messages.movements import Gaze
from attentiond.motion.selection import focus_on

AWAITS_S = 2.5
LINGERS_S = 0.8
"""On somebody who has finished. Then anybody may speak, so the robot takes in all who are there."""
SHARES_S = (2.0, 3.5)
"""On each listener, while the robot speaks."""
SOUGHT_ASIDE_M = 1.3
"""How far apart people stand to talk."""
SEEKS_S, SEEKS_EVERY_S = 0.8, 20.0


class Conversing:
    def __init__(self, config: Config) -> None:
        self._config = config
        self._random = random.Random(0)
        self._seeking: Look | None = None
        self._middle: Focus | None = None
        self._sought_t = -math.inf
        self._addressed_t: dict[int, float] = {}
        self._listener: tuple[int, float] | None = None

    def step(self, memory: WorkingMemory, gaze: Gaze) -> Focus | None:
        """None when there is no conversation to attend to."""
        turn, t = memory.turn, memory.t
        if turn is None or (turn.state == "open" and t - turn.t > AWAITS_S):
            self._seeking = self._listener = None
            return None
        if turn.state == "robot":
            return self._address(memory)
        speaker, following = memory.find(turn.speaker), memory.find(turn.next_speaker)
        if not isinstance(speaker, Person):
            return None
        if turn.state == "theirs":
            self._seeking, self._middle, self._listener = None, None, (speaker.id, math.inf)
            return focus_on(speaker, t, "speaks")
        if following:
            return focus_on(following, t, "is expected to answer")
        if focus := self._seek(turn, speaker, memory, gaze):
            return focus
        if len(memory.people) == 1 or t - turn.t < LINGERS_S:
            return focus_on(speaker, t, "has just spoken")
        if self._middle is None:
            middle = Direction.of(np.sum([person.course.direction.vector() for person in memory.people], axis=0))
            self._middle = Focus(Kind.PLACE, middle, None, "waiting for somebody to speak")
        return self._middle

    def _address(self, memory: WorkingMemory) -> Focus | None:
        """First whoever spoke last, and then whoever has waited longest."""
        t = memory.t
        self._addressed_t = {person.id: self._addressed_t.get(person.id, -math.inf) for person in memory.people}
        if not memory.people:
            return None
        listener, until_t = self._listener or (None, t)
        if listener not in self._addressed_t or t >= until_t:
            listener, until_t = min(self._addressed_t, key=self._addressed_t.__getitem__), math.inf
        self._listener = listener, t + self._random.uniform(*SHARES_S) if until_t == math.inf else until_t
        self._addressed_t[listener] = t
        return focus_on(next(one for one in memory.people if one.id == listener), t, "listens to the robot")

    def _seek(self, turn: Turn, speaker: Person, memory: WorkingMemory, gaze: Gaze) -> Focus | None:
        """Somebody was addressed whom the robot does not know."""
        due = memory.t - self._sought_t > SEEKS_EVERY_S and self._config.camera_turns
        if due and turn.addressee in ("left", "right") and self._config.social.find_addressee:
            aside_deg = math.degrees(math.atan2(SOUGHT_ASIDE_M, speaker.rough_distance_m))
            there = speaker.course.direction.moved(aside_deg if turn.addressee == "left" else -aside_deg, 0.0)
            focus = Focus(Kind.PLACE, there, None, f"looking for whoever person {speaker.id} spoke to")
            self._seeking, self._sought_t = Look(focus, memory.t), memory.t
        return self._seeking.focus if self._seeking and self._seeking.held_s(memory, gaze) < SEEKS_S else None
