"""The hearing lane, on sound in free air and on real recordings."""

from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from actors.hearing import Hearing
from actors.ring import Ring
from actors.wiring import Edge
from attentiond.config import load_config
from attentiond.devices import Audio, HeadPose
from attentiond.geometry import wrap_deg
from attentiond.hearing.background import Background
from attentiond.hearing.backlog import Backlog
from attentiond.hearing.direction import DirectionFinder
from attentiond.hearing.spectra import Framer
from attentiond.messages.movements import HeadHistory
from attentiond.messages.sounds import Sounds
from attentiond.microphones import MicrophoneConfig
from benchmarks import sound_direction
from drivers.sim.sound.synthesis import noise
from tests.waves import RATE_HZ, arriving, sentence, with_hiss

SQUARE = MicrophoneConfig(preset="respeaker_usb").positions_m
RNG = np.random.default_rng


def blocks(samples):
    return [Audio(n * 0.032, samples[:, n * 512 : (n + 1) * 512], n) for n in range(samples.shape[1] // 512)]


def heard(messages, *settings):
    hearing = Hearing(load_config(None, settings, ("microphone.source=test", "microphone.preset=respeaker_usb")))
    return [sounds for message in messages for sounds in hearing.step(message, 0.0) if isinstance(sounds, Sounds)]


def bursts(times_s, level_db, seconds):
    samples = np.zeros(seconds * RATE_HZ)
    for start in np.round(np.multiply(times_s, RATE_HZ)).astype(int):
        samples[start : start + 3200] = noise(RNG(start), 3200, 200, 5000) * 10 ** (level_db / 20)
    return samples


@given(st.lists(st.integers(0, 4000), max_size=6))
def test_spectra_are_numpys_however_the_sound_is_cut(cuts):
    samples, framer = RNG(0).standard_normal((2, 4000), np.float32), Framer()
    spectra = np.concatenate([framer.push(samples[:, a:b]) for a, b in pairwise([0, *sorted(cuts), 4000])])
    frames = np.lib.stride_tricks.sliding_window_view(samples, 512, axis=1)[:, ::256].swapaxes(0, 1)
    expected = np.fft.rfft(frames * np.hanning(513)[:-1])[..., 6:241]
    assert spectra == pytest.approx(expected * abs(spectra[0, 0, 0] / expected[0, 0, 0]), abs=1e-5)


@settings(max_examples=30)
@given(st.integers(3, 8), st.floats(0.03, 0.15), st.floats(-180, 180), st.floats(-180, 180), st.floats(-90, 90))
def test_any_ring_finds_a_sound_from_any_side_however_the_head_is_turned(count, radius_m, twist_deg, azimuth_deg, pan):
    angles = np.radians(twist_deg + 360 * np.arange(count) / count)
    positions_m = radius_m * np.column_stack((np.cos(angles), np.sin(angles), np.zeros(count)))
    finder, background = DirectionFinder(positions_m, sphere=False), Background()
    finder.turn_to(pan, 0.0)
    for spectrum in Framer().push(with_hiss(arriving(bursts([0.78], -40, 1), azimuth_deg - pan, positions_m))):
        finder.hear(spectrum, background.subtract(spectrum, 0.0))
    assert abs(wrap_deg(finder.bearings(1)[0].azimuth_deg - azimuth_deg)) < 3


def test_three_people_who_talk_at_once_are_told_apart():
    azimuths_deg = -100, 10, 130
    # These seeds give three different sentences.
    babble = sum(
        arriving(sentence(seed), azimuth, SQUARE) for seed, azimuth in zip((0, 1, 11), azimuths_deg, strict=True)
    )
    midway = next(sounds for sounds in heard(blocks(with_hiss(babble))) if sounds.t > 1.5)
    assert sorted(source.azimuth_deg for source in midway.sources) == pytest.approx(azimuths_deg, abs=5)


def test_a_voice_keeps_its_id_is_speech_and_ends_in_silence():
    said = heard(blocks(with_hiss(arriving(np.pad(sentence(), (0, 2 * RATE_HZ)), 60, SQUARE))))
    sources = [source for sounds in said for source in sounds.sources]
    assert len({source.id for source in sources}) == 1
    assert np.mean([source.speech for source in sources]) > 0.4
    assert said[-1].sources == ()
    assert said[-1].t < 4.5


def test_a_fan_that_is_switched_on_is_heard_at_its_level_is_no_speech_and_fades_out():
    fan = noise(RNG(0), 12 * RATE_HZ, 600, 2000) * 10 ** (-60 / 20) * (np.arange(12 * RATE_HZ) > RATE_HZ)
    said = heard(blocks(with_hiss(arriving(fan, -45, SQUARE))))
    source = next(sounds for sounds in said if sounds.t > 1.4).sources[0]
    assert (source.azimuth_deg, source.level_db) == pytest.approx((-45, -60), abs=2)
    assert not any(source.speech for sounds in said for source in sounds.sources)
    assert said[-1].t < 9


def test_a_voice_beside_a_fan_is_the_only_source():
    fan = arriving(noise(RNG(0), 3 * RATE_HZ, 100, 2000) * 10 ** (-65 / 20), -90, SQUARE)
    said = heard(blocks(with_hiss(fan + arriving(sentence(), 40, SQUARE))))
    assert {round(source.azimuth_deg, -1) for sounds in said for source in sounds.sources} == {40}


@pytest.mark.parametrize(("mount", "azimuth_deg"), [("head", 70), ("base", 20)])
def test_a_direction_goes_through_the_pose_at_capture_not_the_present_one(mount, azimuth_deg):
    head = HeadHistory((HeadPose(0, 50, 0), HeadPose(3.5, 50, 0), HeadPose(4, -30, 0)))
    said = heard([head, *blocks(with_hiss(arriving(sentence(), 20, SQUARE)))], f"microphone.mount={mount}")
    assert said[10].sources[0].azimuth_deg == pytest.approx(azimuth_deg, abs=2)


def test_a_bang_has_a_direction_from_its_first_32_ms():
    samples = with_hiss(arriving(bursts([0.96], -30, 2), -120, SQUARE))
    (sounds,) = (each for each in heard(blocks(samples[:, : round(0.992 * RATE_HZ)])) if each.onset)
    assert sounds.onset.azimuth_deg == pytest.approx(-120, abs=5)


def test_hammering_surprises_less_with_each_blow():
    said = heard(blocks(with_hiss(arriving(bursts(np.arange(1, 9, 0.8), -35, 10), 90, SQUARE))))
    bits = list({sounds.onset.t: sounds.onset.bits for sounds in said if sounds.onset}.values())
    assert bits[-1] < bits[0] / 2


def test_a_loud_sound_that_swells_is_not_sudden_even_across_a_gap():
    swell = noise(RNG(0), 3 * RATE_HZ, 200, 5000) * 10 ** (np.linspace(-90, -25, 3 * RATE_HZ) / 20)
    audio = blocks(with_hiss(arriving(swell, 90, SQUARE)))
    said = heard(audio[:50] + audio[85:])
    assert said
    assert not any(sounds.onset for sounds in said)


def test_a_door_that_takes_a_fifth_of_a_second_to_slam_is_sudden():
    t = np.arange(2 * RATE_HZ) / RATE_HZ
    slam = noise(RNG(0), len(t), 200, 5000) * 10 ** (np.interp(t, (0.8, 1, 1.25, 1.5), (-90, -65, -35, -90)) / 20)
    assert any(
        sounds.onset and sounds.onset.bits > 3 for sounds in heard(blocks(with_hiss(arriving(slam, 90, SQUARE))))
    )


def test_a_door_is_sudden_over_a_voice_too():
    t = np.arange(3 * RATE_HZ) / RATE_HZ
    slam = noise(RNG(0), len(t), 200, 5000) * 10 ** (np.interp(t, (1.3, 1.5, 1.7), (-62, -40, -90), -120) / 20)
    syllables = noise(RNG(1), len(t), 200, 3000) * 10 ** ((-63 + 8 * np.sin(2 * np.pi * 5 * t)) / 20) * (t > 0.5)
    said = heard(blocks(with_hiss(arriving(slam, 90, SQUARE) + arriving(syllables, 0, SQUARE))))
    assert [sounds.onset.azimuth_deg for sounds in said if sounds.onset][-1:] == [pytest.approx(90, abs=5)]


def test_the_echo_of_a_bark_is_not_another_sound():
    bark, echo = (arriving(bursts([t], db, 2), deg, SQUARE) for t, db, deg in ((0.96, -30, 60), (1.14, -33, -100)))
    assert len({sounds.onset.t for sounds in heard(blocks(with_hiss(bark + echo))) if sounds.onset}) == 1


def test_blocks_that_wait_give_the_same_messages_and_a_bang_never_waits(monkeypatch):
    sound = np.pad(sentence(), (2 * RATE_HZ, 4 * RATE_HZ))[: 9 * RATE_HZ] + bursts([3.05, 8.3], -30, 9)

    def told():
        hearing = Hearing(load_config(None, (), ("microphone.source=test", "microphone.preset=respeaker_usb")))
        audio = blocks(with_hiss(arriving(sound, 60, SQUARE)))
        return [(said, block.end_t - said.t) for block in audio for said in hearing.step(block, 0.0)]

    patient = told()
    monkeypatch.setattr(Backlog, "add", lambda self, audio, *_: [audio])
    assert [said for said, _ in patient] == [said for said, _ in told()]
    assert max(late_s for _, late_s in patient) < 0.1
    assert {late_s for said, late_s in patient if isinstance(said, Sounds) and said.onset} == {0}


def test_digital_silence_says_nothing():
    assert heard(blocks(np.zeros((4, RATE_HZ), np.float32))) == []


def test_a_lane_that_falls_behind_keeps_the_newest_two_seconds():
    ring = Ring({Audio: Edge.RING})
    for audio in blocks(np.zeros((1, 100 * 512))):
        ring.put(audio)
    assert ring.take()[0].t == pytest.approx(3.2 - 2, abs=0.1)
    assert ring.dropped == 36


def test_real_talkers_are_found(data):
    for recordings in (sound_direction.arrays(data, 1, tuning=True), list(sound_direction.ears(data, True))[::4]):
        assert sound_direction.score(sound_direction.published, list(recordings))["within_10_deg"] > 0.95
