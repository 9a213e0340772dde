"""The `misdirection` scenario's spectator: the model of human attention, shown each scene of the trick."""

import statistics
from collections.abc import Iterable
from pathlib import Path

import cv2
import numpy as np

from attentiond.arrays import Array
from attentiond.cli.room import rig_of
from attentiond.config import Config
from attentiond.errors import AttentiondError
from attentiond.prediction.attention import enlarged, maps_of
from attentiond.prediction.cues import cues_of
from drivers.sim.scenarios.misdirection import MAPS, SCENES, Shot, perform
from drivers.sim.scenarios.scenario import Result

HAND_SHARE = 0.04
"""Half the side of the square that counts as a hand, as a share of the picture's width."""


def trial(config: Config, seeds: range, seed: int) -> Result:
    odds, given_away = (_decoy_odds(perform(seed, rig_of(config), gives_away)) for gives_away in (False, True))
    return {
        "misdirected": odds["attention"] > 1,
        "misdirected_by_saliency": odds["saliency"] > 1,
        **{f"decoy_odds_{name}": odds[name] for name in MAPS},
        "decoy_odds_given_away": given_away["attention"],
        "gaze_effect": odds["attention"] / given_away["attention"],
    }


def plot(config: Config, results: list[Result], path: Path) -> None:
    """The first trial: a row for each scene, with its three maps."""
    from matplotlib.figure import Figure

    figure = Figure(figsize=(10, 1.9 * len(SCENES)), layout="constrained")
    grid = figure.subplots(len(SCENES), 1 + len(MAPS), subplot_kw={"xticks": [], "yticks": []})
    for number, (row, shot) in enumerate(zip(grid, perform(results[0]["seed"], rig_of(config)), strict=True), start=1):
        row[0].imshow(shot.image[..., ::-1])
        row[0].set_ylabel(f"{number}. {shot.scene.title}", fontsize=9)
        for axes, values in zip(row[1:], _maps(shot).values(), strict=True):
            axes.imshow(cv2.cvtColor(shot.image, cv2.COLOR_BGR2GRAY), cmap="gray")
            axes.imshow(np.log(values), cmap="inferno", alpha=0.8, vmin=np.log(np.median(values)))
        if shot.scene.deceives and shot.ball and shot.decoy:
            for axes in row:
                axes.plot(*shot.ball, "o", ms=16, mfc="none", color="deepskyblue", scalex=False, scaley=False)
                axes.plot(*shot.decoy, "s", ms=16, mfc="none", color="lime", scalex=False, scaley=False)
    for axes, title in zip(grid[0], ("picture", *MAPS), strict=True):
        axes.set_title(title.capitalize())
    figure.suptitle(
        "The vanishing ball, simulated. Circle: the hidden ball. Square: the empty hand. Log colour scales."
    )
    figure.savefig(path, dpi=110)


def _maps(shot: Shot) -> dict[str, Array]:
    maps = maps_of(cues_of(shot.image))
    return {name: enlarged(getattr(maps, name), shot.image) for name in MAPS}


def _decoy_odds(shots: Iterable[Shot]) -> dict[str, float]:
    """For each map, how many times more it gives the empty hand than the ball, while the spectator is deceived."""
    scenes = [
        {name: _around(values, shot.decoy) / _around(values, shot.ball) for name, values in _maps(shot).items()}
        for shot in shots
        if shot.scene.deceives
    ]
    return {name: statistics.geometric_mean(scene[name] for scene in scenes) for name in MAPS}


def _around(values: Array, hand: tuple[float, float] | None) -> float:
    height, width = values.shape
    if hand is None or not (0 <= hand[0] < width and 0 <= hand[1] < height):
        raise AttentiondError("the simulated camera cannot see the magician's hands: check its mount and field of view")
    side = 2 * round(HAND_SHARE * width) + 1
    return float(cv2.getRectSubPix(values, (side, side), hand).mean())
