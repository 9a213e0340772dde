"""A picture of a face looks straight at the robot, which should tire of it, but not of a duller, living person."""

import math

import numpy as np

from attentiond.arrays import Array
from attentiond.errors import AttentiondError
from attentiond.geometry import Direction
from drivers.sim.people.appearance import Appearance
from drivers.sim.people.person import Person
from drivers.sim.people.posture import UP
from drivers.sim.portrait import Portrait
from drivers.sim.scenarios.gestures import FAR_M, gaze_at
from drivers.sim.scenarios.reports import listed
from drivers.sim.scenarios.scenario import Breakdown, Scenario, Story, by_flag
from drivers.sim.scenarios.staging import (
    ATTEMPTS,
    HEAD_RADIUS_M,
    MAX_AZIMUTH_DEG,
    MIN_AZIMUTH_DEG,
    PARTNER_DISTANCES_M,
    person_in_view,
)
from drivers.sim.scorer import Scorer
from drivers.sim.world import Script, World

DURATION_S, SCORED_S = 20.0, 10.0
SCALES = (1.0, 2.0)
FACE_HEIGHTS_M = (1.3, 1.7)
FURTHER_BY_M = 1.0
MIN_PERSON_DISTANCE_M = 1.5
TURNS_DEG = (35.0, 55.0)
STILL_S = (3.0, 6.0)
WANDER_DEG = 10.0
"""How far their gaze strays from the way that they face."""


def play(world: World, scorer: Scorer) -> Story:
    portrait = _portrait(world)
    person, turned = _bystander(world, portrait) if world.rng.integers(2) else (None, None)
    faces = (portrait, person) if person else (portrait,)
    watches = [scorer.watch(face) for face in faces]
    yield from world.wait(DURATION_S)
    shares = [scorer.time_share(watch, since_t=DURATION_S - SCORED_S) for watch in watches]
    lists = listed(scorer, faces, world.t)
    return {
        "poster_share": shares[0],
        "poster_listed": lists[0],
        "person_share": shares[1] if person else None,
        "person_listed": lists[1] if person else None,
        "with_person": person is not None,
        "person_turned": turned,
        "person_distance_m": math.hypot(*person.center_m(0.0)) if person else None,
        "person_skin_tone": person.appearance.skin_tone if person else None,
        "distance_m": math.hypot(*portrait.face_m),
        "skin_tone": portrait.appearance.skin_tone,
        "scale": portrait.scale,
    }


def _portrait(world: World) -> Portrait:
    rng = world.rng
    distance_m = rng.uniform(*PARTNER_DISTANCES_M)
    for _ in range(ATTEMPTS):
        azimuth_deg, scale = rng.choice((-1, 1)) * rng.uniform(MIN_AZIMUTH_DEG, MAX_AZIMUTH_DEG), rng.uniform(*SCALES)
        face_m = world.room.on_floor(azimuth_deg, distance_m) + UP * rng.uniform(*FACE_HEIGHTS_M)
        if world.in_picture(face_m, HEAD_RADIUS_M * scale) and world.rig.reaches(Direction.of(face_m)):
            portrait = Portrait(Appearance.random(rng), face_m, scale)
            portrait.put_up(world.room, rng)
            return portrait
    raise AttentiondError("the simulated camera cannot see a poster: check its mount and field of view")


def _bystander(world: World, portrait: Portrait) -> tuple[Person, bool]:
    """Somebody on the other side, who is either well behind the poster, or no nearer and turned aside."""
    rng, poster_m, furthest_m = world.rng, math.hypot(*portrait.face_m[:2]), PARTNER_DISTANCES_M[1]
    turned = poster_m + FURTHER_BY_M > furthest_m or bool(rng.integers(2))
    nearest_m = max(poster_m, MIN_PERSON_DISTANCE_M) if turned else poster_m + FURTHER_BY_M

    def clear_of_poster(face_m: Array) -> bool:
        inner_edge_m = face_m - np.array((0, math.copysign(2 * HEAD_RADIUS_M, face_m[1]), 0))
        return face_m[1] * portrait.face_m[1] < 0 and not world.room.hides(inner_edge_m, world.view.position_m)

    person = person_in_view(world, (nearest_m, furthest_m), fits=clear_of_poster)
    yaw_deg = person.posture(0.0).body_yaw_deg + (rng.choice((-1, 1)) * rng.uniform(*TURNS_DEG) if turned else 0.0)
    person.turn_to(yaw_deg)
    person.look_at(person.eyes_m(0.0) + FAR_M * Direction(yaw_deg, 0.0).vector())
    world.start(_daydream(world, person, yaw_deg))
    return person, turned


def _daydream(world: World, person: Person, yaw_deg: float) -> Script:
    while True:
        yield from world.wait(world.rng.uniform(*STILL_S))
        gaze = Direction(yaw_deg, 0.0).moved(*world.rng.uniform(-WANDER_DEG, WANDER_DEG, 2))
        gaze_at(world, person, person.eyes_m(world.t) + FAR_M * gaze.vector())


SCENARIO = Scenario(
    play,
    shares=("poster_listed", "person_listed"),
    means=("poster_share", "person_share"),
    breakdowns=(Breakdown(("poster_share",), by_flag("with_person", "with_person", "alone")),),
    topics=("people",),
)
