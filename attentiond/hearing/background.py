"""What is not news, bin by bin: steady noise, the robot's own motors, and the echo of what was just heard."""

import math
from typing import NamedTuple

import numpy as np

from attentiond.arrays import Array, kernel
from attentiond.hearing.spectra import FREQUENCIES_HZ, HOP_S, SILENCE

SMOOTHING = 0.15
FLOOR_RISE = 10 ** (0.6 * HOP_S)
"""6 dB a second. The floor follows each bin's minimum (Martin 2001), to which speech keeps returning and a fan not."""
SETTLING_FRAMES = 8
"""The first floor is the mean of these."""
OVER_NOISE = 2.0
"""The floor is about half of the noise's mean."""
CLEAR = 12.0
"""Noise alone takes about one bin in a thousand this far over its floor."""
AUDIBLE = 20.0
"""A frame is audible if its bins' ratios to the floor pass `CLEAR` by this much in all."""
ECHO_KEPT = 0.3
"""From frame to frame. A bin must outdo this much of its past to count as fresh: the precedence effect."""
MOUTH_BINS = tuple(np.searchsorted(FREQUENCIES_HZ, (500, 3000)).tolist())
"""The formants that rise and fall with the opening of the mouth."""

MOTOR_POWER = 1e-10
"""The first guess, in each bin and for each deg/s: 64 dB SPL at 100 deg/s, on a typical microphone."""
MOTOR_UP, MOTOR_DOWN = 1.12, 0.9
"""Steps that settle on the median of what is heard while the head turns."""
LEARNS_ABOVE_DEG_S = 20.0


class Foreground(NamedTuple):
    """One frame. Powers are mean squares, on a full scale of 1."""

    level_db: float
    """Of all the sound."""
    power: float
    """Above the noise. It is 0 unless the frame is audible."""
    mouth_power: float
    """The part of that in `MOUTH_BINS`."""
    excess: Array
    """Each bin's power above the noise. It is 0 unless the bin is clear of it."""
    fresh: Array
    """From 0 to 1: how much of each bin has only just arrived, and so has come by the direct path."""


class Background:
    def __init__(self) -> None:
        self._smoothed, self._floor, self._echo = np.zeros((3, len(FREQUENCIES_HZ)))
        self._motor = np.full(len(FREQUENCIES_HZ), MOTOR_POWER)
        self._frames = 0

    def subtract(self, spectrum: Array, turning_deg_s: float) -> Foreground:
        self._frames += 1
        layers = self._smoothed, self._floor, self._echo, self._motor
        return Foreground(*_subtract(spectrum, *layers, turning_deg_s, self._frames))


@kernel
def _subtract(
    spectrum: Array, smoothed: Array, floor: Array, echo: Array, motor: Array, turning_deg_s: float, frames: int
) -> tuple[float, float, float, Array, Array]:
    microphones, bins = spectrum.shape
    total, telling, excess, fresh = 0.0, 0.0, np.zeros(bins), np.zeros(bins)
    for k in range(bins):
        power = SILENCE
        for m in range(microphones):
            power += (spectrum[m, k].real ** 2 + spectrum[m, k].imag ** 2) / microphones
        total += power
        smoothed[k] += max(SMOOTHING, 1 / frames) * (power - smoothed[k])
        floor[k] = smoothed[k] if frames <= SETTLING_FRAMES else min(smoothed[k], floor[k] * FLOOR_RISE)
        noise = floor[k] + motor[k] * turning_deg_s
        if turning_deg_s > LEARNS_ABOVE_DEG_S:
            motor[k] = max(motor[k] * (MOTOR_UP if power > noise else MOTOR_DOWN), SILENCE)
        telling += max(power / noise - CLEAR, 0.0)
        excess[k] = power - OVER_NOISE * noise if power > CLEAR * noise else 0.0
        fresh[k] = max(1 - (OVER_NOISE * noise + echo[k]) / power, 0.0)
        echo[k] = max(power, ECHO_KEPT * echo[k])
    powers = (excess.sum(), excess[MOUTH_BINS[0] : MOUTH_BINS[1]].sum()) if telling > AUDIBLE else (0.0, 0.0)
    return 10 * math.log10(total), powers[0], powers[1], excess, fresh
