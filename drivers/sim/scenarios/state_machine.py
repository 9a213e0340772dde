"""The `state-machine` scenario: no pixels, only a scripted partner, whose doings are seen wrongly one time in five.

The partner is a semi-Markov process with tables of its own. It sees only what the robot does, never its state.
"""

import math
from collections import Counter
from typing import Literal, Protocol

import numpy as np

from drivers.sim.scenarios.scenario import Result, Scenario

TRANSITIONS = 10_000
"""Of the partner, over all trials, as in Lanillos 2015, section V-A."""
MIN_TRANSITIONS_A_TRIAL = 100
STEP_S = 0.1
WRONG_SHARE = 0.2
DOINGS = ("free_view", "engage", "follow_gaze", "fixate_object")
COMPLEMENT = {"IA": "RA", "SHARE": "VS", "RA": "IA", "VS": "SHARE"}

REACTION_S = 0.4
"""No spell is shorter. Beyond it, lengths are exponential with the means below."""
IDLES_S, PATIENCE_S, ANSWERS_S, ACKNOWLEDGES_S, SEARCHES_S = 6.0, 4.0, 0.6, 1.0, 0.8
RESPONDS = 0.85
"""The chance that an idle partner answers the robot's bid."""
ROBOT_FIXATES_S = 0.8

Outcome = Literal["found", "lost"] | None


class Robot(Protocol):
    state: str
    """For the score only."""
    doing: str

    def step(self, dt: float, seen: str, sighted: bool, outcome: Outcome) -> None:
        """`sighted` and `outcome` are what the robot's own visual search has come to."""


class Encounter:
    """What stands in for the robot's perception and visual search, given the partner's state."""

    def __init__(self, robot: Robot, seed: int) -> None:
        self.robot, self.rng = robot, np.random.default_rng(seed)
        self.state = "WAIT"
        self._search_s, self._search_takes_s, self._has_cue = 0.0, 0.0, False

    def step(self, doing: str) -> None:
        wrong = self.rng.random() < WRONG_SHARE
        seen = DOINGS[(DOINGS.index(doing) + int(self.rng.integers(1, len(DOINGS)))) % len(DOINGS)] if wrong else doing
        self.robot.step(STEP_S, seen, *self._search())

    def _draw(self, mean_s: float) -> float:
        return REACTION_S + self.rng.exponential(mean_s)

    def _search(self) -> tuple[bool, Outcome]:
        """The robot's search takes a while, and finds something only if the partner was sharing something."""
        if self.robot.state != "VS":
            self._search_s, self._has_cue = 0.0, False
            return False, None
        if not self._search_s:
            self._search_takes_s = self._draw(SEARCHES_S)
        self._search_s += STEP_S
        self._has_cue |= self.state == "SHARE"
        if self._search_s < self._search_takes_s:
            return False, None
        if not self._has_cue:
            return False, "lost"
        return True, "found" if self._search_s >= self._search_takes_s + ROBOT_FIXATES_S else None


class _Run(Encounter):
    def __init__(self, robot: Robot, seed: int) -> None:
        super().__init__(robot, seed)
        self.counts: Counter[str] = Counter()
        self.states: list[str] = []
        self._answered = self.acknowledged = False

    def live(self) -> None:
        """One idle spell, and whatever exchange follows it."""
        self._enter("WAIT")
        self._spend("free_view", REACTION_S + ANSWERS_S)  # too soon to take the robot's look for a new bid
        notices = self.rng.uniform() < RESPONDS
        if self._await("free_view", "engage" if notices else None, IDLES_S):
            self._follow()
        else:
            self._lead()

    def _lead(self) -> None:
        self._enter("IA")
        self.counts["partner_initiatives"] += 1
        self.acknowledged = False
        if self._await("engage", "engage", PATIENCE_S):
            self._enter("SHARE")
            self._await("fixate_object", "fixate_object", PATIENCE_S + SEARCHES_S)
            self._enter("AJA")
            self._spend("engage", self._draw(ACKNOWLEDGES_S))
            self.counts["led_to_the_end"] += 1
            # The robot may still be on its way back to the face.
            while self.robot.state == "VS" and self._has_cue:
                self._spend("engage", STEP_S)
            self.counts["completed"] += self.acknowledged

    def _follow(self) -> None:
        self._enter("RA")
        if self._await("engage", "fixate_object", PATIENCE_S):
            self._enter("VS")
            self._spend("follow_gaze", self._draw(SEARCHES_S))
            self._spend("fixate_object", self._draw(ANSWERS_S))
            self._enter("AJA")
            self._spend("engage", self._draw(ACKNOWLEDGES_S))

    def _enter(self, state: str) -> None:
        if self.state in COMPLEMENT:
            self.counts.update(spells=1, mirrored=self._answered)
        self.counts["transitions"] += 1
        self.state, self._answered = state, False

    def _await(self, doing: str, wanted: str | None, mean_s: float) -> bool:
        """Go on until the robot does what is wanted, and a moment longer; or until patience runs out."""
        for _ in range(round(self._draw(mean_s) / STEP_S)):
            self._step(doing)
            if self.robot.doing == wanted:
                self._spend(doing, self._draw(ANSWERS_S))
                return True
        return False

    def _spend(self, doing: str, duration_s: float) -> None:
        for _ in range(round(duration_s / STEP_S)):
            self._step(doing)

    def _step(self, doing: str) -> None:
        before = self.robot.state
        self.step(doing)
        self.states.append(self.state)
        now = self.robot.state
        self._answered |= now == COMPLEMENT.get(self.state)
        self.acknowledged |= (before, now) == ("VS", "AJA")
        self.counts["robot_initiatives"] += now == "IA" and before != "IA"


def play(robot: Robot, seed: int, trials: int) -> Result:
    run = _Run(robot, seed)
    while run.counts["transitions"] < max(math.ceil(TRANSITIONS / trials), MIN_TRANSITIONS_A_TRIAL):
        run.live()
    keys = ("transitions", "spells", "mirrored", "led_to_the_end", "completed", "robot_initiatives")
    initiatives = run.counts["robot_initiatives"] + run.counts["partner_initiatives"]
    return {**{key: run.counts[key] for key in keys}, "initiatives": initiatives}


def true_states(robot: Robot, seed: int, least_s: float) -> list[str]:
    """The partner's, at each step of the start of a trial."""
    run = _Run(robot, seed)
    while len(run.states) * STEP_S < least_s:
        run.live()
    return run.states


# As in the paper, `completed` is of the exchanges that the partner starts and carries through.
SCENARIO = Scenario(
    None,
    means=("transitions",),
    ratios={
        "mirroring": ("mirrored", "spells"),
        "completed": ("completed", "led_to_the_end"),
        "robot_initiative": ("robot_initiatives", "initiatives"),
    },
)
