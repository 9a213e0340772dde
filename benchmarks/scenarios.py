"""The closed loop in the simulated room, on seeds that nothing was tuned on."""

from functools import partial
from pathlib import Path

from attentiond.cli.sim import simulate

FIRST_SEED = 10_000
"""Tuning uses seeds below this."""


def _measure(scenario: str, trials: int, settings: tuple[str, ...], live: bool, data: Path) -> dict[str, object]:
    report = simulate(scenario, range(FIRST_SEED, FIRST_SEED + trials), None, settings, live)
    return {"trials": trials, **report["metrics"], "intervals": report["intervals"]}


def _run(scenario: str, trials: int, *settings: str, live: bool = False) -> partial[dict[str, object]]:
    return partial(_measure, scenario, trials, settings, live)


RUNS = {
    "walk-by": _run("walk-by", 30),
    "walk-by-base": _run("walk-by", 30, "camera.mount=base"),
    "free-view": _run("free-view", 20),
    "sudden-motion": _run("sudden-motion", 50),
    "startle": _run("startle", 50),
    "startle-ears": _run("startle", 30, "microphone.preset=ears"),
    "startle-live": _run("startle", 12, live=True),
}
