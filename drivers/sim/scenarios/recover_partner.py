"""The `recover-partner` scenario: no pixels, only a Markov partner whose probabilities are known to the scorer."""

import math

from drivers.sim.scenarios.scenario import Scenario
from drivers.sim.scenarios.state_machine import DOINGS, STEP_S, Encounter, Robot

FV, EN, GF, DF = DOINGS
DOES = {"WAIT": FV, "IA": EN, "SHARE": DF, "RA": EN, "AJA": EN}
FOLLOWS_SHARE = 0.6
"""Of their time in VS. For the rest they look at one thing or another."""

DWELL_S = {"WAIT": 3.0, "IA": 1.5, "SHARE": 2.0, "RA": 4.5, "VS": 3.0, "AJA": 1.2}
MOVES = {
    "WAIT": {
        FV: {"IA": 0.8, "SHARE": 0.2},
        EN: {"RA": 0.8, "IA": 0.1, "SHARE": 0.1},
        GF: {"IA": 0.6, "SHARE": 0.4},
        DF: {"VS": 0.6, "IA": 0.3, "SHARE": 0.1},
    },
    "IA": {
        FV: {"WAIT": 0.8, "SHARE": 0.2},
        EN: {"SHARE": 0.85, "WAIT": 0.1, "RA": 0.05},
        GF: {"SHARE": 0.6, "WAIT": 0.4},
        DF: {"VS": 0.7, "SHARE": 0.2, "WAIT": 0.1},
    },
    "SHARE": {
        FV: {"WAIT": 0.8, "IA": 0.2},
        EN: {"AJA": 0.8, "WAIT": 0.15, "IA": 0.05},
        GF: {"AJA": 0.75, "WAIT": 0.2, "IA": 0.05},
        DF: {"AJA": 0.7, "WAIT": 0.3},
    },
    "RA": {
        FV: {"WAIT": 0.85, "IA": 0.1, "SHARE": 0.05},
        EN: {"WAIT": 0.75, "SHARE": 0.2, "IA": 0.05},
        GF: {"WAIT": 0.7, "SHARE": 0.3},
        DF: {"VS": 0.7, "WAIT": 0.2, "SHARE": 0.1},
    },
    "VS": {**{doing: {"AJA": 0.4, "WAIT": 0.6} for doing in DOINGS}, DF: {"AJA": 0.95, "WAIT": 0.05}},
    "AJA": {doing: {"WAIT": 0.85, "IA": 0.1, "SHARE": 0.05} for doing in DOINGS},
}
"""Where they go on leaving a state, by what the robot is doing."""


def play(robot: Robot, seed: int, duration_s: float) -> None:
    partner = Encounter(robot, seed)
    rng, stays = partner.rng, {state: math.exp(-STEP_S / dwell_s) for state, dwell_s in DWELL_S.items()}
    for _ in range(round(duration_s / STEP_S)):
        if rng.random() > stays[partner.state]:
            to = MOVES[partner.state][robot.doing]
            partner.state = list(to)[rng.choice(len(to), p=list(to.values()))]
        partner.step(DOES.get(partner.state) or (GF if rng.random() < FOLLOWS_SHARE else DF))


SCENARIO = Scenario(None, means=("mean_error",), maxima=("probability_error", "dwell_error", "default_error"))
