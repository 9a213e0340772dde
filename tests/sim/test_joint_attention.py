"""The scenarios in which a person and the robot attend to things together, played by scripted heads."""

from itertools import combinations

import numpy as np
import pytest

from attentiond.devices import HeadPose
from attentiond.geometry import Direction
from drivers.sim.camera import SimulatedCamera
from drivers.sim.people.posture import Skeleton
from drivers.sim.rig import Rig
from drivers.sim.scenarios.show_object import STAGES
from drivers.sim.trial import Trial
from tests.sim.heads import RIG, face, never_moves, play


def thing(index):
    return lambda trial, t: Direction.of(trial.world.things[index].center_m(t))


def timetable(*entries):
    """Each entry is a head, and the time until which it is in charge. After the last, the robot faces the person."""
    return lambda trial, t: next((aim for aim, until_s in entries if t < until_s), face)(trial, t)


def gesturing(trial, t):
    person = trial.world.people[0]
    reach = person.posture(t).reach
    return bool(reach and reach.raised > 0) or person.gaze_error_deg(trial.world.things[0].center_m(t), t) < 3


def on_cue(*entries):
    """A timetable that starts when the person first gestures."""
    cue_t = []

    def aim(trial, t):
        if not cue_t and gesturing(trial, t):
            cue_t.append(t)
        return timetable(*((head, cue_t[0] + until_s) for head, until_s in entries if cue_t))(trial, t)

    return aim


def stages(result):
    return [result[stage] for stage in STAGES]


@pytest.mark.parametrize("seed", [0, 1])
def test_a_robot_that_knows_what_was_shown_passes_every_stage_in_one_gaze_shift(seed):
    result = play("show-object", on_cue((thing(0), 1.5), (thing(1), 3.2)), seed)
    assert (result["completed"], result["found_first"], result["search_shifts"]) == (True, True, 1)


def test_the_person_carries_on_after_a_stage_that_the_robot_missed():
    assert stages(play("show-object", on_cue((face, 4), (thing(1), 6)))) == [True, False, True, True]


def test_the_second_object_does_not_count_before_the_first():
    assert stages(play("show-object", on_cue((thing(1), 1.5), (thing(0), 3.5)))) == [True, True, False, True]


def test_a_search_by_way_of_a_distractor_succeeds_but_not_at_the_first_try():
    result = play("show-object", on_cue((thing(0), 1.5), (thing(2), 3), (thing(1), 5)))
    assert (result["visual_search"], result["found_first"], result["search_shifts"]) == (True, False, 2)


def test_staring_at_the_face_finds_no_object():
    assert stages(play("show-object", face)) == [True, False, False, True]


@pytest.mark.parametrize("seed", range(3))
def test_the_shown_object_is_in_plain_sight_and_then_out_of_it(seed):
    trial, visible_shares = Trial("show-object", seed, Rig(320, 240)), []
    world, shown = trial.world, trial.world.things[0]
    world.servos.write(HeadPose(0, *face(trial, 0)))
    for t in (3.5, 9.0):
        trial.advance(t)
        pictures = []
        for things in ([shown], []):
            world.things = things
            pictures.append(SimulatedCamera(world, np.random.default_rng(0)).capture(t))
        size_px = world.view.focal_px * shown.size_m / np.linalg.norm(shown.center_m(t))
        visible_shares.append((pictures[0] != pictures[1]).any(axis=2).sum() / size_px**2)
    assert visible_shares[0] > 0.55
    assert visible_shares[1] < 0.1


@pytest.mark.parametrize("seed", range(6))
def test_the_second_object_matches_and_is_seen_neither_at_first_nor_beside_the_face(seed):
    trial = Trial("show-object", seed, RIG)
    shown, second, *distractors = trial.world.things
    assert second.color == shown.color not in {each.color for each in distractors}
    for view in (RIG.view(Direction(0, 0)), RIG.view(face(trial, 0))):
        assert not view.shows(view.project(second.center_m(0)))


@pytest.mark.parametrize("name", ["gaze-follow", "pointing"])
def test_following_is_timed_from_the_cue_and_acknowledged(name):
    prompt, late = (play(name, on_cue((face, wait_s), (thing(0), wait_s + 1.5))) for wait_s in (0, 2))
    assert all(result["correct_object"] and result["acknowledge"] and result["engaged"] for result in (prompt, late))
    assert late["time_to_object_s"] - prompt["time_to_object_s"] == pytest.approx(2, abs=0.05)


