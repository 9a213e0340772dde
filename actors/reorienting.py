"""Behavioural reorienting (Lanillos 2015, section IV-C): maps and valences in, surprises out."""

import math
from collections.abc import Iterator

import numpy as np

from attentiond.config import Config, Valences
from attentiond.geometry import Direction
from attentiond.hearing.surprise import SoundSurprises
from attentiond.memory import grid
from attentiond.memory.activity import UNKNOWN
from attentiond.memory.figure import PLAIN_THING, gestures_at
from attentiond.memory.surprise import surprise_bits
from attentiond.messages.intentions import AttentionalSet, Modality, Surprise
from attentiond.messages.memories import EgocentricMap, Gist, Person, Thing, WorkingMemory
from attentiond.messages.sounds import Sounds
from attentiond.view import View

THRESHOLD_BITS = 3.0
"""Something sure that had one chance in eight. Motion where all was still is worth nine bits."""
GIST_GAIN = 0.3
EVENT_RADIUS_DEG = 12.0
STOOD_S = 1.0
LOWERS_WITHIN_S, FOREARM_M = 2.5, 0.45
"""A thing that was shown this lately is expected to come down, and so is the arm beside it."""
CARRIES_ON_DEG = 7.0
REFRACTORY_S = 0.6
HEARD_REFRACTORY_S = 1.2
"""The turn toward a sound is not broken off for anything less than another crash."""
MAX_EVENTS = 4
"""In one map. A gesture must not hide a crash beside it."""


def weight(surprise: Surprise, valences: Valences, gist: Gist) -> float:
    """Motion matters more where people tend to turn up, since it may be one of them."""
    valence: float = getattr(valences, surprise.modality)
    if surprise.modality is Modality.MOTION:
        valence *= 1 + GIST_GAIN * float(gist.people[grid.cell_of(surprise.direction)])
    return surprise.bits * valence


class Reorienting:
    def __init__(self, config: Config) -> None:
        self._valences = config.valences
        self._people: tuple[Person, ...] = ()
        self._things: tuple[Thing, ...] = ()
        self._shown: dict[int, tuple[float, Direction, float]] = {}
        """For each person: when they last held something up, where, and the angle that their forearm spans."""
        self._map: EgocentricMap | None = None
        self._quiet_until = 0.0
        self._heard = SoundSurprises()
        self._view: View | None = None
        self._startled_t: float | None = None

    def step(self, message: object, now: float) -> Iterator[object]:
        match message:
            case EgocentricMap():
                before, self._map = self._map, message
                if before is not None and message.t >= self._quiet_until:
                    yield from self._compare(before, message)
            case Sounds():
                yield from self._listen(message)
            case WorkingMemory():
                self._people, self._things, self._view = message.people, message.things, message.view
                self._note_shown(message.t)
            case AttentionalSet():
                self._valences = message.valences

    def _note_shown(self, t: float) -> None:
        self._shown = {who: held for who, held in self._shown.items() if t - held[0] < LOWERS_WITHIN_S}
        for person in self._people:
            if shown := person.attention.showing:
                self._shown[person.id] = t, shown.direction, math.degrees(FOREARM_M / person.rough_distance_m)

    def _listen(self, sounds: Sounds) -> Iterator[Surprise]:
        for surprise in self._heard.of(sounds, self._view):
            sudden = surprise.modality is Modality.SOUND
            new = surprise.t != self._startled_t if sudden else surprise.t >= self._quiet_until
            if new and surprise.bits * getattr(self._valences, surprise.modality) > THRESHOLD_BITS:
                self._startled_t, self._quiet_until = surprise.t, sounds.t + HEARD_REFRACTORY_S
                yield surprise

    def _compare(self, before: EgocentricMap, after: EgocentricMap) -> Iterator[Surprise]:
        def weighted(surprise: Surprise) -> float:
            return weight(surprise, self._valences, after.gist)

        strongest = max(self._events(before, after), key=weighted, default=None)
        if strongest is not None and weighted(strongest) > THRESHOLD_BITS:
            self._quiet_until = after.t + REFRACTORY_S
            yield strongest

    def _events(self, before: EgocentricMap, after: EgocentricMap) -> Iterator[Surprise]:
        bits = surprise_bits(before, after)
        least_bits = THRESHOLD_BITS / (1 + GIST_GAIN) / max(self._valences.motion, self._valences.gesture, 1e-9)
        for _ in range(MAX_EVENTS):
            row, column = divmod(int(bits.argmax()), grid.SHAPE[1])
            if bits[row, column] <= least_bits:
                return
            peak = grid.direction_of(row, column)
            center, _ = grid.centroid(bits, peak, EVENT_RADIUS_DEG)
            yield Surprise(after.t, center, self._modality(center, before), float(bits[row, column]))
            bits = np.where(grid.around(peak, EVENT_RADIUS_DEG), 0, bits)

    def _modality(self, direction: Direction, before: EgocentricMap) -> Modality:
        """Motion is a gesture if it is on somebody's body, carries on from their arms, or lowers what they showed.

        A thing that falls in front of somebody whose arms are at rest is none.
        """
        if any(direction.angle_to(there) < forearm_deg for _, there, forearm_deg in self._shown.values()):
            return Modality.GESTURE
        t, carries_on = before.t, (before.expected_motion[grid.around(direction, CARRIES_ON_DEG)] > UNKNOWN).any()
        near = [person for person in self._people if gestures_at(person, direction, arms_out=bool(carries_on))]
        stood = (thing for thing in self._things if t - max(thing.first_t, thing.moved_t) > STOOD_S)
        dislodged = any(
            thing.conspicuity > PLAIN_THING
            and thing.course.direction.angle_to(direction) < max(thing.size_deg) / 2 + grid.CELL_DEG
            for thing in stood
        )
        theirs = near and (not dislodged or any(person.attention.gesturing for person in near))
        return Modality.GESTURE if theirs else Modality.MOTION
