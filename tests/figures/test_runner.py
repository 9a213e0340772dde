"""The runner, on benchmarks that only note when and how they ran."""

import os

import psutil
import pytest
import trio

from benchmarks import runner, store
from benchmarks.__main__ import outdated
from benchmarks.suite import ALONE, IDLE, LIVE, SUITE, Benchmark

pytestmark = pytest.mark.skipif(
    not (store.ROOT / ".git").exists() or not hasattr(os, "SCHED_IDLE"), reason="the runner needs git and Linux"
)

TOYS = """
import os, subprocess, time

def meet(data, own, *others):
    began_s = time.time() - (data / "toys.py").stat().st_mtime
    (data / own).touch()
    while not all((data / other).exists() for other in others):
        time.sleep(0.02)
    return {"began_s": began_s, "idle": os.sched_getscheduler(0) == os.SCHED_IDLE}

def crash(data):
    os._exit(3)

def hang(data):
    child = subprocess.Popen(["sleep", "600"])
    (data / f"{child.pid}.pid").touch()
    child.wait()
"""


@pytest.fixture
def outcomes():
    return {}


@pytest.fixture
def run(tmp_path, monkeypatch, outcomes):
    (tmp_path / "toys.py").write_text(TOYS)
    monkeypatch.setenv("PYTHONPATH", str(tmp_path), prepend=os.pathsep)
    return runner.Runner(tmp_path, tmp_path, lambda benchmark, well: outcomes.update({benchmark.name: well})).run


async def test_lanes_run_side_by_side_and_a_crash_loses_only_its_own(run, outcomes, tmp_path):
    store.save(tmp_path, "crash", {"earlier": 1})
    with trio.fail_after(120):
        await run(
            [
                Benchmark("crash", IDLE, "toys:crash"),
                Benchmark("live", LIVE, "toys:meet", ("live", "idle")),
                Benchmark("idle", IDLE, "toys:meet", ("idle", "live")),
                Benchmark("alone", ALONE, "toys:meet", ("alone",)),
            ]
        )
    figures = {name: result["figures"] for name, result in store.stored(tmp_path).items()}
    assert outcomes == {"crash": False, "live": True, "idle": True, "alone": True}
    assert figures["crash"] == {"earlier": 1}
    assert store.stored(tmp_path)["crash"]["failed_at"] == store.commit()
    assert figures["idle"]["idle"]
    assert figures["alone"]["began_s"] > max(figures["live"]["began_s"], figures["idle"]["began_s"])


async def test_a_run_that_is_broken_off_leaves_no_process(run, tmp_path):
    with trio.fail_after(120):
        async with trio.open_nursery() as nursery:
            nursery.start_soon(run, [Benchmark("hang", LIVE, "toys:hang")])
            while not (noted := list(tmp_path.glob("*.pid"))):  # noqa: ASYNC110
                await trio.sleep(0.05)
            child = psutil.Process(int(noted[0].stem))
            nursery.cancel_scope.cancel()
    assert psutil.wait_procs([child], timeout=5)[0] or child.status() == psutil.STATUS_ZOMBIE


def test_a_full_run_skips_only_what_was_measured_on_the_same_source():
    results = {"cpu": {"source": "new"}, "faces": {"source": "old"}}
    assert outdated(results, "new") == [benchmark for benchmark in SUITE if benchmark.name != "cpu"]
