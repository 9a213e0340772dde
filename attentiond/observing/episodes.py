"""Episodes of joint attention between people, from the `people` topic."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from attentiond.studies.cast import measured
from attentiond.topics import Fields

CUES = {"showing": "showing", "pointing_at": "pointing", "looking_at": "gaze"}
"""The most telling first."""
SHARED_S = 0.65
"""Looks that meet on a thing for less than this only crossed."""
GLANCE_S = 1.2
"""A look at the other's face, to check or to smile, belongs to the episode."""
SLIP_S = 0.3
"""Until a thing is shared, only a slip this short leaves a look at it unbroken."""
UNMEASURED_S = 3.0
"""Somebody who cannot be measured has not been seen to look away, but nor can that be assumed for long."""
LONGEST_LEAD_S = 5.0
SAME_MOMENT_S = 0.15
"""Nobody follows a gaze faster, so both were drawn by the same thing."""


class Target(NamedTuple):
    kind: str
    id: int | None
    name: str | None


@dataclass(slots=True)
class _Spell:
    """One person's attention to one thing."""

    start_t: float
    seen_to_start: bool
    last_t: float = 0.0
    away_s: float = 0.0
    cues: set[str] = field(default_factory=set)


@dataclass(slots=True)
class _Sharing:
    joined_t: float
    last_t: float = 0.0
    together_s: float = 0.0
    spells: dict[int, _Spell] = field(default_factory=dict)


class Episodes:
    """Tells each episode once it is over, as a map of the topic `episode`."""

    def __init__(self) -> None:
        self._spells: dict[Target, dict[int, _Spell]] = {}
        self._sharings: dict[Target, _Sharing] = {}
        self._measurable: set[int] = set()
        self._t, self._told = 0.0, 0

    def step(self, people: Fields) -> list[Fields]:
        t, dt = people["t"], min(people["t"] - self._t, GLANCE_S)
        for person in people["people"]:
            for target, cue in _attended(person):
                self._attend(t, person["id"], target, cue)
        self._t, self._measurable = t, {person["id"] for person in people["people"] if measured(person, "looking_at")}
        over: list[Fields] = []
        for target, spells in list(self._spells.items()):
            for person, spell in list(spells.items()):
                spell.away_s += dt if spell.last_t < t and person in self._measurable else 0.0
                if spell.away_s > GLANCE_S or t - spell.last_t > UNMEASURED_S:
                    del spells[person]
            if len(now := {person: spell for person, spell in spells.items() if spell.last_t == t}) > 1:
                sharing = self._sharings.setdefault(target, _Sharing(t))
                sharing.last_t, sharing.together_s, sharing.spells = t, sharing.together_s + dt, now | sharing.spells
            elif len(spells) < 2 and target in self._sharings:
                over += self._close(target)
            if not spells:
                del self._spells[target]
        return over

    def end(self) -> list[Fields]:
        return [episode for target in list(self._sharings) for episode in self._close(target)]

    def _attend(self, t: float, person: int, target: Target, cue: str) -> None:
        spells, sharing = self._spells.setdefault(target, {}), self._sharings.get(target)
        if person in spells and spells[person].away_s > SLIP_S and not (sharing and sharing.together_s > SLIP_S):
            del spells[person]
            self._sharings.pop(target, None)
        spell = spells.setdefault(person, _Spell(t, person in self._measurable))
        spell.last_t, spell.away_s = t, 0.0
        spell.cues.add(cue)

    def _close(self, target: Target) -> Iterator[Fields]:
        sharing = self._sharings.pop(target)
        if sharing.together_s < SHARED_S:
            return
        (leader, first), (_, second), *_ = sorted(sharing.spells.items(), key=lambda each: each[1].start_t)
        led = second.seen_to_start and second.start_t - first.start_t > SAME_MOMENT_S
        yield {
            "participants": sorted(sharing.spells),
            "initiator": leader if led else None,
            "target": target._asdict(),
            "cue": next(cue for cue in CUES.values() if cue in first.cues) if led else None,
            "start_t": round(max(first.start_t, sharing.joined_t - LONGEST_LEAD_S), 4),
            "joined_t": sharing.joined_t,
            "end_t": sharing.last_t,
            "t": self._t,
            "seq": self._told,
        }
        self._told += 1
        for spell in self._spells[target].values():  # a look that goes on begins the next episode no earlier
            spell.start_t = max(spell.start_t, sharing.last_t)


def _attended(person: Fields) -> Iterator[tuple[Target, str]]:
    """Objects and named places."""
    for key, cue in CUES.items():
        target = person[key] if measured(person, key) else None
        if target and (target["kind"] == "object" or (target["kind"] == "place" and target["name"])):
            yield Target(target["kind"], target["id"], None if target["id"] else target["name"]), cue
