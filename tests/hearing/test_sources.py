"""Files, sound tracks and devices, and what is said when they do not fit the config."""

import json
import os
import select
import threading
import time
import wave
from contextlib import closing
from ctypes.util import find_library
from itertools import cycle, islice, pairwise
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from attentiond.cli.analyze import analyze_file
from attentiond.config import load_config
from attentiond.errors import AttentiondError
from attentiond.microphones import MicrophoneConfig
from benchmarks.daemon import Daemon
from drivers.microphone import SampleClock, open_microphone
from tests.waves import arriving, sentence, with_hiss

SQUARE = MicrophoneConfig(preset="respeaker_usb").positions_m
ALSA_CONF = Path("/usr/share/alsa/alsa.conf")


def respeaker(azimuth_deg, rate_hz=16_000):
    """Six channels, of which the middle four are the microphones."""
    return with_hiss(np.pad(arriving(sentence(0, -45, rate_hz), azimuth_deg, SQUARE, rate_hz), ((1, 1), (0, 0))))


def analysed(path, *settings):
    folder = analyze_file(path, path.parent / "out", load_config(None, settings))
    events = map(json.loads, (folder / "events.jsonl").read_text().splitlines())
    return [{**source, "t": event["t"]} for event in events if event["topic"] == "sound" for source in event["sources"]]


@pytest.mark.parametrize("rate_hz", [8000, 16_000, 44_100, 48_000])
def test_a_sound_file_alone_gives_directions_at_any_rate(record, rate_hz):
    sources = analysed(record("talk.wav", respeaker(-110, rate_hz), rate_hz), "microphone.preset=respeaker_usb")
    spoken_deg = [source["azimuth_deg"] for source in sources if source["speech"]]
    assert (min(spoken_deg), max(spoken_deg)) == pytest.approx((-110, -110), abs=5)
    assert sources[0]["t"] == pytest.approx(0.6, abs=0.15)


def test_an_array_that_is_mounted_askew_is_turned_back(record):
    path = record("talk.wav", respeaker(90))
    sources = analysed(path, "microphone.preset=respeaker_usb", "microphone.rpy_deg=[0,0,-90]")
    assert sources[5]["azimuth_deg"] == pytest.approx(0, abs=3)


@pytest.mark.parametrize("channels", [1, 2, 8])
def test_a_video_of_unknown_geometry_gives_speech_and_no_direction(record, channels):
    path = record("talk.mov", with_hiss(np.tile(sentence(), (channels, 1))), pictures=30)
    sources = analysed(path)
    assert any(source["speech"] for source in sources)
    assert {source["azimuth_deg"] for source in sources} == {None}


def test_a_video_can_be_watched_without_its_sound(record):
    assert analysed(record("talk.mov", with_hiss(sentence()[None]), pictures=30), "microphone.source=none") == []


def test_the_daemon_listens_to_the_video_that_it_plays(record):
    with Daemon("--camera", record("talk.mov", with_hiss(sentence()[None]), pictures=30)) as daemon:
        assert any(source["speech"] for _, sound in daemon.messages("sound") for source in sound["sources"])


@pytest.mark.parametrize(
    ("settings", "complaint"),
    [
        (["preset=respeaker_usb"], r"has 2 channels.*\[1, 2, 3, 4\]"),
        (["positions_m=[[0,0.1,0],[0,0,0],[0.1,0,0]]"], "has 2 channels.*places 3"),
        (["preset=ears", "channels=[0,1,2]"], "names 3.*has 2"),
        (["preset=respeaker_ubs"], "did you mean 'respeaker_usb'"),
        (["positions_m=[[0,32,0],[0,-32,0]]"], "64 m apart"),
        (["positions_m=[[0.1,0,0],[0,0,0]]"], "left from right"),
        (["channels=[1,1]"], "twice"),
    ],
)
def test_a_config_that_does_not_fit_is_told_what_was_found(record, settings, complaint):
    with pytest.raises(AttentiondError, match=complaint):
        analysed(record("stereo.wav", np.zeros((2, 16_000))), *(f"microphone.{each}" for each in settings))


