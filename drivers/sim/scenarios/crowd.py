"""Six people look about, talk and shift their feet. Then something falls or is thrown, as in `sudden-motion`."""

import math
import statistics
from itertools import combinations

import numpy as np

from attentiond.arrays import Array
from attentiond.errors import AttentiondError
from attentiond.geometry import facing
from drivers.sim.furniture import support
from drivers.sim.people.person import ROBOT_M, Person
from drivers.sim.people.posture import UP
from drivers.sim.scenarios.gestures import gaze_at, somewhere_ahead_m
from drivers.sim.scenarios.reports import listed
from drivers.sim.scenarios.scenario import Scenario, Story
from drivers.sim.scenarios.staging import ATTEMPTS, HEAD_RADIUS_M, particulars
from drivers.sim.scenarios.sudden_motion import mishap, stock_shelves
from drivers.sim.scorer import Scorer
from drivers.sim.world import BODY_RADIUS_M, Script, World

PEOPLE = 6
DISTANCES_M = (1.5, 4.0)
EDGE_DEG = 5.5
"""From the outermost person to the side of the picture."""
APART_DEG, ELBOW_ROOM_M = 7.0, 0.6
STAND_DISTANCES_M, STAND_HEIGHTS_M = (2.4, 3.0), (0.8, 1.0)
"""Far enough for the head to reach the floor below, and high enough to be in view, though well below the faces."""
STAND_CLEARANCE_M = 0.5
"""From a stand to somebody behind it."""
SIGHT_GAP_M = BODY_RADIUS_M + 0.08
"""From the middle of a body to the robot's line of sight to a stand, with room for them to shift."""
SHELF_AZIMUTHS_DEG = (-95, -68, -44, 44, 68, 95)
PLANS, TRIES = 2000, 40
"""Floor plans, and places for a stand in each."""
ONSETS_S = (4.0, 6.0)
ACT_INTERVALS_S = (0.8, 2.5)
SHIFT_M, BODY_TURN_DEG = 0.05, 25.0
NO_ROOM = "six people do not fit the simulated camera's picture: check its mount and field of view"


def play(world: World, scorer: Scorer) -> Story:
    rng = world.rng
    places_m, stands_m = _floor_plan(world)
    people = [_person_at(world, place_m) for place_m in places_m]
    for person, place_m in zip(people, places_m, strict=True):
        world.start(_mingle(world, person, place_m))
    for stand_m in stands_m:
        top_m = stand_m + UP * rng.uniform(*STAND_HEIGHTS_M)
        support(world.room, top_m, rng)
        world.add_thing(top_m)
    stock_shelves(world, SHELF_AZIMUTHS_DEG)
    yield from world.wait(rng.uniform(*ONSETS_S))

    found, facts = listed(scorer, people, world.t), [particulars(person) for person in people]
    return {
        **(yield from mishap(world, scorer, thrown=bool(rng.integers(2)), rivals=people)),
        "people_found": sum(found),
        **{key: statistics.fmean(fact[key] for fact in facts) for key in facts[0]},
        "people": [{**fact, "found": is_found} for fact, is_found in zip(facts, found, strict=True)],
    }


def _floor_plan(world: World) -> tuple[list[Array], list[Array]]:
    """Where the people stand, with no face hidden, and a stand that can be seen among them on each side."""
    rng, widest_deg = world.rng, world.rig.hfov_deg / 2 - EDGE_DEG
    for _ in range(PLANS):
        distances_m = rng.uniform(*DISTANCES_M, PEOPLE)
        gaps_deg = np.maximum(np.degrees(BODY_RADIUS_M / np.minimum(distances_m[1:], distances_m[:-1])), APART_DEG)
        slack_deg = 2 * widest_deg - gaps_deg.sum()
        if slack_deg < 0:
            continue
        azimuths_deg = np.cumsum((-widest_deg, *gaps_deg)) + np.sort(rng.uniform(0, slack_deg, PEOPLE))
        places_m = [world.room.on_floor(*polar) for polar in zip(azimuths_deg, distances_m, strict=True)]
        if min(math.dist(*pair) for pair in combinations(places_m, 2)) < ELBOW_ROOM_M:
            continue
        stands_m = [_stand_among(world, places_m, side * rng.uniform(EDGE_DEG, widest_deg, TRIES)) for side in (-1, 1)]
        if stands_m[0] is not None and stands_m[1] is not None:
            return places_m, [stands_m[0], stands_m[1]]
    raise AttentiondError(NO_ROOM)


def _stand_among(world: World, places_m: list[Array], azimuths_deg: Array) -> Array | None:
    """The first of these directions in which everybody is either behind a stand or clear of the line to it."""
    for azimuth_deg in azimuths_deg:
        distance_m = world.rng.uniform(*STAND_DISTANCES_M)
        along_m, across_m, _ = (np.array(places_m) @ facing(azimuth_deg, 0)).T
        if ((along_m > distance_m + STAND_CLEARANCE_M) | (np.abs(across_m) >= SIGHT_GAP_M)).all():
            return world.room.on_floor(azimuth_deg, distance_m)
    return None


def _person_at(world: World, place_m: Array) -> Person:
    """Somebody who is not too tall for their face to be in the picture there."""
    for _ in range(ATTEMPTS):
        person = world.add_person(place_m)
        if world.in_picture(person.center_m(0.0), HEAD_RADIUS_M / 2):
            return person
        world.people.remove(person)
    raise AttentiondError(NO_ROOM)


def _mingle(world: World, person: Person, place_m: Array) -> Script:
    rng, toward_robot_deg = world.rng, person.posture(0.0).body_yaw_deg
    while True:
        act = rng.choice(("look about", "look at the robot", "talk", "shift"))
        pause_s = rng.uniform(*ACT_INTERVALS_S)
        if act == "look about":
            gaze_at(world, person, somewhere_ahead_m(world, person))
        elif act == "look at the robot":
            person.look_at(ROBOT_M)
        elif act == "talk":
            person.speak(pause_s)
        else:
            person.turn_to(toward_robot_deg + rng.uniform(-BODY_TURN_DEG, BODY_TURN_DEG))
            pause_s = max(pause_s, person.walk_to(place_m + rng.uniform(-SHIFT_M, SHIFT_M, 3) * (1, 1, 0)))
        yield from world.wait(pause_s)


SCENARIO = Scenario(
    play,
    shares=("reoriented", "staged"),
    means=("people_found", "false_surprises"),
    medians=("reaction_s",),
    maxima=("max_decision_gap_s",),
    topics=("fixation", "surprise", "people"),
)
