import math

import numpy as np
import pytest

from attentiond.devices import HeadPose
from attentiond.geometry import Direction, facing, wrap_deg
from drivers.sim.flight import Flight
from drivers.sim.furniture import table
from drivers.sim.people.posture import LEFT, RIGHT, Skeleton
from drivers.sim.rig import Rig
from drivers.sim.world import World


@pytest.fixture
def world():
    return World(np.random.default_rng(3), Rig())


@pytest.fixture
def person(world):
    return world.add_person(world.room.on_floor(0, 2))


def test_a_walker_takes_half_a_second_to_start_and_to_stop(world, person):
    assert person.walk_to(world.room.on_floor(0, 2) + np.array((0, 2, 0))) == pytest.approx(2.5)
    walked_m = [person.posture(t).position_m[1] for t in (0, 0.5, 1, 2, 2.5, 4)]
    assert walked_m == pytest.approx([0, 0.25, 0.75, 1.75, 2, 2], abs=0.01)


def test_the_head_covers_its_share_of_a_gaze_shift_and_the_eyes_the_rest(person):
    eyes_m = person.eyes_m(0)
    target_m = eyes_m + 3 * Direction(180 + 50, 0).vector()
    person.look_at(target_m, head_share=0.6)
    posture = person.posture(1.0)
    assert wrap_deg(posture.head.azimuth_deg - 180) == pytest.approx(30, abs=2)
    gaze = Direction.of(facing(*posture.head) @ posture.eyes.vector())
    assert gaze.angle_to(Direction.of(target_m - person.eyes_m(1.0))) < 1


@pytest.mark.parametrize(("y_m", "side"), [(-1.5, LEFT), (1.5, RIGHT)])
def test_the_nearer_arm_points_straight_at_the_target(person, y_m, side):
    target_m = np.array((1.2, y_m, -0.5))
    person.point_at(target_m)
    shoulder, elbow, wrist = Skeleton(person.appearance, person.posture(1.0)).arm(side)
    assert Direction.of(wrist - elbow).angle_to(Direction.of(target_m - shoulder)) < 1


def test_a_carried_thing_is_held_up_beside_the_face(world, person):
    thing = world.add_thing(np.zeros(3))
    person.carry(thing)
    person.hold_up()
    hanging_m, shown_m, face_m = thing.center_m(0), thing.center_m(1), person.center_m(1)
    assert shown_m[2] > hanging_m[2] + 0.3
    assert shown_m[0] < face_m[0]
    assert Direction.of(shown_m).angle_to(Direction.of(face_m)) > 10


def test_somebody_standing_still_sways_a_little_and_blinks(person):
    times = np.arange(0, 6, 0.04)
    assert 0.003 < np.ptp([person.center_m(t) for t in times], axis=0).max() < 0.03
    assert 0 < np.mean([person.posture(t).blink > 0.5 for t in times]) < 0.1


def test_a_script_can_answer_the_robots_look(world, person):
    def speak_when_seen():
        if (yield from world.until(lambda: world.off_axis_deg(person.center_m(world.t)) < 5, timeout_s=5)):
            person.speak(10)

    world.start(speak_when_seen())
    world.servos.write(HeadPose(0, -40, 0))
    world.servos.write(HeadPose(2, *Direction.of(person.center_m(2))))
    mouths = []
    while world.t < 3:
        world.tick()
        mouths.append((world.t, person.posture(world.t).mouth))
    assert 2 < next(t for t, mouth in mouths if mouth > 0) < 2.5


def test_a_thing_knocked_off_a_table_falls_as_gravity_says(world):
    room = world.room
    thing = world.add_thing(table(room, room.facing_robot(0, 3), world.rng)[1])
    start_m = thing.center_m(0)
    flight = Flight.random(thing, 0.0, room, world.rng, thrown=False)
    times = np.arange(0, 3, 0.002)
    heights_m = np.array([flight(t)[2] for t in times])
    rest_m = room.floor_m + thing.size_m / 2
    falling_s = times[np.argmax(heights_m < rest_m + 0.01)] - times[np.argmax(heights_m < start_m[2])]
    assert falling_s == pytest.approx(math.sqrt(2 * (start_m[2] - rest_m) / 9.81), abs=0.02)
    assert heights_m[-1] == pytest.approx(rest_m)
