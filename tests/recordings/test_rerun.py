"""Reruns, of a story that the test records and of the recording that is kept in the repository."""

import json
import os
import subprocess
from types import SimpleNamespace

import numpy as np
import pytest

from actors.rerun import Rerun, Survey
from attentiond import AttentiondError
from attentiond.base import BaseHistory
from attentiond.cli.replay import compare
from attentiond.commands import RobotSpeaking, SetMode
from attentiond.config import Config
from attentiond.course import Course
from attentiond.devices import Audio, Frame
from attentiond.geometry import BasePose, Direction
from attentiond.hearing.motors import Motors
from attentiond.learning.logs import read_looks
from attentiond.recordings.changes import Decision, changes
from attentiond.recordings.channels import BaseReading, CameraView, Meant, Order, Picture, SoundBlock
from attentiond.recordings.orders import command_of, order_of
from attentiond.recordings.reader import Recording
from attentiond.recordings.writer import Plan, RecordingWriter
from drivers.sim.sound.synthesis import LOUD, phrase
from tests.hearing.test_turning import play
from tests.room import Room
from tests.shell import COMMAND, attentiond, complaint


class RecordedRoom(Room):
    def __init__(self, path):
        super().__init__("social.initiative=0", "camera.fps=10", audible=True)
        self.writer = RecordingWriter(Plan(path, pictures=True, sound=True), self.config)

    def _hear(self, message):
        told = len(self.messages)
        super()._hear(message)
        for topic, fields in self.messages[told:]:
            self.writer.publish(topic, fields, self.now)
        self.writer.hear(message, self.now)


@pytest.fixture(scope="module")
def story(tmp_path_factory):
    """The robot finds a person, is told to look at them by their id, and turns to a crash."""
    room = RecordedRoom(tmp_path_factory.mktemp("story") / "a café.mcap")
    room.person(15)
    room.run(1.5)
    assert room.send("look_at", id=room.latest("people")["people"][0]["id"], hold_s=0.4) is None
    room.run(0.7)
    play(room, LOUD["glass"], -70, 92)
    room.run(0.8)
    room.writer.close()
    return Recording(room.writer.path)


def test_a_rerun_decides_as_the_run_did_from_pictures_sound_poses_and_commands(story):
    report = compare(story, {}, afresh=False, against_live=True)
    assert {"person", "command", "sound"} <= {decision["kind"] for decision in report["decisions"]}
    assert report["changed_s"] < 0.3
    assert not [note for note in report["notes"] if "not carried out" in note]


def test_a_robot_that_heeds_no_sound_would_have_stayed_with_the_person(story):
    report = compare(story, {"valences": {"sound": 0, "voice": 0}, "weights": {"sound": 0}}, False, False)
    first = report["changes"][0]
    assert first["start_t"] == pytest.approx(2.3, abs=0.2)
    assert (first["before"]["kind"], first["after"]["kind"]) == ("sound", "person")
    assert first["after"]["azimuth_deg"] == pytest.approx(15, abs=3)
    assert any("the head went where it did live" in note for note in report["notes"])


def test_a_rerun_that_would_have_stood_still_knows_when_the_recorded_motors_run(tmp_path, monkeypatch):
    room = RecordedRoom(tmp_path / "a.mcap")
    room.run(0.3)
    room.camera_works = False
    room.send("set_mode", mode="idle")
    room.run(1.0)
    room.send("look_at", azimuth_deg=60, elevation_deg=0, hold_s=0.1)
    room.run(0.6)
    room.writer.close()
    monkeypatch.setattr("actors.rerun.command_of", lambda order, memory: SetMode(mode="idle"))
    driven = []
    monkeypatch.setattr(Motors, "speed_deg_s", lambda motors, audio: driven.append(motors.commanded_deg_s) or 0.0)
    survey = Survey(Recording(room.writer.path))
    assert Rerun(survey, survey.config).decisions[-1].azimuth_deg < 30
    assert max(driven) == pytest.approx(max(abs(gaze["pan_speed_deg_s"]) for gaze in room.said("gaze")), rel=0.1)


