"""The sensory lattices: they entrain to the rhythm of the partner's head and hand.

The head's angles are taken from the line to the camera, and the hand's place from the face in the same frame. Neither
goes through the robot's pose, so its own motion does not show in them, even with the camera's latency set wrongly.
"""

import math
from collections.abc import Iterator

from attentiond.messages.memories import Person
from attentiond.messages.percepts import Motion, Percept
from attentiond.messages.rhythms import RHYTHMIC, Movement, Rhythm, Synchrony
from attentiond.rhythm.hand import HandFollower
from attentiond.rhythm.oscillators import Entrainer

BAND_HZ = 0.6, 3.6
"""Slower is sway or looking about, and faster is too much for a face that is read 15 times a second."""
HEAD_FLOOR_DEG, HAND_FLOOR_M = 0.8, 0.008
"""About what the measurements of somebody who keeps still wander by."""
MEMORY_CYCLES = 2.6
"""People nod and wave in short bursts."""
LOST_S = 0.7
"""A part that has not been seen for this long starts afresh."""
SETTLES_S = 1.0
MAX_INTERVAL_S = 0.5 / BAND_HZ[1]
"""With samples further apart than this, a fast rhythm would pass for a slow one. They can only keep a lock."""
PERIOD_S = 0.19


class _Part:
    """A lattice for each of the two ways in which a head or a hand can swing."""

    def __init__(self, movements: tuple[Movement, Movement], floor: float) -> None:
        self._movements, self._floor = movements, floor
        self._entrainers: list[Entrainer] = []
        self._first_t = self._t = -math.inf
        self._interval_s, self._locked = 0.0, False

    def feel(self, t: float, sample: tuple[float, float]) -> None:
        if not 0 <= t - self._t <= LOST_S:
            self._entrainers = [Entrainer(*BAND_HZ, self._floor, MEMORY_CYCLES) for _ in self._movements]
            self._first_t = self._t = t
        dt_s, self._t = t - self._t, t
        self._interval_s += (dt_s - self._interval_s) * min(dt_s / SETTLES_S * 2, 0.3)
        for entrainer, value in zip(self._entrainers, sample, strict=True):
            entrainer.step(dt_s, value)

    def rhythm(self, t: float) -> Rhythm | None:
        if t - self._t > LOST_S or self._t - self._first_t < SETTLES_S:
            return None
        # By swing, since a large movement leaks into the other axis as a small one that is just as regular.
        pairs = zip(self._movements, self._entrainers, strict=True)
        movement, best = max(pairs, key=lambda pair: pair[1].swing * pair[1].synchrony)
        dense = self._interval_s <= MAX_INTERVAL_S
        self._locked = best.synchrony >= RHYTHMIC and (dense or self._locked)
        if not (dense or self._locked):
            return None
        phase_rad = math.remainder(best.phase_rad + math.tau * best.rate_hz * (t - self._t), math.tau)
        return Rhythm(movement, best.synchrony, best.rate_hz, phase_rad)


class Mirror:
    def __init__(self) -> None:
        self._motion: Motion | None = None
        self._said_t = self._before_t = -math.inf
        self._meet(None)

    def notice(self, motion: Motion) -> None:
        self._motion, self._before_t = motion, (self._motion or motion).t

    def watch(self, percept: Percept, partner: object) -> Iterator[Synchrony]:
        """Five times a second while the partner is a person, and once more when there is none."""
        t = percept.t
        if not isinstance(partner, Person):
            if self._partner is not None:
                self._meet(None)
                yield Synchrony(t, None)
            return
        if partner.id != self._partner:
            self._meet(partner.id)
        if sighting := next((each for each in percept.people if each.track == partner.track), None):
            face = sighting.face
            if face.head_yaw_deg is not None and face.head_pitch_deg is not None:
                self._head.feel(t, (face.head_yaw_deg, face.head_pitch_deg))
            moving = self._motion.moving if self._motion and self._motion.t == t else None
            if followed := self._follower.follow(t, percept.view, sighting, moving, self._before_t):
                then, place_m = followed
                self._hand.feel(then, (place_m.real, place_m.imag))
        if t - self._said_t >= PERIOD_S:
            self._said_t = t
            yield Synchrony(t, partner.id, self._head.rhythm(t), self._hand.rhythm(t))

    def _meet(self, partner: int | None) -> None:
        self._partner, self._follower = partner, HandFollower()
        self._head, self._hand = _Part(("shake", "nod"), HEAD_FLOOR_DEG), _Part(("wave", "beat"), HAND_FLOOR_M)
