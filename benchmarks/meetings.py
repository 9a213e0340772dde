"""The daemon's addressee and turn models on the AMI meetings (AMI Consortium, Carletta et al. 2005, CC BY 4.0).

The corpus's own labels of who spoke when and who looked where stand in for perception.
"""

import bisect
import csv
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from attentiond.conversation import addressee, turns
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
    def __init__(self, data: Path, fitted: bool) -> None:
        def read(name: str, *keys: str) -> dict[Any, list[dict[str, Any]]]:
            groups = defaultdict(list)
            with (data / "meetings" / name).open(encoding="utf-8") as file:
                for row in csv.DictReader(file):
                    if row[keys[0]].startswith(FITTED) == fitted:
                        times = {"start_s": float(row["start_s"]), "end_s": float(row["end_s"])}
                        groups[tuple(row[key] for key in keys)].append(row | times)
            return {key: sorted(rows, key=lambda row: row["start_s"]) for key, rows in groups.items()}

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


def balanced_accuracy(pairs: list[tuple[bool, bool]]) -> float:
    said, true = np.array(pairs).T
    return float((said[true].mean() + (~said[~true]).mean()) / 2)


def measure(data: Path) -> dict[str, Any]:
    meetings, model, rule = Meetings(data, fitted=False), [], []
    for floor, spell, listeners, truth in meetings.acts():
        model.append(max(listeners, key=spell.addressees.__getitem__) == truth)
        cues = {party: addressee.cues(floor, spell, party) for party in listeners}
        rule.append(max(listeners, key=lambda party: (cues[party].looked, cues[party].spoke_last)) == truth)
    said, true = np.array(
        [(addressee.group_chance(act.looked_s) > 0.5, act.addressee is None) for act in meetings.acts(groups=True)]
    ).T
    timed = [(turns.shift_log_odds(*each[:2]) > 0, each.shift) for each in meetings.silences(with_gaze=False)]
    watched = [
        (turns.shift_log_odds(*each[:2]) > 0, turns.shift_log_odds(*each[:3]) > 0, each.shift)
        for each in meetings.silences(with_gaze=True)
    ]
    return {
        "addressee": {"acts": len(model), "model": np.mean(model), "looked_at_else_previous": np.mean(rule)},
        "group": {"acts": int(true.sum()), "recall": said[true].mean(), "precision": true[said].mean()},
        "hold_or_shift": {"silences": len(timed), "timing": balanced_accuracy(timed)},
        "hold_or_shift_where_gaze_is_known": {
            "silences": len(watched),
            "timing": balanced_accuracy([(timing, shift) for timing, _, shift in watched]),
            "with_gaze": balanced_accuracy([(gaze, shift) for _, gaze, shift in watched]),
        },
    }
