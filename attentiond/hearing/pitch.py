"""The pitch of a voice, by normalised autocorrelation (Talkin 1995)."""

import numpy as np

from attentiond.arrays import Array, kernel
from attentiond.devices import AUDIO_RATE_HZ

WINDOW = 768
"""Samples: three periods of the deepest voice, and one more."""
DECIMATION = 4
RATE_HZ = AUDIO_RATE_HZ // DECIMATION
SHORTEST, LONGEST = RATE_HZ // 400, RATE_HZ // 70
"""Periods, in decimated samples."""
VOICED = 0.6
OCTAVE_MARGIN = 0.88
"""Twice the period fits about as well as the period, so the shortest that comes this near to the best is taken."""


@kernel
def pitch_hz(samples: Array) -> float:
    """Of `WINDOW` samples, or 0 if they have none."""
    low = np.zeros(WINDOW // DECIMATION)
    for i in range(WINDOW):
        low[i // DECIMATION] += samples[i]
    low -= low.mean()
    fits = np.zeros(LONGEST + 2)
    for lag in range(SHORTEST - 1, LONGEST + 2):
        both = early = late = 1e-20
        for i in range(lag, len(low)):
            both += low[i] * low[i - lag]
            early += low[i - lag] ** 2
            late += low[i] ** 2
        fits[lag] = (both - 1e-20) / np.sqrt(early * late)
    enough = max(VOICED, OCTAVE_MARGIN * fits[SHORTEST : LONGEST + 1].max())
    for lag in range(SHORTEST, LONGEST + 1):
        left, middle, right = fits[lag - 1], fits[lag], fits[lag + 1]
        if middle >= enough and middle > left and middle >= right:
            return float(RATE_HZ / (lag + 0.5 * (right - left) / (2 * middle - left - right)))
    return 0.0
