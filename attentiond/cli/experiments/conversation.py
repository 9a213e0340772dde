"""The figure of the `conversation` scenario: a confusion matrix, after Mazzola's figure 2."""

from collections import Counter
from pathlib import Path

import numpy as np

from attentiond.arrays import Array
from attentiond.config import Config
from drivers.sim.scenarios.conversation import SEQUENCE_S, SIDES
from drivers.sim.scenarios.scenario import Result

ANSWERS = (*SIDES, "other")
"""The paper's network must name a side. The daemon may also say `group`, `unknown` or nothing."""


def confusions(results: list[Result]) -> Array:
    """Sequences, with a row for each true side and a column for each answer."""
    pairs = (pair for result in results for pair in result["sequences"])
    counts = Counter((true, said if said in SIDES else ANSWERS[-1]) for true, said in pairs)
    return np.array([[counts[true, said] for said in ANSWERS] for true in SIDES])


def plot(config: Config, results: list[Result], path: Path) -> None:
    from matplotlib.figure import Figure

    figure, counts = Figure(figsize=(6, 4.5), layout="constrained"), confusions(results)
    axes, shares = figure.subplots(), counts / np.maximum(counts.sum(1, keepdims=True), 1)
    axes.imshow(shares, cmap="Blues", vmin=0, vmax=1)
    for (row, column), share in np.ndenumerate(shares):
        color = "white" if share > 0.5 else "black"
        axes.text(column, row, f"{share:.0%}\n({counts[row, column]})", ha="center", va="center", color=color)
    axes.set(title=f"The addressee after each {SEQUENCE_S} s of a turn (simulated)", xlabel="estimated", ylabel="true")
    axes.set_xticks(range(len(ANSWERS)), ANSWERS)
    axes.set_yticks(range(len(SIDES)), SIDES)
    figure.savefig(path)
