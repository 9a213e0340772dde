"""Pieces that scenarios share."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace

from attentiond.arrays import Array
from attentiond.errors import AttentiondError
from attentiond.geometry import Direction
from drivers.sim.people.appearance import Appearance
from drivers.sim.people.person import Person
from drivers.sim.render.meshes import Color
from drivers.sim.scenarios.scenario import Result
from drivers.sim.things import Thing
from drivers.sim.world import World

HEAD_RADIUS_M = 0.13
MIN_AZIMUTH_DEG = 8.0
"""Keeps a face off the head's first line of sight, so that a head that never moves earns nothing."""
MAX_AZIMUTH_DEG = 45.0
ATTEMPTS = 200
PARTNER_DISTANCES_M = (1.0, 4.0)


def person_in_view(
    world: World,
    distances_m: tuple[float, float],
    shirt: Color | None = None,
    fits: Callable[[Array], bool] = lambda face_m: True,
) -> Person:
    """Add somebody whose whole head is in the camera's picture, and whom the robot can face."""
    rng = world.rng
    for _ in range(ATTEMPTS):
        azimuth_deg = rng.choice((-1, 1)) * rng.uniform(MIN_AZIMUTH_DEG, MAX_AZIMUTH_DEG)
        position_m, appearance = world.room.on_floor(azimuth_deg, rng.uniform(*distances_m)), Appearance.random(rng)
        person = world.add_person(position_m, appearance if shirt is None else replace(appearance, shirt=shirt))
        face_m = person.center_m(world.t)
        if world.in_picture(face_m, HEAD_RADIUS_M) and world.rig.reaches(Direction.of(face_m)) and fits(face_m):
            return person
        world.people.remove(person)
    raise AttentiondError("the simulated camera cannot see a standing person's face: check its mount and field of view")


def partner_in_view(
    world: World, distances_m: tuple[float, float] = PARTNER_DISTANCES_M, shirt: Color | None = None
) -> Person:
    """The distance is drawn only once, since drawing it again with each attempt would favour those who stand far."""
    distance_m = world.rng.uniform(*distances_m)
    return person_in_view(world, (distance_m, distance_m), shirt)


def particulars(person: Person) -> Result:
    """What any trial with one person can be broken down by."""
    return {"distance_m": math.hypot(*person.center_m(0.0)), "skin_tone": person.appearance.skin_tone}


def scatter(world: World, places_m: Sequence[Array], count: int) -> list[Thing]:
    """Put things on some of the places."""
    return [world.add_thing(places_m[i]) for i in world.rng.permutation(len(places_m))[:count]]
