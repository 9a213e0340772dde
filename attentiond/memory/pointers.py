"""Lasting things, and the five deictic pointers to them (Lanillos 2015, section IV-A)."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace

from attentiond.arrays import Array
from attentiond.color import Color
from attentiond.course import Course, CourseFilter
from attentiond.geometry import Box, Direction, clamp
from attentiond.memory import grid
from attentiond.memory.deixis import likely_range_m
from attentiond.memory.inhibition import Inhibition
from attentiond.messages.intentions import Focus
from attentiond.messages.memories import Thing
from attentiond.messages.percepts import ProtoObject
from attentiond.regions import Region, name_at
from attentiond.view import View

POINTERS = 5
"""People can track five things without looking at them (Spivey, Richardson and Fitneva 2004)."""
REMEMBERED = 48
"""Things that lose their pointer keep their id, colour and place, so that they are known when seen again."""
SIGHTINGS_TO_LAST = 2
POPS_OUT = 0.35
"""A patch this salient, as is one that a search is set for, is a thing at first sight, even in mid-turn."""
MISSES_TO_FORGET = 6
FADES_S = 30.0
"""Out of view, a thing's claim to a pointer fades this fast."""
FORGOTTEN_S = 300.0
CONSPICUOUS = 0.08
"""The least saliency that a wholly conspicuous thing is credited with, so that no search makes it forgotten."""
HOLDS_POINTER = 1.3
"""A rival must be this much more salient to take a pointer over."""

SAME_COLOR = 0.12
SAME_PLACE_DEG = 2.5
SAME_SIZE = 2.5
"""As a ratio."""
FASTEST_DEG_S = 100.0
FLIGHT_S = 0.7
"""For this long, a moving thing that was lost may turn up anywhere that it could have got to."""
MOVES = 0.15
"""The motion feature above which a proto-object is taken to be on its way somewhere."""
PATCH_SIGMA_DEG = 0.4
FIXATED_DEG = 3.0
LIKELY_RANGES_M = 1.0, 4.0
"""What seems nearer than this by its size is mostly furniture, and what seems farther is a small thing."""


@dataclass(slots=True, eq=False)
class _Record:
    patch: ProtoObject
    """As last segmented."""
    course: Course
    color: Color
    saliency: float
    conspicuity: float
    first_t: float
    filter: CourseFilter | None = None
    """Only while it moves."""
    rested: Course | None = None
    moved_t: float = -math.inf
    id: int | None = None
    label: str | None = None
    """A labelled thing is never forgotten, so that it has its name again if it is put back."""
    region: str | None = None
    sightings: int = 1
    misses: int = 0
    pointed: bool = False

    def move(self, t: float, direction: Direction) -> None:
        if self.course.t < t:
            if self.filter is None:
                self.filter, self.rested = (
                    CourseFilter(self.course.t, self.course.direction, PATCH_SIGMA_DEG),
                    self.course,
                )
            self.filter.update(t, direction)
            self.course = self.filter.course
            # Something that passes in front of a thing shifts its centre too, but not beyond its outline.
            if self.rested and direction.angle_to(self.rested.direction) > max(self.patch.size_deg) / 2:
                self.moved_t = t

    @property
    def gone(self) -> bool:
        return self.misses >= (MISSES_TO_FORGET if self.id else 2)

    def in_flight(self, t: float) -> bool:
        return self.filter is not None and t - self.course.t < FLIGHT_S

    def is_fixated(self, focus: Focus) -> bool:
        if focus.target is not None:
            return focus.target == self.id
        return self.course.direction.angle_to(focus.direction) < FIXATED_DEG

    def claim(self, t: float) -> float:
        return (
            max(self.saliency, CONSPICUOUS * self.conspicuity)
            * math.exp((self.course.t - t) / FADES_S)
            * (HOLDS_POINTER if self.pointed else 1.0)
        )

    def thing(self, box: Box | None, novelty: float) -> Thing:
        assert self.id is not None
        return Thing(
            id=self.id,
            name=self.label or self.region,
            course=self.course,
            size_deg=self.patch.size_deg,
            box=box,
            color=self.color,
            saliency=0.0 if self.gone else self.saliency,
            novelty=novelty,
            conspicuity=0.0 if self.gone else self.conspicuity,
            first_t=self.first_t,
            moved_t=self.moved_t,
        )


