"""Sound in free air, for tests that need no room."""

import numpy as np

from drivers.sim.sound.synthesis import voice

RATE_HZ = 16_000


def arriving(samples, azimuth_deg, positions_m, rate_hz=RATE_HZ):
    """What each microphone hears of a distant source: those nearer to it hear it sooner."""
    toward = np.cos(np.radians(azimuth_deg)), np.sin(np.radians(azimuth_deg)), 0
    sooner_s = np.array(positions_m) @ toward / 343
    hz = np.fft.rfftfreq(len(samples), 1 / rate_hz)
    return np.fft.irfft(np.fft.rfft(samples) * np.exp(2j * np.pi * np.outer(sooner_s, hz)), len(samples))


def sentence(seed=0, level_db=-50, rate_hz=RATE_HZ):
    """Three seconds: half a second of silence, and then a voice."""
    spoken = voice(np.random.default_rng(seed))
    spoken = np.pad(spoken / spoken.std() * 10 ** (level_db / 20), (RATE_HZ // 2, 3 * RATE_HZ))[: 3 * RATE_HZ]
    return np.fft.irfft(np.fft.rfft(spoken), 3 * rate_hz) * rate_hz / RATE_HZ


def with_hiss(samples, level_db=-85):
    return (samples + np.random.default_rng(1).normal(0, 10 ** (level_db / 20), samples.shape)).astype(np.float32)
