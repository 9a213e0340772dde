"""The closed loop in the simulated room, on seeds that nothing was tuned on."""

from functools import partial
from pathlib import Path

from attentiond.cli.sim import simulate
from drivers.sim.scenarios import scenario_named

FIRST_SEED = 10_000
"""Tuning uses seeds below this."""
PAIRED = (12, 30)
"""Live runs and ablations have this many trials, and are compared with the same ones of the full run."""


def _measure(scenario: str, trials: int, settings: tuple[str, ...], live: bool, data: Path) -> dict[str, object]:
    report = simulate(scenario, range(FIRST_SEED, FIRST_SEED + trials), None, settings, live)
    figures = {"trials": trials, **report["metrics"], "intervals": report["intervals"]}
    pairs = {
        f"first_{n}": scenario_named(scenario).summarise(report["results"][:n])["metrics"] for n in PAIRED if n < trials
    }
    return {**figures, **pairs}


def _run(scenario: str, trials: int, *settings: str, live: bool = False) -> partial[dict[str, object]]:
    return partial(_measure, scenario, trials, settings, live)


RUNS = {
    "walk-by": _run("walk-by", 30),
    "walk-by-base": _run("walk-by", 30, "camera.mount=base"),
    "free-view": _run("free-view", 20),
    "sudden-motion": _run("sudden-motion", 50),
    "show-object": _run("show-object", 100),
    "gaze-follow": _run("gaze-follow", 100),
    "pointing": _run("pointing", 100),
    "state-machine": _run("state-machine", 100),
    "learn-gaze": _run("learn-gaze", 35),
    "learn-gaze-control": _run("learn-gaze-control", 32),
    "learn-partner": _run("learn-partner", 12),
    "recover-partner": _run("recover-partner", 2),
    "eye-contact": _run("eye-contact", 100),
    "detection": _run("detection", 100),
    "robot-initiates": _run("robot-initiates", 30),
    "direct-attention": _run("direct-attention", 100),
    "misdirection": _run("misdirection", 30),
    "poster": _run("poster", 16),
    "crowd": _run("crowd", 30),
    "gaze-follow-no-gaze": _run("gaze-follow", 30, "faculties.gaze_inference=false"),
    "show-object-no-gaze": _run("show-object", 30, "faculties.gaze_inference=false"),
    "show-object-no-weights": _run("show-object", 30, "faculties.top_down_weights=false"),
    "show-object-plain-search": _run("show-object", 30, "faculties.informed_search=false"),
    **{f"{name}-live": _run(name, 12, live=True) for name in ("show-object", "gaze-follow", "pointing", "crowd")},
    "conversation": _run("conversation", 24),
    "conversation-no-beat": _run("conversation", 12, "faculties.entrainment=false"),
    "startle": _run("startle", 50),
    "startle-ears": _run("startle", 30, "microphone.preset=ears"),
    "startle-live": _run("startle", 12, live=True),
}
