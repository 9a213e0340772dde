"""Silero's speech network: a spectrogram, four convolutions and an LSTM.

It runs with cold caches each time, so its cost is that of fetching code and weights. These loops fetch a fraction of
what a general engine does.
"""

import math

import cv2
import numpy as np

from attentiond.arrays import Array, kernel

CHUNK, CONTEXT = 512, 64
"""The network judges this many samples at a time, and needs the end of the chunk before."""
FRAME, HOP, FRAMES = 256, 128, 4
STRIDES = 1, 2, 2, 1
UNITS = 128
LAYERS = (
    (1228983, 1427171, (128, 129, 3)),
    (1427735, 1526082, (64, 128, 3)),
    (1526389, 1575584, (64, 64, 3)),
    (1575892, 1674240, (128, 64, 3)),
    (1674795, 2199162, (4 * UNITS, UNITS, 1)),
    (1936982, 2201246, (4 * UNITS, UNITS, 1)),
    (2203339, 2203887, (1, UNITS, 1)),
)
"""The convolutions, the LSTM's input and memory, and the output, for 16 kHz. For each: the bytes of the ONNX file,
which its sha256 pins, at which the weights and the biases begin; and how many outputs, inputs and taps it has."""

_WINDOW = np.hanning(FRAME + 1)[:-1].astype(np.float32)


class Silero:
    def __init__(self, model: bytes) -> None:
        self._weights = tuple(_tensor(model, at, shape).T.copy() for at, _, shape in LAYERS)
        self._biases = tuple(_tensor(model, at, shape[:1]).copy() for _, at, shape in LAYERS)
        self._state = np.zeros((2, UNITS), np.float32)

    def chance(self, samples: Array, gain: float) -> float:
        """That `CHUNK` samples, which come after their `CONTEXT`, are speech."""
        packed = cv2.dft(_frames(samples, _WINDOW, gain), flags=cv2.DFT_ROWS)
        return _chance(packed, self._weights, self._biases, self._state)

    def forget(self) -> None:
        self._state.fill(0)


def _tensor(model: bytes, at: int, shape: tuple[int, ...]) -> Array:
    return np.frombuffer(model, "<f4", math.prod(shape), at).reshape(shape)


@kernel
def _frames(samples: Array, window: Array, gain: float) -> Array:
    """The last runs over the end, where the samples are mirrored."""
    frames, last = np.empty((FRAMES, FRAME), np.float32), CONTEXT + CHUNK - 1
    for frame in range(FRAMES):
        for i in range(FRAME):
            frames[frame, i] = gain * window[i] * samples[last - abs(last - frame * HOP - i)]
    return frames


@kernel
def _convolve(inputs: Array, weights: Array, biases: Array, stride: int) -> Array:
    """By step and channel, padded with zeros. The weights of an input that is 0, as most are, are never fetched."""
    taps, channels, width = weights.shape
    outputs = np.empty(((len(inputs) - 1) // stride + 1, width), np.float32)
    for step in range(len(outputs)):
        sums = outputs[step]
        for i in range(width):
            sums[i] = biases[i]
        for tap in range(taps):
            source = step * stride + tap - taps // 2
            if 0 <= source < len(inputs):
                for channel in range(channels):
                    value = inputs[source, channel]
                    if value:
                        for i in range(width):
                            sums[i] += value * weights[tap, channel, i]
    return outputs


@kernel
def _sigmoid(logit: float) -> float:
    return 1 / (1 + math.exp(min(-logit, 50.0)))


@kernel
def _chance(packed: Array, weights: tuple[Array, ...], biases: tuple[Array, ...], state: Array) -> float:
    """OpenCV packs each frame's spectrum as Re 0, Re 1, Im 1 and so on, and lastly Re 128."""
    signal = np.empty((FRAMES, FRAME // 2 + 1), np.float32)
    for frame in range(FRAMES):
        signal[frame, 0], signal[frame, -1] = abs(packed[frame, 0]), abs(packed[frame, -1])
        for k in range(1, FRAME // 2):
            signal[frame, k] = math.sqrt(packed[frame, 2 * k - 1] ** 2 + packed[frame, 2 * k] ** 2)
    for layer, stride in enumerate(STRIDES):
        signal = np.maximum(_convolve(signal, weights[layer], biases[layer], stride), np.float32(0))
    heard = _convolve(signal, weights[4], biases[4], 1)[0]
    gates = _convolve(state[:1], weights[5], heard + biases[5], 1).reshape(4, UNITS)
    logit = biases[6][0]
    for unit in range(UNITS):
        enters, stays, news, leaves = gates[0, unit], gates[1, unit], gates[2, unit], gates[3, unit]
        state[1, unit] = _sigmoid(stays) * state[1, unit] + _sigmoid(enters) * math.tanh(news)
        state[0, unit] = _sigmoid(leaves) * math.tanh(state[1, unit])
        logit += max(state[0, unit], 0) * weights[6][0, unit, 0]
    return _sigmoid(logit)
