"""Cuts a stream of samples into overlapping frames, and gives each one's spectrum."""

import math

import cv2
import numpy as np

from attentiond.arrays import Array, frozen, kernel
from attentiond.devices import AUDIO_RATE_HZ

FRAME, HOP = 512, 256
FRAME_S, HOP_S = FRAME / AUDIO_RATE_HZ, HOP / AUDIO_RATE_HZ
BINS = slice(6, 241)
"""From 190 Hz, under which lie hum and footfall, to 7.5 kHz, over which resamplers roll off."""
FREQUENCIES_HZ = frozen(np.fft.rfftfreq(FRAME, 1 / AUDIO_RATE_HZ)[BINS])
SILENCE = 1e-14
"""A power far under any microphone's own noise, which keeps logarithms and ratios finite."""

_HANN = np.hanning(FRAME + 1)[:-1]
_WINDOW = (_HANN * np.sqrt(2 / (FRAME * np.sum(_HANN**2)))).astype(np.float32)
"""Scaled so that the bins' powers add up to the mean square of the samples."""


def decibels(power: float) -> float:
    return 10 * math.log10(power + SILENCE)


class Framer:
    def __init__(self) -> None:
        self._unread: Array | None = None

    @property
    def waiting_s(self) -> float:
        """How much sound has come since the end of the last frame."""
        return 0.0 if self._unread is None else (self._unread.shape[1] - (FRAME - HOP)) / AUDIO_RATE_HZ

    def push(self, samples: Array) -> Array:
        """The spectra that these samples complete, indexed by frame, microphone and bin."""
        unread = samples.copy() if self._unread is None else np.concatenate((self._unread, samples), axis=1)
        count = max((unread.shape[1] - FRAME) // HOP + 1, 0)
        self._unread = unread[:, count * HOP :]
        if not count:
            return np.empty((0, len(unread), len(FREQUENCIES_HZ)), np.complex64)
        # OpenCV takes less than half of numpy's time. It packs each row as Re 0, Re 1, Im 1, Re 2 and so on.
        packed = cv2.dft(_windowed(np.ascontiguousarray(unread), _WINDOW, count), flags=cv2.DFT_ROWS)
        return (
            packed[:, 2 * BINS.start - 1 : 2 * BINS.stop - 1].copy().view(np.complex64).reshape(count, len(unread), -1)
        )


@kernel
def _windowed(samples: Array, window: Array, count: int) -> Array:
    frames = np.empty((count * len(samples), FRAME), np.float32)
    for row in range(len(frames)):
        piece = samples[row % len(samples), row // len(samples) * HOP :]
        for i in range(FRAME):
            frames[row, i] = piece[i] * window[i]
    return frames
