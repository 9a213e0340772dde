"""Fits the partner's forward model and dwell times to what was seen, with no labels: Baum-Welch, with a prior.

IA, RA and AJA look alike, so what tells them apart is which moves the default tables allow. Those stay as they
are. How often perception errs is fitted too, since a wrong guess at it would bend the rest, but it is not kept.
"""

from collections.abc import Callable

import numpy as np

from attentiond.arrays import Array
from attentiond.errors import AttentiondError
from attentiond.interaction.state_machine import EMISSIONS
from attentiond.interaction.tables import Emission, State
from attentiond.learning.forward_backward import expectations
from attentiond.learning.logs import Looks
from attentiond.learning.partner_model import MAX_DWELL_S, MIN_DWELL_S, PartnerModel, Row

PRIOR_DEPARTURES = 5.0
"""The default tables count as this many departures in each row, so that a short log changes little."""
PRIOR_LOOKS = 500.0
MIN_MISTAKE = 0.05
"""No emission is taken for rarer than this in any state, or every blink would count as a change of mind."""
MIN_SEEN_S = 10.0
MAX_ROUNDS = 200
CONVERGED = 1e-3
"""A round that adds less to the log posterior than this is the last."""
_ALIKE = (EMISSIONS[:, None] == EMISSIONS).all(-1)
"""States that look alike are fitted as one, so that none can drift off to mean something else."""


def fit(looks: Looks) -> PartnerModel:
    if (seen_s := seen_seconds(looks)) < MIN_SEEN_S:
        raise AttentiondError(
            f"the logs show a partner for {seen_s:.0f} s, and a fit needs at least {MIN_SEEN_S:g}: they must hold the"
            " emissions topic, which comes in the mode glance_and_return while somebody attends to the robot"
        )
    fitting = _Fitting(looks)
    dwells, moves, _ = fitting.unpack(_climb(fitting.improve, fitting.start))
    departures = fitting.moved.sum(-1)

    def row(old: int, own: int) -> Row:
        to = {new: round(chance, 4) for new, chance in zip(State, moves[own, old].tolist(), strict=True) if chance}
        return Row(to=to, departures=round(float(departures[own, old]), 1))

    return PartnerModel(
        dwell_s=dict(zip(State, dwells.round(3).tolist(), strict=True)),
        forward={state: {own: row(i, j) for j, own in enumerate(Emission)} for i, state in enumerate(State)},
    )


def seen_seconds(looks: Looks) -> float:
    return float(looks.dt @ looks.seen.any(1))


class _Fitting:
    """The parameters are one vector of logarithms, so that any point on a line through two of them is valid."""

    def __init__(self, looks: Looks) -> None:
        default = PartnerModel.default()
        self._dwells, self._moves = default.dwells(), default.moves()
        self._allowed = self._moves > 0
        self._looks, self._step_s = looks, float(looks.dt[looks.dt > 0].mean())
        self.start = self._pack(self._dwells, self._moves, EMISSIONS)
        self.moved = np.zeros_like(self._moves)

    def _pack(self, dwells: Array, moves: Array, emissions: Array) -> Array:
        point: Array = np.log(np.concatenate((dwells, moves[self._allowed], emissions.ravel())))
        return point

    def unpack(self, point: Array) -> tuple[Array, Array, Array]:
        dwells, allowed, emissions = np.split(np.exp(point.clip(-30, 30)), (len(State), -EMISSIONS.size))
        moves = np.zeros_like(self._moves)
        moves[self._allowed] = allowed
        return dwells.clip(MIN_DWELL_S, MAX_DWELL_S), _shares(moves), _shares(emissions.reshape(EMISSIONS.shape))

    def improve(self, point: Array) -> tuple[Array, float]:
        """One step of expectation and maximisation, and the log posterior before it."""
        dwells, moves, emissions = self.unpack(point)
        self.moved, stayed_s, emitted, score = expectations(*self._looks, dwells, moves, emissions)
        prior_moves, prior_s, step_s = PRIOR_DEPARTURES * self._moves, PRIOR_DEPARTURES * self._dwells, self._step_s
        score += float(prior_moves[self._allowed] @ np.log(moves[self._allowed]))
        score += (PRIOR_DEPARTURES * np.log(-np.expm1(-step_s / dwells)) - prior_s / dwells).sum()
        score += (PRIOR_LOOKS * EMISSIONS * np.log(emissions)).sum()
        departures = self.moved.sum((0, 2)) + PRIOR_DEPARTURES
        dwells = step_s / np.log1p(departures * step_s / (stayed_s + prior_s))
        emissions = _shares(_ALIKE @ (emitted + PRIOR_LOOKS * EMISSIONS))
        emissions = MIN_MISTAKE + (1 - MIN_MISTAKE * len(Emission)) * _shares(np.maximum(emissions - MIN_MISTAKE, 0))
        return self._pack(dwells, _shares(self.moved + prior_moves), emissions), score


def _shares(counts: Array) -> Array:
    shares: Array = counts / counts.sum(-1, keepdims=True)
    return shares


def _climb(improve: Callable[[Array], tuple[Array, float]], point: Array) -> Array:
    """Plain steps crawl where states look alike, so each pair is extrapolated (SQUAREM, Varadhan and Roland 2008)."""
    best = -np.inf
    for _ in range(MAX_ROUNDS):
        once, score = improve(point)
        if score - best < CONVERGED:
            return once
        twice, best = improve(once)
        step, bend = once - point, twice - 2 * once + point
        stride = max(float(np.linalg.norm(step) / (np.linalg.norm(bend) + 1e-12)), 1.0)
        while True:
            leap, leap_score = improve(point + 2 * stride * step + stride**2 * bend)
            if leap_score >= best or stride == 1.0:
                break
            stride = max(stride / 3, 1.0)
        point, best = leap, score
    return point
