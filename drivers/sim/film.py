"""A film of two people and four toys, as a researcher would shoot it, and the truth about who shared which toy."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np

from attentiond.arrays import Array, Image
from attentiond.geometry import Direction
from drivers.sim.camera import SimulatedCamera
from drivers.sim.furniture import BOARD_M, WOODS, support
from drivers.sim.people.person import Person
from drivers.sim.people.posture import UP
from drivers.sim.rig import Rig
from drivers.sim.room import Spot
from drivers.sim.scenarios.gestures import gaze_at, somewhere_ahead_m
from drivers.sim.scenarios.staging import HEAD_RADIUS_M
from drivers.sim.things import HUES_DEG
from drivers.sim.world import TICK_S, Script, World

CAMCORDER = Rig(width=1280, height=720, mount="base")
TOYS = 4
TILTS_DEG = (0.0, 6.0)
"""The tripod looks down a little, and nobody notes by how much."""
DISTANCES_M = (2.4, 3.0)
ASIDE_M = (0.55, 0.85)
"""Of each person from the middle. Both turn to the toys, so the camera has them in half profile."""
TABLE_HEIGHTS_M = (0.75, 1.1)
"""These people cannot sit. The highest table is as far below their eyes as a desk is for somebody seated."""
APART_FOR_PERSON_DEG, APART_FOR_CAMERA_DEG = 15.0, 5.0
ATTEMPTS = 300

ALONE_S, MEETING_S, FOLLOWS_AFTER_S, SHARING_S, GLANCE_S = (1.5, 2.5), (0.8, 1.4), (0.5, 1.2), (2.0, 3.5), (0.5, 0.8)
FOLLOWED_SHARE, POINTED_SHARE, GLANCE_CHANCE = 0.75, 0.5, 0.3
LONGEST_ROUND_S = 12.0


@dataclass(frozen=True, slots=True)
class TrueEpisode:
    """From the initiator's cue until they stop looking at the toy together. People and toys are indices."""

    initiator: int
    toy: int
    cue: str
    start_t: float
    end_t: float


class Film:
    """On even seeds the toys share a table, and on odd ones each has a stand of its own."""

    def __init__(self, seed: int, seconds: float, rig: Rig = CAMCORDER) -> None:
        world_rng, camera_rng = np.random.default_rng(seed).spawn(2)
        self._world = world = World(world_rng, replace(rig, rpy_deg=(0.0, world_rng.uniform(*TILTS_DEG), 0.0)))
        self._seconds, self.episodes = seconds, list[TrueEpisode]()
        while not _stage(world, on_one_table=seed % 2 == 0):
            world.people.clear()
        self._camera = SimulatedCamera(world, camera_rng)
        world.start(self._play())
        self.faces_px = [world.view.project(person.center_m(0.0)) for person in world.people]
        self.toys_px = [world.view.project(toy.center_m(0.0)) for toy in world.things]

    def frames(self) -> Iterator[Image]:
        for shot in range(round(self._seconds * self._world.rig.fps)):
            self.advance(t := shot / self._world.rig.fps)
            yield self._camera.capture(t)

    def advance(self, t: float) -> None:
        while self._world.t + TICK_S <= t + 1e-9:
            self._world.tick()

    def _play(self) -> Script:
        """Each attends to something else; then one makes a bid, which the other may follow or ignore."""
        world, rng, shared = self._world, self._world.rng, None
        while True:
            others = [toy for toy in rng.permutation(TOYS) if toy != shared]
            for person, toy in zip(world.people, others, strict=False):
                idle = rng.uniform() < 0.3
                gaze_at(world, person, somewhere_ahead_m(world, person) if idle else self._toy_m(toy))
            yield from world.wait(rng.uniform(*ALONE_S))
            if world.t + LONGEST_ROUND_S - ALONE_S[1] > self._seconds:
                return
            shared = int(rng.integers(TOYS))
            yield from self._bid(int(rng.integers(2)), shared)

    def _bid(self, initiator: int, toy: int) -> Script:
        world, rng = self._world, self._world.rng
        leader, follower = world.people[initiator], world.people[1 - initiator]
        self._face(leader, follower)
        self._face(follower, leader)
        yield from world.wait(rng.uniform(*MEETING_S))
        start_t, points, follows = world.t, rng.uniform() < POINTED_SHARE, rng.uniform() < FOLLOWED_SHARE
        gaze_at(world, leader, self._toy_m(toy))
        if points:
            leader.point_at(self._toy_m(toy))
        yield from world.wait(rng.uniform(*FOLLOWS_AFTER_S))
        gaze_at(world, follower, self._toy_m(toy if follows else (toy + int(rng.integers(1, TOYS))) % TOYS))
        yield from world.wait((sharing_s := rng.uniform(*SHARING_S)) / 2)
        if rng.uniform() < GLANCE_CHANCE:
            self._face(leader, follower)
            yield from world.wait(rng.uniform(*GLANCE_S))
            gaze_at(world, leader, self._toy_m(toy))
        yield from world.wait(sharing_s / 2)
        leader.lower_arm()
        if follows:
            self.episodes.append(TrueEpisode(initiator, toy, "pointing" if points else "gaze", start_t, world.t))
        else:  # so that they do not then happen on the same toy, one just after the other
            self._face(leader, follower)
            self._face(follower, leader)
            yield from world.wait(rng.uniform(*MEETING_S))

    def _face(self, person: Person, other: Person) -> None:
        gaze_at(self._world, person, other.eyes_m(self._world.t))

    def _toy_m(self, toy: int) -> Array:
        return self._world.things[toy].center_m(self._world.t)


