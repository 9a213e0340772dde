"""The real camera and microphone drivers, against devices that fail."""

import subprocess
import sys
import threading
import time
from contextlib import closing, contextmanager
from unittest.mock import Mock

import cv2
import numpy as np
import pytest

from attentiond.config import CameraConfig
from attentiond.errors import AttentiondError
from attentiond.microphones import MicrophoneConfig
from benchmarks.fakes import HAS_ALSA, FakeCamera, FakeMicrophone
from drivers import capture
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


class Webcam:
    """OpenCV's V4L2 capture on USB 2: raw unless it is told otherwise, and then as fast as the cable allows."""

    def __init__(self, *source):
        self.asked = {cv2.CAP_PROP_FOURCC: cv2.VideoWriter.fourcc(*"YUYV")}

    def set(self, key, value):
        self.asked[key] = value
        return True

    def get(self, key):
        raw = self.asked[cv2.CAP_PROP_FOURCC] != cv2.VideoWriter.fourcc(*"MJPG")
        carried = 640 * 480 * 30 / self.asked[cv2.CAP_PROP_FRAME_WIDTH] / self.asked[cv2.CAP_PROP_FRAME_HEIGHT]
        return min(self.asked[key], carried) if key == cv2.CAP_PROP_FPS and raw else self.asked[key]

    def grab(self):
        time.sleep(0.005)
        return True


@pytest.mark.parametrize(("width", "height", "form"), [(640, 480, "YUYV"), (1280, 720, "MJPG")])
def test_a_webcam_is_asked_for_mjpeg_only_when_raw_pictures_would_come_too_slowly(monkeypatch, width, height, form):
    monkeypatch.setattr(cv2, "VideoCapture", Mock(return_value=(webcam := Webcam())))
    open_camera(0, CameraConfig(width=width, height=height, fps=30)).close()
    assert (webcam.get(cv2.CAP_PROP_FPS), webcam.get(cv2.CAP_PROP_FOURCC)) == (30, cv2.VideoWriter.fourcc(*form))


@needs_alsa
def test_the_name_that_doctor_writes_opens_its_device_though_its_words_are_in_anothers(monkeypatch):
    import sounddevice

    names = "HDA Intel PCH: ALC892 Alt Analog (hw:0,2)", "HDA Intel PCH: ALC892 Analog (hw:0,0)"
    usual = {"max_input_channels": 2, "default_samplerate": 48_000, "hostapi": 0}
    listed, query = [usual | {"index": at, "name": name} for at, name in enumerate(names)], sounddevice.query_devices
    monkeypatch.setattr(sounddevice, "query_devices", lambda *which: query(*which) if which else listed)
    monkeypatch.setattr(sounddevice, "RawInputStream", Mock(side_effect=sounddevice.PortAudioError("busy")))
    monkeypatch.setattr(threading, "Timer", Mock())
    with pytest.raises(ValueError, match="Multiple"):
        sounddevice.query_devices(name := capture.lasting_name(names[1]), "input")
    assert names[1] in capture._capture(capture.Wanted(name, 1, None, 0.032), None)
    assert sounddevice.RawInputStream.call_args.args[2] == 1
