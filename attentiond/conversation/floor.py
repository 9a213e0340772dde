"""Who has spoken when, and to whom: what the addressee and turn models know of a conversation."""

import math
from collections import deque
from dataclasses import dataclass, field

Party = int
"""A person's id, or one of the following."""
ROBOT, UNSEEN_LEFT, UNSEEN_RIGHT, UNSEEN_SPEAKER, BEHIND_CAMERA = 0, -1, -2, -3, -4

KEPT_SPELLS = 48
LATE_S = 0.5
SILENCE_S = 0.25
USUALLY_GOES_ON, HABIT_RATE = 0.3, 0.1


@dataclass(slots=True, eq=False)
class Spell:
    """One party's speech, until they are taken to have finished."""

    speaker: Party
    start_t: float
    end_t: float
    watched_s: float = 0.0
    """For how long the speaker's gaze could be read."""
    looked_s: dict[Party, float] = field(default_factory=dict)
    late: dict[Party, float] = field(default_factory=dict)
    """The share of the last half second or so that the speaker spent looking at each."""
    addressees: dict[Party, float] = field(default_factory=dict)
    """The model's own chances."""

    @property
    def duration_s(self) -> float:
        return self.end_t - self.start_t

    def look(self, dt: float, chances: dict[Party, float]) -> None:
        """Take in where the speaker looked for a while. What the chances leave over went to things, or to nothing."""
        self.watched_s += dt
        kept = math.exp(-dt / LATE_S)
        for party in {*chances, *self.late}:
            chance = chances.get(party, 0.0)
            self.looked_s[party] = self.looked_s.get(party, 0.0) + chance * dt
            self.late[party] = kept * self.late.get(party, 0.0) + (1 - kept) * chance


class Floor:
    def __init__(self) -> None:
        self.spells: deque[Spell] = deque(maxlen=KEPT_SPELLS)
        """In the order in which they began."""
        self._going_on: dict[Party | None, float] = {}

    def add(self, spell: Spell) -> None:
        if (before := self.before_silence(spell.start_t)) is not None:
            went_on = before.speaker == spell.speaker
            for party in (before.speaker, None):
                self._going_on[party] = self.going_on(party) + HABIT_RATE * (went_on - self.going_on(party))
        self.spells.append(spell)
        known = {None, *(one.speaker for one in self.spells)}
        self._going_on = {party: habit for party, habit in self._going_on.items() if party in known}

    def before_silence(self, t: float) -> Spell | None:
        """The spell that ended last, if all has been silent from then until `t`."""
        last = max(self.spells, key=lambda one: one.end_t, default=None)
        return last if last and t - last.end_t >= SILENCE_S else None

    def going_on(self, party: Party | None) -> float:
        """How often, lately, a party has been the one to break their own silence. With None, anybody."""
        return self._going_on.get(party, USUALLY_GOES_ON)

    def last(self, party: Party, before: Spell) -> Spell | None:
        return next((one for one in reversed(self.spells) if one.speaker == party and one is not before), None)

    def last_other(self, spell: Spell) -> Spell | None:
        """Of all the others' spells, the one that ended last."""
        others = (one for one in self.spells if one.speaker != spell.speaker)
        return max(others, key=lambda one: min(one.end_t, spell.end_t), default=None)

    def share(self, party: Party, t: float, memory_s: float) -> float:
        """From 0 to 1: how much of the time before `t` a party spoke, with the past fading."""
        return sum(
            math.exp(min(one.end_t - t, 0.0) / memory_s) - math.exp(min(one.start_t - t, 0.0) / memory_s)
            for one in self.spells
            if one.speaker == party
        )
