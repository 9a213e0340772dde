"""How trials are summed up, over all of them and over subsets."""

import numpy as np
import pytest

from drivers.sim.intervals import median_interval, pooled_interval, wilson
from drivers.sim.scenarios.scenario import BY_DISTANCE, Breakdown, Scenario


def test_a_breakdown_gives_each_band_its_own_figure_and_an_empty_band_none():
    scenario = Scenario(None, shares=("hit",), medians=("time_s",), breakdowns=(Breakdown(("hit",), BY_DISTANCE),))
    rows = [(1.2, True, 1), (1.9, False, 5), (2.5, True, 2)]
    summary = scenario.summarise([dict(zip(("distance_m", "hit", "time_s"), row, strict=True)) for row in rows])
    assert summary["metrics"] == {
        "hit": 2 / 3,
        "time_s": 2,
        "hit_within_2m": 0.5,
        "hit_2_to_3m": 1,
        "hit_3_to_4m": None,
    }
    assert set(summary["intervals"]) == {"hit", "hit_within_2m", "hit_2_to_3m"}


def test_a_ratio_pools_the_frames_and_is_none_without_any():
    scenario = Scenario(None, ratios={"precision": ("right", "said")})
    silent = {"right": 0, "said": 0}
    results = [{"right": 9, "said": 9}, {"right": 0, "said": 1}, silent]
    assert scenario.summarise(results)["metrics"] == {"precision": 0.9}
    assert scenario.summarise([silent]) == {"metrics": {"precision": None}, "intervals": {}}


def test_the_median_of_100_lies_between_the_40th_and_the_61st_as_the_tables_say():
    assert median_interval(range(100, 0, -1)) == [40, 61]
    assert median_interval(range(1, 7)) == [1, 6]
    assert median_interval(range(5)) is None


def test_frames_that_go_wrong_together_count_as_one_and_independent_frames_as_many():
    assert pooled_interval([50] * 80 + [0] * 20, [50] * 100) == pytest.approx(wilson(80, 100), abs=0.002)
    parts = np.random.default_rng(0).binomial(50, 0.8, 100).tolist()
    assert pooled_interval(parts, [50] * 100) == pytest.approx(wilson(sum(parts), 5000), abs=0.003)
