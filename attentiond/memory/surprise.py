"""Bayesian surprise (Baldi and Itti 2010): how far one map's beliefs are from what the map before predicted."""

import math

import numpy as np

from attentiond.arrays import Array, kernel
from attentiond.messages.memories import EgocentricMap


def surprise_bits(before: EgocentricMap, after: EgocentricMap) -> Array:
    """For each direction, the Kullback-Leibler divergence of the posterior from the prior.

    Only onsets count. That something expected to move did not is news too, but gives nothing to look at.
    """
    return _onset_bits(before.expected_motion, after.motion)


@kernel
def _onset_bits(priors: Array, posteriors: Array) -> Array:
    bits = np.zeros(priors.shape, np.float32)
    for row in range(priors.shape[0]):
        for column in range(priors.shape[1]):
            if posteriors[row, column] > priors[row, column]:
                p, prior = min(posteriors[row, column], 1 - 1e-6), priors[row, column]
                bits[row, column] = p * math.log2(p / prior) + (1 - p) * math.log2((1 - p) / (1 - prior))
    return bits
