"""What a scenario is, and how its trials are summed up."""

import statistics
from collections.abc import Callable, Generator, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from attentiond.errors import AttentiondError
from drivers.sim.intervals import median_interval, pooled_interval, wilson
from drivers.sim.scorer import Scorer
from drivers.sim.world import World

Result = dict[str, Any]
"""Plain values. A trial that fails still gives every metric, at the worst value that it can take.

None is only for a metric that the staging rules out, such as time spent on a person who is not there. A list
gives a value for each of several events in the trial.
"""
Story = Generator[None, None, Result]
"""A script that sets the stage before its first `yield`, and returns the result as soon as the outcome is known."""
Subsets = Mapping[str, Callable[[Result], bool]]

BY_DISTANCE: Subsets = {
    "within_2m": lambda result: result["distance_m"] <= 2,
    "2_to_3m": lambda result: 2 < result["distance_m"] <= 3,
    "3_to_4m": lambda result: result["distance_m"] > 3,
}
BY_SKIN: Subsets = {
    "light": lambda result: result["skin_tone"] < 1 / 3,
    "medium": lambda result: 1 / 3 <= result["skin_tone"] < 2 / 3,
    "dark": lambda result: result["skin_tone"] >= 2 / 3,
}


def by_flag(key: str, if_true: str, if_false: str) -> Subsets:
    return {if_true: lambda result: result[key], if_false: lambda result: not result[key]}


class Breakdown(NamedTuple):
    """Metrics that are given again for each subset of the trials, as `<metric>_<subset>`."""

    metrics: tuple[str, ...]
    subsets: Subsets


@dataclass(frozen=True, slots=True)
class Scenario:
    play: Callable[[World, Scorer], Story] | None
    """None for an experiment that runs its own trials."""
    shares: tuple[str, ...] = ()
    """With `means`, `medians` and `maxima`: the result's keys that become metrics, by how trials are combined."""
    means: tuple[str, ...] = ()
    medians: tuple[str, ...] = ()
    maxima: tuple[str, ...] = ()
    ratios: Mapping[str, tuple[str, str]] = field(default_factory=dict)
    """Metrics pooled over trials: the sum of one key, over the sum of another."""
    averages: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    """Metrics that are the mean of others."""
    breakdowns: tuple[Breakdown, ...] = ()
    settings: tuple[str, ...] = ()
    """The scenario's default config, as for `--set`."""
    topics: tuple[str, ...] = ("fixation", "surprise")
    """What the scorer hears of the bus."""
    endless: bool = False
    audible: bool = False
    """Whether the robot has microphones in it."""

    def summarise(self, results: list[Result]) -> dict[str, dict[str, Any]]:
        """The metrics, and 95% intervals for shares, ratios and medians. With nothing to go on, a metric is None."""
        if not results:
            raise AttentiondError("there are no trials to summarise")
        keys = (*self.shares, *self.ratios, *self.means, *self.medians, *self.maxima)
        estimates = {key: self._estimate(key, results) for key in keys}
        for key, parts in self.averages.items():
            known = [value for part in parts if (value := estimates[part][0]) is not None]
            estimates[key] = statistics.fmean(known) if known else None, None
        for metrics, subsets in self.breakdowns:
            for key in metrics:
                for name, includes in subsets.items():
                    estimates[f"{key}_{name}"] = self._estimate(key, list(filter(includes, results)))
        return {
            "metrics": {name: value for name, (value, _) in estimates.items()},
            "intervals": {name: interval for name, (_, interval) in estimates.items() if interval},
        }

    def _estimate(self, key: str, results: list[Result]) -> tuple[float | None, list[float] | None]:
        if key in self.ratios:
            part, whole = self.ratios[key]
            counts = [(result[part], result[whole]) for result in results if result[whole]]
            if not counts:
                return None, None
            parts, wholes = zip(*counts, strict=True)
            return sum(parts) / sum(wholes), pooled_interval(parts, wholes)
        given = [result[key] for result in results if result[key] is not None]
        values = [value for each in given for value in (each if isinstance(each, list) else [each])]
        if not values:
            return None, None
        if key in self.shares:
            return statistics.fmean(values), wilson(sum(values), len(values))
        if key in self.medians:
            return statistics.median(values), median_interval(values)
        return max(values) if key in self.maxima else statistics.fmean(values), None
