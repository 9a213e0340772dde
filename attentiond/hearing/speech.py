"""Speech detection with Silero's network."""

import cv2
import numpy as np

from attentiond.arrays import Array
from attentiond.hearing.silero import CHUNK, CONTEXT, Silero
from attentiond.models import SPEECH_MODEL, ModelStore

STARTS, ENDS = 0.5, 0.2
"""The first is Silero's own. At its 0.35 for the second, a faint voice breaks up in the middle of a phrase."""
SURE = 0.8
"""From here, the network takes a few chunks to let go."""
PEAK, MOST_GAIN, PEAK_KEPT = 0.3, 100.0, 0.964
"""The network is slow to hear a faint voice, and an array's raw channels are some 40 dB under its training data."""
GOES_ON = 0.5
"""Speech that stays over this share of its recent peak is not about to end, and every other chunk is enough."""

_NO_CONTEXT = np.zeros(CONTEXT, np.float32)


class SpeechDetector:
    def __init__(self, store: ModelStore) -> None:
        self._network = Silero(store.load(SPEECH_MODEL))
        self.speaking = self.sure = self._skipped = False
        self._peak = 0.0
        self._unread: Array = _NO_CONTEXT

    def hear(self, samples: Array) -> None:
        self._unread = np.concatenate((self._unread, samples))
        while len(self._unread) >= CONTEXT + CHUNK:
            chunk, self._unread = self._unread[: CONTEXT + CHUNK], self._unread[CHUNK:]
            peak = cv2.norm(chunk, cv2.NORM_INF)
            self._peak = max(peak, PEAK_KEPT * self._peak, PEAK / MOST_GAIN)
            self._skipped = self.speaking and not self._skipped and peak > GOES_ON * self._peak
            if not self._skipped:
                chance = self._network.chance(chunk, max(PEAK / self._peak, 1.0))
                self.speaking, self.sure = chance > (ENDS if self.speaking else STARTS), chance > SURE

    def rest(self) -> None:
        """Forget what was heard, as after a silence in which the network was not run."""
        if self._unread is not _NO_CONTEXT:
            self.speaking = self.sure = self._skipped = False
            self._peak, self._unread = 0.0, _NO_CONTEXT
            self._network.forget()
