"""The mirror neurons: the game of tag, keeping time with a simulated person, and what a step of a lattice costs."""

import math
import time
from pathlib import Path

from attentiond.cli.sim import simulate
from attentiond.rhythm.mirror import BAND_HZ
from attentiond.rhythm.oscillators import Entrainer
from benchmarks.scenarios import FIRST_SEED

STEPS = 20_000


def measure(data: Path, games: int = 20, people: int = 32) -> dict[str, object]:
    tag = simulate("tag", range(FIRST_SEED, FIRST_SEED + games), None, (), False)
    worst = {key: min(result[key] for result in tag["results"]) for key in ("following_share", "role_swaps")}
    best = {
        key: max(result[key] for result in tag["results"])
        for key in ("following_share_untrained", "following_share_shuffled")
    }
    nodding = simulate("nod-along", range(FIRST_SEED, FIRST_SEED + people), None, (), False)
    return {
        "tag": {"trials": games, **tag["metrics"], "least": worst, "most": best},
        "nod-along": {"trials": people, **nodding["metrics"], "intervals": nodding["intervals"]},
        "step_us": _step_us(),
    }


def _step_us() -> float:
    entrainer, started = Entrainer(*BAND_HZ), time.process_time()
    for step in range(STEPS):
        entrainer.step(1 / 15, math.cos(step))
    return (time.process_time() - started) / STEPS * 1e6
