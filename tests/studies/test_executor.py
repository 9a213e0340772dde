"""The executor, on real processes and a real Dask scheduler."""

import json
import os
import shutil
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest
from distributed import Client, LocalCluster

from attentiond.cli.analyze import analyze
from attentiond.cli.executor import Crashed, Executor, usable_cores
from attentiond.cli.sim import simulate
from attentiond.config import Config
from attentiond.errors import AttentiondError

# Jobs are given as text, since workers cannot import a test module.

CRASH = "__import__('os')._exit(1)"


def test_a_job_that_kills_its_process_is_named_and_the_rest_are_done():
    outcomes = dict(Executor(jobs=2).each(eval, ["1", CRASH, "3", "4"]))
    assert isinstance(outcomes.pop(1), Crashed)
    assert outcomes == {0: 1, 2: 3, 3: 4}


def test_outcomes_keep_their_order_and_an_error_is_raised():
    assert Executor(jobs=2).map(eval, ["__import__('time').sleep(0.3)", "2", "3"]) == [None, 2, 3]
    with pytest.raises(ZeroDivisionError):
        Executor(jobs=2).map(eval, ["__import__('time').sleep(600)", "1 / 0"])


@pytest.mark.skipif(not hasattr(os, "sched_setaffinity"), reason="needs Linux")
def test_a_process_that_is_allowed_one_core_starts_no_workers():
    allowed = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {min(allowed)})
    try:
        assert usable_cores() == 1
        assert Executor().map(eval, ["__import__('os').getpid()"] * 2) == [os.getpid()] * 2
    finally:
        os.sched_setaffinity(0, allowed)


def test_workers_end_with_a_parent_that_is_killed():
    job = "print(__import__('os').getpid(), flush=True) or __import__('time').sleep(600)"
    program = f"from attentiond.cli.executor import Executor; Executor(2).map(eval, [{job!r}] * 2)"
    with subprocess.Popen([sys.executable, "-c", program], stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as parent:
        workers = [psutil.Process(int(parent.stdout.readline())) for _ in range(2)]
        parent.kill()
    deadline = time.monotonic() + 30
    while running := [one for one in workers if psutil.pid_exists(one.pid) and _runs(one)]:
        assert time.monotonic() < deadline, running
        time.sleep(0.05)


def _runs(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def test_an_address_that_is_none_gets_one_clear_error():
    with pytest.raises(AttentiondError, match="cannot reach the Dask scheduler at bogus://x"):
        Executor(scheduler="bogus://x").map(eval, ["1"])


def test_a_cluster_that_loses_a_worker_in_mid_job_gives_the_serial_results(short_clip, tmp_path):
    clips = [shutil.copy(short_clip, tmp_path / name) for name in ("a.mp4", "b.mp4", "c.mp4")]
    out = tmp_path / "cluster"
    with (
        LocalCluster(n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None) as cluster,
        Client(cluster) as client,
        ThreadPoolExecutor(1) as thread,
    ):
        for nanny in cluster.workers.values():
            nanny.auto_restart = False
        executor, victim = Executor(scheduler=cluster.scheduler_address), min(client.run(os.getpid).values())
        analysing = thread.submit(list, analyze(clips, out, Config(), executor))
        while len(list(out.glob(".analyzing-*/tmp*"))) < 2:  # until both have begun
            assert not analysing.done(), analysing.result()
            time.sleep(0.02)
        psutil.Process(victim).kill()
        folders = analysing.result()
        trials = simulate("state-machine", range(2), None, (), False, executor=executor)
    serial = list(analyze(clips, tmp_path / "serial", Config(), Executor(jobs=1)))
    assert sorted(out.iterdir()) == folders == [out / name for name in "abc"]
    for ours, theirs in zip(folders, serial, strict=True):
        assert json.loads((ours / "summary.json").read_text())["frames"] == 15
        assert {file.name: file.read_bytes() for file in ours.iterdir()} == {
            file.name: file.read_bytes() for file in theirs.iterdir()
        }
    assert trials == simulate("state-machine", range(2), None, (), False, executor=Executor(jobs=1))
