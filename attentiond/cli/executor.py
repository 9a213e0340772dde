"""Runs many independent jobs: in this process, on the local cores, or on a Dask cluster."""

import concurrent.futures as futures
import logging
import multiprocessing
import os
import signal
import sys
import threading
from collections import deque
from collections.abc import Callable, Generator, Iterator, Sequence
from concurrent.futures.process import BrokenProcessPool
from contextlib import closing, contextmanager
from dataclasses import dataclass
from functools import partial
from importlib.metadata import version
from typing import TypeVar

from attentiond.errors import AttentiondError

Item = TypeVar("Item")
Outcome = TypeVar("Outcome")

CONNECT_S = 10.0


class Crashed(AttentiondError):
    """The job took down every process that it was tried in."""

    def __init__(self, why: str = "its process crashed, or was killed for want of memory") -> None:
        super().__init__(why)


def usable_cores() -> int:
    """A container or a batch system may allow this process fewer cores than the machine has."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@dataclass(frozen=True, slots=True)
class Executor:
    """A job whose worker dies is run again, so it must be safe to repeat. Jobs and outcomes must pickle."""

    jobs: int | None = None
    """How many run at once. With None, as many as there is room for."""
    scheduler: str | None = None

    def map(self, work: Callable[[Item], Outcome], items: Sequence[Item]) -> list[Outcome]:
        """The outcomes, in the order of the items. The first failure stops everything."""
        outcomes = {}
        with closing(self.each(work, items)) as finished:
            for index, outcome in finished:
                if isinstance(outcome, Crashed):
                    raise AttentiondError(f"job {index + 1} of {len(items)} failed: {outcome}")
                outcomes[index] = outcome
        return [outcomes[index] for index in range(len(items))]

    def each(
        self, work: Callable[[Item], Outcome], items: Sequence[Item]
    ) -> Generator[tuple[int, Outcome | Crashed], None, None]:
        """Each item's index and outcome, as it finishes. An exception, or closing this, stops the other jobs."""
        waiting, workers = deque(enumerate(items)), min(self.jobs or usable_cores(), len(items))
        if self.scheduler and items:
            with _cluster(self.scheduler) as (cluster, death):
                while waiting:
                    same_work = partial(_in_version, version("attentiond"), work)
                    died = yield from _feed(cluster, same_work, waiting, self.jobs or len(items), death)
                    yield from ((index, Crashed()) for index, _ in died)
        elif workers <= 1:
            yield from ((index, work(item)) for index, item in waiting)
        else:
            yield from _on_cores(work, waiting, workers)


ALL_CORES = Executor()


def _on_cores(
    work: Callable[[Item], Outcome], waiting: deque[tuple[int, Item]], workers: int
) -> Iterator[tuple[int, Outcome | Crashed]]:
    """One death breaks a whole pool, so each job that was running gets another try alone."""
    while waiting:
        with _pool(workers) as pool:
            suspects = yield from _feed(pool, work, waiting, workers, BrokenProcessPool)
        for suspect in suspects:
            with _pool(1) as pool:
                if (yield from _feed(pool, work, deque([suspect]), 1, BrokenProcessPool)):
                    yield suspect[0], Crashed()


def _feed(
    pool: futures.Executor,
    work: Callable[[Item], Outcome],
    waiting: deque[tuple[int, Item]],
    at_once: int,
    death: type[Exception],
) -> Generator[tuple[int, Outcome], None, list[tuple[int, Item]]]:
    """Hands out jobs until none is left or a worker dies. Returns those that died."""
    running: dict[futures.Future[Outcome], tuple[int, Item]] = {}
    died: list[tuple[int, Item]] = []
    while running or (waiting and not died):
        while waiting and len(running) < at_once and not died:
            job = waiting.popleft()
            try:
                running[pool.submit(work, job[1])] = job
            except death:
                died.append(job)
        for future in futures.wait(running, return_when=futures.FIRST_COMPLETED).done:
            job = running.pop(future)
            if isinstance(future.exception(), death):
                died.append(job)
            else:
                yield job[0], future.result()
    return died


@contextmanager
def _pool(workers: int) -> Iterator[futures.Executor]:
    others = set(multiprocessing.active_children())
    with futures.ProcessPoolExecutor(workers, multiprocessing.get_context("spawn"), _serve_parent) as pool:
        try:
            yield pool
        except BaseException:
            for worker in set(multiprocessing.active_children()) - others:
                worker.kill()
            raise


def _serve_parent() -> None:
    """Ctrl-C is the parent's to deal with, and a worker must not outlive a parent that is killed."""

    def follow() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=follow, daemon=True).start()


@contextmanager
def _cluster(address: str) -> Iterator[tuple[futures.Executor, type[Exception]]]:
    """The cluster, and the error of a job that has killed several of its workers."""
    try:
        from distributed import Client, KilledWorker
    except ImportError as error:
        raise AttentiondError("--scheduler needs Dask: install attentiond with its extra, [cluster]") from error
    logging.getLogger("distributed").setLevel(logging.CRITICAL)
    try:
        client = Client(address, timeout=CONNECT_S, set_as_default=False)
    except (OSError, ValueError, TypeError) as error:
        raise AttentiondError(f"cannot reach the Dask scheduler at {address}: {error}") from error
    with client:
        if not client.nthreads():  # an adaptive cluster starts its workers only once there is work
            print(f"attentiond: waiting for a worker to join {address}", file=sys.stderr)
        try:
            yield client.get_executor(pure=False), KilledWorker
        except futures.CancelledError as error:
            raise AttentiondError(f"lost the Dask scheduler at {address}") from error


def _in_version(wanted: str, work: Callable[[Item], Outcome], item: Item) -> Outcome:
    if (found := version("attentiond")) != wanted:
        raise AttentiondError(f"a Dask worker has attentiond {found}, and this is {wanted}")
    return work(item)
