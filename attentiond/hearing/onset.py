"""Sudden loud sounds: how surprising each is, and where it came from."""

import math
from collections import deque
from collections.abc import Callable

import numpy as np

from attentiond.arrays import Array
from attentiond.geometry import wrap_deg
from attentiond.hearing.direction import peak_deg
from attentiond.hearing.spectra import HOP_S
from attentiond.hearing.steering import AZIMUTHS_DEG
from attentiond.messages.sounds import Onset

ORDINARY_DB = 70.0
"""Sound pressure level. Conversation at a metre is 60 dB, and its peaks are some 10 dB more."""
DB_PER_BIT = 1.0
"""So the three bits that reorient take 73 dB, a little over the clatter of a cup or a keyboard nearby."""
BANG_FRAMES, SLAM_FRAMES, BEFORE_FRAMES = 3, 16, 8
OVER_LOUDEST_DB, OVER_QUIETEST_DB = 10.0, 20.0
"""A bang is sudden if it stands this far over the loudest of the frames before it. A door that rattles and slams takes
longer, and so must also stand over the quietest: a voice's peaks do not hide it, and a swell does not pass for it."""
ANOTHER_DB = 5.0
"""What comes while a sound is being refined is its own growth or echo, unless it is this much louder."""
GROWS_S = 0.15
"""A bark or a crash may take this long to reach its peak."""
REFINED_S = 0.6
HABITUATES_S = 1.0
RECOVERS_DB_S = 1.5
"""Sounds that keep coming raise what is usual toward their own level, and quiet lowers it again."""


class OnsetDetector:
    def __init__(self) -> None:
        self._levels_db: deque[float] = deque(maxlen=SLAM_FRAMES + BEFORE_FRAMES)
        self.usual_db = self._usual_then_db = self._peak_db = ORDINARY_DB
        self._t = self._onset_t = -math.inf
        self._tally = np.zeros(len(AZIMUTHS_DEG), np.float32)

    @property
    def onset(self) -> Onset | None:
        """Known from the sound's second frame on, which ends within 32 ms of its start."""
        if not 0 < self._t - self._onset_t < REFINED_S:
            return None
        azimuth_deg = wrap_deg(peak_deg(self._tally, int(self._tally.argmax()))) if self._tally.any() else None
        return Onset(self._onset_t, azimuth_deg, (self._peak_db - self._usual_then_db) / DB_PER_BIT)

    def hear(self, t: float, level_db: float, votes: Array | None, audible: bool, turning: bool) -> None:
        """A frame that is not `audible` over the steady noise and the motors starts nothing, however loud."""
        self._t = t
        self._levels_db.append(level_db)
        age_s = t - self._onset_t
        loud = audible and level_db > (self._peak_db + ANOTHER_DB if age_s < REFINED_S else self.usual_db)
        if loud and age_s > GROWS_S and self._rose(turning):
            self._onset_t, self._usual_then_db, self._peak_db, age_s = t, self.usual_db, level_db, 0.0
            self._tally[:] = 0
        if age_s <= GROWS_S:
            self._peak_db = max(self._peak_db, level_db)
        if age_s < REFINED_S and audible and votes is not None:
            # By power, so that a voice which goes on does not outvote the crash that has died away.
            self._tally += votes.sum(axis=0) * 10 ** (min(level_db - self._peak_db, 0.0) / 10)
        if level_db > self.usual_db:
            self.usual_db += (level_db - self.usual_db) * HOP_S / HABITUATES_S
        else:
            self.usual_db = max(self.usual_db - RECOVERS_DB_S * HOP_S, ORDINARY_DB)

    def lose_track(self) -> None:
        """What is loud after a gap may have grown slowly within it."""
        self._levels_db.clear()

    def _rose(self, turning: bool) -> bool:
        """The motors swell as a door does, so while they turn only a bang counts."""
        levels_db = list(self._levels_db)

        def over(frames: int, pick: Callable[[list[float]], float], rise_db: float) -> bool:
            before_db = levels_db[-frames - BEFORE_FRAMES : -frames]
            return bool(before_db) and levels_db[-1] > pick(before_db) + rise_db

        slams = over(SLAM_FRAMES, max, OVER_LOUDEST_DB) and over(SLAM_FRAMES, min, OVER_QUIETEST_DB)
        return over(BANG_FRAMES, max, OVER_LOUDEST_DB) or (slams and not turning)
