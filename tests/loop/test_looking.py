"""Free view, memory and surprise, from pixels, in the simulated room."""

from itertools import pairwise

import numpy as np
import pytest

from attentiond.cli.room import in_room
from attentiond.cli.sim import offline_trial
from attentiond.config import load_config
from attentiond.geometry import Direction
from tests.room import Room


def test_looks_at_a_face_and_says_where_it_is():
    room = Room()
    person = room.person(azimuth_deg=20, distance_m=2.0)
    room.run(1.5)
    assert room.faces(person)
    (seen,) = room.latest("people")["people"]
    face_m = person.center_m(room.now)
    assert Direction(seen["azimuth_deg"], seen["elevation_deg"]).angle_to(Direction.of(face_m)) < 1.5
    assert seen["distance_m"] == pytest.approx(np.linalg.norm(face_m), rel=0.2)
    assert (room.latest("fixation")["kind"], room.latest("fixation")["target"]) == ("person", seen["id"])


def test_a_camera_on_the_chest_still_turns_the_head_to_the_face():
    room = Room("camera.mount=base", "camera.position_m=[0.05, 0.1, -0.3]", "camera.rpy_deg=[0, -15, 0]")
    person = room.person(azimuth_deg=-15, distance_m=1.5)
    room.run(1.5)
    assert room.faces(person)


def test_a_person_is_remembered_and_keeps_their_id_while_the_robot_looks_away():
    room = Room()
    room.person(azimuth_deg=15)
    room.run(1)
    room.send("look_at", azimuth_deg=-70, elevation_deg=0, hold_s=3)
    room.run(2.9)
    (away,) = room.latest("people")["people"]
    assert away["box"] is None
    assert away["age_s"] > 2
    assert away["azimuth_deg"] == pytest.approx(15, abs=2)
    room.run(2)
    (back,) = room.latest("people")["people"]
    assert (back["id"], back["box"] is None) == (away["id"], False)
    assert [news["event"] for news in room.said("presence") if news["event"] != "engaged"] == ["entered"]


def test_nobody_is_reported_once_the_room_is_empty():
    room = Room()
    person = room.person(azimuth_deg=10)
    room.run(1)
    room.world.people.remove(person)
    room.send("look_at", azimuth_deg=10, elevation_deg=0)
    room.run(1.6)
    assert room.latest("people")["people"] == []
    assert room.latest("presence")["event"] == "left"


def test_red_draws_the_gaze_first_and_then_it_moves_on():
    room = Room("camera.mount=base")
    red, green = room.thing("red", 15), room.thing("green", -15)
    assert room.run_until(lambda: room.faces(red) or room.faces(green), 2)
    assert room.faces(red)
    assert room.run_until(lambda: room.faces(green), 4)


def test_an_object_is_found_again_when_the_head_comes_back():
    room = Room()
    room.thing("blue", 10)

    def blue():
        return [
            one
            for one in room.latest("objects")["objects"]
            if abs(one["azimuth_deg"] - 10) < 2 and one["color"] == "blue"
        ]

    room.send("look_at", azimuth_deg=0, elevation_deg=0, hold_s=10)
    room.run(1)
    (before,) = blue()
    for azimuth_deg in (-80, 0):
        room.send("look_at", azimuth_deg=azimuth_deg, elevation_deg=0, hold_s=10)
        room.run(1.8)
    (after,) = blue()
    assert after["id"] == before["id"]
    assert after["age_s"] < 0.6
    assert max(len(message["objects"]) for message in room.said("objects")) <= 5


def test_a_moving_object_is_tracked_while_the_robot_looks_elsewhere():
    room = Room()
    ball = room.thing("red", 20)
    room.send("look_at", azimuth_deg=0, elevation_deg=0, hold_s=10)
    room.run(1)
    (before,) = (
        one for one in room.latest("objects")["objects"] if abs(one["azimuth_deg"] - 20) < 2 and one["color"] == "red"
    )
    ball.path = lambda t: Direction(20 - 25 * (t - 1), -10).vector() * 1.5
    room.run(1.5)
    for message in room.said("objects", since=1.3):
        (tracked,) = (one for one in message["objects"] if one["id"] == before["id"])
        assert tracked["azimuth_deg"] == pytest.approx(20 - 25 * (message["t"] - 1), abs=1.5)


