"""The things in an observer's picture. It lists them all, and knows one again after a hand has covered it."""

from collections.abc import Sequence
from dataclasses import replace

from attentiond.arrays import Array
from attentiond.memory.figure import PLAIN_THING, is_part_of
from attentiond.memory.inhibition import Inhibition
from attentiond.memory.pointers import FORGOTTEN_S, REMEMBERED, Pointers
from attentiond.messages.intentions import Focus
from attentiond.messages.memories import Person, Thing
from attentiond.messages.percepts import ProtoObject
from attentiond.regions import Region
from attentiond.view import View

LISTED_CONSPICUITY = 0.35
"""Duller patches are shadows and corners, which come and go."""
ESTABLISHED_SIGHTINGS = 10
COVERED_S = 3.0
"""For this long, a thing that has vanished is taken to be behind a hand or an arm."""
SAME_CLOTH = 0.07
"""A `Color.difference`. People sit behind their toys, so a plain thing must be this like their clothes to be those."""


def is_worn_by(person: Person, patch: ProtoObject) -> bool:
    plain = patch.conspicuity > PLAIN_THING and person.clothes and patch.color.difference(person.clothes) > SAME_CLOTH
    return not plain and is_part_of(person, patch)


class Inventory(Pointers):
    def refresh(
        self, t: float, view: View, patches: Sequence[ProtoObject], motion: Array, regions: tuple[Region, ...]
    ) -> None:
        established = [
            record
            for record in self._records
            if record.sightings >= ESTABLISHED_SIGHTINGS and record.conspicuity > LISTED_CONSPICUITY
        ]
        super().refresh(t, view, patches, motion, regions)
        self._records += [r for r in established if r not in self._records and t - r.course.t < FORGOTTEN_S]

    def assign(self, t: float, focus: Focus | None, inhibition: Inhibition) -> None:
        self._records = sorted(self._records, key=lambda record: -record.claim(t))[:REMEMBERED]
        self._pointed = [
            (record, 1.0)
            for record in self._records
            if record.id and record.conspicuity > LISTED_CONSPICUITY
            if not record.gone or t - record.course.t < COVERED_S
        ]

    def known(self, t: float, view: View) -> tuple[tuple[Thing, ...], tuple[Thing, ...]]:
        listed, _ = super().known(t, view)
        things = tuple(
            replace(thing, conspicuity=record.conspicuity) if record.gone else thing
            for thing, (record, _) in zip(listed, self._pointed, strict=True)
        )
        return things, things
