"""Nodding along: a premotor oscillator, which the sensory lattices entrain, swings the head about its aim."""

import cmath
import math
from dataclasses import dataclass

import numpy as np

from attentiond.config import Config
from attentiond.course import Course
from attentiond.geometry import Direction
from attentiond.messages.rhythms import RHYTHMIC, Rhythm, Synchrony
from attentiond.rhythm.oscillators import Lattice

NOD_DEG, NOD_DEG_S = 3.0, 20.0
"""The most to either side, and the top speed. A small nod, which keeps the picture sharp."""
LIMITS_SHARE = 0.5
"""Of the tilt axis's speed and acceleration. The rest is left for following the person."""
JOINS_IN = 0.6
"""The synchrony at which it starts. It stops at RHYTHMIC."""
SWELLS_S = 0.3
LEAST_DEG = 0.1
PULL_PER_S = 4.0
CHORD_S = 0.045
"""The axis aims along a straight line. With a chord of this length it stays within 15° of a nod's phase."""
STEADIES_S = 0.5
STALE_S = 0.5
"""Neither news of a rhythm nor a nod outlasts this, unless it is renewed."""


@dataclass(frozen=True, slots=True)
class NoddingCourse(Course):
    """A course with a nod on top."""

    nod_t: float = 0.0
    nod_deg: complex = 0j
    """The nod's size, and its phase at `nod_t`."""
    rate_hz: float = 0.0

    def at(self, t: float) -> Direction:
        return Course.at(self, t).moved(0.0, self._offset_deg(t))

    def velocity_at(self, t: float) -> tuple[float, float]:
        across_deg_s, up_deg_s = Course.velocity_at(self, t)
        return across_deg_s, up_deg_s + (self._offset_deg(t + CHORD_S) - self._offset_deg(t)) / CHORD_S

    def _offset_deg(self, t: float) -> float:
        since_s = min(t - self.nod_t, STALE_S)
        return (self.nod_deg * cmath.exp(1j * math.tau * self.rate_hz * since_s)).real


class Nodder:
    def __init__(self, config: Config) -> None:
        self._wanted, self._tilt = config.social.nod_along, config.head.tilt
        self._premotor = Lattice(np.ones(1), 0.0)
        self._heard = Synchrony(-math.inf, None)
        self._t = self._size_deg = self._middle_deg = 0.0

    def hear(self, synchrony: Synchrony) -> None:
        self._heard = synchrony

    def along(self, aim: Course, target: int | None, now: float) -> Course:
        """The aim, with a nod on it if the target is a partner who keeps a rhythm."""
        dt_s, self._t = now - self._t, now
        if not self._wanted or target is None or target != self._heard.partner:
            self._size_deg = 0.0
            return aim
        premotor, rhythm = self._premotor, self._rhythm(now)
        premotor.run(dt_s)
        if rhythm:
            beat = cmath.exp(1j * (rhythm.phase_rad + math.tau * rhythm.rate_hz * (now - self._heard.t)))
            premotor.rates_hz[:] = rhythm.rate_hz
            if self._size_deg < LEAST_DEG:
                premotor.phasors[:] = beat
            premotor.couple(min(dt_s, 1 / PULL_PER_S), PULL_PER_S * beat)
        rate_hz = float(premotor.rates_hz[0])
        # A face that nods also bobs. To pursue that would add a second, late nod.
        steadying = -math.expm1(-dt_s / STEADIES_S) if self._size_deg >= LEAST_DEG else 1.0
        self._middle_deg += steadying * (aim.direction.elevation_deg - self._middle_deg)
        most_deg = self._most_deg(rate_hz, self._middle_deg)
        self._size_deg += ((most_deg if rhythm else 0.0) - self._size_deg) * -math.expm1(-dt_s / SWELLS_S)
        self._size_deg = min(self._size_deg, most_deg)
        if self._size_deg < LEAST_DEG:
            return aim
        nod_deg = self._size_deg * complex(premotor.phasors[0])
        middle, across_deg_s = Direction(aim.direction.azimuth_deg, self._middle_deg), (aim.velocity_deg_s[0], 0.0)
        return NoddingCourse(aim.t, middle, across_deg_s, aim.braking_deg_s2, now, nod_deg, rate_hz)

    def _rhythm(self, now: float) -> Rhythm | None:
        """Nobody wants a nod in answer to a shake of the head."""
        rhythm, least = self._heard.strongest, JOINS_IN if self._size_deg < LEAST_DEG else RHYTHMIC
        fresh = now - self._heard.t < STALE_S
        return rhythm if fresh and rhythm and rhythm.synchrony >= least and rhythm.movement != "shake" else None

    def _most_deg(self, rate_hz: float, elevation_deg: float) -> float:
        tilt, rad_s = self._tilt, math.tau * rate_hz
        room_deg = max(min(tilt.max_deg - elevation_deg, elevation_deg - tilt.min_deg), 0.0)
        speed_deg_s = min(NOD_DEG_S, LIMITS_SHARE * tilt.max_speed_deg_s)
        return min(NOD_DEG, room_deg, speed_deg_s / rad_s, LIMITS_SHARE * tilt.max_acceleration_deg_s2 / rad_s**2)
