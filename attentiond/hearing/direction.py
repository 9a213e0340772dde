"""Sound direction by vote. Talkers seldom share a bin (Yilmaz and Rickard 2004), so each bin speaks for one source.

A bin that has only just grown, and whose phases fit a plane wave, votes for the azimuths that fit best. Votes are
cast in the base's frame, so that they add up while the head turns.
"""

import math
from typing import NamedTuple

import numpy as np

from attentiond.arrays import Array, kernel
from attentiond.geometry import facing, wrap_deg
from attentiond.hearing.background import Foreground
from attentiond.hearing.spectra import FREQUENCIES_HZ, SILENCE
from attentiond.hearing.steering import AZIMUTHS_DEG, STEP_DEG, in_line, steering_phases

WINDOW_FRAMES = 16
"""256 ms, a syllable or so."""
VOTERS, VOTERS_IN_LINE = 8, 24
"""The freshest bins of each frame. In a line of microphones a bin is cheaper, and fits more directions."""
SPREAD_STEPS = 4
"""A vote falls to nothing about this far from the azimuth that fits best."""
MIN_TOLERANCE = 0.002
MISFIT = 0.1
"""A bin that loses this share of its power when steered the best way has half a vote."""
SPHERE_LOWEST_HZ = 500.0
"""Longer waves take half as long again to pass a head as Woodworth's model says (Kuhn 1977), and get no vote."""
BEHIND = 0.9
"""What a vote counts behind an array that cannot tell front from back, so that the front wins a tie."""
APART_STEPS = 5
"""Two sources nearer than this are taken for one."""


class Bearing(NamedTuple):
    azimuth_deg: float
    votes: float
    power: float
    """Both count only the bins that stand clear of the noise, so that a fan has next to none."""


class DirectionFinder:
    def __init__(self, positions_m: Array, sphere: bool) -> None:
        phases = steering_phases(positions_m, sphere)
        bins, others = phases.shape[:2]
        self._cosines, self._sines = (f(phases).reshape(bins, others, -1).astype(np.float32) for f in (np.cos, np.sin))
        # Near the best fit, the share of power lost is the variance of the microphones' phase errors.
        errors = np.pad((phases - np.roll(phases, SPREAD_STEPS, -1))[:, :, 0], ((0, 0), (1, 0), (0, 0)))
        self._tolerances = np.clip(errors.var(axis=1).mean(axis=1), MIN_TOLERANCE, 0.5).astype(np.float32)
        self._lowest = int(np.searchsorted(FREQUENCIES_HZ, SPHERE_LOWEST_HZ if sphere else 0.0))
        behind = in_line(positions_m) & (np.abs(AZIMUTHS_DEG) > 90)
        self._priors = np.where(behind, BEHIND, 1.0).astype(np.float32)
        voters = VOTERS_IN_LINE if in_line(positions_m) else VOTERS
        self._votes = np.zeros((WINDOW_FRAMES, voters, len(AZIMUTHS_DEG)), np.float32)
        self._powers = np.zeros((WINDOW_FRAMES, voters))
        self._slot = 0
        self._pose = 0.0, 0.0
        self._seen_as = np.arange(len(AZIMUTHS_DEG), dtype=np.float64)

    def turn_to(self, pan_deg: float, tilt_deg: float) -> None:
        """Say where the array points. Sounds are taken to come from near the horizon."""
        if (pan_deg, tilt_deg) != self._pose:
            self._pose = pan_deg, tilt_deg
            x, y, _ = facing(pan_deg, tilt_deg)[:2].T @ _HORIZON
            self._seen_as = (np.degrees(np.arctan2(y, x)) + 180) / STEP_DEG

    def hear(self, spectrum: Array, foreground: Foreground) -> Array:
        """Returns the frame's votes, by voter and azimuth. They are overwritten a window later."""
        self._slot = (self._slot + 1) % WINDOW_FRAMES
        votes: Array = self._votes[self._slot]
        table = self._cosines, self._sines, self._tolerances, self._priors, self._seen_as, self._lowest
        _vote(spectrum, foreground.fresh, foreground.excess, *table, votes, self._powers[self._slot])
        return votes

    def forget(self) -> None:
        self._votes[:] = 0

    def bearings(self, count: int) -> list[Bearing]:
        """The best supported directions of the last window, best first. No bin supports two."""
        elected = _elect(self._votes.reshape(-1, len(AZIMUTHS_DEG)), self._powers.ravel(), count)
        return [Bearing(wrap_deg(azimuth), votes, power) for azimuth, votes, power in elected.tolist()]


_HORIZON = np.stack((np.cos(np.radians(AZIMUTHS_DEG)), np.sin(np.radians(AZIMUTHS_DEG))))


