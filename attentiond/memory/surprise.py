"""Bayesian surprise (Baldi and Itti 2010): how far one map's beliefs are from what the map before predicted."""

import numpy as np

from attentiond.arrays import Array
from attentiond.memory import grid
from attentiond.messages.memories import EgocentricMap


def surprise_bits(before: EgocentricMap, after: EgocentricMap) -> Array:
    """For each direction, the Kullback-Leibler divergence of the posterior from the prior.

    Only onsets count. That something expected to move did not is news too, but gives nothing to look at.
    """
    bits = np.zeros(grid.SHAPE, np.float32)
    onset = after.motion > before.expected_motion
    if onset.any():
        posterior, prior = np.minimum(after.motion[onset], 1 - 1e-6), before.expected_motion[onset]
        bits[onset] = posterior * np.log2(posterior / prior) + (1 - posterior) * np.log2((1 - posterior) / (1 - prior))
    return bits
