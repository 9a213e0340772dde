"""Lets blocks of sound wait while no news can come of them. With cold caches, three cost little more than one."""

import cv2

from attentiond.devices import Audio

QUIET_BLOCKS = 4
"""So a sound that is too faint to stir the level is told up to 96 ms late."""
STIRS, USUAL_RATE = 1.5, 0.1
"""In a quiet room, a block with this much more than the usual power may be the start of something."""


class Backlog:
    def __init__(self) -> None:
        self._usual = 0.0
        self.blocks: list[Audio] = []

    def add(self, audio: Audio, quiet: bool, told_within: int, startling_db: float) -> list[Audio]:
        """The blocks to hear now. Unless it is `quiet`, that is every `told_within`. A startling one never waits."""
        self.blocks.append(audio)
        samples, most = audio.samples[0], told_within
        if len(samples) < 2:
            most = 1
        elif quiet:
            treble = cv2.norm(samples[1:], samples[:-1], cv2.NORM_L2SQR)  # rumble would hide a voice
            most = QUIET_BLOCKS if treble <= STIRS * self._usual else 1
            self._usual += USUAL_RATE * (min(treble, 2 * STIRS * self._usual or treble) - self._usual)
        if len(self.blocks) < most and cv2.norm(samples, cv2.NORM_L2SQR) < len(samples) * 10 ** (startling_db / 10):
            return []
        due, self.blocks = self.blocks, []
        return due
