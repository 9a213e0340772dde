"""The utterance that is under way: its speaker's looks and mentions so far, and whom they make it for."""

from collections.abc import Sequence
from typing import NamedTuple

from attentiond.conversation import addressee
from attentiond.conversation.floor import UNSEEN_SPEAKER, Floor, Party, Spell
from attentiond.conversation.looks import looks_of
from attentiond.conversation.mentions import Mentions
from attentiond.geometry import wrap_deg
from attentiond.messages.conversation import Addressee, Utterance
from attentiond.messages.memories import Person

MAX_STEP_S = 0.3
GOES_ON_S, CARRIED_S = 1.5, 0.6
"""Somebody who goes on so soon had not finished after all, and their looks until then count for this long."""
JUST_NOW_S = 0.25
STALE_S = 0.5
UNLIKELY = -1.0
"""Log odds, beside a known person, of the robot and of somebody unseen on each side. Talk with no sign is for none."""
LEAST_CONFIDENCE = 0.45

Sides = dict[Party, Addressee]


class Scene(NamedTuple):
    """The people, as of one frame."""

    t: float
    people: tuple[Person, ...]


class Speech:
    def __init__(self, number: int, speaker: int | None, start_t: float, before: Spell | None, faceless: Sides) -> None:
        """`faceless` are the listeners besides the people who are known."""
        self.number, self._before, self._faceless = number, before, faceless
        self._sides: Sides = {}
        self.spell = Spell(UNSEEN_SPEAKER, start_t, start_t)
        self.azimuth_deg: float | None = None
        self.broke_t: float | None = None
        """When the speech stopped before its last break."""
        self.attribute(speaker)

    @property
    def speaker(self) -> int | None:
        return None if self.spell.speaker == UNSEEN_SPEAKER else self.spell.speaker

    def attribute(self, speaker: int | None) -> None:
        """Take it all for somebody else's, and forget what the other did."""
        spell = self.spell
        spell.speaker, spell.watched_s, spell.looked_s, spell.late = speaker or UNSEEN_SPEAKER, 0.0, {}, {}
        if (before := self._before) and before.speaker == speaker and spell.start_t - before.end_t < GOES_ON_S:
            kept = min(1.0, CARRIED_S / (before.watched_s or 1.0))
            spell.watched_s = kept * before.watched_s
            spell.looked_s = {party: kept * seconds for party, seconds in before.looked_s.items()}
        self._mentions = Mentions()
        self._watched_t = spell.start_t
        self._just_now: list[tuple[float, dict[Party, float]]] = []

    def watch(self, scenes: Sequence[Scene]) -> None:
        """Take in whatever these frames show of the speaker that is new."""
        for scene in scenes:
            if scene.t <= self._watched_t:
                continue
            person = next((one for one in scene.people if one.id == self.speaker), None)
            if person and (t := person.course.t) > self._watched_t:
                dt, self._watched_t = min(t - self._watched_t, MAX_STEP_S), t
                self._mentions.add(dt, person.attention)
                if (looks := looks_of(person, scene.people)) is not None:
                    looks = {party: each for party, each in looks.items() if party > 0 or party in self._faceless}
                    self.spell.look(dt, looks)
                    self._just_now = [*(look for look in self._just_now if t - look[0] < JUST_NOW_S), (t, looks)]

    def looks_now(self, t: float, side: Addressee) -> float | None:
        """The chance that the speaker looks at somebody on that side. The group is on every side."""
        if side == "unknown" or not self._just_now or t - self._just_now[-1][0] > STALE_S:
            return None
        parties = [party for party in self._sides if side in ("group", self._sides[party])]
        return sum(looks.get(party, 0.0) for _, looks in self._just_now for party in parties) / len(self._just_now)

    def estimate(self, t: float, floor: Floor, people: Sequence[Person], final: bool) -> Utterance:
        spell = self.spell
        sides = self._sides = self._faceless | _sides_of(spell.speaker, people)
        there = {party: 0.0 if party > 0 else UNLIKELY for party in sides}
        spell.addressees = addressee.chances(floor, spell, there) if self.speaker else {}
        side, who, confidence = self._choose(sides)
        mentions = self._mentions.likeliest()
        return Utterance(
            t,
            self.number,
            spell.start_t,
            spell.end_t,
            self.speaker,
            self.azimuth_deg,
            side,
            who,
            mentions,
            confidence,
            final,
        )

    def _choose(self, sides: Sides) -> tuple[Addressee, int | None, float]:
        """The side is chosen before the person, since two people on one side are hard to tell apart."""
        chances = self.spell.addressees
        if not chances:
            return "unknown", None, 0.0

        def by_side(amounts: dict[Party, float]) -> dict[Addressee, float]:
            return {
                side: sum(amounts.get(party, 0.0) for party in sides if sides[party] == side)
                for side in dict.fromkeys(sides.values())
            }

        if (for_group := addressee.group_chance(by_side(self.spell.looked_s).values())) > 0.5:
            return "group", None, for_group
        side, confidence = max(by_side(chances).items(), key=lambda pair: pair[1])
        if confidence < LEAST_CONFIDENCE or side == "unknown":
            return "unknown", None, 0.0
        party = max((party for party in sides if sides[party] == side), key=chances.__getitem__)
        return side, party if party > 0 else None, confidence


def _sides_of(speaker: Party, people: Sequence[Person]) -> Sides:
    azimuths_deg = {person.id: person.course.direction.azimuth_deg for person in people}
    if (own_deg := azimuths_deg.pop(speaker, None)) is None:
        return {}
    return {party: "left" if wrap_deg(deg - own_deg) > 0 else "right" for party, deg in azimuths_deg.items()}
