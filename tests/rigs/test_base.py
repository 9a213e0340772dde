"""A robot whose base turns and drives, in the simulated room."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from actors.top_down import TopDown
from attentiond.base import COASTS_S, BaseHistory
from attentiond.commands import ReportBasePose, RobotSpeaking
from attentiond.config import Config
from attentiond.geometry import BasePose, Direction, wrap_deg
from attentiond.messages.control import Request
from attentiond.messages.sounds import OwnVoice
from drivers.odometry import Odometry
from drivers.sim.sound.synthesis import LOUD
from tests.rigs.mobile import Mobile, stamped

STAYS = "social.initiative=0", "social.avert_gaze=false"


def direction(fields):
    return Direction(fields["azimuth_deg"], fields["elevation_deg"])


def errors_deg(room, person, since):
    """Of each published direction, against the base as it stood when that was published."""
    said = room.said("people", since)
    assert {len(each["people"]) for each in said} == {1}
    return [direction(each["people"][0]).angle_to(room.truth(person, each["t"] + 0.06)) for each in said]


def test_while_the_base_turns_under_it_the_head_stays_on_its_partner():
    room = Mobile(*STAYS)
    person = room.person(40)
    room.send("look_at", azimuth_deg=35, hold_s=1)
    room.run(2)
    start = room.now
    room.move(2, turn_deg=90)
    room.run(2.6)
    assert max(errors_deg(room, person, start)) < 2
    assert room.world.head.azimuth_deg == pytest.approx(-50, abs=2)
    assert max(abs(gaze["remainder_azimuth_deg"]) for gaze in room.said("gaze", start)) < 4
    assert [news["event"] for news in room.said("presence") if news["event"] != "engaged"] == ["entered"]
    assert not room.said("surprise")


@pytest.mark.parametrize("turn_deg", [90, -170])
def test_a_camera_that_the_base_turns_away_and_back_finds_the_same_person_and_thing(turn_deg):
    room = Mobile("camera.mount=base", "camera.position_m=[0.1, 0, 0]", *STAYS)
    person, ball = room.person(12), room.thing("red", -15)
    room.run(1.2)
    (thing,) = (each for each in room.latest("objects")["objects"] if direction(each).angle_to(room.truth(ball)) < 2)
    room.send("label", name="ball", id=thing["id"])
    start = room.now
    room.move(1.6, turn_deg)
    room.run(1.9)
    assert room.latest("people")["people"][0]["box"] is None
    room.send("look_at", name="ball", hold_s=5)
    assert direction(room.latest("fixation")).angle_to(room.truth(ball)) < 2
    room.move(1.6, -turn_deg)
    room.run(2.2)
    assert max(errors_deg(room, person, start)) < 4
    (found,) = (each for each in room.latest("objects")["objects"] if each["id"] == thing["id"])
    assert found["age_s"] < 0.6
    assert room.latest("people")["people"][0]["box"]
    assert [news["event"] for news in room.said("presence") if news["event"] != "engaged"] == ["entered"]
    assert not room.said("surprise")


def test_driving_past_somebody_keeps_their_place_and_surprises_nobody():
    room = Mobile("camera.mount=base", *STAYS)
    person = room.person(20, 2.0)
    room.run(1.2)
    room.move(2.5, turn_deg=-20, drive_m=(0.7, -0.4))
    room.run(3)
    (known,) = room.latest("people")["people"]
    assert known["box"] is None
    assert room.truth(person).azimuth_deg > 55
    assert direction(known).angle_to(room.truth(person)) < 4
    assert not room.said("surprise")


def test_commands_and_sounds_count_from_the_base_as_it_now_stands():
    room = Mobile('regions=[{name = "door", azimuth_deg = [100, 120]}]', audible=True)
    room.camera_works = False
    room.run(0.3)
    room.move(1, turn_deg=150)
    room.run(2)
    for fields, pan_deg in (({"name": "door"}, -40), ({"position_m": [1, 1, 0]}, 45), ({"elevation_deg": 9}, 45)):
        room.send("look_at", **fields)
        room.run(1)
        assert room.world.head.azimuth_deg == pytest.approx(pan_deg, abs=1)
    room.send("release")
    room.run(1)
    room.world.emit(LOUD["glass"](np.random.default_rng(0)), Direction(-140, 0).vector() * 1.5, 92)
    room.run(1.3)
    assert [each["azimuth_deg"] for each in room.said("surprise")] == [pytest.approx(70, abs=12)]
    assert room.world.head.azimuth_deg == pytest.approx(70, abs=8)


@pytest.mark.parametrize(("command", "fields"), [("set_mode", {"mode": "idle"}), ("stop", {})])
def test_a_head_that_rests_rides_along(command, fields):
    room = Mobile()
    room.camera_works = False
    room.send(command, **fields)
    room.run(0.5)
    room.move(1, turn_deg=90)
    room.run(1.5)
    room.send("resume")
    room.send("set_mode", mode="free_view")
    room.run(1)
    assert max(abs(gaze["pan_deg"]) for gaze in room.said("gaze")) < 0.5
    assert room.latest("fixation")["azimuth_deg"] == pytest.approx(0, abs=0.5)


@given(st.floats(-720, 720), st.lists(st.floats(-170, 170), min_size=1, max_size=20))
def test_only_changes_of_yaw_count_however_they_are_wrapped(start_deg, turns_deg):
    odometry = Odometry()
    for step, yaw_deg in enumerate(np.cumsum([start_deg, *turns_deg]).tolist()):
        history = odometry.report(ReportBasePose(yaw_deg=wrap_deg(yaw_deg) if step % 2 else yaw_deg % 360), step)
    assert history.at(step).yaw_deg == pytest.approx(sum(turns_deg), abs=1e-6)


def test_odometry_that_starts_again_elsewhere_moves_nothing():
    odometry = Odometry()
    for t, yaw_deg, position_m in ((0, 90, (50, 50)), (1, 90, (50, 51)), (2, 0, (0, 0)), (3, 0, (0, 1))):
        history = odometry.report(ReportBasePose(yaw_deg=yaw_deg, position_m=position_m), t)
    assert history.at(3).yaw_deg == 0
    assert history.at(3).position_m == pytest.approx((1, 1, 0))


def test_a_base_whose_client_dies_in_mid_turn_does_not_spin_on():
    history = BaseHistory()
    for step in range(10):
        history = history.then(step / 10, BasePose(6.0 * step))
    assert history.at(1.0).yaw_deg == pytest.approx(60)
    assert history.at(0.91 + COASTS_S).yaw_deg == history.at(1000).yaw_deg == 54


@pytest.mark.parametrize(("age_s", "t"), [(0.2, 9.8), (3600, 10), (-3600, 10), (1e9, 10), (-1e300, 10)])
def test_a_stamp_from_a_wrong_clock_counts_as_none(age_s, t):
    odometry = Odometry()
    assert odometry.report(stamped(ReportBasePose, age_s, yaw_deg=0), 10.0).times == (pytest.approx(t),)
    assert odometry.report(ReportBasePose(yaw_deg=5), 10.1).at(10.1).yaw_deg == 5


def test_the_robot_s_voice_is_timed_from_its_stamp():
    said = TopDown(Config()).step(Request((), stamped(RobotSpeaking, 0.4, hold_s=2)), 5.0)
    assert [each.until_t for each in said if isinstance(each, OwnVoice)] == [pytest.approx(6.6)]
