"""The expectation step for the partner's hidden Markov model, whose moves depend on what the robot does."""

import numpy as np

from attentiond.arrays import Array, kernel


@kernel
def expectations(
    dt: Array, own: Array, seen: Array, dwells: Array, moves: Array, emissions: Array
) -> tuple[Array, Array, Array, float]:
    """How often each move was made, the seconds spent staying in each state, how often each emission was seen in it,
    and the log likelihood. The first three arguments are the fields of `Looks`.
    """
    steps, (states, kinds) = len(dt), emissions.shape
    beliefs, likelihoods = np.zeros((steps, states)), np.empty((steps, states))
    stays, stays_dt, score = np.empty(states), -1.0, 0.0
    for k in range(steps):
        if dt[k] != stays_dt:
            stays, stays_dt = np.exp(-dt[k] / dwells), dt[k]
        for old in range(states):
            if dt[k] == 0:
                beliefs[k, old] = 1 / states
                continue
            beliefs[k, old] += beliefs[k - 1, old] * stays[old]
            leaving = beliefs[k - 1, old] * (1 - stays[old])
            for new in range(states):
                beliefs[k, new] += leaving * moves[own[k], old, new]
        total = 0.0
        for new in range(states):
            likelihood = 0.0
            for kind in range(kinds):
                likelihood += seen[k, kind] * emissions[new, kind]
            likelihoods[k, new] = likelihood if likelihood > 0 else 1.0  # nothing was seen
            total += beliefs[k, new] * likelihoods[k, new]
        for new in range(states):
            beliefs[k, new] *= likelihoods[k, new] / total
        score += np.log(total)

    moved, stayed_s, emitted = np.zeros_like(moves), np.zeros(states), np.zeros_like(emissions)
    future, ahead = np.ones(states), np.empty(states)
    for k in range(steps - 1, -1, -1):
        for new in range(states):
            ahead[new] = future[new] * likelihoods[k, new]
            share = beliefs[k, new] * future[new] / likelihoods[k, new]
            for kind in range(kinds):
                emitted[new, kind] += share * seen[k, kind]
        if dt[k] == 0:
            future[:] = 1.0
            continue
        if dt[k] != stays_dt:
            stays, stays_dt = np.exp(-dt[k] / dwells), dt[k]
        total = 0.0
        for old in range(states):
            onward = 0.0
            for new in range(states):
                onward += moves[own[k], old, new] * ahead[new]
            future[old] = stays[old] * ahead[old] + (1 - stays[old]) * onward
            total += beliefs[k - 1, old] * future[old]
        for old in range(states):
            future[old] /= total
            stayed_s[old] += beliefs[k - 1, old] / total * stays[old] * ahead[old] * dt[k]
            leaving = beliefs[k - 1, old] / total * (1 - stays[old])
            for new in range(states):
                moved[own[k], old, new] += leaving * moves[own[k], old, new] * ahead[new]
    return moved, stayed_s, emitted * emissions, score
