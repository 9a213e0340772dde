import signal
import subprocess
import sys
import threading
import time
from contextlib import closing

import pytest

from attentiond.devices import HeadPose
from attentiond.errors import AttentiondError
from attentiond.geometry import Direction
from drivers.sim.live import LiveRoom
from drivers.sim.rig import Rig
from drivers.sim.trial import Trial

RIG = Rig(width=160, height=120, latency_s=0.1)
PATIENCE_S = 60


def clock_from(start_s):
    epoch = time.monotonic() - start_s
    return lambda: time.monotonic() - epoch


def test_a_live_trial_scores_what_the_head_did_wherever_it_is_started(tmp_path, monkeypatch, capfd):
    (tmp_path / "drivers").mkdir()
    (tmp_path / "drivers" / "__init__.py").write_text("raise ImportError('the user has drivers of their own')")
    monkeypatch.chdir(tmp_path)
    face = Direction.of(Trial("free-view", 4, RIG).world.people[0].center_m(0))
    with closing(LiveRoom("free-view", 4, RIG)) as room:
        room.wait_ready()
        room.head.write(HeadPose(6.0, *face))
        room.observe(7.0, "surprise", {})
        clock = clock_from(11.0)  # a second before the trial ends
        for frame in room.camera.frames(clock):
            assert frame.image.shape == (120, 160, 3)
            assert 11.0 <= frame.t <= clock() - RIG.latency_s
        result = room.result()
        assert room.head.read(12.0).pan_deg == pytest.approx(face.azimuth_deg, abs=0.1)
    assert result["time_to_face_s"] == pytest.approx(6.15, abs=0.15)
    assert result["false_surprises"] == 1
    assert capfd.readouterr().err == ""


@pytest.mark.skipif(not hasattr(signal, "SIGSTOP"), reason="needs POSIX signals")
def test_the_head_works_on_while_the_camera_is_stalled_and_closing_ends_the_frames():
    with closing(LiveRoom("demo", 0, RIG)) as room:
        room.wait_ready()
        frames = room.camera.frames(clock_from(0.0))
        room.process.send_signal(signal.SIGINT)
        next(frames)
        room.process.send_signal(signal.SIGSTOP)
        for step in range(5000):  # far more than a pipe holds
            room.head.write(HeadPose(step / 1000, 30, 0))
        assert room.head.read(5.0).pan_deg == pytest.approx(30, abs=0.1)
        threading.Timer(0.1, room.close).start()
        list(frames)
    assert room.process.wait(PATIENCE_S) == -signal.SIGKILL


def test_a_room_that_dies_is_an_error():
    with closing(LiveRoom("demo", 0, RIG)) as room:
        room.process.kill()
        with pytest.raises(AttentiondError, match="died"):
            room.wait_ready()
        with pytest.raises(AttentiondError, match="died"):
            next(room.camera.frames(clock_from(0.0)))


def test_a_camera_that_faces_the_floor_gets_a_clear_error():
    room = LiveRoom("free-view", 0, Rig(rpy_deg=(0, 80, 0)))
    with closing(room), pytest.raises(AttentiondError, match="cannot see a standing person"):
        room.wait_ready()


def test_the_room_ends_quietly_when_the_daemon_is_killed():
    daemon = (
        "import time; from drivers.sim.live import LiveRoom; from drivers.sim.rig import Rig;"
        "room = LiveRoom('demo', 0, Rig()); room.wait_ready(); start = time.monotonic();"
        "next(room.camera.frames(lambda: time.monotonic() - start)); print(flush=True); time.sleep(600)"
    )
    with subprocess.Popen([sys.executable, "-c", daemon], stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.readline()
        process.kill()
        _, errors = process.communicate(timeout=PATIENCE_S)  # the room holds stderr open for as long as it lives
    assert errors == b""
