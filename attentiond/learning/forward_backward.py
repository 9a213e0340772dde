"""The expectation step for the partner's hidden Markov model, whose moves depend on what the robot does."""

import numpy as np

from attentiond.arrays import Array, kernel
from attentiond.interaction.tables import Emission, State

STATES, KINDS = len(State), len(Emission)
"""Known at compile time, so that the loops unroll."""


@kernel
def expectations(
    dt: Array, own: Array, seen: Array, dwells: Array, moves: Array, emissions: Array, parts: int
) -> tuple[Array, Array, Array, float]:
    """For each of some equal parts of a log: how often each move was made, the seconds spent in each state, and how
    often each emission was seen in it. Then the log likelihood. The first three arguments are the fields of `Looks`.
    """
    steps = len(dt)
    beliefs, likelihoods = np.zeros((steps, STATES)), np.empty((steps, STATES))
    stays, stays_dt, score = np.empty(STATES), -1.0, 0.0
    for k in range(steps):
        if dt[k] != stays_dt:
            stays, stays_dt = np.exp(-dt[k] / dwells), dt[k]
        for old in range(STATES):
            if dt[k] == 0:
                beliefs[k, old] = 1 / STATES
                continue
            beliefs[k, old] += beliefs[k - 1, old] * stays[old]
            leaving = beliefs[k - 1, old] * (1 - stays[old])
            for new in range(STATES):
                beliefs[k, new] += leaving * moves[own[k], old, new]
        total = 0.0
        for new in range(STATES):
            likelihood = 0.0
            for kind in range(KINDS):
                likelihood += seen[k, kind] * emissions[new, kind]
            likelihoods[k, new] = likelihood if likelihood > 0 else 1.0  # nothing was seen
            total += beliefs[k, new] * likelihoods[k, new]
        for new in range(STATES):
            beliefs[k, new] *= likelihoods[k, new] / total
        score += np.log(total)

    moved, spent_s = np.zeros((parts, KINDS, STATES, STATES)), np.zeros((parts, STATES))
    emitted = np.zeros((parts, STATES, KINDS))
    future, ahead, leaves_after_s, stays_dt = np.ones(STATES), np.empty(STATES), np.empty(STATES), -1.0
    for k in range(steps - 1, -1, -1):
        part = k * parts // steps
        for new in range(STATES):
            ahead[new] = future[new] * likelihoods[k, new]
            share = beliefs[k, new] * future[new] / likelihoods[k, new]
            for kind in range(KINDS):
                emitted[part, new, kind] += share * seen[k, kind]
        if dt[k] == 0:
            future[:] = 1.0
            continue
        if dt[k] != stays_dt:
            stays, stays_dt = np.exp(-dt[k] / dwells), dt[k]
            leaves_after_s = dwells - dt[k] * stays / (1 - stays)
        total = 0.0
        for old in range(STATES):
            onward = 0.0
            for new in range(STATES):
                onward += moves[own[k], old, new] * ahead[new]
            future[old] = stays[old] * ahead[old] + (1 - stays[old]) * onward
            total += beliefs[k - 1, old] * future[old]
        for old in range(STATES):
            was, stayed = beliefs[k - 1, old] / total, stays[old] * ahead[old]
            spent_s[part, old] += was * (stayed * dt[k] + (future[old] - stayed) * leaves_after_s[old])
            future[old] /= total
            for new in range(STATES):
                moved[part, own[k], old, new] += was * (1 - stays[old]) * ahead[new]
    return moved * moves, spent_s, emitted * emissions, score
