"""The state SHARE: look at a thing, and see whether the partner's gaze comes along."""

from attentiond.interaction.goals import Goal
from attentiond.interaction.look import Look
from attentiond.interaction.tables import Event
from attentiond.messages.memories import Person, Thing, WorkingMemory
from attentiond.messages.movements import Gaze
from attentiond.motion.selection import focus_on

SHOWS_S = 1.5
"""People take up to about a second to follow a head turn."""
WAITS_S = 2.4
"""With the partner in view, there is no need to look back, and so more time."""
TOGETHER_S = 0.4
CHECKS_S = 0.7


class Leading:
    def __init__(self, thing: Thing, partner: Person, t: float, grace_s: float = 0.0) -> None:
        self.target, self._color, self._grace_s = thing.id, thing.color, grace_s
        self.outcome: Event | None = None
        self._look = Look(focus_on(thing, t, f"is shown to person {partner.id}"), t)
        self._check: Look | None = None
        self._followed_t: float | None = None

    def step(self, memory: WorkingMemory, partner: Person, follows: bool, gaze: Gaze) -> Goal:
        t, held_s = memory.t, self._look.held_s(memory, gaze)
        self._followed_t = (self._followed_t or t) if follows and held_s else None
        if self._followed_t is not None and t - self._followed_t >= (0.0 if self._check else TOGETHER_S):
            self.outcome = Event.FOUND
        elif self._check is not None:
            if self._check.held_s(memory, gaze) >= CHECKS_S:
                self.outcome = Event.LOST
        elif not follows and held_s - self._grace_s >= (WAITS_S if partner.attention.contact is not None else SHOWS_S):
            self._check = Look(focus_on(partner, t, "may have followed the robot's gaze"), t)
        return Goal.for_color((self._check or self._look).focus, self._color)
