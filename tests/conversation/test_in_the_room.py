"""People talk before the robot, in the simulated room."""

import numpy as np
import pytest

from drivers.sim.people.person import ROBOT_M
from drivers.sim.scenarios.noises import utter
from drivers.sim.sound.synthesis import phrase
from tests.room import Room

STAYS = "social.initiative=0", "social.avert_gaze=false"


def speaks(room, person, looking_at_m):
    """Says one sentence, and returns when it ended."""
    person.look_at(looking_at_m)
    room.run(0.5)
    emission = utter(room.world, person, phrase(np.random.default_rng(1), 0.9, finished=True), 66)
    room.run(emission.duration_s)
    return emission.t + emission.duration_s


def number(room, azimuth_deg):
    return min(room.latest("people")["people"], key=lambda one: abs(one["azimuth_deg"] - azimuth_deg))["id"]


def finals(room):
    return [said for said in room.said("utterance") if said["final"]]


def test_tells_talk_to_the_robot_from_talk_to_each_other_and_lets_it_answer_only_the_first():
    room = Room(*STAYS, audible=True)
    ann, ben = room.person(14, 1.6), room.person(-14, 1.6)
    room.run(1.5)
    speaks(room, ann, ben.center_m(0))
    assert room.faces(ann)
    assert [one["id"] for one in room.latest("people")["people"] if one["speaking"]] == [number(room, 14)]
    assert room.run_until(lambda: finals(room), 1.6)
    assert room.latest("turn")["next_speaker"] == number(room, -14)
    assert room.run_until(lambda: "expected to answer" in room.latest("fixation")["reason"], 0.3)
    assert not any(turn["may_speak"] for turn in room.said("turn"))

    end_t = speaks(room, ben, ROBOT_M)
    assert room.run_until(lambda: room.latest("turn")["may_speak"], 1.0)
    assert room.latest("turn")["t"] > end_t
    first, second = finals(room)
    assert (first["speaker"], first["addressee"]) == (number(room, 14), "right")
    assert (second["speaker"], second["addressee"], second["addressee_id"]) == (number(room, -14), "robot", None)
    assert second["end_t"] == pytest.approx(end_t, abs=0.25)  # the final "s" is lost in the noise


def test_says_what_was_pointed_at_during_the_words():
    room = Room(*STAYS, audible=True)
    ann, cup = room.person(8, 1.8), room.thing("green", -14, -2, 1.4)
    room.run(1.5)
    ann.point_at(cup.center_m(0))
    speaks(room, ann, ROBOT_M)
    assert room.run_until(lambda: finals(room), 1.6)
    meant = finals(room)[0]["referents"][0]
    assert (meant["kind"], meant["cue"]) == ("object", "pointing")
    assert meant["azimuth_deg"] == pytest.approx(-14, abs=3)


def test_looks_for_an_addressee_whom_it_has_not_seen():
    room = Room(*STAYS, "faculties.gaze_inference=false", audible=True)
    ann = room.person(0, 1.6)
    room.run(1.5)
    there_m = room.world.room.on_floor(46, 1.7) + np.array((0, 0, 1.6))
    speaks(room, ann, there_m)
    room.person(46, 1.7)
    assert room.run_until(lambda: finals(room), 1.6)
    assert (finals(room)[0]["addressee"], finals(room)[0]["addressee_id"]) == ("left", None)
    assert room.run_until(lambda: len(room.latest("people")["people"]) == 2, 2.0)
    assert any("looking for whoever" in fixation["reason"] for fixation in room.said("fixation"))


def test_shares_its_gaze_among_its_listeners_and_hears_nobody_while_it_speaks():
    room = Room(*STAYS, audible=True)
    people = room.person(14), room.person(-14)
    room.run(1.0)
    room.send("robot_speaking", hold_s=5)
    assert room.latest("turn")["state"] == "robot"
    first = next(person for person in people if room.faces(person))
    assert room.run_until(lambda: any(room.faces(person) for person in people if person is not first), 4.5)
    assert {one["speaking"] for one in room.latest("people")["people"]} == {None}
    room.send("robot_speaking", speaking=False)
    assert room.latest("turn")["state"] == "open"


def test_a_voice_from_behind_still_lips_is_not_theirs():
    room = Room(*STAYS, audible=True)
    ann = room.person(5, 1.2)
    room.run(1.5)
    room.world.emit(phrase(np.random.default_rng(0), 0.8, finished=True), 2.5 * ann.center_m(0), 72)
    assert room.run_until(lambda: finals(room), 4.5)
    assert (finals(room)[-1]["speaker"], finals(room)[-1]["addressee"]) == (None, "unknown")


def test_somebody_who_talks_to_their_telephone_does_not_address_the_robot():
    room = Room(*STAYS, audible=True)
    ann = room.person(0, 1.4)
    room.run(1.0)
    speaks(room, ann, ann.center_m(0) + np.array((-0.4, 0.0, -0.35)))
    assert room.run_until(lambda: finals(room), 1.6)
    assert finals(room)[0]["addressee"] == "unknown"
    assert not room.latest("turn")["may_speak"]


def test_a_word_from_somebody_else_does_not_take_a_question_away_from_the_robot():
    room = Room(*STAYS, audible=True)
    ann, ben = room.person(14, 1.6), room.person(-14, 1.6)
    room.run(1.5)
    speaks(room, ann, ROBOT_M)
    utter(room.world, ben, phrase(np.random.default_rng(1), 1.0, finished=False)[:5600], 68)
    assert room.run_until(lambda: room.latest("turn")["may_speak"], 1.9)
    assert (room.latest("turn")["speaker"], room.latest("turn")["addressee"]) == (number(room, 14), "robot")


def test_does_not_start_to_show_things_to_somebody_who_is_talking():
    room = Room("social.initiative=1", audible=True)
    ann = room.person(0, 1.6)
    room.thing("green", -20)
    for _ in range(3):
        speaks(room, ann, ROBOT_M)
    assert not {"IA", "SHARE"} & {news["state"] for news in room.said("joint_attention")}
