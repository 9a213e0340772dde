"""The `state-machine` scenario's robot: the daemon's own state machine, with no perception in front of it."""

from pathlib import Path

import numpy as np

from attentiond.config import Config
from attentiond.interaction.state_machine import StateMachine
from attentiond.interaction.tables import OWN_EMISSION, Emission, Event, State
from drivers.sim.scenarios import state_machine
from drivers.sim.scenarios.scenario import Result

OUTCOMES = {"found": Event.FOUND, "lost": Event.LOST, None: None}
PLOTTED_S = 60.0


class Robot:
    def __init__(self, config: Config) -> None:
        self._machine = StateMachine.of(config)
        self.state, self.doing = State.WAIT.value, Emission.FV.value

    def step(self, dt: float, seen: str, sighted: bool, outcome: state_machine.Outcome) -> None:
        state = self._machine.step(dt, {Emission(seen): 1.0}, Emission(self.doing), OUTCOMES[outcome])
        self.state, self.doing = (
            state.value,
            (Emission.DF if sighted and state is State.VS else OWN_EMISSION[state]).value,
        )


class _Traced(Robot):
    def __init__(self, config: Config) -> None:
        super().__init__(config)
        self.states: list[State] = []
        self.beliefs: list[list[float]] = []

    def step(self, dt: float, seen: str, sighted: bool, outcome: state_machine.Outcome) -> None:
        super().step(dt, seen, sighted, outcome)
        self.states.append(self._machine.state)
        self.beliefs.append(list(self._machine.partner.belief.values()))


def trial(config: Config, seeds: range, seed: int) -> Result:
    return state_machine.play(Robot(config), seed, len(seeds))


def plot(config: Config, results: list[Result], path: Path) -> None:
    """The start of the first trial, after figure 5a of Lanillos 2015."""
    from matplotlib.figure import Figure

    robot, states = _Traced(config), list(State)
    true_states = state_machine.true_states(robot, results[0]["seed"], PLOTTED_S)
    times_s = np.arange(len(true_states)) * state_machine.STEP_S
    figure = Figure(figsize=(11, 5), layout="constrained")
    theirs, own = figure.subplots(2, sharex=True, sharey=True)
    shading = theirs.pcolormesh(times_s, range(len(states)), np.transpose(robot.beliefs), cmap="Blues", vmin=0, vmax=1)
    figure.colorbar(shading, ax=theirs, label="the robot's belief", pad=0.01)
    theirs.step(times_s, [states.index(State(state)) for state in true_states], color="tab:orange", where="mid")
    own.step(times_s, [states.index(state) for state in robot.states], where="mid")
    theirs.set(title="The partner's true state, and the robot's belief (simulated)")
    own.set(title="The robot's state", xlabel="seconds", yticks=range(len(states)), yticklabels=states)
    figure.savefig(path)
