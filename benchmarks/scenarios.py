"""The closed loop in the simulated room, on seeds that nothing was tuned on."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from attentiond.cli.sim import simulate
from benchmarks.suite import FEW_TRIALS, PAIRED_TRIALS
from drivers.sim.scenarios import scenario_named

FIRST_SEED = 10_000
"""Tuning uses seeds below this."""


def measure(data: Path, scenario: str, trials: int, settings: Sequence[str] = (), live: bool = False) -> dict[str, Any]:
    report = simulate(scenario, range(FIRST_SEED, FIRST_SEED + trials), None, settings, live)
    firsts = {
        f"first_{count}": scenario_named(scenario).summarise(report["results"][:count])["metrics"]
        for count in (FEW_TRIALS, PAIRED_TRIALS)
        if count < trials
    }
    return {"trials": trials, **report["metrics"], "intervals": report["intervals"], **firsts}
