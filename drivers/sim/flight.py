"""The path of a thing that falls or is thrown, until it comes to rest."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from attentiond.arrays import Array
from drivers.sim.room import Room
from drivers.sim.things import Thing

GRAVITY_M_S2 = 9.81
STEP_S = 0.005
RESTITUTION = 0.25
GRIP = 0.3
"""The share of its level speed that a thing keeps at each bounce."""
RESTING_SPEED_M_S = 0.2
SLIDE_SPEEDS_M_S = (0.7, 1.0)
THROW_SPEEDS_M_S = (1.2, 2.2)
THROW_RISES_M_S = (0.5, 1.5)


@dataclass(frozen=True, slots=True, eq=False)
class Flight:
    start_t: float
    positions_m: Array
    """One for every `STEP_S`."""

    @classmethod
    def random(cls, thing: Thing, t: float, room: Room, rng: np.random.Generator, thrown: bool) -> Flight | None:
        """Throw a thing, or knock it off its support, toward the robot's side of it. None if it would hit something."""
        start_m = thing.center_m(t)
        heading = np.arctan2(-start_m[1], -start_m[0]) + (rng.uniform(-1.3, 1.3) if thrown else rng.uniform(-0.4, 0.4))
        speed_m_s = rng.uniform(*(THROW_SPEEDS_M_S if thrown else SLIDE_SPEEDS_M_S))
        rise_m_s = rng.uniform(*THROW_RISES_M_S) if thrown else 0.0
        velocity_m_s = np.array((speed_m_s * np.cos(heading), speed_m_s * np.sin(heading), rise_m_s))
        positions_m = _fly(start_m, velocity_m_s, thing.size_m / 2, room)
        return None if room.is_solid(positions_m).any() else cls(t, positions_m)

    def __call__(self, t: float) -> Array:
        steps = min(max((t - self.start_t) / STEP_S, 0.0), len(self.positions_m) - 1.0)
        before = min(int(steps), len(self.positions_m) - 2)
        start_m, end_m = self.positions_m[before : before + 2]
        position_m: Array = start_m + (end_m - start_m) * (steps - before)
        return position_m


def _fly(position_m: Array, velocity_m_s: Array, radius_m: float, room: Room) -> Array:
    """Slide to the edge, fall, and bounce until too slow to."""
    positions_m = [position_m]
    while True:
        resting_height_m = room.surface_below(position_m) + radius_m
        velocity_m_s[2] -= GRAVITY_M_S2 * STEP_S
        position_m = position_m + velocity_m_s * STEP_S
        positions_m.append(position_m)
        if position_m[2] > resting_height_m:
            continue
        position_m[2] = resting_height_m
        if -velocity_m_s[2] < 2 * GRAVITY_M_S2 * STEP_S:
            velocity_m_s[2] = 0.0
            if resting_height_m - radius_m > room.floor_m:
                continue  # sliding toward the edge
        velocity_m_s *= (GRIP, GRIP, -RESTITUTION)
        if velocity_m_s[2] < RESTING_SPEED_M_S:
            return np.array(positions_m)
