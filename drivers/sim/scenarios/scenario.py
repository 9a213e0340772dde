"""What a scenario is, and how its trials are summed up."""

import math
import statistics
from collections.abc import Callable, Generator
from dataclasses import dataclass
from typing import Any

from attentiond.errors import AttentiondError
from drivers.sim.scorer import Scorer
from drivers.sim.world import World

Z_95 = statistics.NormalDist().inv_cdf(0.975)

Result = dict[str, Any]
"""Plain values. A trial that fails still gives every metric, at the worst value that it can take."""
Story = Generator[None, None, Result]
"""A script that sets the stage before its first `yield`, and returns the result as soon as the outcome is known."""


@dataclass(frozen=True, slots=True)
class Scenario:
    play: Callable[[World, Scorer], Story]
    shares: tuple[str, ...] = ()
    """With `means`, `medians` and `maxima`: the result's keys that become metrics, by how trials are combined."""
    means: tuple[str, ...] = ()
    medians: tuple[str, ...] = ()
    maxima: tuple[str, ...] = ()
    settings: tuple[str, ...] = ()
    """The scenario's default config, as for `--set`."""
    topics: tuple[str, ...] = ("fixation", "surprise")
    """What the scorer hears of the bus."""
    endless: bool = False

    def summarise(self, results: list[Result]) -> dict[str, dict[str, Any]]:
        """The metrics over all trials, and a 95% interval for each share."""
        if not results:
            raise AttentiondError("there are no trials to summarise")
        rules: tuple[tuple[tuple[str, ...], Callable[[list[float]], float]], ...] = (
            (self.shares + self.means, statistics.fmean),
            (self.medians, statistics.median),
            (self.maxima, max),
        )
        return {
            "metrics": {key: rule([result[key] for result in results]) for keys, rule in rules for key in keys},
            "intervals": {key: wilson(sum(result[key] for result in results), len(results)) for key in self.shares},
        }


def wilson(successes: int, trials: int) -> list[float]:
    """Wilson's 95% score interval for a share."""
    middle = successes + Z_95**2 / 2
    spread = Z_95 * math.sqrt(successes * (trials - successes) / trials + Z_95**2 / 4)
    low, high = ((middle + sign * spread) / (trials + Z_95**2) for sign in (-1, 1))
    return [low if successes else 0.0, high if successes < trials else 1.0]
