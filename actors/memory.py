"""Memory: percepts and fixations in; the egocentric map, deictic pointers and known people out."""

import math
from collections.abc import Iterator, Sequence
from itertools import count

from attentiond.config import Config
from attentiond.memory import grid
from attentiond.memory.activity import ActivityFilter
from attentiond.memory.figure import is_part_of
from attentiond.memory.inhibition import SPREAD_DEG, Inhibition
from attentiond.memory.occupancy import Blob, OccupancyFilter
from attentiond.memory.people import FACE_BOX_M, People
from attentiond.memory.pointers import Pointers
from attentiond.messages.intentions import AttentionalSet, Focus
from attentiond.messages.memories import EgocentricMap, Person, Place, Thing, WorkingMemory
from attentiond.messages.movements import Fixation
from attentiond.messages.percepts import Motion, Percept, ProtoObject


class Memory:
    def __init__(self, config: Config) -> None:
        ids = count(1)  # one series, so that an id names one target whatever its kind
        self._people = People(ids)
        self._pointers = Pointers(ids, config.regions)
        self._occupancy = OccupancyFilter()
        self._activity = ActivityFilter()
        self._inhibition = Inhibition()
        self._set = AttentionalSet.of(config.weights, config.valences)
        self._focus: Focus | None = None
        self._places: tuple[Place, ...] = ()

    def step(self, message: object, now: float) -> Iterator[object]:
        match message:
            case Motion(t=t, view=view):
                self._activity.update(t, view, grid.cells_in(view), message.moving)
                yield self._map(t)
            case Percept():
                yield from self._remember(message)
            case Fixation():
                self._focus = message.focus
                self._inhibition.attend(message.t, message.focus)
            case AttentionalSet():
                self._set = message

    def _remember(self, percept: Percept) -> Iterator[object]:
        t, view = percept.t, percept.view
        yield from self._people.update(t, view, percept.people, self._activity.motion)
        people = self._people.known(view, self._set, self._inhibition)
        self._pointers.follow(t, view, percept.followed)
        if percept.proto_objects is not None:
            self._take_in(percept, percept.proto_objects, [person for person in people if person.box])
        pointers, things = self._pointers.known(t, view)
        if percept.proto_objects is not None:
            self._places = self._find_places((*people, *pointers))
        yield WorkingMemory(t, view, people, pointers, things, self._places, self._map(t))

    def _take_in(self, percept: Percept, patches: Sequence[ProtoObject], visible: Sequence[Person]) -> None:
        t, view, focus = percept.t, percept.view, self._focus
        patches = [patch for patch in patches if not any(is_part_of(person, patch) for person in visible)]
        self._pointers.refresh(t, view, patches, self._activity.motion)
        self._pointers.assign(t, focus, self._inhibition)
        blobs = [Blob(patch.direction, patch.size_deg, patch.saliency) for patch in patches]
        for person in visible:
            face_deg = math.degrees(FACE_BOX_M / person.rough_distance_m)
            blobs.append(Blob(person.course.direction, (face_deg, face_deg), person.saliency, person.distance_m))
        self._occupancy.update(t, grid.cells_in(view), blobs)

    def _find_places(self, pointed: Sequence[Person | Thing]) -> tuple[Place, ...]:
        """The map's peaks, less those that a person or a pointer already stands for."""
        return tuple(
            Place(direction, saliency, self._inhibition.novelty_at(direction))
            for direction, saliency in self._occupancy.peaks()
            if all(direction.angle_to(target.course.direction) > 1.5 * SPREAD_DEG for target in pointed)
        )

    def _map(self, t: float) -> EgocentricMap:
        occupancy, activity = self._occupancy, self._activity
        return EgocentricMap(t, occupancy.occupancy, occupancy.saliency, activity.motion, activity.expected)
