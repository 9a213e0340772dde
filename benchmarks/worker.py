"""The process in which one benchmark is measured and stored. The runner starts it."""

import json
import os
import sys
import time
from datetime import UTC, datetime
from pathlib import Path
from pkgutil import resolve_name

from attentiond.cli.process import prepare_process
from benchmarks import store
from benchmarks.suite import IDLE, Benchmark


def measure(benchmark: Benchmark, data: Path, results: Path) -> None:
    if benchmark.lane == IDLE:
        os.sched_setscheduler(0, os.SCHED_IDLE, os.sched_param(0))
    stamp = {"commit": store.commit(), "source": store.source_digest(), "machine": store.machine()}
    started = time.monotonic()
    figures = resolve_name(benchmark.function)(data, *benchmark.arguments)
    took = {"seconds": round(time.monotonic() - started), "cpu_seconds": round(sum(os.times()[:4]))}
    store.save(results, benchmark.name, figures, date=f"{datetime.now(UTC):%F}", **stamp, lane=benchmark.lane, **took)


if __name__ == "__main__":
    prepare_process()
    measure(Benchmark(*json.loads(sys.argv[1])), *map(Path, sys.argv[2:]))