def test_turns_at_once_to_a_sudden_motion():
    room = Room()
    room.person(azimuth_deg=0)
    ball = room.thing("green", 24, elevation_deg=0)
    room.run(2)
    room.put(ball, 27, elevation_deg=0)
    room.run(0.2)
    (surprise,) = room.said("surprise")
    assert surprise["azimuth_deg"] == pytest.approx(25.5, abs=3)
    answer = next(decision for decision in room.said("fixation", since=2) if "surprised" in decision["reason"])
    assert answer["t"] - surprise["t"] < room.world.rig.latency_s + 0.02
    room.run(0.8)
    assert room.faces(ball)


@pytest.mark.parametrize("seed", [2, 6])
def test_a_thing_that_is_lost_as_it_falls_is_found_where_it_lands(seed):
    assert offline_trial("sudden-motion", in_room(load_config(None, ())), seed)["reoriented"]


@pytest.mark.parametrize(
    "setting",
    ["valences.motion=0", 'regions=[{name = "television", azimuth_deg = [15, 35], ignore = ["motion"]}]'],
)
def test_motion_that_does_not_matter_is_no_surprise(setting):
    room = Room(setting)
    room.person(azimuth_deg=0)
    ball = room.thing("green", 24, elevation_deg=0)
    room.run(2)
    room.put(ball, 27, elevation_deg=0)
    room.run(0.5)
    assert room.said("surprise") == []


def test_a_thing_that_keeps_swinging_surprises_only_once():
    room = Room("camera.mount=base")
    ball = room.thing("green", 10)
    room.run(1.5)
    ball.path = lambda t: Direction(10 + 6 * np.sin(5 * (t - 1.5)), -10).vector() * 1.5
    room.run(5)
    assert len(room.said("surprise")) == 1


@pytest.mark.parametrize("seed", [1, 2])
def test_its_own_turns_are_no_surprise(seed):
    room = Room(seed=seed)
    for azimuth_deg, elevation_deg in ((40, -10), (35, 5), (-60, -25), (-58, -25), (0, 0)):
        room.send("look_at", azimuth_deg=azimuth_deg, elevation_deg=elevation_deg)
        room.run(1.1)
    assert room.said("surprise") == []


def test_a_face_in_a_region_that_ignores_faces_is_nobody():
    room = Room("camera.mount=base", 'regions=[{name = "screen", box = [0, 0, 320, 480], ignore = ["faces"]}]')
    room.person(azimuth_deg=18)
    room.person(azimuth_deg=-18)
    room.run(1.5)
    assert [round(person["azimuth_deg"] / 3) * 3 for person in room.latest("people")["people"]] == [-18]


def test_an_empty_room_is_explored_to_both_sides():
    room = Room()
    room.run(20)
    pans_deg = [gaze["pan_deg"] for gaze in room.said("gaze")]
    assert min(pans_deg) < -40
    assert max(pans_deg) > 40


def test_goes_on_deciding_when_the_camera_dies():
    room = Room()
    room.person(azimuth_deg=10)
    room.run(1)
    room.camera_works = False
    room.run(3)
    decisions = room.said("fixation")
    assert max(later["t"] - earlier["t"] for earlier, later in pairwise(decisions)) <= 0.5
    assert decisions[-1]["t"] > 3.5
    assert decisions[-1]["reason"] == "waiting for a picture"


@pytest.mark.parametrize("mount", ["head", "base"])
def test_follows_a_walker_through_100_ms_of_latency_and_stops_with_them(mount):
    config = in_room(load_config(None, ("camera.latency_ms=100", f"camera.mount={mount}")))
    result = offline_trial("walk-by", config, seed=0)
    assert result["overshoot_deg"] <= 2
    assert result["pursuit_error_deg"] <= 2


def test_the_same_scene_gives_the_same_messages():
    def watch():
        room = Room(seed=3)
        room.person(azimuth_deg=-10).walk_to(room.world.room.on_floor(15, 2))
        room.thing("red", 20)
        room.run(2)
        return room.messages

    first = watch()
    assert len(first) > 150
    assert watch() == first


def test_a_motion_beside_somebody_who_waves_their_arms_is_a_surprise_and_their_arms_are_not():
    room = Room("camera.mount=base")
    person, ball = (
        room.person(azimuth_deg=5, distance_m=1.3),
        room.thing("green", -26, elevation_deg=15, distance_m=2.5),
    )
    room.run(1.5)
    for _ in range(2):
        room.run(person.point_at(np.array((0.3, 1.0, -0.3))))
        room.run(person.lower_arm())
    assert room.said("surprise") == []
    room.put(ball, -26, elevation_deg=12, distance_m=2.5)
    room.run(0.2)
    assert room.latest("surprise")["azimuth_deg"] == pytest.approx(-26, abs=3)
