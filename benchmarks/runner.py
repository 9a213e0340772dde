"""Runs benchmarks in their lanes, each in a process of its own, so that one that fails loses no other."""

import json
import signal
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path

import psutil
import trio

from benchmarks.store import ROOT, mark_failed
from benchmarks.suite import ALONE, IDLE, LIVE, Benchmark, Lane

AT_ONCE = {ALONE: 1, LIVE: 1, IDLE: 2}
"""Most idle benchmarks spread over all cores. A second one fills the gaps of those that do not."""
HUNG_S = {ALONE: 1200.0, LIVE: 2400.0, IDLE: 7200.0}
"""About twice the longest of each lane, or more."""


@dataclass(frozen=True, slots=True)
class Runner:
    data: Path
    results: Path
    finished: Callable[[Benchmark, bool], None]
    """Is told whether it succeeded."""

    async def run(self, benchmarks: Sequence[Benchmark]) -> None:
        """Until all have finished, or Ctrl-C or SIGTERM comes."""
        with trio.open_signal_receiver(signal.SIGINT, signal.SIGTERM) as signals:
            async with trio.open_nursery() as nursery:
                nursery.start_soon(self._stages, benchmarks, nursery.cancel_scope)
                await anext(signals)
                nursery.cancel_scope.cancel()

    async def _stages(self, benchmarks: Sequence[Benchmark], whole: trio.CancelScope) -> None:
        """One that must be alone waits for all before it, and all after it wait for it."""
        for _, group in groupby(benchmarks, lambda benchmark: benchmark.lane == ALONE):
            stage = list(group)
            async with trio.open_nursery() as nursery:
                for lane in Lane:
                    queue = iter([benchmark for benchmark in stage if benchmark.lane == lane])
                    for _ in range(AT_ONCE[lane]):
                        nursery.start_soon(self._work_through, queue)
        whole.cancel()

    async def _work_through(self, queue: Iterator[Benchmark]) -> None:
        for benchmark in queue:
            command = [sys.executable, "-m", "benchmarks.worker", json.dumps(benchmark), self.data, self.results]
            succeeded = False
            with trio.move_on_after(HUNG_S[benchmark.lane]):
                ended = await trio.run_process(command, cwd=ROOT, check=False, deliver_cancel=_kill_with_children)
                succeeded = ended.returncode == 0
            if not succeeded:
                mark_failed(self.results, benchmark.name)
            self.finished(benchmark, succeeded)


async def _kill_with_children(process: trio.Process) -> None:
    """A daemon or a spinner that was left behind would spoil every later timing."""
    with suppress(psutil.NoSuchProcess):
        worker = psutil.Process(process.pid)
        for each in (worker, *worker.children(recursive=True)):
            with suppress(psutil.NoSuchProcess):
                each.kill()
