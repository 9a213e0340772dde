"""The tables of where people look: gaze targets and eye contact."""

from itertools import combinations
from typing import Any

from attentiond.studies.cast import Cast, measured
from attentiond.studies.sheet import Sheet, Tier
from attentiond.topics import Fields

TARGET_COLUMNS = ("person", "measurable", "target_kind", "target_id", "target_name")
CONTACT_COLUMNS = ("person", "with", "measurable", "eye_contact")
CONTACT = {True: "eye contact", False: "no eye contact", None: None}


class Looks:
    def __init__(self, targets: Sheet, contacts: Sheet, cast: Cast, observer: bool) -> None:
        self._targets, self._contacts, self._cast = targets, contacts, cast
        self._lens = "camera" if observer else "robot"
        self._tiers: dict[str, Tier] = {}
        self._told: set[str] = set()

    def hear(self, topic: str, fields: Fields) -> None:
        if topic != "people":
            return
        t, before, self._told = fields["t"], self._told, set()
        people = sorted(fields["people"], key=lambda person: person["id"])
        targets: dict[int, Any] = {person["id"]: measured(person, "looking_at") for person in people}
        for person in people:
            self._look(t, person["id"], targets[person["id"]])
            self._contact(t, person["id"], self._lens, measured(person, "eye_contact"))
        for one, other in combinations(targets, 2):
            looks = [targets[who] and targets[who]["id"] == whom for who, whom in ((one, other), (other, one))]
            self._contact(t, one, f"person {other}", False if False in looks else None if None in looks else True)
        for name in sorted(before - self._told):
            self._tiers[name].say(t, None)

    def end(self, t: float) -> None:
        for tier in self._tiers.values():
            tier.end(t)

    def _look(self, t: float, person: int, target: Fields | None) -> None:
        tier = self._tier(self._targets, f"person {person} looks at", {"person": person})
        if target is None:
            tier.say(t, None)
        else:
            label = self._cast.label(target["kind"], target["id"], target["name"])
            tier.say(t, label, {f"target_{key}": target[key] for key in ("kind", "id", "name")})

    def _contact(self, t: float, person: int, other: str, contact: Any) -> None:
        tier = self._tier(self._contacts, f"person {person} and {other}", {"person": person, "with": other})
        tier.say(t, CONTACT[contact], {"eye_contact": contact})

    def _tier(self, sheet: Sheet, name: str, whose: Fields) -> Tier:
        self._told.add(name)
        if name not in self._tiers:
            self._tiers[name] = Tier(sheet, name, whose)
        return self._tiers[name]
