"""The `state-machine` scenario's robot: the daemon's own state machine, with no perception in front of it."""

from attentiond.config import Config
from attentiond.interaction.state_machine import StateMachine
from attentiond.interaction.tables import OWN_EMISSION, Emission, Event, State
from drivers.sim.scenarios import state_machine
from drivers.sim.scenarios.scenario import Result

OUTCOMES = {"found": Event.FOUND, "lost": Event.LOST, None: None}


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


def trial(config: Config, seeds: range, seed: int) -> Result:
    return state_machine.play(Robot(config), seed, len(seeds))