class Pointers:
    def __init__(self, ids: Iterator[int]) -> None:
        self._ids = ids
        self._records: list[_Record] = []
        self._pointed: list[tuple[_Record, float]] = []
        self._others: tuple[Thing, ...] = ()

    def label(self, target: int | None, name: str) -> None:
        """A name goes to one thing only."""
        for record in self._records:
            meant = target is not None and record.id == target
            if meant or (record.label or "").casefold() == name.casefold():
                record.label = name if meant else None

    def disown(self, is_theirs: Callable[[ProtoObject], bool]) -> None:
        """Forget the things that turn out to be somebody's skin or clothes."""
        self._records = [record for record in self._records if record.label or not is_theirs(record.patch)]

    def leave_behind(self, step_m: Array) -> None:
        """The robot has driven this far. Only a thing's size tells how far away it is, and so how much it shifts."""
        for record in self._records:
            range_m = clamp(likely_range_m(record.patch), *LIKELY_RANGES_M)
            point_m = record.course.direction.vector() * range_m - step_m
            nearer, (across_deg, down_deg) = range_m / max(math.hypot(*point_m), 0.1), record.patch.size_deg
            record.course = replace(record.course, direction=Direction.of(point_m))
            record.patch = replace(record.patch, size_deg=(min(across_deg * nearer, 90), min(down_deg * nearer, 90)))
            if record.filter:
                record.filter.displace(record.course.direction)

    def follow(self, t: float, view: View, followed: Sequence[tuple[int, Box]]) -> None:
        """Take in where covert tracking found the things that move."""
        boxes = dict(followed)
        for record, _ in self._pointed:
            if record.id in boxes:
                record.move(t, view.direction_of(*boxes[record.id].center))

    def refresh(
        self, t: float, view: View, patches: Sequence[ProtoObject], motion: Array, regions: tuple[Region, ...]
    ) -> None:
        """Match a frame's proto-objects to the things known, and start new things from the rest."""
        margin_px = -0.05 * view.width
        visible = [r for r in self._records if r.in_flight(t) or view.shows(view.pixel_of(r.course.at(t)), margin_px)]
        costs = sorted(
            (cost, i, j) for i, record in enumerate(visible) for j, cost in _mismatches(record, t, patches, motion)
        )
        missed, unclaimed = dict(enumerate(visible)), dict(enumerate(patches))
        for _, i, j in costs:
            if i in missed and j in unclaimed:
                patch = unclaimed.pop(j)
                self._absorb(missed.pop(i), t, patch, name_at(regions, patch.direction, view))
        for record in missed.values():
            box = view.box_of(record.course.at(t), record.patch.size_deg)
            whole = box is not None and view.shows(box.center, max(box.w, box.h))
            # What covert tracking still follows is there, even if it does not segment as one patch.
            if record.id is None or (whole and record.course.t < t and not record.in_flight(t)):
                record.misses += 1
        for patch in unclaimed.values():
            record = _Record(patch, Course(t, patch.direction), patch.color, patch.saliency, patch.conspicuity, t)
            record.id = next(self._ids) if patch.saliency > POPS_OUT else None
            self._records.append(record)
        self._records = [r for r in self._records if r.label or not (r.gone or t - r.course.t > FORGOTTEN_S)]

    def assign(self, t: float, focus: Focus | None, inhibition: Inhibition) -> None:
        """Give the pointers to what is fixated, and then to the most salient things."""

        def rank(record: _Record) -> tuple[bool, float]:
            return focus is not None and record.is_fixated(focus), record.claim(t)

        ranked = sorted(self._records, key=rank, reverse=True)
        self._records = ranked[:REMEMBERED] + [record for record in ranked[REMEMBERED:] if record.label]
        lasting = [record for record in self._records if record.id]
        chosen = [record for record in lasting if not record.gone][:POINTERS]
        for record in lasting:
            record.pointed = record in chosen
        self._pointed = [(r, inhibition.novelty_at(r.course.direction, r.id)) for r in chosen]
        self._others = tuple(record.thing(None, 0.0) for record in lasting if not record.pointed)

    def known(self, t: float, view: View) -> tuple[tuple[Thing, ...], tuple[Thing, ...]]:
        """The pointers, and all lasting things."""
        pointers = tuple(
            r.thing(view.box_of(r.course.at(t), r.patch.size_deg), novelty) for r, novelty in self._pointed
        )
        return pointers, pointers + self._others

    def _absorb(self, record: _Record, t: float, patch: ProtoObject, region: str | None) -> None:
        jumped = record.course.direction.angle_to(patch.direction) > 2 * SAME_PLACE_DEG and not record.patch.cut_off
        if patch.cut_off and not record.patch.cut_off:
            # It is still there, but what was seen of it whole is the better measure.
            patch, record.filter, record.course = record.patch, None, Course(t, record.course.direction)
        elif patch.features.motion > MOVES or (jumped and not patch.cut_off):
            record.move(t, patch.direction)
        else:
            record.filter, record.course = None, Course(t, patch.direction)
        record.color = Color(*(0.7 * old + 0.3 * new for old, new in zip(record.color, patch.color, strict=True)))
        record.saliency = (record.saliency + patch.saliency) / 2
        # Blur and the picture's edge only ever make a thing look less than it is.
        record.conspicuity += (0.6 if patch.conspicuity > record.conspicuity else 0.1) * (
            patch.conspicuity - record.conspicuity
        )
        record.patch, record.misses, record.region = patch, 0, region
        record.sightings += 1
        if record.id is None and record.sightings >= SIGHTINGS_TO_LAST:
            record.id = next(self._ids)


def _mismatches(
    record: _Record, t: float, patches: Sequence[ProtoObject], motion: Array
) -> Iterator[tuple[int, float]]:
    """Each patch that could be this thing, by index, and how badly it fits."""
    expected, size_deg = record.course.at(t), max(record.patch.size_deg)
    reach_deg = in_place_deg = SAME_PLACE_DEG + size_deg / 3
    if record.in_flight(t):
        reach_deg += FASTEST_DEG_S * (t - record.course.t)
    elif motion[grid.cell_of(expected)] > 0.5:
        reach_deg += FASTEST_DEG_S * min(t - record.course.t, 0.1)
    for index, patch in enumerate(patches):
        if abs(expected.elevation_deg - patch.direction.elevation_deg) > reach_deg + max(size_deg, *patch.size_deg):
            continue
        apart_deg = expected.angle_to(patch.direction)
        partial = patch.cut_off or record.patch.cut_off
        if apart_deg < reach_deg + (max(size_deg, *patch.size_deg) / 2 if partial else 0.0):
            color = record.color.difference(patch.color) / SAME_COLOR
            size = 0.5 if partial else abs(math.log(max(patch.size_deg) / size_deg, SAME_SIZE))
            if max(color, size) < (1.0 if apart_deg < in_place_deg else 0.6):
                yield index, apart_deg / SAME_PLACE_DEG + color + size