@kernel
def peak_deg(tally: Array, cell: int) -> float:
    """The top of the parabola through a cell and its neighbours."""
    left, middle, right = tally[cell - 1], tally[cell], tally[(cell + 1) % len(tally)]
    offset = 0.5 * (right - left) / max(2 * middle - left - right, SILENCE)
    return float(-180 + STEP_DEG * (cell + min(max(offset, -0.5), 0.5)))


@kernel
def _freshest(fresh: Array, lowest: int, voters: int) -> Array:
    """The voters' bins, found by insertion, since so few are wanted."""
    bins, count, least = np.empty(voters + 1, np.intp), 0, 0.0
    for k in range(lowest, len(fresh)):
        if fresh[k] > least:
            place = count
            while place and fresh[bins[place - 1]] < fresh[k]:
                bins[place] = bins[place - 1]
                place -= 1
            bins[place], count = k, min(count + 1, voters)
            least = fresh[bins[voters - 1]] if count == voters else 0.0
    return bins[:count]


@kernel
def _steer(channels: Array, cosines: Array, sines: Array, real: Array, imaginary: Array) -> None:
    """Leaves in `real`, for each direction, the share of one bin's power that delay and sum would keep."""
    for d in range(len(real)):
        real[d], imaginary[d] = 1, 0
    for m in range(len(cosines)):
        lead = channels[m + 1] * channels[0].conjugate()
        size = math.sqrt(float(lead.real) ** 2 + float(lead.imag) ** 2) + SILENCE**2
        a, b = np.float32(lead.real / size), np.float32(lead.imag / size)
        for d in range(len(real)):
            real[d] += a * cosines[m, d] + b * sines[m, d]
            imaginary[d] += b * cosines[m, d] - a * sines[m, d]
    scale = np.float32(1 / len(channels) ** 2)
    for d in range(len(real)):
        real[d] = (real[d] * real[d] + imaginary[d] * imaginary[d]) * scale


@kernel
def _vote(
    spectrum: Array,
    fresh: Array,
    excess: Array,
    cosines: Array,
    sines: Array,
    tolerances: Array,
    priors: Array,
    seen_as: Array,
    lowest: int,
    votes: Array,
    powers: Array,
) -> None:
    azimuths, directions = len(priors), cosines.shape[2]
    fits, scratch = np.empty(directions, np.float32), np.empty(directions, np.float32)
    own = np.empty(azimuths + 2, np.float32)
    cells = seen_as.astype(np.uint32)
    parts = (seen_as - cells).astype(np.float32)
    votes.fill(0)
    powers.fill(0)
    for voter, k in enumerate(_freshest(fresh, lowest, len(votes))):
        _steer(spectrum[:, k], cosines[k], sines[k], fits, scratch)
        for start in range(azimuths, directions, azimuths):
            higher = fits[start : start + azimuths]
            for a in range(azimuths):
                fits[a] = max(fits[a], higher[a])
        best = fits[0]
        for a in range(azimuths):
            best = max(best, fits[a])
        sharpness, one, zero = np.float32(1 / tolerances[k]), np.float32(1), np.float32(0)
        spread = zero
        for a in range(azimuths):
            own[a] = max(one - (best - fits[a]) * sharpness, zero) ** 2 * priors[a]
            spread += own[a]
        own[azimuths], own[azimuths + 1] = own[0], own[1]
        # A bin that fits many directions says less about each.
        weight = np.float32(
            fresh[k] ** 2 / (1 + ((1 - best) / MISFIT) ** 2) * math.sqrt(min(SPREAD_STEPS / float(spread), 1.0))
        )
        for a in range(azimuths):
            votes[voter, a] = weight * (own[cells[a]] + parts[a] * (own[cells[a] + np.uint32(1)] - own[cells[a]]))
        powers[voter] = excess[k]


@kernel
def _elect(votes: Array, powers: Array, count: int) -> Array:
    azimuths = votes.shape[1]
    elected, left, allowed = np.zeros((count, 3)), np.ones(len(votes), np.bool_), np.ones(azimuths, np.float32)
    for rank in range(count):
        tally = np.zeros(azimuths, np.float32)
        for voter in np.flatnonzero(left):
            for a in range(azimuths):
                tally[a] += votes[voter, a]
        cell = int(np.argmax(tally * allowed))
        elected[rank, 0] = peak_deg(tally, cell)
        for voter in np.flatnonzero(left):
            if votes[voter, cell] > 0:
                left[voter] = False
                elected[rank, 1] += votes[voter, cell] * (powers[voter] > 0)
                elected[rank, 2] += powers[voter]
        for step in range(1 - APART_STEPS, APART_STEPS):
            allowed[(cell + step) % azimuths] = 0
    return elected
