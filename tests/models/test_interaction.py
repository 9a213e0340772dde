from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from attentiond.cli.sim import simulate
from attentiond.faces.face import Face
from attentiond.geometry import Box, Direction, facing
from attentiond.interaction import tables
from attentiond.interaction.state_machine import PartnerFilter, StateMachine
from attentiond.interaction.tables import OWN_EMISSION, Emission, Event, State
from attentiond.memory.gaze import GazeFilter
from attentiond.ray import Ray, unit
from attentiond.view import View

FV, EN, GF, DF = Emission


def live(machine, doing, seconds, outcome=None, dt=0.1):
    """The states that the robot goes through while the partner does one thing."""
    visited = [machine.state]
    for _ in range(round(seconds / dt)):
        if machine.step(dt, {doing: 1.0}, OWN_EMISSION[machine.state], outcome) is not visited[-1]:
            visited.append(machine.state)
    return " ".join(visited)


def test_every_table_row_is_a_distribution():
    rows = [
        *tables.PARTNER_EMISSIONS.values(),
        *(row for rows in tables.FORWARD_MODEL.values() for row in rows.values()),
    ]
    assert len(rows) == 6 + 6 * 4
    assert [sum(row.values()) for row in rows] == pytest.approx([1] * len(rows))


def test_the_manual_shows_the_diagram_of_the_tables():
    assert tables.diagram() in (Path(__file__).parents[2] / "docs" / "behaviour.md").read_text(encoding="utf-8")


@pytest.mark.parametrize("dt", [0.1, 1 / 60])
def test_following_at_any_frame_rate(dt):
    machine = StateMachine(initiative=0)
    assert live(machine, FV, 5, dt=dt) == "WAIT"
    assert live(machine, EN, 1, dt=dt) == "WAIT RA"
    assert live(machine, DF, 1, dt=dt) == "RA VS"
    assert live(machine, DF, 0.1, Event.FOUND, dt=dt) == "VS AJA"
    assert live(machine, FV, 3, dt=dt) == "AJA WAIT"


def test_leading():
    machine = StateMachine(initiative=0.5)
    assert live(machine, FV, 4.8) == "WAIT IA"
    assert live(machine, EN, 1) == "IA SHARE"
    assert live(machine, GF, 1) == "SHARE"
    assert live(machine, EN, 1) == "SHARE AJA"


def test_a_bid_that_nobody_answers_times_out():
    assert live(StateMachine(initiative=0.5), FV, 9) == "WAIT IA WAIT"


def test_one_wrong_observation_moves_nothing():
    machine = StateMachine(initiative=0)
    live(machine, EN, 2)
    assert (live(machine, DF, 0.1), live(machine, EN, 2)) == ("RA", "RA")


@given(st.lists(st.tuples(st.floats(0, 5), st.sampled_from(Emission), st.sampled_from(Emission)), max_size=40))
def test_the_belief_about_the_partner_stays_a_distribution(steps):
    partner = PartnerFilter()
    for dt, own, doing in steps:
        partner.update(dt, own, {doing: 1.0})
    assert sum(partner.belief.values()) == pytest.approx(1)
    assert min(partner.belief.values()) >= 0


def test_the_same_look_is_a_bid_or_an_answer_by_what_the_robot_was_doing():
    guesses = []
    for own in (FV, EN):
        partner = PartnerFilter()
        for _ in range(5):
            partner.update(0.1, own, {EN: 1.0})
        guesses.append(partner.state)
    assert guesses == [State.IA, State.RA]


@pytest.mark.parametrize("share", [0.2, 0.5])
def test_the_robot_mirrors_a_noisy_partner_and_starts_the_share_that_it_is_set_to(share):
    metrics = simulate("state-machine", range(1), None, [f"social.initiative={share}"], live=False)["metrics"]
    assert metrics["mirroring"] >= 0.85
    assert metrics["completed"] >= 0.9
    assert metrics["robot_initiative"] == pytest.approx(share, abs=0.08)


@given(st.floats(-60, 60), st.floats(-25, 25), st.floats(-60, 60), st.floats(-40, 40))
def test_a_gaze_is_placed_in_the_room_wherever_the_head_points(pan_deg, aside_deg, yaw_deg, pitch_deg):
    face_m = Direction(pan_deg + aside_deg, 0).vector() * 2
    gaze = GazeFilter()
    face = Face(Box(0, 0, 1, 1), 1.0, gaze_yaw_deg=yaw_deg, gaze_pitch_deg=pitch_deg, gaze_sigma_deg=4.0)
    gaze.update(0.0, face, face_m, View.ahead(640, 480).carried_by(facing(pan_deg, 0)))
    # Somebody who faces the robot and looks toward the picture's right turns to their own left.
    assert Direction.of(gaze.ray.direction).angle_to(Direction(pan_deg + aside_deg + 180 + yaw_deg, pitch_deg)) < 1e-3


def test_a_blink_does_not_break_eye_contact_and_a_look_away_does():
    gaze, contact = GazeFilter(), []
    for frame, pitch_deg in enumerate((0, 1, -30, 0, None, 1, -30, -30)):
        face = Face(Box(0, 0, 1, 1), 1.0, gaze_yaw_deg=0.0, gaze_pitch_deg=pitch_deg, gaze_sigma_deg=4.0)
        gaze.update(frame / 15, face, np.array((2.0, 0, 0)), View.ahead(640, 480))
        contact.append(gaze.eye_contact)
    assert contact == [True] * 7 + [False]


@given(st.floats(1, 80), st.floats(0.3, 4))
def test_a_ray_misses_across_its_arc_and_along_it_by_the_angle(angle_deg, length_m):
    ray = Ray("pointing", 0, 0, np.array((2.0, 0, 0)), np.array((0, 1.0, 0)), across_sigma_deg=2, along_sigma_deg=10)
    slope = np.tan(np.radians(angle_deg))
    higher, nearer = (ray.origin_m + length_m * unit(np.array(way)) for way in ((0, 1, slope), (-slope, 1, 0)))
    assert ray.misfit(np.array((higher, nearer))) == pytest.approx(
        ((angle_deg / 2) ** 2, (angle_deg / 10) ** 2), rel=1e-3
    )


def test_eye_contact_from_a_turned_head_outlasts_a_long_blink():
    gaze, turned = GazeFilter(), {"head_yaw_deg": 25.0, "head_pitch_deg": 0.0, "gaze_pitch_deg": 0.0}
    for frame, (yaw_deg, sigma_deg) in enumerate([(0.0, 5.0)] * 3 + [(38.0, 12.0)] * 4):
        face = Face(Box(0, 0, 1, 1), 1.0, gaze_yaw_deg=yaw_deg, gaze_sigma_deg=sigma_deg, **turned)
        gaze.update(frame / 15, face, np.array((2.0, 0, 0)), View.ahead(640, 480))
        assert gaze.eye_contact is True
