"""docs/papers.md names only what exists."""

import re
from collections import defaultdict
from pathlib import Path

from attentiond.cli.experiments import EXPERIMENTS
from drivers.sim.scenarios import SCENARIOS

ROOT = Path(__file__).parents[2]
PAGE = (ROOT / "docs" / "papers.md").read_text(encoding="utf-8")
OUTSIDE_THE_PACKAGE = ("actors/", "drivers/", "benchmarks/", "attentiond/")


def test_every_file_exists():
    paths = re.findall(r"`([\w/]+(?:/|\.py|\.json))`", PAGE)
    assert len(paths) > 50
    missing = [
        path
        for path in paths
        if not (ROOT / ("" if path.startswith(OUTSIDE_THE_PACKAGE) else "attentiond") / path).exists()
    ]
    assert not missing


def test_every_result_is_measured_by_a_benchmark_or_by_a_scenario_with_those_metrics_and_that_plot():
    rows = [row.split(" | ") for row in PAGE.splitlines() if row.startswith("| ")]
    cells = [row[-1] for row in rows if len(row) == 5 and row[-1] != "Measured by |"]
    assert len(cells) > 15
    for measure in (part for cell in cells if not cell.startswith("`benchmarks/") for part in cell.split(";")):
        command, *metrics = re.findall(r"`(.+?)`", measure)
        name, *plots = command.split()
        assert metrics
        assert set(metrics) <= set(SCENARIOS[name].summarise([defaultdict(float)])["metrics"]), name
        assert not plots or EXPERIMENTS[name].plot


def test_every_link_to_the_figures_has_its_heading():
    headings = re.findall(r"^#+ (.+)", (ROOT / "docs" / "figures.md").read_text(encoding="utf-8"), re.MULTILINE)
    anchors = {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}
    linked = set(re.findall(r"\(figures\.md#(.+?)\)", PAGE))
    assert linked
    assert linked <= anchors
