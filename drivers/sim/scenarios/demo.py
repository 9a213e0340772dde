"""An endless day: people come, look about, show and point at things, and leave. Now and then something falls
or crashes. A viewer can cue any of it.
"""

import math
from collections import deque
from contextlib import closing

from attentiond.arrays import Array
from attentiond.geometry import Direction, wrap_deg
from drivers.sim.flight import Flight
from drivers.sim.furniture import shelves, table
from drivers.sim.people.person import Person
from drivers.sim.people.posture import LEFT, RIGHT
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

CUE = "cue"
"""The topic under which the scenario hears a viewer's wishes."""
ACTS = "speak", "show", "look", "point"
CUED_PATIENCE_S = 2.5


def cues(audible: bool) -> tuple[str, ...]:
    return (*ACTS, "crash") if audible else ACTS


class _Cast:
    """Who stands at their place, and the act that a viewer has asked for. A newer wish replaces an older one."""

    def __init__(self, world: World) -> None:
        self._world = world
        self.standing: list[Person] = []
        self.wished: deque[str] = deque(maxlen=1)

    def calls(self, person: Person) -> bool:
        """A wish goes to whoever the robot most nearly faces."""
        world = self._world
        if not self.wished:
            return False
        return person is min(self.standing, key=lambda each: world.off_axis_deg(each.center_m(world.t)))

    def listen(self, scorer: Scorer) -> Script:
        while True:
            while scorer.messages:
                if (name := scorer.messages.popleft().fields["name"]) == "crash":
                    crash(self._world, synthesis.LOUD)
                else:
                    self.wished.append(name)
            yield


def play(world: World, scorer: Scorer) -> Story:
    room, rng, doorward = world.room, world.rng, math.copysign(1, world.doorway_m[1])
    on_table = scatter(world, table(room, room.facing_robot(doorward * TABLE[0], TABLE[1]), rng), 3)
    on_shelves = []
    for azimuth_deg, distance_m in SHELVES:
        on_shelves += scatter(world, shelves(room, room.facing_robot(doorward * azimuth_deg, distance_m), rng), 2)
    cast = _Cast(world)
    world.start(cast.listen(scorer))
    for index, (azimuth_deg, distance_m) in enumerate(STANDS):
        stand_m = room.on_floor(doorward * azimuth_deg, distance_m)
        world.start(_visitors(world, cast, stand_m, on_table, already_there=index == 0))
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


def _visitors(world: World, cast: _Cast, stand_m: Array, sights: list[Thing], already_there: bool) -> Script:
    """One visitor after another, each with something in their hand."""
    while True:
        if not already_there:
            yield from world.until(lambda: bool(cast.wished) and not world.people, world.rng.uniform(*ABSENCES_S))
        person = world.add_person(stand_m if already_there else world.doorway_m)
        carried = world.add_thing(stand_m)
        person.carry(carried, _carrying_side(world))
        if not already_there:
            yield from _walk(world, person, stand_m)
        person.turn_to(Direction.of(-stand_m).azimuth_deg)
        cast.standing.append(person)
        yield from _visit(world, cast, person, carried, sights)
        cast.standing.remove(person)
        yield from _walk(world, person, world.doorway_m)
        world.people.remove(person)
        world.things.remove(carried)
        already_there = False


def _visit(world: World, cast: _Cast, person: Person, carried: Thing, sights: list[Thing]) -> Script:
    """A wish breaks off whatever they are doing, and they stay the longer for it."""
    acts = 0
    while acts < ACTS_PER_VISIT or cast.calls(person):
        wish = cast.wished.pop() if cast.calls(person) else None
        acts += wish is None
        if wish:
            person.lower_arm()
            person.turn_to(Direction.of(-person.eyes_m(world.t)).azimuth_deg)
        with closing(_act(world, person, carried, sights[world.rng.integers(len(sights))], wish)) as act:
            for _ in act:
                yield
                if cast.calls(person):
                    break


def _carrying_side(world: World) -> int:
    """The door's side, which leaves the hand on the table's side free to point."""
    return RIGHT if world.doorway_m[1] > 0 else LEFT


def _walk(world: World, person: Person, goal_m: Array) -> Script:
    eyes_m = person.eyes_m(world.t)
    ahead = Direction(Direction.of(goal_m - eyes_m).azimuth_deg, 0.0)
    person.look_at(eyes_m + 2 * math.dist(goal_m, eyes_m) * ahead.vector())
    yield from world.wait(person.turn_to(ahead.azimuth_deg))
    yield from world.wait(person.walk_to(goal_m))


def _act(world: World, person: Person, carried: Thing, sight: Thing, wish: str | None) -> Script:
    """Catch the robot's eye, then speak, show what they carry, or look and perhaps point at something."""
    rng = world.rng
    yield from catch_eye(world, person, CUED_PATIENCE_S if wish else PATIENCE_S)
    act = wish or rng.choice(ACTS)
    if act == "speak":
        say(world, person)
    elif act == "show":
        with starting(world, show(world, person, carried, _carrying_side(world))):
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


SCENARIO = Scenario(play, topics=(CUE,), endless=True, audible=True)