def _stage(world: World, on_one_table: bool) -> bool:
    """Whether all fitted into the picture. Only then is anything but the people added."""
    rng, room = world.rng, world.room
    distance_m, table_m = rng.uniform(*DISTANCES_M), rng.uniform(*TABLE_HEIGHTS_M)
    middle_m, (depth_m, width_m) = room.on_floor(0, distance_m - 0.65), (0.7, 1.5) if on_one_table else (1.0, 2.2)
    for side in (1, -1):
        person = world.add_person(
            room.on_floor(0, distance_m + rng.uniform(0, 0.2)) + np.array((0, side * rng.uniform(*ASIDE_M), 0))
        )
        person.turn_to(Direction.of(middle_m - person.posture(0.0).position_m).azimuth_deg)
    if not all(world.in_picture(person.center_m(0.0), HEAD_RADIUS_M) for person in world.people):
        return False
    for _ in range(ATTEMPTS):
        heights_m = np.full(TOYS, table_m) if on_one_table else rng.uniform(0.6, 1.2, TOYS)
        ahead_m, left_m = (rng.uniform(0.1 - side_m / 2, side_m / 2 - 0.1, TOYS) for side_m in (depth_m, width_m))
        places_m = middle_m + np.column_stack((ahead_m, left_m, heights_m))
        if _can_be_told_apart(world, places_m):
            break
    else:
        return False
    if on_one_table:
        spot, wood = Spot(middle_m, 180.0), rng.choice(WOODS)
        room.add(spot, (0, 0, table_m - BOARD_M / 2), (depth_m, width_m, BOARD_M), wood)
        room.add(spot, (0, 0, table_m / 2 - BOARD_M), (0.1, width_m / 2, table_m), wood)
    for place_m, color in zip(places_m, rng.permutation(list(HUES_DEG)), strict=False):
        world.add_thing(place_m, str(color))
        if not on_one_table:
            support(room, place_m, rng)
    return True


def _can_be_told_apart(world: World, places_m: Array) -> bool:
    """A researcher spreads the toys out, so that a coder can tell which one is meant."""
    centers_m = places_m + 0.07 * UP
    eyes = [(person.eyes_m(0.0), APART_FOR_PERSON_DEG) for person in world.people]
    return all(world.in_picture(center_m, 0.1) for center_m in centers_m) and all(
        Direction.of(one - eye_m).angle_to(Direction.of(other - eye_m)) >= apart_deg
        and math.dist(one[:2], other[:2]) > 0.3
        for one, other in combinations(centers_m, 2)
        for eye_m, apart_deg in (*eyes, (np.zeros(3), APART_FOR_CAMERA_DEG))
    )
