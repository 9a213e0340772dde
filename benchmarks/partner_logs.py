"""How well a known partner is recovered when the robot in the log is the daemon's own state machine.

It visits some rows of the forward model seldom, which the robot of `recover-partner` does not.
"""

from pathlib import Path

from attentiond.cli.experiments.learn_partner import recovery
from attentiond.cli.experiments.state_machine import Robot
from attentiond.config import Config
from benchmarks.scenarios import FIRST_SEED

HOURS = 20.0
COMMON_DEPARTURES = 1000


def measure(data: Path) -> dict[str, object]:
    result = recovery(Robot(Config()), FIRST_SEED, HOURS)
    moves = result.pop("moves")
    common = [move for move in moves if move["departures"] >= COMMON_DEPARTURES]

    def made(these: list[dict[str, float]]) -> float:
        return sum(move["departures"] * move["fitted"] for move in these)

    return {
        **result,
        "common_rows_error": max(abs(move["fitted"] - move["true"]) for move in common),
        "common_rows_share_of_departures": made(common) / made(moves),
    }
