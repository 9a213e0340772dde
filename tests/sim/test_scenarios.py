"""The scorer and the scenarios, played by scripted heads that are allowed to know the truth."""

import numpy as np
import pytest

from attentiond.devices import HeadPose
from attentiond.errors import AttentiondError
from attentiond.geometry import Direction
from drivers.sim.rig import Rig
from drivers.sim.scenarios import SCENARIOS
from drivers.sim.trial import Trial
from tests.sim.heads import RIG, decide, face, flying, never_moves, play

SERVO_LAG_S = 0.06
"""The servos' own, and half of the 20 ms for which each goal is held."""


def follows(late_s=0.0):
    return lambda trial, t: face(trial, t + SERVO_LAG_S - late_s)


@pytest.mark.parametrize("seed", [0, 1])
def test_a_perfect_follower_neither_lags_nor_overshoots(seed):
    result = play("walk-by", follows(), seed)
    assert result["fixated"]
    assert result["pursuit_error_deg"] < 0.3
    assert result["overshoot_deg"] < 0.5


def test_a_follower_200_ms_late_trails_by_the_angle_that_20_cm_make_at_2_m():
    result = play("walk-by", follows(late_s=0.2))
    assert result["pursuit_error_deg"] == pytest.approx(5.7, abs=0.5)
    assert result["overshoot_deg"] < 0.5


@pytest.mark.parametrize("seed", [0, 1])
def test_a_head_that_ends_3_degrees_too_far_overshoots_by_3(seed):
    def too_far(trial, t):
        return face(trial, t).moved(-3 * np.sign(trial.world.people[0].center_m(0)[1]), 0)

    assert play("walk-by", too_far, seed)["overshoot_deg"] == pytest.approx(3, abs=0.5)


def test_a_head_that_never_moves_earns_nothing():
    walk, view, motion = (play(name, never_moves) for name in ("walk-by", "free-view", "sudden-motion"))
    assert (walk["fixated"], walk["overshoot_deg"]) == (False, 180)
    assert (view["face_fixated"], view["face_share"], view["gaze_shifts"], view["objects_fixated"]) == (False, 0, 0, 0)
    assert view["time_to_face_s"] == view["max_decision_gap_s"] == 12
    assert (motion["staged"], motion["reoriented"], motion["reaction_s"]) == (True, False, 1.5)


@pytest.mark.parametrize("seed", range(4))
def test_the_walkers_face_stays_in_a_fixed_cameras_picture(seed):
    def check(trial, t):
        assert trial.world.in_picture(trial.world.people[0].center_m(t), 0.07)

    play("walk-by", check, seed, Rig(mount="base"))


def test_free_view_counts_time_on_the_face_and_on_things():
    def face_then_thing(trial, t):
        if t == 5:
            trial.observe(t, "surprise", {"azimuth_deg": 0, "elevation_deg": 0, "modality": "motion", "bits": 9})
        goal = face(trial, t) if t < 8 else Direction.of(trial.world.things[0].center_m(t))
        return None if t < 2 or 6 < t < 6.7 else decide(trial, t, goal)

    result = play("free-view", face_then_thing)
    assert result["time_to_face_s"] == pytest.approx(2.15, abs=0.15)
    assert result["face_share"] == pytest.approx(6 / 12, abs=0.02)
    assert result["object_share"] == pytest.approx(3.7 / 12, abs=0.02)
    assert (result["objects_fixated"], result["gaze_shifts"], result["false_surprises"]) == (1, 2, 1)
    assert result["max_decision_gap_s"] == pytest.approx(0.7)


@pytest.mark.parametrize(("glance_s", "counts"), [(0.3, False), (0.55, True)])
def test_only_a_look_that_rests_for_300_ms_is_a_fixation(glance_s, counts):
    def glances(trial, t):
        return face(trial, 0).moved(0, 0 if 2 <= t < 2 + glance_s else -15)

    assert play("free-view", glances)["face_fixated"] == counts


@pytest.mark.parametrize(("delay_s", "reoriented"), [(0.2, True), (1.3, False)])
def test_reaction_runs_from_the_first_frame_that_shows_the_motion(delay_s, reoriented):
    first_frame = []

    def reacts(trial, t):
        thing = flying(trial)
        if not thing:
            return decide(trial, t, Direction(0, 0))
        if not first_frame and t > thing.path.start_t + 0.1:
            trial.capture(t)
            first_frame.append(t)
        if first_frame and t >= first_frame[0] + delay_s - 0.001:
            trial.observe(t, "surprise", {})
            return decide(trial, t, Direction.of(thing.center_m(t + SERVO_LAG_S)))
        return decide(trial, t, Direction(0, 30))

    result = play("sudden-motion", reacts, seed=2, rig=Rig())
    assert result["reoriented"] == reoriented
    assert result["reaction_s"] == pytest.approx(delay_s, abs=0.021)
    assert result["false_surprises"] == 0


@pytest.mark.parametrize(("seed", "pan_deg", "mount"), [(0, -80, "head"), (1, 35, "head"), (2, 10, "base")])
def test_what_falls_is_in_view_but_off_the_line_of_sight(seed, pan_deg, mount):
    trial = Trial("sudden-motion", seed, Rig(mount=mount))
    trial.head.write(HeadPose(0, pan_deg, 0))
    trial.advance(12)
    start_m = flying(trial).center_m(0)
    assert trial.world.view.shows(trial.world.view.project(start_m))
    assert Direction.of(start_m).angle_to(Direction(pan_deg, 0)) >= 12


def test_a_robot_that_stares_at_the_ceiling_fails_the_trial():
    result = play("sudden-motion", lambda trial, t: Direction(0, 80), rig=Rig(tilt_limits_deg=(-35, 80)), seed=1)
    assert (result["staged"], result["reoriented"], result["reaction_s"]) == (False, False, 1.5)


def test_failed_trials_stay_in_shares_and_medians():
    good, bad = play("walk-by", follows()), play("walk-by", never_moves)
    summary = SCENARIOS["walk-by"].summarise([good] * 3 + [bad] * 7)
    assert summary["metrics"]["fixated"] == 0.3
    assert summary["metrics"]["overshoot_deg"] == 180
    assert summary["intervals"]["fixated"] == pytest.approx([0.1078, 0.6032], abs=1e-4)


def test_the_demo_goes_on_with_new_visitors_and_does_not_fill_up():
    trial, visitors = Trial("demo", 0, RIG), set()
    for t in range(100):
        trial.advance(t)
        visitors.update(trial.world.people)
        assert len(trial.world.people) <= 2
        assert len(trial.world.things) <= 11
    assert len(visitors) > 2
    with pytest.raises(AttentiondError, match="not finished"):
        trial.result()


def test_a_misspelt_scenario_gets_a_suggestion():
    with pytest.raises(AttentiondError, match="did you mean 'walk-by'"):
        Trial("walkby", 0, RIG)
