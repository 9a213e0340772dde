"""The `learn-partner` scenario: no pixels, only a scripted partner who is slow, shy or neither.

They are no Markov process: they answer only what the robot keeps up for as long as it takes them to react.
"""

from typing import NamedTuple

from drivers.sim.scenarios.scenario import Result, Scenario
from drivers.sim.scenarios.state_machine import ACKNOWLEDGES_S, COMPLEMENT, DOINGS, SEARCHES_S, STEP_S, Encounter, Robot

FV, EN, GF, DF = DOINGS


class Temperament(NamedTuple):
    """Each time is the mean of an exponential part, beyond the least that any reaction takes."""

    idles_s: float
    """Before they start an exchange themselves."""
    notices_s: float
    """How long the robot must look at them before they look back."""
    answers_s: float
    """To follow its look, or to show a thing once they have its eye."""
    patience_s: float
    carries_on: float
    """The chance that, having caught its eye, they show it something."""


TEMPERAMENTS = {
    "slow": Temperament(idles_s=20.0, notices_s=4.0, answers_s=6.0, patience_s=15.0, carries_on=1.0),
    "shy": Temperament(idles_s=60.0, notices_s=6.0, answers_s=2.0, patience_s=6.0, carries_on=0.4),
    "brisk": Temperament(idles_s=6.0, notices_s=0.6, answers_s=0.6, patience_s=4.0, carries_on=1.0),
}


class _Partner(Encounter):
    def __init__(self, robot: Robot, temperament: Temperament, seed: int) -> None:
        super().__init__(robot, seed)
        self._is = temperament
        self.t, self.completed = 0.0, 0
        self._shared = self._acknowledged = False

    def live(self) -> None:
        """One idle spell, and whatever exchange follows it."""
        self._shared = self._acknowledged = False
        me = self._is
        if self._await("WAIT", FV, EN, me.notices_s, me.idles_s):
            if not self._await("RA", EN, DF, me.answers_s, me.patience_s):
                return
            self._spend("VS", GF, SEARCHES_S)
            self._spend("VS", DF, SEARCHES_S)
        else:
            if not self._await("IA", EN, EN, 0.0, me.patience_s) or self.rng.random() > me.carries_on:
                return
            self._spend("IA", EN, me.answers_s)
            self._await("SHARE", DF, DF, 0.0, me.patience_s + SEARCHES_S)
        self._spend("AJA", EN, ACKNOWLEDGES_S)
        self.completed += self._acknowledged

    def _await(self, state: str, doing: str, wanted: str, takes_s: float, patience_s: float) -> bool:
        """Whether the robot does what is wanted for long enough. Their patience runs only while it does not."""
        takes_s, left_s, kept_up_s = self._draw(takes_s), self._draw(patience_s), 0.0
        while kept_up_s < takes_s and left_s > 0:
            self._do(state, doing)
            kept_up_s = kept_up_s + STEP_S if self.robot.doing == wanted else 0.0
            left_s -= 0.0 if kept_up_s else STEP_S
        return left_s > 0

    def _spend(self, state: str, doing: str, mean_s: float) -> None:
        for _ in range(round(self._draw(mean_s) / STEP_S)):
            self._do(state, doing)

    def _do(self, state: str, doing: str) -> None:
        self.state, self.t = state, self.t + STEP_S
        self.step(doing)
        # Were both to show, or both to search, they would be looking at two things.
        self._shared |= doing == self.robot.doing == DF and self.robot.state == COMPLEMENT[state]
        self._acknowledged |= self._shared and self.robot.state == "AJA"


def exchanges(robot: Robot, temperament: Temperament, seed: int, duration_s: float) -> int:
    """How many are completed: both look at the thing at once, and then each acknowledges it."""
    partner = _Partner(robot, temperament, seed)
    while partner.t < duration_s:
        partner.live()
    return partner.completed


def temperament_of(seed: int) -> str:
    return list(TEMPERAMENTS)[seed % len(TEMPERAMENTS)]


def scores(name: str, default: float, learned: float) -> Result:
    """Exchanges an hour, under the keys of this temperament."""
    return {**dict.fromkeys(SCENARIO.means), f"{name}_default": default, f"{name}_learned": learned, "partner": name}


SCENARIO = Scenario(None, means=tuple(f"{name}_{tables}" for name in TEMPERAMENTS for tables in ("default", "learned")))
