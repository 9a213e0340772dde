"""In a still room, a thing that the robot can see but is not looking at suddenly falls or is thrown."""

import math
from collections.abc import Sequence

from attentiond.geometry import Direction
from drivers.sim.flight import Flight
from drivers.sim.furniture import shelves
from drivers.sim.scenarios.scenario import Scenario, Story
from drivers.sim.scenarios.staging import person_in_view, scatter
from drivers.sim.scorer import Scorer, Target
from drivers.sim.things import Thing
from drivers.sim.world import World

SHELF_AZIMUTHS_DEG = (-95, -68, -42, -16, 16, 42, 68, 95)
"""All round, so that something can fall wherever the head points."""
SHELF_DISTANCES_M = (2.8, 3.8)
THINGS_PER_SHELF = 5
PERSON_DISTANCES_M = (1.5, 2.3)
ONSETS_S = (3.0, 5.0)
MIN_OFF_AXIS_DEG = 12.0
MIN_TRAVEL_M = 0.4
RETRY_S = 0.2
RETRIES = 25
TIME_LIMIT_S = 1.5
AIM_DEG = 10.0
VISIBLE_PX = 1.0


def play(world: World, scorer: Scorer) -> Story:
    rng = world.rng
    with_person, thrown = (bool(coin) for coin in rng.integers(2, size=2))
    if with_person:
        person_in_view(world, PERSON_DISTANCES_M)
    stock_shelves(world, SHELF_AZIMUTHS_DEG)
    yield from world.wait(rng.uniform(*ONSETS_S))
    return (yield from mishap(world, scorer, thrown)) | {"with_person": with_person}


def stock_shelves(world: World, azimuths_deg: Sequence[float]) -> None:
    for azimuth_deg in azimuths_deg:
        spot = world.room.facing_robot(azimuth_deg + world.rng.uniform(-3, 3), _shelf_distance_m(world, azimuth_deg))
        scatter(world, shelves(world.room, spot, world.rng), THINGS_PER_SHELF)


def mishap(world: World, scorer: Scorer, thrown: bool, rivals: Sequence[Target] = ()) -> Story:
    """Set a thing off, and score the robot's answer. A decision that aims nearer to a rival is no answer."""
    for _ in range(RETRIES):
        if thing := _launch(world, thrown):
            break
        yield from world.wait(RETRY_S)
    onset_t, false_surprises = world.t, len(scorer.heard("surprise"))
    reoriented, reaction_s = False, TIME_LIMIT_S
    if thing:
        watch = scorer.watch(thing)
        reoriented = yield from world.until(lambda: watch.fixated, TIME_LIMIT_S)
        reaction_s = _reaction_s(world, scorer, thing, onset_t, rivals)
    return {
        "reoriented": reoriented,
        "reaction_s": reaction_s,
        "false_surprises": false_surprises,
        "max_decision_gap_s": scorer.max_decision_gap_s(),
        "staged": thing is not None,
        "onset_t": onset_t,
        "thrown": thrown,
    }


def _shelf_distance_m(world: World, azimuth_deg: float) -> float:
    """A fixed camera sees the floor only from about 3 m on, so the shelves ahead of it stand further back."""
    further_m = 0.7 if world.rig.mount == "base" and abs(azimuth_deg) < world.rig.hfov_deg / 2 else 0.0
    return world.rng.uniform(*SHELF_DISTANCES_M) + further_m


def _launch(world: World, thrown: bool) -> Thing | None:
    """Set off one of the things that would make a fair test just now, if there is one."""
    for index in world.rng.permutation(len(world.things)):
        thing = world.things[int(index)]
        start_m = thing.center_m(world.t)
        if not world.in_picture(start_m, thing.size_m) or world.off_axis_deg(start_m) < MIN_OFF_AXIS_DEG:
            continue
        flight = None if world.hidden(start_m) else Flight.random(thing, world.t, world.room, world.rng, thrown)
        if flight and _lands_fairly(world, thing, flight):
            thing.path = flight
            return thing
    return None


def _lands_fairly(world: World, thing: Thing, flight: Flight) -> bool:
    """Where the robot can see it and face it, but not where the head points already."""
    start_m, rest_m = flight.positions_m[[0, -1]]
    return (
        math.dist(start_m, rest_m) >= MIN_TRAVEL_M
        and world.off_axis_deg(rest_m) >= MIN_OFF_AXIS_DEG
        and world.rig.reaches(Direction.of(rest_m))
        and (world.rig.mount == "head" or world.in_picture(rest_m, thing.size_m / 2))
        and not world.hidden(rest_m)
    )


def _reaction_s(world: World, scorer: Scorer, thing: Thing, onset_t: float, rivals: Sequence[Target]) -> float:
    """From the first frame in which the thing has moved by a pixel to the first decision that aims near it."""
    view, start_m = world.view, thing.center_m(onset_t)
    before = Direction.of(start_m - view.position_m)
    visible_deg = math.degrees(VISIBLE_PX / view.focal_px)
    for shown_t in scorer.capture_times:
        if before.angle_to(Direction.of(thing.center_m(shown_t) - view.position_m)) >= visible_deg:
            aimed_t = scorer.first_aim_t(thing, AIM_DEG, shown_t, rivals)
            return TIME_LIMIT_S if aimed_t is None else min(aimed_t - shown_t, TIME_LIMIT_S)
    return TIME_LIMIT_S


SCENARIO = Scenario(
    play,
    shares=("reoriented", "staged"),
    means=("false_surprises",),
    medians=("reaction_s",),
    maxima=("max_decision_gap_s",),
)