def test_trying_one_object_after_another_fails_at_the_first():
    result = play("gaze-follow", on_cue((thing(1), 1.5), (thing(0), 3)))
    assert (result["correct_object"], result["wrong_object"], result["time_to_object_s"]) == (False, True, 5)


def test_a_robot_that_picks_an_object_at_random_is_right_by_chance():
    picks = np.random.default_rng(0).integers(4, size=6)
    results = [play("gaze-follow", on_cue((thing(pick), 1.5)), seed) for seed, pick in enumerate(picks)]
    assert [result["correct_object"] for result in results] == [pick == 0 for pick in picks]


def test_a_robot_that_stays_on_the_object_has_not_acknowledged():
    result = play("pointing", on_cue((thing(0), 99)))
    assert (result["correct_object"], result["acknowledge"]) == (True, False)


def test_staring_at_the_face_follows_nothing():
    result = play("gaze-follow", face)
    assert (result["engaged"], result["correct_object"], result["acknowledge"]) == (True, False, False)


@pytest.mark.parametrize("name", ["show-object", "pointing", "robot-initiates"])
def test_a_head_that_never_moves_passes_no_stage(name):
    result = play(name, never_moves)
    assert not any(result.get(key) for key in (*STAGES, "correct_object", "initiated", "shared"))


@pytest.mark.parametrize("seed", range(12))
def test_objects_rest_in_reach_and_in_sight_and_far_enough_apart_for_both(seed):
    world = Trial("gaze-follow", seed, RIG).world
    person, centers_m = world.people[0], [each.center_m(0) for each in world.things]
    assert len(centers_m) >= 4
    for each, center_m in zip(world.things, centers_m, strict=True):
        assert center_m[2] - world.room.surface_below(center_m) == pytest.approx(each.size_m / 2)
        assert RIG.reaches(Direction.of(center_m))
        assert not world.room.hides(center_m, np.zeros(3))
    for a, b in combinations([*centers_m, person.center_m(0)], 2):
        assert Direction.of(a).angle_to(Direction.of(b)) > 10
    for a, b in combinations(np.array(centers_m) - person.eyes_m(0), 2):
        assert Direction.of(a).angle_to(Direction.of(b)) >= 15


@pytest.mark.parametrize("seed", range(4))
def test_the_eyes_and_the_forearm_truly_aim_at_the_target(seed):
    world = Trial("pointing", seed, RIG).world
    person, target_m = world.people[0], world.things[0].center_m(0)
    person.shift_gaze(target_m, head_share=0.4)
    person.point_at(target_m)
    posture = person.posture(1)
    _, elbow, wrist = Skeleton(person.appearance, posture).arm(posture.reach.side)
    assert person.gaze_error_deg(target_m, 1) < 2
    assert Direction.of(wrist - elbow).angle_to(Direction.of(target_m - elbow)) < 1


def leads(dwell_s, says=()):
    def aim(trial, t):
        for state, at_s in says:
            if t == at_s:
                trial.observe(t, "joint_attention", {"state": state})
        return timetable((face, 1.5), (thing(0), 1.5 + dwell_s))(trial, t)

    return aim


@pytest.mark.parametrize(
    ("says", "knowingly"),
    [
        ([("SHARE", 1.5), ("AJA", 4.2)], True),
        ([("AJA", 1.5), ("SHARE", 3)], False),
        ([("SHARE", 0), ("AJA", 4)], False),
    ],
)
def test_a_person_follows_a_robot_that_meets_their_eyes_and_then_stays_on_an_object(says, knowingly):
    result = play("robot-initiates", leads(2, says))
    assert (result["completed"], result["completed_knowingly"]) == (True, knowingly)
    assert result["time_to_complete_s"] == pytest.approx(3.8, abs=0.3)


def test_a_robot_that_never_looks_back_shares_but_does_not_complete():
    result = play("robot-initiates", leads(99))
    assert (result["shared"], result["completed"], result["time_to_complete_s"]) == (True, False, 25)


def test_nobody_follows_a_robot_that_has_not_met_their_eyes():
    result = play("robot-initiates", timetable((thing(0), 3)))
    assert (result["initiated"], result["shared"]) == (False, False)
