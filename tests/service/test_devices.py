"""The real camera and microphone drivers, against devices that fail."""

import subprocess
import sys
import threading
import time
from contextlib import closing, contextmanager

import numpy as np
import pytest

from attentiond.config import CameraConfig
from attentiond.errors import AttentiondError
from attentiond.microphones import MicrophoneConfig
from benchmarks.fakes import HAS_ALSA, FakeCamera, FakeMicrophone
from drivers.camera import open_camera
from drivers.microphone import open_microphone

FAKEMIC = MicrophoneConfig(source="fakemic", rate_hz=16_000)
needs_alsa = pytest.mark.skipif(not HAS_ALSA, reason="needs PortAudio and ALSA (Debian: libportaudio2)")


def eventually(condition):
    until = time.monotonic() + 30
    while not condition():
        assert time.monotonic() < until
        time.sleep(0.01)


@contextmanager
def reading(driver, readings):
    got = []

    def read():
        for each in readings(time.monotonic):
            got.append(each)

    (reader := threading.Thread(target=read, daemon=True)).start()
    with closing(driver):
        yield got
    reader.join(10)
    assert not reader.is_alive()


def comes_back(fake, driver, got):
    fake.fault, before = None, len(got)
    eventually(lambda: len(got) > before + 2 and not driver.faults())


def numbered(number):
    return np.full((48, 64, 3), number % 250, np.uint8)


@pytest.mark.parametrize("fault", FakeCamera.FAULTS)
def test_a_camera_that_fails_says_so_without_its_password_and_comes_back(fault):
    with FakeCamera(numbered) as fake:
        camera = open_camera(fake.url.replace("//", "//admin:hunter2@") + "?pwd=hunter2", CameraConfig(), wait=True)
        with reading(camera, camera.frames) as got:
            eventually(lambda: got)
            fake.fault = "unplugged"  # once it has been opened again, the driver knows how brisk it may be
            eventually(camera.faults)
            comes_back(fake, camera, got)
            fake.fault = fault
            eventually(camera.faults)
            assert [(str(fake.port) in words, "hunter2" in words) for words in camera.faults()] == [(True, False)]
            comes_back(fake, camera, got)
    assert all(frame.image.std() < 1 for frame in got)


def test_a_camera_that_waited_for_the_daemon_gives_no_stale_frame_and_its_rate_is_not_believed():
    with FakeCamera(numbered, fps=50) as fake, closing(open_camera(fake.url, CameraConfig(fps=5))) as camera:
        time.sleep(1)
        taken = fake.number()
        frames = camera.frames(time.monotonic)
        first, *_, last = (next(frames) for _ in range(11))
    assert (taken - int(first.image[0, 0, 0]) + 125) % 250 - 125 < 25
    assert last.t - first.t < 10 / 5


def test_a_device_that_is_not_there_is_an_error_unless_it_is_waited_for():
    with pytest.raises(AttentiondError, match="absent"):
        open_camera("/dev/v4l/by-id/no-such-camera", CameraConfig())
    camera = open_camera("/dev/v4l/by-id/no-such-camera", CameraConfig(), wait=True)
    with reading(camera, camera.frames):
        eventually(camera.faults)
    with pytest.raises(AttentiondError, match="no such file"):
        open_camera("no-such-film.mp4", CameraConfig(), wait=True)


@pytest.fixture
def fake_microphone(tmp_path, monkeypatch):
    with FakeMicrophone(tmp_path, np.full((1, 16_000), 0.25), 16_000) as fake:
        monkeypatch.setenv(*fake.environment.popitem())
        yield fake


@needs_alsa
@pytest.mark.parametrize(
    ("fault", "words"), [("unplugged", "no such device"), ("stalled", "no sound"), ("garbage", "garbage")]
)
def test_a_microphone_that_fails_says_how_and_comes_back_with_a_gap_marked(fake_microphone, fault, words):
    microphone = open_microphone(FAKEMIC)
    with reading(microphone, microphone.blocks) as got:
        eventually(lambda: got)
        fake_microphone.fault = fault
        eventually(lambda: any(words in each for each in microphone.faults()))
        comes_back(fake_microphone, microphone, got)
    assert got[-1].serial - got[0].serial >= len(got)
    assert max(np.abs(audio.samples).max() for audio in got) == 0.25


@needs_alsa
def test_a_device_that_makes_up_sound_faster_than_time_passes_is_not_listened_to(fake_microphone):
    fake_microphone.fault = "racing"
    microphone = open_microphone(FAKEMIC, wait=True)
    with reading(microphone, microphone.blocks):
        eventually(lambda: any("garbage" in each for each in microphone.faults()))


def test_the_daemon_itself_never_loads_portaudio():
    program = "import sys, drivers.microphone; sys.exit('sounddevice' in sys.modules)"
    subprocess.run([sys.executable, "-c", program], check=True)
