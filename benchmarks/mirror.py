"""The mirror neurons: the game of tag, and what a step of a lattice costs."""

import math
import time
from pathlib import Path

from attentiond.cli.sim import simulate
from attentiond.rhythm.mirror import BAND_HZ
from attentiond.rhythm.oscillators import Entrainer
from benchmarks.scenarios import FIRST_SEED

STEPS = 20_000


def measure(data: Path, games: int = 8) -> dict[str, object]:
    tag = simulate("tag", range(FIRST_SEED, FIRST_SEED + games), None, (), False)
    return {
        "trials": games,
        **tag["metrics"],
        "least": {key: min(game[key] for game in tag["results"]) for key in ("following_share", "role_swaps")},
        "most": {"following_share_untrained": max(game["following_share_untrained"] for game in tag["results"])},
        "step_us": _step_us(),
    }


def _step_us() -> float:
    entrainer, started = Entrainer(*BAND_HZ), time.process_time()
    for step in range(STEPS):
        entrainer.step(1 / 15, math.cos(step))
    return (time.process_time() - started) / STEPS * 1e6
