"""`run --record` and `replay`, as other processes."""

import json
import resource
import subprocess
import time
from contextlib import suppress

import httpx
import pytest
from mcap.reader import make_reader

from attentiond import AttentiondError, Client
from attentiond.recordings.reader import Recording
from benchmarks.daemon import Daemon
from tests.conformance import conforming
from tests.shell import ANY_PORTS, COMMAND, attentiond, complaint

PATIENCE_S = 60


def recording_daemon(path):
    return Daemon("--camera", "bus", "--record", path)


def until(daemon, topic, condition):
    give_up = time.time() + PATIENCE_S
    return next(message for now, message in daemon.messages(topic) if condition(message) or now > give_up)


def all_that_is_streamed(url):
    parts = []
    with suppress(httpx.TransportError), httpx.stream("GET", url, timeout=PATIENCE_S, trust_env=False) as stream:
        parts += stream.iter_bytes()
    return b"".join(parts)


def test_a_kill_loses_less_than_the_last_second(tmp_path):
    with recording_daemon(tmp_path / "a.mcap") as daemon:
        last = until(daemon, "gaze", lambda gaze: gaze["t"] > 2)
        daemon.process.kill()
    recording = Recording(tmp_path / "a.mcap")
    gazes = list(recording.messages("gaze"))
    assert recording.cut_off
    assert [gaze["seq"] for gaze in gazes] == list(range(len(gazes)))
    assert gazes[-1]["t"] > last["t"] - 1


def test_a_full_disk_shows_in_health_and_the_robot_goes_on(tmp_path):
    path = tmp_path / "a.mcap"
    with recording_daemon(path) as daemon:
        full = until(daemon, "gaze", lambda gaze: gaze["t"] > 1.5)
        daemon.process.rlimit(resource.RLIMIT_FSIZE, (path.stat().st_size + 100,) * 2)
        health = until(daemon, "health", lambda health: any("recording has" in fault for fault in health["faults"]))
        assert "the recording has stopped: File too large" in health["faults"]
        assert until(daemon, "fixation", lambda fixation: True)["t"] >= health["t"] - 0.01
        daemon.process.terminate()
        log, errors = daemon.process.communicate()
    assert ("the recording has stopped" in log.splitlines()[-2], errors) == (True, "")
    assert list(Recording(path).messages("gaze"))[-1]["t"] > full["t"] - 1


def test_a_daemon_that_is_stopped_leaves_an_indexed_file_of_what_it_published(tmp_path):
    with recording_daemon(tmp_path / "a.mcap") as daemon:
        daemon.client.send("look_at", azimuth_deg=30)
        heard = until(daemon, "fixation", lambda fixation: fixation["kind"] == "command")
        daemon.process.terminate()
        assert daemon.process.wait(PATIENCE_S) == 0
    assert heard in Recording(tmp_path / "a.mcap").messages("fixation")
    with (tmp_path / "a.mcap").open("rb") as file:
        reader = make_reader(file)
        channels = {channel.topic for channel in reader.get_summary().channels.values()}
        assert channels >= {"fixation", "gaze", "health", "clients/command"}
        for _, channel, message in reader.iter_messages(["fixation", "gaze", "health"]):
            conforming(channel.topic, json.loads(message.data))


def test_a_daemon_that_cannot_start_replaces_nothing(tmp_path, kept):
    (path := tmp_path / "a.mcap").write_bytes(kept.read_bytes())
    assert "--overwrite" in complaint(attentiond("run", *ANY_PORTS, "--record", path))
    complaint(attentiond("run", *ANY_PORTS, "--record", path, "--overwrite", "--camera", tmp_path / "absent.mp4"))
    assert path.read_bytes() == kept.read_bytes()
    assert "need --record" in complaint(attentiond("run", *ANY_PORTS, "--record-pictures"))


def test_a_replay_reaches_the_bus_and_the_dashboard_and_can_move_nothing(kept):
    command = [*COMMAND, "replay", kept, "--wait", *ANY_PORTS, "--set", "log.format=json"]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as replay:
        try:
            places = json.loads(replay.stdout.readline())
            with Client(places["publish"], places["command"], PATIENCE_S) as client:
                messages = client.subscribe()
                with pytest.raises(AttentiondError, match="this is a replay"):
                    client.send("look_at", azimuth_deg=30)
                assert client.send("status")["frames"] == 0
                page = all_that_is_streamed(places["dashboard"] + "stream")
                heard = list(iter(lambda: messages.receive(0.2), None))
            assert replay.wait(PATIENCE_S) == 0
        finally:
            replay.kill()
    assert [each for each in heard if each["topic"] == "fixation"] == list(Recording(kept).messages("fixation"))
    assert "gaze" not in {each["topic"] for each in heard}
    assert all(part in page for part in (b"replay of format-1.mcap", b'"steers":false', b'"gaze"', b"JFIF", b'"ring"'))
    assert all(part in page for part in (b'"shares"', b'"color_contrast"', b'["unseen",', b'["moving",'))
