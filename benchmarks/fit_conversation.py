"""Fits attentiond/conversation/weights.json to the meetings that benchmarks/meetings.py does not report on.

python -m benchmarks.fit_conversation ../shared/data
"""

import json
import sys
from pathlib import Path

import numpy as np

from attentiond.arrays import Array
from attentiond.conversation import addressee, turns
from attentiond.conversation.weights import FILE, WEIGHTS
from benchmarks.ami import FITTED, Meetings

ROUNDS = 4
"""The addressee model's own estimates are among its cues, so it is fitted to those of the round before."""
NEWTON_STEPS = 20


def fit_choice(cues: Array, chosen: Array, worth: Array | float = 1.0, known: Array | float = 0.0) -> list[float]:
    """A conditional logit with a unit ridge. `cues` is by case, option and cue, and `known` adds to the scores."""
    weights, worth = np.zeros(cues.shape[2]), np.broadcast_to(worth, len(cues))
    for _ in range(NEWTON_STEPS):
        chances = np.exp(cues @ weights + known)
        chances /= chances.sum(axis=1, keepdims=True)
        off = cues - np.einsum("no,noc->nc", chances, cues)[:, None]
        curvature = np.einsum("n,no,noc,nod->cd", worth, chances, off, off) + np.eye(len(weights))
        weights += np.linalg.solve(curvature, worth @ off[np.arange(len(cues)), chosen] - weights)
    return [round(weight, 3) for weight in weights.tolist()]


def fit_either(cases: list[tuple[tuple[float, ...], float, bool]]) -> list[float]:
    """Both outcomes count alike, however common each is."""
    cues, known, outcomes = (np.array(column) for column in zip(*cases, strict=True))
    worth = 0.5 / np.where(outcomes, outcomes.mean(), 1 - outcomes.mean())
    return fit_choice(np.stack((0 * cues, cues), 1), outcomes.astype(int), worth, np.stack((0 * known, known), 1))


def fit_addressee(meetings: Meetings) -> None:
    WEIGHTS["addressee"] = [0.0] * len(addressee.Cues._fields)
    for _ in range(ROUNDS):
        cases = [
            (
                [addressee.cues(floor, spell, party) for party in listeners],
                listeners.index(truth),
                1.0,
                [addressee.faced(spell, party) for party in listeners],
            )
            for floor, spell, listeners, truth in meetings.acts()
        ]
        WEIGHTS["addressee"] = fit_choice(*(np.array(column) for column in zip(*cases, strict=True)))


def main(data: Path) -> None:
    meetings = Meetings(data, FITTED)
    fit_addressee(meetings)
    WEIGHTS["group"] = fit_either(
        [(addressee.spread(act.looked_s), 0.0, act.addressee is None) for act in meetings.acts(groups=True)]
    )
    WEIGHTS["timing"] = fit_either([(turns.timing(*each[:2]), 0.0, each.shift) for each in meetings.silences(False)])
    WEIGHTS["gaze"] = fit_either(
        [
            ((1.0, each.looks_at_anybody), turns.shift_log_odds(*each[:2]), each.shift)
            for each in meetings.silences(True)
        ]
    )
    FILE.write_text(json.dumps(WEIGHTS) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
