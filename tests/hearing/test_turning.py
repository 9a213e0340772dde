"""What the robot does about what it hears, in the simulated room."""

import numpy as np
import pytest

from attentiond.cli.room import in_room
from attentiond.cli.sim import offline_trial
from attentiond.config import load_config
from attentiond.geometry import Direction
from drivers.sim.scenarios.noises import say
from drivers.sim.sound.synthesis import LOUD, ORDINARY, voice
from tests.room import Room

STAYS = "social.initiative=0", "social.avert_gaze=false"


def play(room, sound, azimuth_deg, level_db, distance_m=2.0):
    room.world.emit(sound(np.random.default_rng(0)), Direction(azimuth_deg, 0).vector() * distance_m, level_db)


def startles(room):
    return [surprise["modality"] for surprise in room.said("surprise") if surprise["modality"] in ("sound", "voice")]


def in_the_dark(*settings):
    """With nothing to see, the head moves only for what is heard."""
    room = Room(*settings, audible=True)
    room.camera_works = False
    room.run(0.5)
    return room


def test_a_cup_does_not_break_off_an_engagement_but_a_crash_does_and_the_robot_returns():
    room = Room(*STAYS, audible=True)
    partner = room.person(15)
    assert room.run_until(lambda: room.faces(partner), 2)
    play(room, ORDINARY["cup"], -70, 62)
    room.run(1)
    assert room.faces(partner)
    play(room, LOUD["glass"], -70, 92)
    room.run(1.3)
    assert room.world.head.azimuth_deg == pytest.approx(-70, abs=5)
    assert room.latest("fixation")["kind"] == "sound"
    assert room.run_until(lambda: room.faces(partner), 2.5)
    assert startles(room) == ["sound"]


def test_a_voice_out_of_view_makes_it_turn_and_find_the_face():
    room = Room(*STAYS, audible=True)
    partner, caller = room.person(-15), room.person(65)
    assert room.run_until(lambda: room.faces(partner), 2)
    say(room.world, caller)
    assert room.run_until(lambda: room.faces(caller), 3)
    assert startles(room) == ["voice"]


def test_a_knock_that_is_ordinary_in_view_startles_from_outside_it():
    room = Room(*STAYS, audible=True)
    room.person(0)
    room.run(1)
    play(room, LOUD["glass"], 20, 79)
    room.run(1.5)
    assert startles(room) == []
    play(room, LOUD["glass"], 80, 79)
    room.run(0.3)
    assert startles(room) == ["sound"]


@pytest.mark.parametrize(("weight", "looks"), [(3, True), (0, False)])
def test_with_nothing_else_to_do_it_looks_at_an_ordinary_sound(weight, looks):
    room = Room(f"weights.sound={weight}", "camera.mount=base", audible=True)
    room.run(1)
    play(room, ORDINARY["typing"], 80, 66)
    room.run(1.5)
    assert (
        any(each["kind"] == "sound" and abs(each["azimuth_deg"] - 80) < 10 for each in room.said("fixation")) == looks
    )
    assert startles(room) == []


def test_turns_as_far_as_it_can_to_a_crash_behind_it():
    room = in_the_dark()
    play(room, LOUD["slam"], 130, 95)
    room.run(1.5)
    assert room.world.head.azimuth_deg == pytest.approx(90, abs=2)


def test_two_ears_turn_it_to_a_crash():
    room = in_the_dark("microphone.preset=ears")
    play(room, LOUD["pan"], -55, 95)
    room.run(1.5)
    assert room.world.head.azimuth_deg == pytest.approx(-55, abs=8)


def test_at_valence_0_a_crash_is_heard_but_not_answered():
    room = in_the_dark("valences.sound=0")
    play(room, LOUD["bang"], 60, 95)
    room.run(0.5)
    assert room.latest("sound")["onset_t"] == pytest.approx(0.54, abs=0.03)
    assert startles(room) == []


@pytest.mark.parametrize("motor_db", [60, 80])
def test_its_own_motors_set_off_nothing(motor_db):
    room = in_the_dark()
    room.microphones.motor_db = motor_db
    for azimuth_deg in (80, -80, -70, 30):
        room.send("look_at", azimuth_deg=azimuth_deg, hold_s=0.1)
        room.run(1.8)
    assert room.world.head.azimuth_deg == pytest.approx(30, abs=2)
    assert startles(room) == []
    assert not any(sound["sources"] for sound in room.said("sound"))


def test_its_own_voice_sets_off_nothing_and_a_dead_client_does_not_deafen_it():
    room = in_the_dark()
    assert room.send("robot_speaking", hold_s=3) is None
    play(room, voice, 100, 75, distance_m=0.2)
    room.run(4)
    assert room.said("sound") == []
    play(room, LOUD["bang"], 60, 95)
    room.run(0.3)
    assert startles(room) == ["sound"]


def test_it_listens_again_once_told_that_it_has_finished_speaking():
    room = in_the_dark()
    room.send("robot_speaking", hold_s=60)
    room.send("robot_speaking", speaking=False)
    room.run(0.8)
    play(room, LOUD["bang"], 60, 95)
    room.run(0.3)
    assert startles(room) == ["sound"]


@pytest.mark.parametrize(
    ("settings", "reoriented"), [((), True), (("microphone.source=none", "social.mode=stay_on_partner"), False)]
)
def test_the_startle_scenario_tells_a_robot_that_hears_from_a_deaf_one(settings, reoriented):
    result = offline_trial("startle", in_room(load_config(None, settings), audible=True), 1)
    assert (result["reoriented"], result["alarming_sounds"]) == (reoriented, 0)