@pytest.mark.parametrize(
    ("channels", "rate_hz", "complaint"), [(65, 16_000, "65 channels.*64"), (1, 1, " 1 Hz"), (1, 10**8, "384000")]
)
def test_a_file_past_the_limits_is_refused(tmp_path, channels, rate_hz, complaint):
    with wave.open(str(tmp_path / "odd.wav"), "wb") as file:
        file.setparams((channels, 2, rate_hz, 0, "NONE", ""))
        file.writeframes(bytes(2 * channels * 4000))
    with pytest.raises(AttentiondError, match=complaint):
        open_microphone(MicrophoneConfig(source=str(tmp_path / "odd.wav")))


@given(st.floats(-2e-4, 2e-4), st.integers(0, 99))
def test_capture_times_shed_the_jitter_of_arrival_and_follow_the_devices_drift(drift, seed):
    true_t, clock = np.arange(1, 2000) * 0.032 * (1 + drift), SampleClock()
    fitted_t = [clock.end_of(t, 0.032) for t in true_t + np.random.default_rng(seed).exponential(0.005, len(true_t))]
    assert np.abs(fitted_t - true_t)[50:].max() < 0.003


@pytest.fixture
def plugged(tmp_path, monkeypatch):
    """An ALSA device, `fakemic`, on which a voice comes from 60 degrees for as long as the event is set."""
    if not (find_library("portaudio") and ALSA_CONF.exists()):
        pytest.skip("needs PortAudio and ALSA (Debian: libportaudio2)")
    fifo, conf = tmp_path / "fifo", tmp_path / "fake.conf"
    os.mkfifo(fifo)
    conf.write_text(
        f'pcm.fakemic {{ type file; slave.pcm {{ type null }}; file "/dev/null"; infile "{fifo}"; format raw }}'
    )
    monkeypatch.setenv("ALSA_CONFIG_PATH", f"{ALSA_CONF}:{conf}")
    pipe, live, done = os.open(fifo, os.O_RDWR), threading.Event(), threading.Event()
    # The plugin pads a short read with zeros, so each piece is one whole block.
    pieces = respeaker(60, 48_000)[:5, : 93 * 1536].T.reshape(93, -1)

    def feed():
        for piece in cycle(pieces):
            if done.wait(0.032):
                return
            if live.is_set() and not select.select([pipe], [], [], 0)[0]:
                os.write(pipe, piece.tobytes())

    feeder = threading.Thread(target=feed)
    feeder.start()
    live.set()
    yield live
    done.set()
    feeder.join()
    os.close(pipe)


def test_an_unknown_device_lists_those_that_there_are(plugged):
    with pytest.raises(AttentiondError, match=r"'ReSpeaker': no such device.*'fakemic'"):
        open_microphone(MicrophoneConfig(source="ReSpeaker"))


def test_a_device_gives_its_microphones_channels_in_unbroken_blocks(plugged):
    with closing(open_microphone(MicrophoneConfig(source="fakemic", channels=(4, 0), rate_hz=48_000))) as microphone:
        blocks = list(islice(microphone.blocks(time.monotonic), 50))
    voice, spare = np.hstack([audio.samples for audio in blocks]).std(axis=1)
    assert voice > 30 * spare
    assert all(later.serial == earlier.serial + 1 for earlier, later in pairwise(blocks))


def test_a_device_that_stalls_shows_in_health_comes_back_and_does_not_hang_shutdown(plugged, record):
    video = record("wall.mov", np.zeros((1, 160)), pictures=300)
    array = "source=fakemic", "rate_hz=48000", "preset=respeaker_usb"
    with Daemon("--camera", video, *(f"--set=microphone.{each}" for each in array)) as daemon:

        def hears_the_voice():
            sources = (source for _, sound in daemon.messages("sound") for source in sound["sources"])
            return any(source["speech"] and abs(source["azimuth_deg"] - 60) < 5 for source in sources)

        assert hears_the_voice()
        plugged.clear()
        assert any("the microphone sends no sound" in health["faults"] for _, health in daemon.messages("health"))
        plugged.set()
        assert hears_the_voice()
        plugged.clear()
        daemon.process.terminate()
        assert daemon.process.wait(10) == 0
