"""Speech detection with Silero's network."""

import cv2
import numpy as np

from attentiond.arrays import Array
from attentiond.devices import AUDIO_RATE_HZ
from attentiond.models import SPEECH_MODEL, ModelStore

CHUNK, CONTEXT = 512, 64
"""The network judges this many samples at a time, and needs the end of the chunk before."""
STARTS, ENDS = 0.5, 0.35
"""Silero's own thresholds."""
STATE_SHAPE = 2, 1, 128
PEAK, MOST_GAIN, PEAK_KEPT = 0.3, 100.0, 0.93
"""The network is slow to hear a faint voice, and an array's raw channels are some 40 dB under its training data."""


class SpeechDetector:
    speaking: bool
    _skipped: bool
    _peak: float
    _unread: Array
    _state: Array

    def __init__(self, store: ModelStore) -> None:
        self._network = cv2.dnn.readNetFromONNX(np.frombuffer(store.load(SPEECH_MODEL), np.uint8))
        self._network.setInput(np.array([AUDIO_RATE_HZ], np.int64), "sr")
        self.rest()
        self.hear(np.zeros(CHUNK, np.float32))  # OpenCV builds the network on its first run

    def hear(self, samples: Array) -> None:
        self._unread = np.concatenate((self._unread, samples))
        while len(self._unread) >= CONTEXT + CHUNK:
            # Once speech has begun, every other chunk is enough to tell when it ends, at half the cost.
            self._skipped = self.speaking and not self._skipped
            if not self._skipped:
                self.speaking = self._chance(self._unread[: CONTEXT + CHUNK]) > (ENDS if self.speaking else STARTS)
            self._unread = self._unread[CHUNK:]

    def rest(self) -> None:
        """Forget what was heard, as after a silence in which the network was not run."""
        self.speaking = self._skipped = False
        self._peak = 0.0
        self._unread = np.zeros(CONTEXT, np.float32)
        self._state = np.zeros(STATE_SHAPE, np.float32)

    def _chance(self, chunk: Array) -> float:
        self._peak = max(cv2.norm(chunk, cv2.NORM_INF), PEAK_KEPT * self._peak, PEAK / MOST_GAIN)
        self._network.setInput(chunk[None] * max(PEAK / self._peak, 1.0), "input")
        self._network.setInput(self._state, "state")
        chance, self._state = self._network.forward(("output", "stateN"))
        return float(chance.item())
