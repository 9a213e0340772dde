"""The whole loop on real people."""

import json

import pytest

from attentiond.cli.analyze import analyze_file
from attentiond.config import Config
from benchmarks.daemon import write_video
from drivers.footage import read_footage

SIGNS = ("again", "bird", "book", "brother", "eat", "help", "hungry", "learn", "milk", "night", "no", "please")


@pytest.mark.parametrize("sign", SIGNS)
def test_a_signer_keeps_one_id_gets_the_gaze_and_sets_off_no_search(data, tmp_path, sign):
    folder = analyze_file(data / "videos" / "signing" / f"{sign}.mp4", tmp_path, Config())
    events = [json.loads(line) for line in (folder / "events.jsonl").read_text().splitlines()]
    people = (person for event in events if event["topic"] == "people" for person in event["people"])
    (signer,) = {person["id"] for person in people if abs(person["azimuth_deg"]) < 20}
    assert next(event["t"] for event in events if event["topic"] == "fixation" and event["target"] == signer) <= 0.5
    assert json.loads((folder / "summary.json").read_text())["most_attended"][0]["id"] == signer
    assert not [event for event in events if event["topic"] == "joint_attention" and event["target"]]


def test_half_a_minute_of_signing_shows_the_robot_no_object(data, tmp_path):
    frames = (frame.image for sign in SIGNS for frame in read_footage(data / "videos" / "signing" / f"{sign}.mp4"))
    folder = analyze_file(write_video(tmp_path / "all.mp4", frames, (640, 480)), tmp_path, Config())
    events = map(json.loads, (folder / "events.jsonl").read_text().splitlines())
    assert {event["target"] for event in events if event["topic"] == "joint_attention"} == {None}
