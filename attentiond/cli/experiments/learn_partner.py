"""The robots of `learn-partner` and `recover-partner`: they log a partner, and fit the log as a user would."""

import json
import statistics
import tempfile
from collections.abc import Callable
from pathlib import Path
from random import Random
from typing import TextIO

from attentiond.cli.experiments.state_machine import Robot
from attentiond.config import Config
from attentiond.interaction.tables import Emission, State
from attentiond.learning.logs import read_looks
from attentiond.learning.partner_model import PartnerModel
from attentiond.learning.transitions import fit
from attentiond.messages.lessons import Emissions
from attentiond.topics import Topics
from drivers.sim.scenarios import learn_partner, recover_partner, state_machine
from drivers.sim.scenarios.scenario import Result

HOUR_S = 3600.0
LOGGED_HOURS, TESTED_HOURS = 1.0, 4.0
RECOVERY_HOURS = 80.0
"""The rarest of the 24 rows then has some 700 departures. Even with labels, 400 leave an error of 0.05 now and then."""
PROBES_S = 3.0


class Prober:
    """Does each thing for a while, at random. The daemon would leave some rows of the table all but unvisited."""

    def __init__(self, seed: int) -> None:
        self._random = Random(seed)
        self.state, self.doing = State.WAIT.value, Emission.FV.value

    def step(self, dt: float, seen: str, sighted: bool, outcome: state_machine.Outcome) -> None:
        if self._random.random() < dt / PROBES_S:
            self.doing = self._random.choice(state_machine.DOINGS)


class _Logged:
    def __init__(self, robot: state_machine.Robot, log: TextIO) -> None:
        self._robot, self._log, self._topics, self._t = robot, log, Topics(), 0.0
        self.state, self.doing = robot.state, robot.doing

    def step(self, dt: float, seen: str, sighted: bool, outcome: state_machine.Outcome) -> None:
        self._t += dt
        for topic, fields in self._topics.of(Emissions(self._t, 1, Emission(self.doing), {Emission(seen): 1.0})):
            self._log.write(json.dumps({"topic": topic, **fields}) + "\n")
        self._robot.step(dt, seen, sighted, outcome)
        self.state, self.doing = self._robot.state, self._robot.doing


def _fitted(robot: state_machine.Robot, meet: Callable[[state_machine.Robot], object]) -> PartnerModel:
    with tempfile.TemporaryDirectory() as scratch:
        with (path := Path(scratch, "events.jsonl")).open("w", encoding="utf-8") as log:
            meet(_Logged(robot, log))
        return fit(read_looks([path]))


def trial(config: Config, seeds: range, seed: int, tested_hours: float = TESTED_HOURS) -> Result:
    name = learn_partner.temperament_of(seed)
    partner = learn_partner.TEMPERAMENTS[name]

    def robot(tables: Path | None) -> Robot:
        return Robot(config.model_copy(update={"learning": config.learning.model_copy(update={"transitions": tables})}))

    model = _fitted(
        robot(None), lambda logged: learn_partner.exchanges(logged, partner, 2 * seed, LOGGED_HOURS * HOUR_S)
    )
    with tempfile.TemporaryDirectory() as scratch:
        model.save(path := Path(scratch, "transitions.json"))
        default, learned = (
            learn_partner.exchanges(robot(tables), partner, 2 * seed + 1, tested_hours * HOUR_S) / tested_hours
            for tables in (None, path)
        )
    return {**learn_partner.scores(name, default, learned), "dwell_s": model.model_dump(mode="json")["dwell_s"]}


def recovery(robot: state_machine.Robot, seed: int, hours: float) -> Result:
    model = _fitted(robot, lambda logged: recover_partner.play(logged, seed, hours * HOUR_S))
    default = PartnerModel.default()
    moves: list[Result] = [
        {
            "true": chance,
            "fitted": model.forward[old][own].to[State(new)],
            "default": default.forward[old][own].to[State(new)],
            "departures": model.forward[old][own].departures,
            "standard_error": model.forward[old][own].standard_error,
        }
        for old in State
        for own in Emission
        for new, chance in recover_partner.MOVES[old][own].items()
    ]
    errors = [abs(move["fitted"] - move["true"]) for move in moves]
    return {
        "probability_error": max(errors),
        "mean_error": statistics.fmean(errors),
        "default_error": max(abs(move["default"] - move["true"]) for move in moves),
        "dwell_error": max(abs(model.dwell_s[state] / recover_partner.DWELL_S[state] - 1) for state in State),
        "moves": moves,
    }


def recovery_trial(config: Config, seeds: range, seed: int) -> Result:
    return recovery(Prober(seed), seed, RECOVERY_HOURS)


def plot(config: Config, results: list[Result], path: Path) -> None:
    from matplotlib.figure import Figure

    figure = Figure(layout="constrained")
    axes, metrics = figure.subplots(), learn_partner.SCENARIO.summarise(results)["metrics"]
    names = list(dict.fromkeys(result["partner"] for result in results))
    for shift, tables in ((-0.2, "default"), (0.2, "learned")):
        heights = [metrics[f"{name}_{tables}"] for name in names]
        axes.bar_label(
            axes.bar([i + shift for i in range(len(names))], heights, 0.4, label=f"{tables} tables"), fmt="%.0f"
        )
    axes.set_xticks(range(len(names)), names)
    axes.set(title="Learning the partner (simulated)", ylabel="exchanges completed an hour")
    axes.legend()
    figure.savefig(path)


def plot_recovery(config: Config, results: list[Result], path: Path) -> None:
    from matplotlib.figure import Figure

    figure = Figure(figsize=(5.5, 5.5), layout="constrained")
    axes, moves = figure.subplots(), [move for result in results for move in result["moves"]]
    axes.fill_between((0, 1), (-0.05, 0.95), (0.05, 1.05), color="0.9", label="within 0.05")
    for tables, marker in (("default", "x"), ("fitted", "o")):
        axes.scatter(
            [move["true"] for move in moves], [move[tables] for move in moves], 18, marker=marker, label=tables
        )
    axes.set(title="The forward model, without labels (simulated)", xlabel="true probability", ylabel="the robot's")
    axes.legend()
    figure.savefig(path)