def test_a_rerun_ends_an_utterance_that_the_recording_cuts_off_and_tells_of_frames_that_were_dropped(tmp_path):
    config, rng = Config().hearing_from("a test"), np.random.default_rng(0)
    writer = RecordingWriter(Plan(tmp_path / "a.mcap", pictures=True, sound=True), config)
    sound, speech = rng.normal(0, 1e-4, 64 * 512).astype(np.float32), phrase(rng, 1.0, finished=False)[:16_768]
    sound[-len(speech) :] += 0.02 * speech / speech.std()
    for number, block in enumerate(sound.reshape(-1, 1, 512)):
        writer.hear(audio := Audio(0.032 * number, block, number), audio.end_t)
        if number % 20 == 0:
            writer.hear(Frame(audio.t, np.zeros((48, 64, 3), np.uint8)), audio.end_t)
    writer.close()
    report = compare(Recording(writer.path), {}, afresh=False, against_live=True)
    (said,) = report["utterances"]
    assert (said["start_t"], said["end_t"]) == pytest.approx((1.0, 2.0), abs=0.2)
    assert any("only 0 of the 4 pictures" in note for note in report["notes"])


def test_transitions_can_be_learned_from_a_recording(story):
    looks = read_looks([story.path])
    assert len(looks.dt) == len(list(story.messages("emissions"))) > 3
    assert looks.seen.any()


def test_the_kept_recording_still_opens_and_reruns(kept):
    recording = Recording(kept)
    entries = {entry.channel: entry for entry in recording.entries()}
    assert not recording.cut_off
    assert {"fixation", "gaze", "people", "objects", "health", "head/pose", "base/pose"} <= entries.keys()
    assert entries[Picture.NAME].content(Picture).image().shape == (240, 320, 3)
    assert entries[SoundBlock.NAME].content(SoundBlock).audio(0, 0).samples.shape[0] == 1
    assert entries[CameraView.NAME].content(CameraView).view(recording.config().camera).axis.azimuth_deg > 10
    survey = Survey(recording)
    for decisions in (survey.decisions, Rerun(survey, survey.config).decisions):
        assert (decisions[-1].kind, decisions[-1].azimuth_deg) == ("command", 20)


def test_a_rerun_gives_the_same_decisions_in_every_process(kept):
    command = [*COMMAND, "replay", kept, "--set", "weights.faces=0", "--json"]
    printed = subprocess.run(command, env=os.environ | {"PYTHONHASHSEED": "7"}, capture_output=True, check=True).stdout
    report = compare(Recording(kept), {"weights": {"faces": 0}}, afresh=False, against_live=False)
    assert json.loads(printed) == report
    assert len(report["decisions"]) >= 14


def test_a_recording_without_pictures_says_how_to_record_them(tmp_path):
    RecordingWriter(Plan(tmp_path / "a.mcap"), Config()).close()
    assert "--record-pictures" in complaint(attentiond("replay", tmp_path / "a.mcap", "--set", "weights.faces=0"))


def test_a_commands_age_and_the_bases_path_come_back_without_a_wall_clock():
    order = order_of(RobotSpeaking(hold_s=2.0).aged(0.25), None)
    assert (command_of(order, None).hold_s, command_of(order, None).happened_t(10)) == (2, 9.75)
    live = rerun = BaseHistory()
    for step in range(5):
        live = live.then(step / 10, BasePose(100.0 * step, (step / 7, 0.0, 0.0)))
        rerun = BaseReading.model_validate_json(BaseReading.of(live).model_dump_json()).added_to(rerun)
    assert rerun == live


def test_a_command_finds_whom_it_meant_under_the_reruns_own_id_or_says_that_it_cannot():
    def knowing(*azimuths_deg):
        courses = (Course(0.0, Direction(azimuth_deg, 0.0), (0.0, 0.0)) for azimuth_deg in azimuths_deg)
        return SimpleNamespace(people=[SimpleNamespace(id=id, course=each) for id, each in enumerate(courses, 1)])

    meant = Meant(field="id", kind="person", azimuth_deg=20.0, elevation_deg=0.0)
    order = Order(command="look_at", fields='{"id": 1}', age_s=0.0, meant=[meant])
    assert command_of(order, knowing(-20, 22)).id == 2
    with pytest.raises(AttentiondError, match="knows no person"):
        command_of(order, knowing(-20, 30))


def test_a_change_lasts_until_the_two_agree_again_whatever_their_ids():
    def looks(*spells, target=1):
        return [Decision(t, kind, azimuth_deg, 0, target, "hold", "") for t, kind, azimuth_deg in spells]

    before = looks((0, "person", 10), (1, "person", 10), (2, "person", 11), (3, "place", 0))
    after = looks((0.1, "person", 12), (1.5, "object", -20), (2, "object", -20), (2.5, "person", 10), target=9)
    assert [change[:2] for change in changes(before, after, end_t=4)] == [(1.5, 2.5), (3, 4)]
    assert changes(before, before, 4) == changes(before, [], 4) == []
