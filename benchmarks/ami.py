"""The AMI meetings (AMI Consortium, Carletta et al. 2005, CC BY 4.0), played to the daemon's conversation models.

The corpus's own labels of who spoke when and who looked where stand in for perception.
"""

import bisect
import csv
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from attentiond.conversation import addressee
from attentiond.conversation.floor import SILENCE_S, Floor, Spell
from attentiond.conversation.speech import JUST_NOW_S

FITTED = ("IS1000", "IS1001", "IS1006", "ES2011", "IB40", "TS3004")
"""Whole groups of people, so that nobody is in both parts."""
PEOPLE = {"A": 1, "B": 2, "C": 3, "D": 4}


class Act(NamedTuple):
    """Valid only until the next one is taken, since the floor moves on."""

    floor: Floor
    spell: Spell
    listeners: list[int]
    addressee: int | None
    """None is the group."""

    @property
    def looked_s(self) -> list[float]:
        return [self.spell.looked_s.get(party, 0.0) for party in self.listeners]


class Silence(NamedTuple):
    floor: Floor
    spell: Spell
    looks_at_anybody: float | None
    shift: bool


class Meetings:
    def __init__(self, data: Path, groups: tuple[str, ...], only: bool = True) -> None:
        """Only the meetings of these groups, or else all the others."""

        def read(name: str, *keys: str) -> dict[Any, list[dict[str, Any]]]:
            tables = defaultdict(list)
            with (data / "meetings" / name).open(encoding="utf-8") as file:
                for row in csv.DictReader(file):
                    if row[keys[0]].startswith(groups) == only:
                        times = {"start_s": float(row["start_s"]), "end_s": float(row["end_s"])}
                        tables[tuple(row[key] for key in keys)].append(row | times)
            return {key: sorted(rows, key=lambda row: row["start_s"]) for key, rows in tables.items()}

        self._acts = [rows for rows in read("acts.csv", "meeting").values() if rows[0]["look_A_s"]]
        self._focus, self._turns = read("focus.csv", "meeting", "person"), read("turns.csv", "recording")

    def acts(self, groups: bool = False) -> Iterator[Act]:
        """Those with one addressee, and those for all if asked. Only the model's own estimates are remembered."""
        for rows in self._acts:
            floor = Floor()
            for row in rows:
                spell = Spell(PEOPLE[row["speaker"]], row["start_s"], row["end_s"])
                for dt, party in self._looks(row, spell.start_t, spell.end_t):
                    spell.look(dt, {party: 1.0} if party else {})
                floor.add(spell)
                listeners = [party for party in PEOPLE.values() if party != spell.speaker]
                spell.addressees = addressee.chances(floor, spell, dict.fromkeys(listeners, 0.0))
                if PEOPLE.get(row["addressee"]) in listeners or (groups and len(row["addressee"]) == len(listeners)):
                    yield Act(floor, spell, listeners, PEOPLE.get(row["addressee"]))

    def silences(self, with_gaze: bool) -> Iterator[Silence]:
        """Each of 250 ms or more. The meetings with gaze are others, and are timed by their dialogue acts."""
        for rows in self._acts if with_gaze else self._turns.values():
            floor, parties = Floor(), dict(PEOPLE)
            for row in rows:
                spell = Spell(parties.setdefault(row["speaker"], len(parties) + 1), row["start_s"], row["end_s"])
                if before := floor.before_silence(spell.start_t):
                    looks, t = None, before.end_t + SILENCE_S
                    if with_gaze:
                        speaker = row | {"speaker": list(PEOPLE)[before.speaker - 1]}
                        looks = sum(dt for dt, party in self._looks(speaker, t - JUST_NOW_S, t) if party) / JUST_NOW_S
                    yield Silence(floor, before, looks, before.speaker != spell.speaker)
                own = floor.last(spell.speaker, spell)
                if own and spell.start_t - own.end_t < SILENCE_S:
                    own.end_t = max(own.end_t, spell.end_t)
                else:
                    floor.add(spell)

    def _looks(self, act: dict[str, Any], from_t: float, to_t: float) -> Iterator[tuple[float, int | None]]:
        rows = self._focus.get((act["meeting"], act["speaker"]), [])
        for row in rows[bisect.bisect(rows, from_t, key=lambda row: row["end_s"]) :]:
            if row["start_s"] >= to_t:
                return
            yield min(row["end_s"], to_t) - max(row["start_s"], from_t), PEOPLE.get(row["target"])
