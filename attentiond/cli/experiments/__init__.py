"""The papers' experiments: scenarios that need more than the daemon in a room, or that draw a plot."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from attentiond.cli.executor import Executor
from attentiond.cli.experiments import (
    conversation,
    free_view,
    learn_gaze,
    learn_partner,
    misdirection,
    state_machine,
    tag,
)
from attentiond.config import Config
from drivers.sim.scenarios.scenario import Result


@dataclass(frozen=True, slots=True)
class Experiment:
    trial: Callable[[Config, range, int], Result] | None = None
    """Takes the run's seeds and the trial's own. With none, the trial is the daemon in the scenario's room."""
    plot: Callable[[Config, list[Result], Path], None] | None = None
    trials: Callable[[Config, range, Executor], list[Result]] | None = None
    """In place of `trial`, for trials that share work."""


EXPERIMENTS: dict[str, Experiment] = {
    "conversation": Experiment(plot=conversation.plot),
    "free-view": Experiment(plot=free_view.plot),
    "learn-gaze": Experiment(plot=learn_gaze.plot, trials=partial(learn_gaze.trials, "learn-gaze", 5)),
    "learn-gaze-control": Experiment(plot=learn_gaze.plot, trials=partial(learn_gaze.trials, "learn-gaze-control", 2)),
    "learn-partner": Experiment(learn_partner.trial, learn_partner.plot),
    "recover-partner": Experiment(learn_partner.recovery_trial, learn_partner.plot_recovery),
    "misdirection": Experiment(misdirection.trial, misdirection.plot),
    "state-machine": Experiment(state_machine.trial, state_machine.plot),
    "tag": Experiment(tag.trial, tag.plot),
}
