"""Joint attention and manners, from pixels, in the simulated room."""

import numpy as np
import pytest

from attentiond.cli.room import in_room
from attentiond.cli.sim import offline_trial
from attentiond.config import Config
from attentiond.geometry import Direction
from attentiond.messages.intentions import JointAttention, Surprise
from drivers.sim.people.appearance import Appearance
from drivers.sim.portrait import Portrait
from tests.room import Room

PASSIVE = "social.initiative=0"


def meeting(*settings):
    """A person straight ahead holds the robot's eye, with a blue thing on one side and a green one on the other."""
    room = Room(*settings)
    person = room.person(azimuth_deg=0, distance_m=2.0)
    blue, green = room.thing("blue", 24, -10, 1.5), room.thing("green", -24, -10, 1.5)
    room.run(1.8)
    return room, person, blue, green


def states(room):
    said = [message["state"] for message in room.said("joint_attention")]
    return [state for state, before in zip(said, [None, *said], strict=False) if state != before]


def seen(room):
    return room.latest("people")["people"][0]


def test_meets_a_persons_eyes_and_takes_them_to_be_engaged():
    room, person, *_ = meeting()
    assert room.faces(person)
    assert (seen(room)["eye_contact"], seen(room)["engagement"]) == (True, "engaged")
    assert seen(room)["looking_at"]["kind"] == "robot"
    assert [news["event"] for news in room.said("presence")] == ["entered", "engaged"]


def test_eye_contact_is_with_the_robots_face_and_not_with_a_camera_on_its_chest():
    room = Room("camera.mount=base", "camera.position_m=[0, 0, -0.5]", "camera.rpy_deg=[0, -28, 0]", PASSIVE)
    person = room.person(azimuth_deg=5, distance_m=1.2)
    room.run(1.5)
    assert seen(room)["eye_contact"] is True
    person.look_at(np.array((0, 0, -0.5)))
    room.run(1)
    assert seen(room)["eye_contact"] is False


def test_follows_a_gaze_to_an_object_and_looks_back():
    room, person, blue, _ = meeting()
    person.shift_gaze(blue.center_m(0), head_share=0.5)
    assert room.run_until(lambda: room.faces(blue), 2)
    assert seen(room)["looking_at"]["id"] == room.latest("fixation")["target"]
    person.look_at(np.zeros(3))
    assert room.run_until(lambda: room.faces(person), 2.5)
    assert states(room) == ["WAIT", "RA", "VS", "AJA"]


def test_a_look_that_was_not_meant_for_the_robot_is_reported_but_not_followed():
    room = Room("camera.mount=base")
    person, blue = room.person(azimuth_deg=0, distance_m=2.0), room.thing("blue", 24, -10, 1.5)
    person.shift_gaze(blue.center_m(0), head_share=0.6)
    room.run(3)
    assert seen(room)["looking_at"]["azimuth_deg"] == pytest.approx(24, abs=2)
    assert "VS" not in states(room)


def test_without_gaze_inference_a_gaze_is_not_followed():
    room, person, blue, _ = meeting("faculties.gaze_inference=false")
    person.shift_gaze(blue.center_m(0), head_share=0.5)
    room.run(2)
    assert "VS" not in states(room)


def test_says_what_is_pointed_at_by_the_name_that_a_client_gave_it():
    room, person, _, green = meeting(PASSIVE)
    (thing,) = (
        one for one in room.latest("objects")["objects"] if abs(one["azimuth_deg"] + 24) < 2 and one["color"] == "green"
    )
    assert room.send("label", name="my cup", box=thing["box"]) is None
    person.point_at(green.center_m(0))
    assert room.run_until(lambda: seen(room)["pointing_at"], 2)
    assert (seen(room)["pointing_at"]["name"], seen(room)["pointing_at"]["id"]) == ("my cup", thing["id"])
    assert room.run_until(lambda: room.faces(green), 3)


def test_searches_along_a_finger_that_points_out_of_the_picture():
    room = Room(PASSIVE)
    person, far_left = room.person(azimuth_deg=0, distance_m=2.0), room.thing("yellow", 55, -8, 1.7)
    room.run(1.8)
    person.point_at(far_left.center_m(0))
    assert room.run_until(lambda: room.faces(far_left), 4)
    assert any("searching along" in decision["reason"] for decision in room.said("fixation"))


def test_looks_at_what_is_shown_finds_its_like_and_looks_back():
    result = offline_trial("show-object", in_room(Config()), seed=0)
    assert (result["completed"], result["found_first"]) == (True, True)


