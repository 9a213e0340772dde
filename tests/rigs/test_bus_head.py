"""A head that a client moves, in the simulated room."""

import numpy as np
import pytest

from attentiond.commands import ReportHeadPose
from attentiond.devices import HeadPose
from attentiond.geometry import Direction
from tests.rigs.mobile import ClientHead

STAYS = "social.initiative=0", "social.avert_gaze=false"


def in_the_dark(*settings, **client):
    room = ClientHead(*settings, **client)
    room.camera_works = False
    return room


def goals(room, since=0.0):
    return np.array([gaze["pan_goal_deg"] for gaze in room.said("gaze", since)])


@pytest.mark.parametrize(
    ("client", "settings"),
    [({"reports_every": 5}, ()), ({"reports_every": 0, "delay_s": 0.1}, ()), ({}, ("head.tilt=false",))],
    ids=["feedback-at-10-hz", "hobby-servos-far-slower-than-assumed", "pan-only"],
)
def test_it_turns_to_a_face_without_overshoot_or_surprise(client, settings):
    room = ClientHead(*STAYS, *settings, **client)
    face = Direction.of(room.person(25).center_m(0))
    pans_deg = []
    for _ in range(16):
        room.run(0.1)
        pans_deg.append(room.world.head.azimuth_deg)
    assert pans_deg[-1] == pytest.approx(face.azimuth_deg, abs=1.5)
    assert max(pans_deg) < face.azimuth_deg + 2
    assert room.latest("people")["people"][0]["elevation_deg"] == pytest.approx(face.elevation_deg, abs=1.5)
    assert not room.said("surprise")


def test_when_its_client_dies_attention_goes_on_and_the_return_is_no_jump():
    room = in_the_dark()
    room.send("look_at", azimuth_deg=30, hold_s=20)
    room.run(1.2)
    room.alive = False
    room.send("look_at", azimuth_deg=-60, hold_s=20)
    room.run(2)
    gaze = room.latest("gaze")
    assert (gaze["t"], gaze["azimuth_deg"]) == pytest.approx((room.now, -60), abs=0.03)
    assert (gaze["pan_deg"], gaze["remainder_azimuth_deg"]) == pytest.approx((30, -90), abs=0.5)
    assert room.head.faults() == ("the head's client has stopped sending head_pose",)
    room.alive, back_t = True, room.now
    room.run(1.5)
    assert abs(goals(room, back_t)[0] - 30) < 2.5
    assert np.abs(np.diff(goals(room, back_t), 2)).max() <= 1000 * 0.02**2 + 1e-3
    assert room.world.head.azimuth_deg == pytest.approx(-60, abs=1)
    assert not room.head.faults()


def test_the_goals_start_from_where_a_late_client_finds_the_head():
    room = in_the_dark()
    room.alive = False
    room.write(HeadPose(0, -45, 0))
    room.send("look_at", azimuth_deg=40, hold_s=20)
    room.run(1.5)
    room.head.report(ReportHeadPose(pan_deg=-45), room.now)
    room.run(0.021)
    room.alive, joined_t = True, room.now
    room.run(1.5)
    assert goals(room, joined_t)[0] == pytest.approx(-45, abs=1)
    assert np.abs(np.diff(goals(room, joined_t))).max() <= 180 * 0.02 + 1e-3
    assert room.world.head.azimuth_deg == pytest.approx(40, abs=1)


def test_one_report_does_not_make_hobby_servos_wait_for_more():
    room = in_the_dark(reports_every=0)
    room.head.report(ReportHeadPose(pan_deg=10, tilt_deg=0), 0.0)
    room.run(1)
    room.send("look_at", azimuth_deg=-30)
    room.run(1.2)
    assert (room.world.head.azimuth_deg, room.latest("gaze")["pan_deg"]) == pytest.approx((-30, -30), abs=0.5)
    assert not room.head.faults()


def test_a_head_that_is_reported_past_a_limit_gets_no_goal_past_it():
    room = in_the_dark()
    room.alive = False
    for _ in range(60):
        room.head.report(ReportHeadPose(pan_deg=170, tilt_deg=0), room.now)
        room.run(0.02)
    assert goals(room).max() <= 90
