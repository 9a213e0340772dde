"""How a sound reaches the robot: directly, off each wall (Allen and Berkley 1979), and as reverberation."""

import math
from typing import NamedTuple

import numpy as np

from attentiond.arrays import Array
from attentiond.devices import AUDIO_RATE_HZ
from drivers.sim.room import Room

SOUND_M_S = 343.0
FAST_SAMPLES = AUDIO_RATE_HZ // 8
"""A sound level meter's "fast" setting averages over 125 ms."""
SABINE_S_M = 0.161
LATE_WAVES = 8
"""Reverberation comes from this many directions, each with its own response."""
LATE_AFTER_S = 0.02


class Emission(NamedTuple):
    t: float
    samples: Array
    position_m: Array
    level_db: float

    @property
    def duration_s(self) -> float:
        return len(self.samples) / AUDIO_RATE_HZ


class Waves(NamedTuple):
    """Plane waves at the robot. Pressure is in units of the threshold of hearing, 20 µPa."""

    toward: Array
    """A unit vector for each, pointing to where it comes from."""
    pressures: Array
    """A row for each, from the time of the emission on."""


def fast_level_db(samples: Array) -> float:
    """Of the loudest eighth of a second."""
    energy = np.cumsum(np.pad(samples.astype(float), (FAST_SAMPLES, 0)) ** 2)
    return 10 * math.log10((energy[FAST_SAMPLES:] - energy[:-FAST_SAMPLES]).max() / FAST_SAMPLES)


def propagate(emission: Emission, room: Room, reverberation_s: float, rng: np.random.Generator) -> Waves:
    walls_m = np.array(
        ((room.back_m, room.front_m), (room.right_m, room.left_m), (room.floor_m, room.floor_m + room.height_m))
    )
    size_m = np.ptp(walls_m, axis=1)
    surface_m2 = 2 * size_m @ np.roll(size_m, 1)
    absorption = SABINE_S_M * size_m.prod() / (reverberation_s * surface_m2)
    images_m = np.tile(emission.position_m, (7, 1))
    for index, (axis, side) in enumerate(np.ndindex(3, 2), start=1):
        images_m[index, axis] = 2 * walls_m[axis, side] - emission.position_m[axis]
    distances_m = np.linalg.norm(images_m, axis=1)
    gains = np.where(np.arange(7), math.sqrt(1 - absorption), 1.0) / distances_m
    delays = np.round(distances_m / SOUND_M_S * AUDIO_RATE_HZ).astype(int)

    # The diffuse field of Sabine's theory, less what the first reflections already carry.
    late_energy = 16 * math.pi * (1 - absorption) ** 2 / (absorption * surface_m2)
    t = np.arange(round(reverberation_s * AUDIO_RATE_HZ)) / AUDIO_RATE_HZ
    tails = rng.standard_normal((LATE_WAVES, len(t))) * 10 ** (-3 * t / reverberation_s)
    tails *= math.sqrt(late_energy / np.sum(tails**2))
    late = delays[0] + round(LATE_AFTER_S * AUDIO_RATE_HZ)

    source = emission.samples * 10 ** ((emission.level_db - fast_level_db(emission.samples)) / 20)
    length = len(source) + len(t)
    pressures = np.zeros((7 + LATE_WAVES, length + max(late, *delays)), np.float32)
    for row, gain, delay in zip(pressures, gains, delays, strict=False):
        row[delay : delay + len(source)] = gain * source
    size = 1 << length.bit_length()
    spectra = np.fft.rfft(tails.astype(np.float32), size) * np.fft.rfft(source.astype(np.float32), size)
    pressures[7:, late : late + length] = np.fft.irfft(spectra)[:, :length]
    toward = np.vstack((images_m, rng.standard_normal((LATE_WAVES, 3))))
    return Waves(toward / np.linalg.norm(toward, axis=1, keepdims=True), pressures)
