"""The docs' figures are what the stored results render to, and code marks the goals that they miss."""

import json

import numpy as np
import pytest

from benchmarks import page, store
from benchmarks.page.goals import read_goals
from benchmarks.suite import SUITE

pytestmark = pytest.mark.filterwarnings("error")


def missed_and_page(**figures):
    """With every other benchmark unmeasured."""
    stamp = {
        "machine": "a board",
        "lane": "idle",
        "date": "2030-01-01",
        "commit": "abc",
        "seconds": 1,
        "cpu_seconds": 1,
    }
    results = {name: {**stamp, "figures": values} for name, values in figures.items()}
    text = page.render("figures.md.j2", results)
    return [line for line in text.partition("## Limits")[0].splitlines() if "the goal is" in line], text


def test_the_docs_show_the_stored_results():
    for path, text in page.documents(store.stored()).items():
        assert path.read_text(encoding="utf-8") == text, "run `make figures`"


def test_every_stored_result_is_of_a_benchmark():
    names = [benchmark.name for benchmark in SUITE]
    assert len(set(names)) == len(names)
    assert set(store.stored()) <= set(names)


def test_with_no_results_every_goal_has_a_row_that_says_so():
    missed, text = missed_and_page()
    assert missed == []
    for goals in read_goals(lambda expression: 0.0).values():
        for goal in goals:
            assert text.count(f"| {goal.what} | not measured | {goal.wanted} |") == 1
    assert "nan" not in text.split()


def test_a_goal_that_is_just_reached_is_not_marked():
    missed, text = missed_and_page(hearing={"core_share": 0.04})
    assert missed == []
    assert "| 4.0% | ≤ 4% |" in text


def test_a_miss_that_rounding_would_hide_is_bold_and_listed_first():
    missed, text = missed_and_page(hearing={"core_share": 0.04002})
    assert missed == ["- Hearing constant talk, live: share of a core: **4.002%**; the goal is ≤ 4%."]
    assert "| **4.002%** | ≤ 4% |" in text


def test_a_result_that_lacks_a_figure_is_named():
    with pytest.warns(UserWarning, match="hearing has no figure named core_share"):
        missed_and_page(hearing={"share": 0.1})


def test_results_are_stored_rounded_as_plain_json(tmp_path):
    figures = {"share": np.float32(1 / 3), "count": np.int64(123456), "none": np.nan, "interval": (1 / 7, 2.0)}
    store.save(tmp_path, "some", figures, seconds=3)
    assert json.loads((tmp_path / "some.json").read_text()) == {
        "format": 1,
        "seconds": 3,
        "figures": {"share": 0.33333, "count": 123456, "none": None, "interval": [0.14286, 2.0]},
    }


def test_figures_that_outlive_a_failed_run_say_so():
    results = store.stored()
    results["faults"]["failed_at"] = "abc"
    assert "- `faults` **failed** at abc." in page.render("figures.md.j2", results).partition("## Limits")[0]
