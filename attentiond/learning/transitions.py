"""Fits the partner's forward model and dwell times to what was seen, with no labels.

IA, RA and AJA look alike, so what tells them apart is which moves the default tables allow. Those stay as they are.
A move from one of them to another shows only in how long a look lasts, and some rows are seldom met. So the rows of one
state share a habit, and the log itself says how far each may stray from that (empirical Bayes).
How often perception errs is fitted too, since a wrong guess at it would bend the rest, but it is not kept.
"""

from typing import NamedTuple, Self

import numpy as np

from attentiond.arrays import Array
from attentiond.errors import AttentiondError
from attentiond.interaction.state_machine import EMISSIONS
from attentiond.interaction.tables import Emission, State
from attentiond.learning.forward_backward import KINDS, STATES, expectations
from attentiond.learning.logs import Looks
from attentiond.learning.partner_model import MAX_DWELL_S, MIN_DWELL_S, PartnerModel, Row

SIGMA, MISTAKE_SIGMA = 0.5, 0.4
"""The prior's spread, in logarithms. By habit and quirk together, a move may well be twice as likely as by default."""
QUIRK_SIGMA = 0.3
"""How far a state's rows are taken to stray from its habit, until the log says otherwise. Never beyond SIGMA."""
PRIOR_SPELLS = 5.0
"""Each default dwell time counts as this many. Unlike a spread in logarithms, that keeps a state from shrinking to a
flicker that only explains noise."""
MIN_MISTAKE = 0.05
"""No emission is taken for rarer than this in any state, or every blink would count as a change of mind."""
MIN_SEEN_S = 10.0
PART_LOOKS, MAX_PARTS = 100, 1000
"""How much the parts of a log disagree measures what it tells. Each must outlast a spell in one state."""
MAX_ROUNDS, MAX_STEP = 100, 1.0
CONVERGED = 0.01
"""A round that promises less of the log posterior than this is the last."""

_DEFAULT_DWELLS, _DEFAULT_MOVES = PartnerModel.default().dwells(), PartnerModel.default().moves()
_ALIKE = (EMISSIONS[:, None] == EMISSIONS).all(-1)
"""States that look alike are fitted as one, so that none can drift off to mean something else."""
_FREE = 1 - KINDS * MIN_MISTAKE


class _Shift(NamedTuple):
    """The logarithms of the factors by which a partner differs from the default tables."""

    dwells: Array
    emissions: Array
    habits: Array
    """For each move, whatever the robot does."""
    quirks: Array
    """For each move, by what the robot does."""

    @classmethod
    def of(cls, vector: Array) -> Self:
        """Views of a vector of `_SIZE`."""
        pieces = np.split(vector, np.cumsum([np.prod(shape) for shape in _SHAPES[:-1]]))
        return cls(*map(np.reshape, pieces, _SHAPES))

    def tables(self) -> tuple[Array, Array, Array]:
        """Dwell times, moves and emissions."""
        moves = _shares(_DEFAULT_MOVES * np.exp(self.habits + self.quirks))
        above_least = _shares((EMISSIONS - MIN_MISTAKE) * np.exp(_ALIKE @ self.emissions))
        return _DEFAULT_DWELLS * np.exp(self.dwells), moves, MIN_MISTAKE + _FREE * above_least


_SHAPES = (_DEFAULT_DWELLS.shape, EMISSIONS.shape, (STATES, STATES), _DEFAULT_MOVES.shape)
_SIZE = sum(int(np.prod(shape)) for shape in _SHAPES)


class _Evidence(NamedTuple):
    """What a log says at one point, with the `PRIOR_SPELLS` added to it."""

    log_likelihood: float
    slope: Array
    information: Array
    departures: Array


def fit(looks: Looks) -> PartnerModel:
    if (seen_s := seen_seconds(looks)) < MIN_SEEN_S:
        raise AttentiondError(
            f"the logs show a partner for {seen_s:.0f} s, and a fit needs at least {MIN_SEEN_S:g}: they must hold the"
            " emissions topic, which comes in the mode glance_and_return while somebody attends to the robot"
        )
    point, covariance, departures = _climb(looks)
    dwells, moves, _ = _Shift.of(point).tables()
    errors = _standard_errors(point, covariance).max(-1)

    def row(old: int, own: int) -> Row:
        chances = zip(State, moves[own, old].tolist(), strict=True)
        return Row(
            to={new: round(chance, 4) for new, chance in chances if chance},
            departures=round(float(departures[own, old]), 1),
            standard_error=round(float(errors[own, old]), 3),
        )

    return PartnerModel(
        dwell_s=dict(zip(State, dwells.clip(MIN_DWELL_S, MAX_DWELL_S).round(3).tolist(), strict=True)),
        forward={state: {own: row(i, j) for j, own in enumerate(Emission)} for i, state in enumerate(State)},
    )


