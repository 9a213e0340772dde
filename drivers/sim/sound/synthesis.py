"""The room's sounds. All but the voices are made here, a little differently each time.

The voices were spoken by Piper (MIT) with its en_US-ljspeech-medium voice, which Bryce Beattie trained from scratch
on Keith Ito's LJ Speech recordings (public domain).
"""

from collections.abc import Callable, Mapping
from functools import cache
from pathlib import Path

import numpy as np

from attentiond.arrays import Array
from attentiond.devices import AUDIO_RATE_HZ
from drivers.soundtrack import read_samples

Repertoire = Mapping[str, Callable[[np.random.Generator], Array]]
PLAYBACK_SPEEDS = (0.72, 1.05)
"""Slowed down, the one woman's voice passes for a man's."""
STEP, SYLLABLE_STEPS, LONGEST_STOP_STEPS = AUDIO_RATE_HZ // 40, 8, 5
AUDIBLE_SHARE = 0.05
BREAKS_AT = (0.45, 0.7)
FINAL_S, FINAL_SEMITONES, FINAL_DB = 0.6, 4.0, 6.0
"""About what the sentences of the GRID corpus show."""


def noise(rng: np.random.Generator, count: int, low_hz: float, high_hz: float) -> Array:
    """Of unit power, and falling by 6 dB an octave outside the band. It can be played in a loop."""
    hz = np.fft.rfftfreq(count, 1 / AUDIO_RATE_HZ)
    shape = hz / np.hypot(hz, low_hz) * high_hz / np.hypot(hz, high_hz)
    samples = np.fft.irfft(np.fft.rfft(rng.standard_normal(count)) * shape, count)
    scaled: Array = samples / samples.std()
    return scaled


def voice(rng: np.random.Generator, speed: float | None = None) -> Array:
    """One short sentence."""
    sentence = _sentences()[rng.integers(len(_sentences()))]
    places = np.arange(0, len(sentence) - 1, speed or rng.uniform(*PLAYBACK_SPEEDS))
    spoken: Array = np.interp(places, np.arange(len(sentence)), sentence)
    return spoken


def phrase(rng: np.random.Generator, speed: float, finished: bool) -> Array:
    """A sentence with no pause in it or at its ends. An unfinished one breaks off between two syllables."""
    samples = voice(rng, speed)
    _, levels = loudness(samples)
    audible = np.flatnonzero(levels > AUDIBLE_SHARE * levels.max())
    steps = np.unique(np.minimum(audible[:, None] + np.arange(LONGEST_STOP_STEPS + 1), audible[-1]))
    if not finished:
        middle = round(rng.uniform(*BREAKS_AT) * len(steps))
        steps = steps[: middle + int(levels[steps[middle : middle + SYLLABLE_STEPS]].argmin()) + 1]
    piece = samples[(STEP * steps[:, None] + np.arange(STEP)).ravel()]
    piece = _falling(piece) if finished else piece
    faded: Array = piece * np.minimum(np.arange(len(piece))[::-1] / STEP, 1.0)
    return faded


def _falling(samples: Array) -> Array:
    """The synthesiser's sentences end level. Real ones end lower, slower and softer."""
    glide = np.linspace(0.0, 1.0, round(FINAL_S * AUDIO_RATE_HZ))
    steps = 2 ** (-FINAL_SEMITONES * glide / 12)
    places = len(samples) - 1 - np.cumsum(steps[::-1])[::-1]
    ending = np.interp(places, np.arange(len(samples)), samples) * 10 ** (-FINAL_DB * glide / 20)
    return np.concatenate((samples[: int(places[0])], ending))


def loudness(samples: Array) -> tuple[Array, Array]:
    """Times from the start, and the root mean square around each."""
    steps = samples[: len(samples) // STEP * STEP].reshape(-1, STEP)
    return (np.arange(len(steps)) + 0.5) * STEP / AUDIO_RATE_HZ, np.sqrt((steps**2).mean(axis=1))


@cache
def _sentences() -> list[Array]:
    return [read_samples(path)[0] for path in sorted(Path(__file__).parent.glob("voice_*.flac"))]


def _times(duration_s: float) -> Array:
    return np.arange(round(duration_s * AUDIO_RATE_HZ)) / AUDIO_RATE_HZ


def _impacts(rng: np.random.Generator, times_s: Array, band_hz: tuple[float, float], decay_s: float) -> Array:
    """Each is a burst of noise and a few ringing modes. The first is the hardest."""
    t = _times(6 * decay_s)
    samples = np.zeros(round(times_s.max() * AUDIO_RATE_HZ) + len(t))
    for index, start_s in enumerate(times_s):
        modes = np.sin(2 * np.pi * rng.uniform(*band_hz, (4, 1)) * t).sum(axis=0) / 2
        impact = noise(rng, len(t), *band_hz) * np.exp(-2 * t / decay_s) + modes * np.exp(-t / decay_s)
        start = round(start_s * AUDIO_RATE_HZ)
        samples[start : start + len(t)] += impact * (rng.uniform(0.2, 0.9) if index else 1.0)
    return samples


def _rustle(rng: np.random.Generator) -> Array:
    count = len(_times(rng.uniform(0.4, 0.9)))
    swelling: Array = noise(rng, count, 1000, 5000) * np.hanning(count)
    return swelling


def _beep(rng: np.random.Generator) -> Array:
    t = _times(0.3)
    tone: Array = np.sin(2 * np.pi * rng.uniform(800, 2500) * t) * np.minimum(1, 100 * np.minimum(t, t[::-1]))
    return tone


LOUD: Repertoire = {
    "glass": lambda rng: _impacts(rng, np.append(0, rng.uniform(0.02, 0.4, 8)), (2000, 7000), 0.04),
    "slam": lambda rng: _impacts(rng, np.array((0, rng.uniform(0.02, 0.06))), (80, 700), 0.06),
    "pan": lambda rng: _impacts(rng, np.array((0, 0.22, 0.37, 0.46)), (400, 3500), 0.12),
    "bang": lambda rng: _impacts(rng, np.zeros(1), (200, 4000), 0.01),
}
ORDINARY: Repertoire = {
    "cup": lambda rng: _impacts(rng, np.array((0, 0.05)), (800, 4000), 0.03),
    "steps": lambda rng: _impacts(rng, np.array((0, 0.5)), (80, 500), 0.03),
    "typing": lambda rng: _impacts(rng, np.append(0, rng.uniform(0.1, 0.9, 6)), (1000, 5000), 0.008),
    "rustle": _rustle,
    "beep": _beep,
}
