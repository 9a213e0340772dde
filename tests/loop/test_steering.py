"""What clients' commands do to the robot in the simulated room."""

import pytest

from tests.room import Room

SOFA = 'regions=[{name = "Sofa", azimuth_deg = [-50, -30], elevation_deg = [-20, 0]}]'


@pytest.mark.parametrize(
    ("fields", "expected"),
    [
        ({"azimuth_deg": 30, "elevation_deg": -10}, (30, -10)),
        ({"position_m": [1, 1, 0]}, (45, 0)),
        ({"name": "sofa"}, (-40, -10)),
        ({"azimuth_deg": 170, "elevation_deg": 80}, (90, 35)),
    ],
)
def test_look_at_turns_the_head_as_far_as_it_may_go(fields, expected):
    room = Room(SOFA)
    assert room.send("look_at", **fields) is None
    room.run(1.5)
    assert room.world.head == pytest.approx(expected, abs=0.5)
    assert room.latest("fixation")["kind"] == "command"


def test_what_the_head_cannot_reach_is_left_for_the_eyes_or_the_base():
    room = Room()
    room.send("look_at", azimuth_deg=120, elevation_deg=0)
    room.run(1.5)
    assert room.latest("gaze")["remainder_azimuth_deg"] == pytest.approx(30, abs=0.5)


def test_look_at_an_id_follows_that_person():
    room = Room()
    room.person(azimuth_deg=-8, distance_m=1.5)
    walker = room.person(azimuth_deg=22, distance_m=2.2)
    room.run(1)
    target = max(room.latest("people")["people"], key=lambda person: person["azimuth_deg"])["id"]
    room.send("look_at", id=target, hold_s=10)
    room.run(walker.walk_to(room.world.room.on_floor(45, 2.2), 0.6) + 0.5)
    assert room.faces(walker)


def test_a_hold_outranks_a_surprise_and_ends_by_itself():
    room = Room()
    person, ball = room.person(azimuth_deg=20), room.thing("red", -20)
    room.send("look_at", azimuth_deg=0, elevation_deg=0, hold_s=2.5)
    room.run(1.5)
    room.put(ball, -24)
    room.run(0.9)
    assert room.said("surprise")
    assert room.world.head == pytest.approx((0, 0), abs=0.5)
    assert room.run_until(lambda: room.faces(person), 1.5)


def test_release_gives_the_gaze_back():
    room = Room()
    person = room.person(azimuth_deg=20)
    room.send("look_at", azimuth_deg=0, hold_s=60)
    room.run(1)
    room.send("release")
    assert room.run_until(lambda: room.faces(person), 1)


def test_stop_halts_a_turn_until_resume():
    room = Room()
    room.send("look_at", azimuth_deg=80)
    room.run(0.3)
    room.send("stop")
    room.run(0.5)
    halted = room.world.head
    assert 10 < halted.azimuth_deg < 60
    person = room.person(azimuth_deg=halted.azimuth_deg - 20)
    assert "resume" in room.send("look_at", azimuth_deg=0)
    room.run(2)
    assert room.world.head == pytest.approx(halted, abs=0.1)
    assert room.latest("fixation")["reason"] == "told to stop"
    room.send("resume")
    assert room.run_until(lambda: room.faces(person), 1.5)


def test_unknown_targets_are_refused_and_change_nothing():
    room = Room(SOFA)
    room.send("look_at", azimuth_deg=30)
    assert "999" in room.send("look_at", id=999)
    assert "did you mean 'Sofa'" in room.send("look_at", name="sofaa")
    room.run(1)
    assert room.world.head.azimuth_deg == pytest.approx(30, abs=0.5)


def test_search_finds_a_colour_that_starts_out_of_view_and_passes_over_the_others():
    room = Room()
    room.thing("red", 10)
    room.thing("orange", -50)
    yellow = room.thing("yellow", 70)
    room.send("search", color="yellow")
    assert room.run_until(lambda: room.latest("search")["event"] == "found", 8)
    room.run(1)
    assert room.faces(yellow)


def test_a_search_for_what_is_not_there_gives_up():
    room = Room("camera.mount=base")
    room.thing("red", 10)
    room.send("search", color="yellow", timeout_s=1)
    room.run(1.5)
    assert [news["event"] for news in room.said("search")] == ["started", "not_found"]


def test_set_weights_changes_what_stands_out():
    room = Room("camera.mount=base")
    room.person(azimuth_deg=0)
    room.thing("red", 20)
    blue = room.thing("blue", -20)
    room.send("set_weights", faces=0, motion=0)
    room.send("set_weights", bias_color="blue")
    room.run(1.2)
    assert room.faces(blue)


def test_a_name_works_at_once_even_with_no_more_pictures_and_behind_the_robot():
    room = Room("camera.mount=base", "camera.rpy_deg=[0, 0, 180]")
    room.run(0.5)
    room.camera_works = False
    room.run(0.2)
    assert room.send("label", name="door", box=[270, 0, 100, 40]) is None
    assert room.send("look_at", name="door") is None
    assert abs(room.latest("fixation")["azimuth_deg"]) == pytest.approx(180, abs=1)


def test_a_labelled_thing_that_is_taken_away_leaves_no_ghost_and_has_its_name_again_when_put_back():
    room = Room("camera.mount=base")
    cup = room.thing("red", 10)
    room.run(1)
    room.send("label", name="cup", id=room.latest("fixation")["target"])

    def names():
        return [thing["name"] for thing in room.latest("objects")["objects"]]

    assert room.run_until(lambda: "cup" in names(), 1)
    room.world.things.remove(cup)
    assert room.run_until(lambda: "cup" not in names(), 2)
    room.world.things.append(cup)
    assert room.run_until(lambda: "cup" in names(), 1)