@pytest.mark.parametrize("seed", [8, 32])
def test_the_hand_that_showed_a_thing_comes_down_without_breaking_off_the_search(seed):
    heard = []
    result = offline_trial("show-object", in_room(Config()), seed, [heard.append])
    assert (result["completed"], result["search_shifts"]) == (True, 1)
    shown_t = next(one.t for one in heard if isinstance(one, JointAttention) and one.cue == "showing")
    assert not any(isinstance(one, Surprise) and one.t > shown_t for one in heard)


@pytest.mark.parametrize("follows", [True, False])
def test_leads_a_partner_who_only_waits_and_knows_whether_they_followed(follows):
    room, person, blue, green = meeting()
    assert room.run_until(lambda: room.faces(blue) or room.faces(green), 6)
    if follows:
        person.shift_gaze((blue if room.faces(blue) else green).center_m(0), head_share=0.6)
    assert room.run_until(lambda: states(room)[-1] != "SHARE", 5)
    assert states(room)[-3:] == ["IA", "SHARE", "AJA" if follows else "WAIT"]


def test_with_no_initiative_it_never_leads_but_does_not_stare_either():
    room, person, *_ = meeting(PASSIVE)
    assert room.run_until(lambda: "averting" in room.latest("fixation")["reason"], 7)
    room.run(0.6)
    assert not room.faces(person)
    assert seen(room)["box"] is not None
    assert room.run_until(lambda: room.faces(person), 1.5)
    assert "IA" not in states(room)


@pytest.mark.parametrize(("mode", "glances"), [("glance_and_return", True), ("stay_on_partner", False)])
def test_a_newcomer_gets_a_glance_unless_the_robot_is_to_stay_on_its_partner(mode, glances):
    room, partner, *_ = meeting(PASSIVE, f"social.mode={mode}")
    room.run(0.5)
    newcomer = room.person(azimuth_deg=-20, distance_m=2.6)
    assert room.run_until(lambda: room.faces(newcomer), 2) == glances
    assert room.run_until(lambda: room.faces(partner), 2.5)


def test_follows_one_given_person_though_another_makes_eye_contact():
    room, *_ = meeting()
    other = room.person(azimuth_deg=-20, distance_m=2.6)
    other.look_at(np.array((0, -3, 0)))
    room.run(1)
    assert "only a person" in room.send("set_mode", mode="follow", id=room.latest("objects")["objects"][0]["id"])
    target = min(room.latest("people")["people"], key=lambda person: person["azimuth_deg"])["id"]
    assert room.send("set_mode", mode="follow", id=target) is None
    since = room.now
    room.run(4)
    assert {decision["target"] for decision in room.said("fixation", since)} == {target}
    assert room.faces(other)


def test_idle_still_sees_and_sleep_does_not():
    room = Room()
    person = room.person(azimuth_deg=20)
    room.send("set_mode", mode="idle")
    room.run(1.5)
    assert room.world.head == pytest.approx((0, 0), abs=0.5)
    assert len(room.latest("people")["people"]) == 1
    room.send("set_mode", mode="sleep")
    room.run(2)
    assert room.world.head.elevation_deg < -20
    assert room.latest("people")["people"] == []
    room.send("set_mode", mode="glance_and_return")
    assert room.run_until(lambda: room.faces(person), 8)


def test_a_box_with_nothing_in_it_becomes_a_place_to_look_at():
    room = Room("social.mode=idle")
    room.run(0.5)
    assert "outside the 640x480 picture" in room.send("label", name="lamp", box=[700, 0, 50, 50])
    room.send("label", name="lamp", box=[60, 20, 80, 60])
    room.run(0.2)
    room.send("look_at", name="Lamp")
    room.run(1.2)
    assert room.world.head == pytest.approx((23.7, 19.1), abs=1)


def test_a_face_on_a_poster_is_soon_ignored_and_a_still_person_is_not():
    room = Room("camera.mount=base")
    rng = np.random.default_rng(0)
    Portrait(Appearance.random(rng), Direction(15, 5).vector() * 1.8, 1.2).put_up(room.world.room, rng)
    room.person(azimuth_deg=-15, distance_m=2.5)
    room.run(2)
    assert len(room.latest("people")["people"]) == 2
    room.run(5)
    assert [round(person["azimuth_deg"] / 5) * 5 for person in room.latest("people")["people"]] == [-15]


def test_somebody_who_walks_past_is_passing_by_and_somebody_who_turns_and_goes_is_leaving():
    room, person, *_ = meeting(PASSIVE)
    person.look_at(np.array((1.0, 5.0, 0.3)))
    person.walk_to(room.world.room.on_floor(35, 2.6))
    assert room.run_until(lambda: seen(room)["engagement"] == "leaving", 2)
    assert room.run_until(lambda: seen(room)["engagement"] == "passing_by", 5)