def seen_seconds(looks: Looks) -> float:
    return float(looks.dt @ looks.seen.any(1))


def _climb(looks: Looks) -> tuple[Array, Array, Array]:
    """The likeliest shift, its covariance, and each row's departures. Baum-Welch crawls where states look alike, so
    these are Newton's steps, with the curvature taken from the slopes (Berndt, Hall, Hall and Hausman 1974)."""
    point, variances = np.zeros(_SIZE), np.full(_SIZE, SIGMA**2)
    prior = _Shift.of(variances)
    prior.dwells[:], prior.emissions[:], prior.quirks[:] = np.inf, MISTAKE_SIGMA**2, QUIRK_SIGMA**2
    evidence = _weigh(looks, point)
    for _ in range(MAX_ROUNDS):
        covariance = np.linalg.inv(evidence.information + np.diag(1 / variances))
        slope = evidence.slope - point / variances
        step = covariance @ slope
        step *= MAX_STEP / max(np.abs(step).max(), MAX_STEP)
        height = evidence.log_likelihood - point**2 @ (0.5 / variances)
        while slope @ step > CONVERGED:
            ahead = _weigh(looks, point + step)
            if ahead.log_likelihood - (point + step) ** 2 @ (0.5 / variances) > height:
                break
            step /= 2
        else:
            break
        point, evidence = point + step, ahead
        prior.quirks[:] = _quirk_variances(_Shift.of(point), _Shift.of(1 - covariance.diagonal() / variances))
    return point, covariance, evidence.departures


def _quirk_variances(shift: _Shift, settled: _Shift) -> Array:
    """MacKay's rule: the mean square of the quirks, counting each only as far as the log has settled it."""
    squares, counts = (shift.quirks**2).sum((0, 2), keepdims=True), settled.quirks.sum((0, 2), keepdims=True)
    of_state: Array = np.minimum((squares + QUIRK_SIGMA**2) / (counts + 1), SIGMA**2)
    return of_state


def _weigh(looks: Looks, point: Array) -> _Evidence:
    dwells, moves, emissions = _Shift.of(point).tables()
    parts = min(max(len(looks.dt) // PART_LOOKS, 1), MAX_PARTS)
    moved, spent_s, emitted, log_likelihood = expectations(*looks, dwells, moves, emissions, parts)
    by_move = _beyond(moved, moves)
    by_emission = _beyond(emitted * (1 - MIN_MISTAKE / emissions), (emissions - MIN_MISTAKE) / _FREE)
    by_part = _Shift(spent_s / dwells - moved.sum((1, 3)), _ALIKE @ by_emission, by_move.sum(1), by_move)
    slopes = np.hstack([each.reshape(parts, -1) for each in by_part])
    slope, information, haste = slopes.sum(0), slopes.T @ slopes, _DEFAULT_DWELLS / dwells
    log_likelihood += PRIOR_SPELLS * float((np.log(haste) - haste).sum())
    slope[:STATES] += PRIOR_SPELLS * (haste - 1)
    information[:STATES, :STATES] += PRIOR_SPELLS * np.diag(haste)
    return _Evidence(log_likelihood, slope, information, moved.sum((0, 3)))


def _standard_errors(point: Array, covariance: Array) -> Array:
    """Of each move's probability: how far it shifts for one sigma along each of the covariance's axes."""
    moves, nudge = _Shift.of(point).tables()[1], 1e-4
    shifts = [_Shift.of(point + nudge * axis).tables()[1] - moves for axis in np.linalg.cholesky(covariance).T]
    errors: Array = np.linalg.norm(shifts, axis=0) / nudge
    return errors


def _beyond(counts: Array, chances: Array) -> Array:
    """How far counts exceed what the chances lead one to expect."""
    excess: Array = counts - counts.sum(-1, keepdims=True) * chances
    return excess


def _shares(counts: Array) -> Array:
    shares: Array = counts / counts.sum(-1, keepdims=True)
    return shares
