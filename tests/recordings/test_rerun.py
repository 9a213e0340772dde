"""Reruns, of a story that the test records and of the recording that is kept in the repository."""

import json
import os
import subprocess
from types import SimpleNamespace

import pytest

from actors.rerun import Rerun, Survey
from attentiond import AttentiondError
from attentiond.base import BaseHistory
from attentiond.cli.replay import compare
from attentiond.commands import RobotSpeaking
from attentiond.config import Config
from attentiond.course import Course
from attentiond.geometry import BasePose, Direction
from attentiond.learning.logs import read_looks
from attentiond.recordings.changes import Decision, changes
from attentiond.recordings.channels import BaseReading, CameraView, Meant, Order, Picture, SoundBlock
from attentiond.recordings.orders import command_of, order_of
from attentiond.recordings.reader import Recording
from attentiond.recordings.writer import Plan, RecordingWriter
from drivers.sim.sound.synthesis import LOUD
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
