"""The table of scenarios."""

from attentiond.errors import AttentiondError, suggest
from drivers.sim.scenarios import demo, free_view, sudden_motion, walk_by
from drivers.sim.scenarios.scenario import Scenario

SCENARIOS: dict[str, Scenario] = {
    "demo": demo.SCENARIO,
    "free-view": free_view.SCENARIO,
    "sudden-motion": sudden_motion.SCENARIO,
    "walk-by": walk_by.SCENARIO,
}


def scenario_named(name: str) -> Scenario:
    if name not in SCENARIOS:
        raise AttentiondError(f"unknown scenario '{name}': {suggest(name, SCENARIOS)}")
    return SCENARIOS[name]
