"""Memory: percepts and fixations in; the egocentric map, deictic pointers, known people and their talk out."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import count

import numpy as np

from attentiond.config import Config
from attentiond.conversation.talk import Conversation
from attentiond.geometry import UNMOVED, wrap_deg
from attentiond.memory import grid
from attentiond.memory.activity import ActivityFilter
from attentiond.memory.auditory import AuditorySaliency
from attentiond.memory.deixis import Candidates
from attentiond.memory.figure import is_part_of, silhouettes
from attentiond.memory.gist import GistLearner
from attentiond.memory.inhibition import SPREAD_DEG, Inhibition
from attentiond.memory.occupancy import Blob, OccupancyFilter
from attentiond.memory.people import FACE_BOX_M, People
from attentiond.memory.pointers import Pointers
from attentiond.memory.reading import Reader
from attentiond.messages.control import Ended, Restarted, Tick
from attentiond.messages.intentions import AttentionalSet, Focus, Label
from attentiond.messages.memories import (
    EgocentricMap,
    Engagement,
    Person,
    Place,
    Presence,
    Recollection,
    Thing,
    WorkingMemory,
)
from attentiond.messages.movements import Fixation
from attentiond.messages.percepts import Motion, Percept, ProtoObject
from attentiond.messages.sounds import OwnVoice, Sounds, Voice
from attentiond.regions import Region
from attentiond.rhythm.mirror import Mirror
from attentiond.view import View

SHARP_DEG_S = 30.0
"""A faster turn blurs small things away."""


class Memory:
    def __init__(
        self, config: Config, pointers: type[Pointers] = Pointers, new_reader: Callable[[], Reader] = Reader
    ) -> None:
        self._config, self._new_pointers = config, pointers
        self._number_from(1)
        self._occupancy, self._activity, self._gist = OccupancyFilter(), ActivityFilter(), GistLearner()
        self._inhibition, self._auditory = Inhibition(), AuditorySaliency()
        self._readers: dict[int, Reader] = {}
        self._new_reader = new_reader
        self._candidates: Candidates | None = None
        self._set = AttentionalSet.of(config.weights, config.valences)
        self._regions = config.regions
        self._labelled: dict[str, Region] = {}
        self._taken_in: tuple[float, View] | None = None
        self._base_m = UNMOVED.position_m
        self._bodies = silhouettes(())
        self._focus: Focus | None = None
        self._places: tuple[Place, ...] = ()
        self._mirror = Mirror()
        self._ended = False
        self._held: WorkingMemory | None = None

    def step(self, message: object, now: float) -> Iterator[object]:
        match message:
            case Motion(t=t, view=view):
                self._activity.update(t, view, grid.cells_in(view), message.moving, self._bodies)
                self._mirror.notice(message)
                yield self._map(t)
            case Percept(glimpse=True) if self._held and self._held.view is message.view:
                yield self._recall(self._held, message.t)
            case Percept():
                yield from self._remember(message)
            case Sounds():
                self._auditory.update(message, self._set.sound)
            case Voice() if not self._ended:
                yield from self._talk.hear(message)
            case OwnVoice():
                yield from self._talk.hear_own_voice(message, now)
            case Tick():
                yield from self._talk.tick(now)
            case Ended():
                self._ended = True
                yield from self._talk.cut_off(message.t, "the recording has ended")
            case Fixation():
                self._focus = message.focus
                self._inhibition.attend(message.t, message.focus)
            case AttentionalSet():
                self._set = message
            case Restarted():
                self._number_from(message.first_number)
            case Label(name=name, target=target):
                self._labelled.pop(name.casefold(), None)
                if isinstance(target, Region):
                    self._labelled[name.casefold()] = target
                for known in (self._people, self._pointers):
                    known.label(None if isinstance(target, Region) else target, name)

    def _number_from(self, first: int) -> None:
        ids = count(first)  # one series, so that an id names one target whatever its kind
        self._people, self._pointers = People(ids), self._new_pointers(ids)
        self._talk = Conversation(self._config, first)

    def _recall(self, held: WorkingMemory, t: float) -> Recollection:
        people = tuple([self._people.carried_on(person, t, held.view) for person in held.people])
        rest = held.pointers, held.things, held.places, held.regions, held.map, held.candidates, held.turn
        return Recollection(t, held.view, people, *rest)

    def _remember(self, percept: Percept) -> Iterator[object]:
        t, view, regions = percept.t, percept.view, (*self._regions, *self._labelled.values())
        if view.base.position_m != self._base_m:
            step_m, self._base_m = np.subtract(view.base.position_m, self._base_m), view.base.position_m
            for known in (self._people, self._pointers):
                known.leave_behind(step_m)
        yield from self._people.update(t, view, percept.people, self._activity.motion, self._set.asleep)
        people = self._people.known(view, self._set, self._inhibition)
        for person in people:
            if person.id not in self._readers:
                self._pointers.disown(partial(is_part_of, person))
        self._pointers.follow(t, view, percept.followed)
        if percept.proto_objects is not None:
            self._take_in(percept, percept.proto_objects, people, regions)
        pointers, things = ((), ()) if self._set.asleep else self._pointers.known(t, view)
        if percept.proto_objects is not None:
            self._gist.update(t, grid.cells_in(view), things, people)
            self._places, self._candidates = self._find_places((*people, *pointers)), None
            self._places += self._find_sounds(t, people)
        memory = WorkingMemory(t, view, people, pointers, things, self._places, regions, self._map(t))
        yield from self._read_people(memory, percept)
        yield from self._mirror.watch(
            percept, memory.find(self._set.partner or (self._focus.target if self._focus else None))
        )

    def _take_in(
        self, percept: Percept, patches: Sequence[ProtoObject], people: Sequence[Person], regions: tuple[Region, ...]
    ) -> None:
        t, view = percept.t, percept.view
        patches = [patch for patch in patches if not any(is_part_of(person, patch) for person in people)]
        self._pointers.refresh(t, view, patches, self._activity.motion, regions)
        self._pointers.assign(t, self._focus, self._inhibition)
        blobs = [Blob(patch.direction, patch.size_deg, patch.saliency) for patch in patches]
        for person in people:
            face_deg = math.degrees(FACE_BOX_M / person.rough_distance_m)
            blobs.append(Blob(person.course.direction, (face_deg, face_deg), person.saliency, person.distance_m))
        then, before = self._taken_in or (t, view)
        self._taken_in = t, view
        sharp = view.turn_from(before) <= SHARP_DEG_S * (t - then) + 0.1
        self._occupancy.update(t, grid.cells_in(view), blobs, sharp, view.travel_from(before))

    def _read_people(self, memory: WorkingMemory, percept: Percept) -> Iterator[object]:
        sightings = {sighting.track: sighting for sighting in percept.people}
        self._readers = {person.id: self._readers.get(person.id) or self._new_reader() for person in memory.people}
        if memory.people and self._candidates is None:  # what they last held up and looked at draws the others' eyes
            as_read = tuple(replace(one, attention=self._readers[one.id].attention) for one in memory.people)
            self._candidates = Candidates(replace(memory, people=as_read))
        people = []
        for person in memory.people:
            reader = self._readers[person.id]
            before = reader.attention.engagement
            assert self._candidates is not None
            attention = reader.update(memory, person, sightings.get(person.track), self._candidates)
            if attention.engagement is Engagement.ENGAGED and before is not Engagement.ENGAGED:
                yield Presence(memory.t, person.id, "engaged")
            people.append(replace(person, attention=attention, speaking=self._talk.speaking(person, memory.t)))
        self._bodies = silhouettes(people)
        self._talk.see(memory.t, tuple(people))
        self._held = replace(memory, people=tuple(people), candidates=self._candidates, turn=self._talk.turn)
        yield self._held

    def _find_places(self, pointed: Sequence[Person | Thing]) -> tuple[Place, ...]:
        """The map's peaks, less those that a person or a pointer already stands for."""
        return tuple(
            Place(direction, saliency, self._inhibition.novelty_at(direction))
            for direction, saliency in self._occupancy.peaks()
            if all(direction.angle_to(target.course.direction) > 1.5 * SPREAD_DEG for target in pointed)
        )

    def _find_sounds(self, t: float, people: Sequence[Person]) -> tuple[Place, ...]:
        """The auditory peaks, less those where somebody stands: the sound adds to their own saliency."""
        taken_deg = [person.course.direction.azimuth_deg for person in people]
        return tuple(
            Place(direction, saliency, self._inhibition.novelty_at(direction), heard=True)
            for direction, saliency in self._auditory.peaks(t)
            if all(abs(wrap_deg(direction.azimuth_deg - each)) > 3 * SPREAD_DEG for each in taken_deg)
        )

    def _map(self, t: float) -> EgocentricMap:
        seen, activity = self._occupancy, self._activity
        return EgocentricMap(
            t,
            seen.occupancy,
            seen.saliency,
            seen.unseen,
            self._gist.gist,
            activity.motion,
            activity.expected,
            self._auditory.at(t),
        )
