"""`attentiond sim`: trials of a scenario in the simulated room."""

import math
import multiprocessing
import os
import signal
from collections.abc import Callable, Sequence
from concurrent.futures import ProcessPoolExecutor
from contextlib import closing
from functools import partial
from itertools import count
from pathlib import Path
from typing import Any

from actors.offline import OfflineRunner
from actors.wiring import Listener
from attentiond.cli.experiments import EXPERIMENTS, Experiment
from attentiond.cli.room import in_room, listen_until, rig_of
from attentiond.cli.run import drive, prepared
from attentiond.config import Config, load_config
from attentiond.devices import Clock, Frame
from attentiond.errors import AttentiondError
from attentiond.topics import Fields, Topics
from drivers.sim.live import LiveRoom
from drivers.sim.scenarios import scenario_named
from drivers.sim.scenarios.scenario import Result
from drivers.sim.trial import Trial


def simulate(
    name: str, seeds: range, config_file: Path | None, settings: Sequence[str], live: bool, plot: Path | None = None
) -> dict[str, Any]:
    scenario, experiment = scenario_named(name), EXPERIMENTS.get(name, Experiment())
    if plot and not experiment.plot:
        plotted = (known for known, each in EXPERIMENTS.items() if each.plot)
        raise AttentiondError(f"{name} has no plot: these have one: {', '.join(plotted)}")
    if scenario.endless:
        raise AttentiondError(f"{name} never ends, and so has no score: watch it with 'attentiond run'")
    config = in_room(load_config(config_file, settings, scenario.settings), scenario.audible)
    if experiment.trial:
        results = _on_all_cores(partial(experiment.trial, config, seeds), seeds)
    elif live:
        results = [live_trial(name, config, seed) for seed in seeds]
    else:
        results = _on_all_cores(partial(offline_trial, name, config), seeds)
    if plot and experiment.plot:
        experiment.plot(config, results, plot)
    heading = {"scenario": name, "simulated": True, "live": live, "trials": len(seeds), "seed": seeds[0]}
    return {**heading, **scenario.summarise(results), "results": results}


def tabulate(report: dict[str, Any]) -> str:
    lines = [f"{report['scenario']}: {report['trials']} simulated trials from seed {report['seed']}"]
    for name, value in report["metrics"].items():
        interval = report["intervals"].get(name)
        within = f"  (95%: {interval[0]:.2f} to {interval[1]:.2f})" if interval else ""
        lines.append(f"  {name:<24}{'-' if value is None else format(value, '.3g')}{within}")
    return "\n".join(lines)


def offline_trial(name: str, config: Config, seed: int, listeners: Sequence[Listener] = ()) -> Result:
    rig = rig_of(config)
    trial = Trial(name, seed, rig)
    runner: OfflineRunner = OfflineRunner(
        config, trial.head, (_publisher(lambda: runner.now, trial.observe), *listeners)
    )
    for shot in count():
        t = shot / rig.fps
        if trial.microphones:
            listen_until(t, trial.microphones, runner)
        runner.run_until(t)
        if trial.finished:
            break
        runner.post(Frame(t, trial.capture(t)), t + rig.latency_s)
    return trial.result()


def live_trial(name: str, config: Config, seed: int) -> Result:
    with closing(LiveRoom(name, seed, rig_of(config))) as room:
        runner = prepared(config, room.camera, room.head, room.microphone)
        runner.listeners.append(_publisher(runner.clock, room.observe))
        room.wait_ready()
        drive(runner, None, math.inf)
        return room.result()


def _publisher(clock: Clock, observe: Callable[[float, str, Fields], None]) -> Listener:
    """Shows the scorer what a client of the bus would see, and when."""
    topics = Topics()

    def publish(message: object) -> None:
        for topic, fields in topics.of(message):
            observe(clock(), topic, fields)

    return publish


def _on_all_cores(trial: Callable[[int], Result], seeds: range) -> list[Result]:
    workers = min(os.cpu_count() or 1, len(seeds))
    if workers == 1:
        return [trial(seed) for seed in seeds]
    spawn = multiprocessing.get_context("spawn")
    with ProcessPoolExecutor(workers, spawn, signal.signal, (signal.SIGINT, signal.SIG_IGN)) as pool:
        try:
            return list(pool.map(trial, seeds))
        except BaseException:
            for worker in multiprocessing.active_children():
                worker.kill()
            raise
