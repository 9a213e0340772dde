"""A person who can nod, shake their head, wave, or beat time with a hand."""

import math
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from attentiond.geometry import clamp, facing
from drivers.sim.people.person import Person
from drivers.sim.people.posture import Posture
from drivers.sim.world import World

RAMP_S = 0.3
WAVER_RAD, WAVER_HZ = 0.4, 0.17
"""Nobody is a metronome: they run this far ahead of their beat, and behind it, this often."""
UNEVENNESS, UNEVENNESS_HZ = 0.2, 0.29


@dataclass(frozen=True, slots=True)
class Swing:
    movement: str
    rate_hz: float
    size: float
    """To either side: degrees for a head, and metres for a hand."""
    start_t: float
    end_t: float

    def phase_rad(self, t: float) -> float:
        """0 at the top, or at the person's own left."""
        return math.tau * self.rate_hz * (t - self.start_t) + WAVER_RAD * math.sin(math.tau * WAVER_HZ * t)

    def at(self, t: float) -> float:
        swell = clamp(min(t - self.start_t, self.end_t - t) / RAMP_S, 0.0, 1.0)
        uneven = 1 + UNEVENNESS * math.sin(math.tau * UNEVENNESS_HZ * t)
        return self.size * swell * uneven * math.cos(self.phase_rad(t))


class SwingingPerson(Person):
    swing: Swing | None = None
    """A hand swings only while it is held up."""

    @classmethod
    def in_place_of(cls, person: Person, world: World) -> Self:
        swinging = cls(person.appearance, person.posture(world.t).position_m, world.rng, lambda: world.t)
        world.people[world.people.index(person)] = swinging
        return swinging

    def posture(self, t: float) -> Posture:
        posture, swing = super().posture(t), self.swing
        if swing is None:
            return posture
        left, up = (swing.at(t), 0.0) if swing.movement in ("shake", "wave") else (0.0, swing.at(t))
        if swing.movement in ("nod", "shake"):
            return replace(posture, head=posture.head.moved(left, up), eyes=posture.eyes.moved(-left, -up))
        if posture.reach is None:
            return posture
        target_m = posture.reach.target_m + facing(posture.body_yaw_deg, 0.0) @ np.array((0.0, left, up))
        return replace(posture, reach=posture.reach._replace(target_m=target_m))
