"""How people behave toward the robot. They know only where its head points."""

from collections.abc import Generator, Iterator
from contextlib import closing, contextmanager

from attentiond.arrays import Array
from attentiond.geometry import Direction
from drivers.sim.people.person import ROBOT_M, Person
from drivers.sim.people.posture import RIGHT
from drivers.sim.scorer import Watch
from drivers.sim.things import Thing
from drivers.sim.world import TICK_S, Script, World

HEAD_SHARES = (0.4, 0.8)
REACTIONS_S = (0.3, 0.6)
MUTUAL_GAZES_S = (0.8, 1.2)
LOOKS_S = (2.0, 3.0)
"""At a thing, before they may check that the robot is following."""
CHECK_CHANCE = 0.5
GLANCES_S = (0.5, 0.8)
SHOWING_GAZES_S = (1.2, 2.0)
"""At the robot, between glances at what they hold up."""
IDLE_ASIDE_DEG, IDLE_UP_DEG = 50.0, 12.0
FAR_M = 3.0


@contextmanager
def starting(world: World, script: Script) -> Iterator[None]:
    """Run a script beside the caller's, for no longer than the block."""
    world.start(script)
    with closing(script):
        yield


def gaze_at(world: World, person: Person, target_m: Array) -> float:
    return person.shift_gaze(target_m, world.rng.uniform(*HEAD_SHARES))


def somewhere_ahead_m(world: World, person: Person) -> Array:
    """A point of no interest, roughly the way that their body faces."""
    aside_deg, up_deg = (world.rng.uniform(-most, most) for most in (IDLE_ASIDE_DEG, IDLE_UP_DEG))
    direction = Direction(person.posture(world.t).body_yaw_deg + aside_deg, up_deg)
    point_m: Array = person.eyes_m(world.t) + FAR_M * direction.vector()
    return point_m


def catch_eye(world: World, person: Person, patience_s: float) -> Generator[None, None, bool]:
    """Look at the robot until it has looked back for about a second and still does. Returns whether it did."""
    person.look_at(ROBOT_M)
    face, enough_s = Watch(person), world.rng.uniform(*MUTUAL_GAZES_S)

    def caught() -> bool:
        face.update(world)
        return face.fixating and len(face.ticks) * TICK_S >= enough_s

    return (yield from world.until(caught, patience_s))


def indicate(world: World, person: Person, thing: Thing, looks: bool, points: bool) -> Script:
    """Look at a thing, point at it or both, until stopped."""
    rng, target_m = world.rng, thing.center_m(world.t)
    if points:
        person.point_at(target_m)
    while looks:
        gaze_at(world, person, target_m)
        yield from world.wait(rng.uniform(*LOOKS_S))
        while rng.uniform() >= CHECK_CHANCE:
            yield from world.wait(rng.uniform(*LOOKS_S))
        person.look_at(ROBOT_M)
        yield from world.wait(rng.uniform(*GLANCES_S))


def show(world: World, person: Person, carried: Thing, side: int = RIGHT) -> Script:
    """Hold a thing up, and look from it to the robot and back, until stopped."""
    raised_t = world.t + person.hold_up(side)
    yield from world.wait(world.rng.uniform(*REACTIONS_S))
    while True:
        gaze_at(world, person, carried.center_m(max(world.t, raised_t)))
        yield from world.wait(world.rng.uniform(*GLANCES_S))
        person.look_at(ROBOT_M)
        yield from world.wait(world.rng.uniform(*SHOWING_GAZES_S))


def notice_and_look_back(world: World, person: Person) -> Script:
    """End a gesture, a moment after whatever ends it."""
    yield from world.wait(world.rng.uniform(*REACTIONS_S))
    person.look_at(ROBOT_M)
    yield from world.wait(person.lower_arm())
