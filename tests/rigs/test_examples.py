"""The examples, as users run them, against a live daemon whose camera and head are on the bus."""

import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

import pytest

from attentiond import AttentiondError
from attentiond.base import COASTS_S
from attentiond.geometry import Direction
from benchmarks.daemon import Daemon, write_video
from tests.room import Room

EXAMPLES = Path(__file__).parents[2] / "examples"
PATIENCE_S = 60


@pytest.fixture(scope="module")
def daemon():
    with Daemon("--camera", "bus", "--set", "head.driver=bus", "--set", "camera.mount=base") as running:
        yield running


@contextmanager
def example(name, daemon, *arguments):
    command = [sys.executable, EXAMPLES / name, *arguments, daemon.publish, daemon.command]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            yield process
        finally:
            process.kill()


def until(daemon, topic, condition):
    give_up = time.time() + PATIENCE_S
    for now, message in daemon.messages(topic):
        if condition(message):
            return message
        assert now < give_up, message
    pytest.fail("the daemon ended")


def test_hobby_servos_follow_the_goals_and_then_a_head_with_feedback_takes_over_dies_and_returns(daemon):
    daemon.client.send("look_at", azimuth_deg=45, elevation_deg=0, hold_s=600)
    with example("hobby_servos.py", daemon) as servos:
        pulses_us = []
        while pulses_us[-1:] != [2000]:
            channel, width_us = servos.stdout.readline().split()
            pulses_us += [int(width_us)] * (channel == "pan")
    assert pulses_us[0] < 1550
    until(daemon, "gaze", lambda gaze: abs(gaze["pan_deg"] - 45) < 0.5)

    for azimuth_deg in (-30, 60):
        with example("bus_head.py", daemon):
            until(daemon, "gaze", lambda gaze: gaze["tilt_deg"] < -2)  # where the example's motors start
            daemon.client.send("look_at", azimuth_deg=azimuth_deg, elevation_deg=0, hold_s=600)
            until(
                daemon,
                "gaze",
                lambda gaze: (
                    abs(gaze["remainder_azimuth_deg"]) < 1
                    and abs(gaze["tilt_deg"]) < 1
                    and abs(gaze["azimuth_deg"] - 45) > 9
                ),
            )
        daemon.client.send("look_at", azimuth_deg=45, hold_s=600)
        until(daemon, "health", lambda health: any("head_pose" in fault for fault in health["faults"]))
        gaze = until(daemon, "gaze", lambda gaze: abs(gaze["pan_goal_deg"] - gaze["pan_deg"]) < 2.1)
        assert (gaze["azimuth_deg"], gaze["pan_deg"]) == pytest.approx((45, azimuth_deg), abs=2)


def test_a_pushed_person_is_seen_and_is_remembered_in_their_place_once_the_base_has_turned(daemon, tmp_path):
    room = Room("camera.mount=base")
    face = Direction.of(room.person(-10).center_m(0))
    clip = write_video(tmp_path / "visit.mp4", [room._camera.capture(0)] * 20, (640, 480))
    seen, give_up = [], time.time() + PATIENCE_S
    while not seen and time.time() < give_up:
        with example("push_frames.py", daemon, clip) as pusher:
            assert pusher.wait(PATIENCE_S) == 0
        seen = daemon.client.send("state")["topics"].get("people", {}).get("people")
    assert (seen[0]["azimuth_deg"], seen[0]["elevation_deg"]) == pytest.approx(face, abs=1.5)

    daemon.client.send("look_at", azimuth_deg=90, hold_s=600)
    until(daemon, "gaze", lambda gaze: gaze["azimuth_deg"] == 90)
    with example("turning_base.py", daemon):
        until(daemon, "gaze", lambda gaze: gaze["azimuth_deg"] < 35)
    time.sleep(2 * COASTS_S)
    turned_deg = 90 - until(daemon, "gaze", bool)["azimuth_deg"]
    daemon.client.send("look_at", id=seen[0]["id"])
    fixation = until(daemon, "fixation", lambda fixation: fixation["target"] == seen[0]["id"])
    assert fixation["azimuth_deg"] == pytest.approx(face.azimuth_deg - turned_deg, abs=2)


def test_a_bad_frame_gets_its_reason_over_the_bus(daemon):
    with pytest.raises(AttentiondError, match="is 24883200 bytes, not 24883199"):
        daemon.client.send("frame", image=bytes(3840 * 2160 * 3 - 1), width=3840, height=2160)
