"""The daemon's addressee and turn models on real meetings that they were not fitted to."""

from pathlib import Path
from typing import Any
from unittest.mock import patch

import numpy as np

from attentiond.conversation import addressee, turns
from attentiond.conversation.weights import WEIGHTS
from benchmarks.ami import FITTED, Meetings
from benchmarks.fit_conversation import fit_addressee

WITH_GAZE = ("ES2008", "IS1000", "IS1001", "IS1003", "IS1006", "TS3005")


def addressees(meetings: Meetings) -> dict[str, float]:
    """The share of single-addressee acts that the model gets right, and that two simple rules do."""
    model, rule, gaze = [], [], []
    for floor, spell, listeners, truth in meetings.acts():
        model.append(max(listeners, key=spell.addressees.__getitem__) == truth)
        cues = {party: addressee.cues(floor, spell, party) for party in listeners}
        rule.append(max(listeners, key=lambda party: (cues[party].looked, cues[party].spoke_last)) == truth)
        if any(each.looked for each in cues.values()):
            gaze.append(rule[-1])
    shares = {"model": model, "looked_at_else_previous": rule, "looked_at_if_any": gaze}
    return {"acts": len(model), **{name: float(np.mean(right)) for name, right in shares.items()}}


def cross_validated(data: Path) -> dict[str, Any]:
    """Each group of people in turn, by a model that is fitted to the other five."""
    folds = {}
    for group in WITH_GAZE:
        with patch.dict(WEIGHTS):
            fit_addressee(Meetings(data, (group,), only=False))
            folds[group] = addressees(Meetings(data, (group,)))
    acts = [fold["acts"] for fold in folds.values()]
    pooled = {
        name: np.average([fold[name] for fold in folds.values()], weights=acts)
        for name in ("model", "looked_at_else_previous")
    }
    return {"acts": sum(acts), **pooled, "groups": folds}


def balanced_accuracy(pairs: list[tuple[bool, bool]]) -> float:
    said, true = np.array(pairs).T
    return float((said[true].mean() + (~said[~true]).mean()) / 2)


def held_out(data: Path) -> dict[str, Any]:
    """With the weights that are shipped."""
    meetings = Meetings(data, FITTED, only=False)
    said, true = np.array(
        [(addressee.group_chance(act.looked_s) > 0.5, act.addressee is None) for act in meetings.acts(groups=True)]
    ).T
    timed = [(turns.shift_log_odds(*each[:2]) > 0, each.shift) for each in meetings.silences(with_gaze=False)]
    watched = [
        (turns.shift_log_odds(*each[:2]) > 0, turns.shift_log_odds(*each[:3]) > 0, each.shift)
        for each in meetings.silences(with_gaze=True)
    ]
    return {
        "addressee": addressees(meetings),
        "group": {"acts": int(true.sum()), "recall": said[true].mean(), "precision": true[said].mean()},
        "hold_or_shift": {"silences": len(timed), "timing": balanced_accuracy(timed)},
        "hold_or_shift_where_gaze_is_known": {
            "silences": len(watched),
            "timing": balanced_accuracy([(timing, shift) for timing, _, shift in watched]),
            "with_gaze": balanced_accuracy([(gaze, shift) for _, gaze, shift in watched]),
        },
    }


def measure(data: Path) -> dict[str, Any]:
    return {**held_out(data), "addressee_cross_validated": cross_validated(data)}
