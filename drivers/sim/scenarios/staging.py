"""Pieces that scenarios share."""

from collections.abc import Sequence

from attentiond.arrays import Array
from attentiond.errors import AttentiondError
from attentiond.geometry import Direction
from drivers.sim.people.person import Person
from drivers.sim.things import Thing
from drivers.sim.world import World

HEAD_RADIUS_M = 0.13
MIN_AZIMUTH_DEG = 8.0
"""Keeps a face off the head's first line of sight, so that a head that never moves earns nothing."""
MAX_AZIMUTH_DEG = 45.0
ATTEMPTS = 200


def person_in_view(world: World, distances_m: tuple[float, float]) -> Person:
    """Add somebody whose whole head is in the camera's picture, and whom the robot can face."""
    rng = world.rng
    for _ in range(ATTEMPTS):
        azimuth_deg = rng.choice((-1, 1)) * rng.uniform(MIN_AZIMUTH_DEG, MAX_AZIMUTH_DEG)
        person = world.add_person(world.room.on_floor(azimuth_deg, rng.uniform(*distances_m)))
        face_m = person.center_m(world.t)
        if world.in_picture(face_m, HEAD_RADIUS_M) and world.rig.reaches(Direction.of(face_m)):
            return person
        world.people.remove(person)
    raise AttentiondError("the simulated camera cannot see a standing person's face: check its mount and field of view")


def scatter(world: World, places_m: Sequence[Array], count: int) -> list[Thing]:
    """Put things on some of the places."""
    return [world.add_thing(places_m[i]) for i in world.rng.permutation(len(places_m))[:count]]
