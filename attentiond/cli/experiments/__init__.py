"""The papers' experiments: scenarios that need more than the daemon in a room, or that draw a plot."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from attentiond.cli.experiments import misdirection, state_machine, tag
from attentiond.config import Config
from drivers.sim.scenarios.scenario import Result


@dataclass(frozen=True, slots=True)
class Experiment:
    trial: Callable[[Config, range, int], Result] | None = None
    """Takes the run's seeds and the trial's own. With none, the trial is the daemon in the scenario's room."""
    plot: Callable[[Config, list[Result], Path], None] | None = None


EXPERIMENTS: dict[str, Experiment] = {
    "misdirection": Experiment(misdirection.trial, misdirection.plot),
    "state-machine": Experiment(state_machine.trial),
    "tag": Experiment(tag.trial, tag.plot),
}
