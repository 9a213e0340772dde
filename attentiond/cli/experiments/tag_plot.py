"""The figure of the `tag` scenario: paths and synchrony, after Barakova's figures 6 and 7."""

from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from attentiond.arrays import Array
from drivers.sim.arena import ARENA_RADIUS_M, SENSORS_RAD, STEP_S
from drivers.sim.scenarios.tag import Game, score, spells

if TYPE_CHECKING:
    from matplotlib.axes import Axes

COLORS, NAMES = ("tab:blue", "tab:orange"), "AB"
SHOWN_STEPS = round(25 / STEP_S)
"""A longer stretch of path is a tangle."""
FIRING_STEPS = round(4 / STEP_S)
"""To either side of a moment."""


def draw(trained: Game, untrained: Game, traces: Array, weights: Array, title: str, path: Path) -> None:
    """`traces` has each robot's `trace`."""
    from matplotlib.figure import Figure  # slow to import, and most runs draw nothing

    figure = Figure((13, 9), layout="constrained")
    axes = figure.subplot_mosaic("abuw;AAAA;BBBB;fftt", height_ratios=(2.2, 1, 1, 0.9))
    found, times_s = spells(trained), np.arange(traces.shape[1]) * STEP_S
    for robot, name in enumerate(NAMES):
        own = [spell.steps for spell in found if spell.follower == robot]
        start = max(own, key=lambda steps: steps.stop - steps.start).start if own else 0
        _paths(axes[name.lower()], trained, start, robot, f"{name} follows" if own else f"{name} never follows")
        timeline = axes[name]
        timeline.plot(times_s, traces[robot, :, 0], color=COLORS[robot], label="synchrony of its lattices")
        timeline.plot(times_s, traces[robot, :, 1].clip(0, 1), color="grey", linewidth=0.7, label="inhibition, up to 1")
        spans_s = [(steps.start * STEP_S, (steps.stop - steps.start) * STEP_S) for steps in own]
        timeline.broken_barh(spans_s, (0, 1.05), color=COLORS[robot], alpha=0.15, label="follows, by its true motion")
        timeline.set(xlim=(0, times_s[-1]), ylim=(0, 1.05), ylabel=f"robot {name}")
        timeline.legend(loc="upper left", bbox_to_anchor=(0, 1.2), ncols=3, frameon=False)
    axes["B"].set_xlabel("seconds")
    if ended := [spell for spell in found if spell.steps.stop < len(times_s)] or found:
        robot, steps = max(ended, key=lambda spell: spell.duration_s)
        _firing(axes["f"], traces[robot], (steps.start + steps.stop) // 2, f"{NAMES[robot]}'s lattices as it follows")
        _firing(axes["t"], traces[robot], steps.stop - FIRING_STEPS, "and as its turn ends")
    _paths(axes["u"], untrained, 0, None, "Untrained")
    figure.colorbar(axes["w"].imshow(weights, cmap="RdBu_r", vmin=-1, vmax=1), shrink=0.7)
    axes["w"].set(title="A's learned weights", xlabel="sensor's bearing (°)", ylabel="movement (° from forward)")
    for axis in (axes["w"].xaxis, axes["w"].yaxis):
        axis.set_ticks(range(len(weights)), [f"{deg:.0f}" for deg in np.degrees(SENSORS_RAD)], fontsize=8)
    after, before = score(trained), score(untrained)
    figure.suptitle(
        f"{title}: following {after['following_share']:.0%} of the time, with {after['role_swaps']} role swaps; "
        f"untrained, {before['following_share']:.0%}"
    )
    figure.savefig(path, dpi=110)


def _firing(axes: "Axes", trace: Array, middle: int, title: str) -> None:
    steps = np.arange(max(middle - FIRING_STEPS, 0), min(middle + FIRING_STEPS, len(trace)))
    for column, (name, color) in enumerate((("sensory", "black"), ("premotor", "tab:green")), start=2):
        axes.plot(steps * STEP_S, trace[steps, column], color=color, linewidth=1, label=name)
    axes.set(title=title, xlabel="seconds", ylabel="firing", ylim=(-1.1, 1.9))
    axes.legend(loc="upper right", ncols=2, frameon=False, borderpad=0)


def _paths(axes: "Axes", game: Game, start: int, follower: int | None, title: str) -> None:
    wall_m = ARENA_RADIUS_M * np.exp(1j * np.linspace(0, 2 * np.pi, 100))
    axes.plot(wall_m.real, wall_m.imag, color="black")
    for robot, path_m in enumerate(game.places_m[start : start + SHOWN_STEPS].T):
        dashes = "--" if robot == follower else "-"
        axes.plot(path_m.real, path_m.imag, dashes, color=COLORS[robot], marker="o", markevery=[len(path_m) - 1])
    axes.set(title=f"{title}, {start * STEP_S:.0f}–{(start + SHOWN_STEPS) * STEP_S:.0f} s", aspect="equal")
    axes.axis("off")
