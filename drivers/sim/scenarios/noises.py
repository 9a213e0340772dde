"""Who and what makes a sound, where, and how loud. Levels are "fast" maxima of sound pressure, a metre away."""

import numpy as np

from attentiond.arrays import Array
from attentiond.geometry import Direction, clamp
from drivers.sim.people.person import Person
from drivers.sim.sound.acoustics import Emission
from drivers.sim.sound.synthesis import Repertoire, loudness, voice
from drivers.sim.world import World

LOUD_DB = (85.0, 100.0)
"""A slammed door, breaking glass, a dog's bark."""
ORDINARY_DB = (45.0, 68.0)
"""From a clock to a cup put down hard."""
SPEECH_DB = (60.0, 70.0)
"""Conversation, which averages some 5 dB under its maxima."""
LIPS_LEAD_S = 0.02
DISTANCES_M = (1.5, 3.5)
HEIGHTS_M = (0.1, 1.6)
CLEAR_OF_WALL_M = 0.2
CRASH_AZIMUTHS_DEG = (-135.0, 135.0)
MIN_TURN_DEG = 35.0


def say(world: World, person: Person) -> float:
    """Returns how long it takes."""
    return utter(world, person, voice(world.rng), world.rng.uniform(*SPEECH_DB)).duration_s


def utter(world: World, person: Person, samples: Array, level_db: float) -> Emission:
    """The mouth opens with the loudness, a little ahead of it."""
    emission = world.emit(samples, person.center_m(world.t), level_db)
    times, levels = loudness(samples)
    person.mouth(emission.t + times - LIPS_LEAD_S, np.sqrt(levels / levels.max()))
    return emission


def crash(world: World, sounds: Repertoire) -> tuple[str, Emission]:
    """Where it takes a real turn of the head to face it, if the head can turn that far."""
    azimuths_deg = world.rng.uniform(*CRASH_AZIMUTHS_DEG, 50)
    far = (each for each in azimuths_deg if abs(reachable_deg(world, each) - world.head.azimuth_deg) >= MIN_TURN_DEG)
    return _sound(world, sounds, next(far, azimuths_deg[0]), LOUD_DB)


def ordinary_sound(world: World, sounds: Repertoire) -> tuple[str, Emission]:
    return _sound(world, sounds, world.rng.uniform(-180, 180), ORDINARY_DB)


def reachable_deg(world: World, azimuth_deg: float) -> float:
    return clamp(azimuth_deg, *world.rig.pan_limits_deg)


def _sound(
    world: World, sounds: Repertoire, azimuth_deg: float, levels_db: tuple[float, float]
) -> tuple[str, Emission]:
    name = list(sounds)[world.rng.integers(len(sounds))]
    return name, world.emit(sounds[name](world.rng), _place(world, azimuth_deg), world.rng.uniform(*levels_db))


def _place(world: World, azimuth_deg: float) -> Array:
    room, distance_m = world.room, world.rng.uniform(*DISTANCES_M)
    if (forward := Direction(azimuth_deg, 0.0).vector()[0]) < 0:
        distance_m = min(distance_m, (room.back_m + CLEAR_OF_WALL_M) / forward)
    place_m = room.on_floor(azimuth_deg, distance_m)
    place_m[2] += world.rng.uniform(*HEIGHTS_M)
    return place_m
