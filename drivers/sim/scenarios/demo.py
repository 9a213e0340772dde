"""An endless day: people come, look about, show and point at things, and leave. Now and then something falls
or crashes.
"""

import math

from attentiond.arrays import Array
from attentiond.geometry import Direction, wrap_deg
from drivers.sim.flight import Flight
from drivers.sim.furniture import shelves, table
from drivers.sim.people.person import Person
from drivers.sim.scenarios.gestures import catch_eye, indicate, notice_and_look_back, show, starting
from drivers.sim.scenarios.noises import crash, say
from drivers.sim.scenarios.scenario import Scenario, Story
from drivers.sim.scenarios.staging import scatter
from drivers.sim.scorer import Scorer, first_fixation
from drivers.sim.sound import synthesis
from drivers.sim.things import Thing
from drivers.sim.world import Script, World

# Azimuths are positive toward the door, so that nobody's way leads through the furniture or another visitor.
STANDS = ((-10.0, 1.7), (22.0, 2.7))
"""The azimuth and distance of each visitor's place."""
TABLE = -35.0, 2.3
SHELVES = (-14.0, 3.6), (8.0, 4.0), (-62.0, 3.0)
ABSENCES_S = (4.0, 12.0)
PAUSES_S = (1.5, 3.5)
ACTS_PER_VISIT = 5
PATIENCE_S = 4.0
BODY_SHARE = 0.3
"""Of the turn toward a thing on the table, which may stand behind their shoulder."""
FALL_INTERVALS_S = (10.0, 20.0)
CRASH_INTERVALS_S = (15.0, 35.0)


def play(world: World, scorer: Scorer) -> Story:
    room, rng, doorward = world.room, world.rng, math.copysign(1, world.doorway_m[1])
    on_table = scatter(world, table(room, room.facing_robot(doorward * TABLE[0], TABLE[1]), rng), 3)
    on_shelves = []
    for azimuth_deg, distance_m in SHELVES:
        on_shelves += scatter(world, shelves(room, room.facing_robot(doorward * azimuth_deg, distance_m), rng), 2)
    for index, (azimuth_deg, distance_m) in enumerate(STANDS):
        stand_m = room.on_floor(doorward * azimuth_deg, distance_m)
        world.start(_visitors(world, stand_m, on_table, already_there=index == 0))
    if world.rig.microphones:
        world.start(_crashes(world))
    while True:
        yield from world.wait(rng.uniform(*FALL_INTERVALS_S))
        yield from _mishap(world, on_shelves[rng.integers(len(on_shelves))])


def _crashes(world: World) -> Script:
    while True:
        yield from world.wait(world.rng.uniform(*CRASH_INTERVALS_S))
        crash(world, synthesis.LOUD)


def _mishap(world: World, thing: Thing) -> Script:
    """A thing falls. It is put back later, behind the robot's back if possible."""
    on_shelf = thing.path
    if flight := Flight.random(thing, world.t, world.room, world.rng, thrown=False):
        thing.path = flight
        yield from world.wait(FALL_INTERVALS_S[0])
        yield from world.until(lambda: not world.in_picture(on_shelf(world.t), 0.0), FALL_INTERVALS_S[0])
        thing.path = on_shelf


def _visitors(world: World, stand_m: Array, sights: list[Thing], already_there: bool) -> Script:
    """One visitor after another, each with something in their hand."""
    while True:
        if not already_there:
            yield from world.wait(world.rng.uniform(*ABSENCES_S))
        person = world.add_person(stand_m if already_there else world.doorway_m)
        carried = world.add_thing(stand_m)
        person.carry(carried)
        if not already_there:
            yield from _walk(world, person, stand_m)
        person.turn_to(Direction.of(-stand_m).azimuth_deg)
        for _ in range(ACTS_PER_VISIT):
            yield from _act(world, person, carried, sights[world.rng.integers(len(sights))])
        yield from _walk(world, person, world.doorway_m)
        world.people.remove(person)
        world.things.remove(carried)
        already_there = False


def _walk(world: World, person: Person, goal_m: Array) -> Script:
    eyes_m = person.eyes_m(world.t)
    ahead = Direction(Direction.of(goal_m - eyes_m).azimuth_deg, 0.0)
    person.look_at(eyes_m + 2 * math.dist(goal_m, eyes_m) * ahead.vector())
    yield from world.wait(person.turn_to(ahead.azimuth_deg))
    yield from world.wait(person.walk_to(goal_m))


def _act(world: World, person: Person, carried: Thing, sight: Thing) -> Script:
    """Catch the robot's eye, then talk, show what they carry, or look and perhaps point at something."""
    rng = world.rng
    yield from catch_eye(world, person, PATIENCE_S)
    act = rng.choice(("talk", "show", "look", "point"))
    if act == "talk":
        say(world, person)
    elif act == "show":
        with starting(world, show(world, person, carried)):
            yield from first_fixation(world, [carried], PATIENCE_S)
            yield from world.wait(PAUSES_S[0])
        yield from notice_and_look_back(world, person)
    else:
        eyes_m = person.eyes_m(world.t)
        robot_deg, sight_deg = (Direction.of(to_m).azimuth_deg for to_m in (-eyes_m, sight.center_m(world.t) - eyes_m))
        person.turn_to(robot_deg + BODY_SHARE * wrap_deg(sight_deg - robot_deg))
        with starting(world, indicate(world, person, sight, looks=True, points=act == "point")):
            yield from first_fixation(world, [sight], PATIENCE_S)
        yield from notice_and_look_back(world, person)
        person.turn_to(robot_deg)
    yield from world.wait(rng.uniform(*PAUSES_S))


SCENARIO = Scenario(play, topics=(), endless=True, audible=True)
