"""`attentiond sim`: trials of a scenario in the simulated room."""

import math
from collections.abc import Callable, Sequence
from contextlib import closing
from functools import partial
from itertools import count
from pathlib import Path
from typing import Any

import msgpack

from actors.offline import OfflineRunner
from actors.wiring import Listener
from attentiond.cli.executor import ALL_CORES, Executor
from attentiond.cli.experiments import EXPERIMENTS, Experiment
from attentiond.cli.room import in_room, listen_until, rig_of
from attentiond.cli.run import drive, prepared
from attentiond.commands import parse_command
from attentiond.config import Config, load_config
from attentiond.devices import Clock, Frame
from attentiond.errors import AttentiondError
from attentiond.messages.control import Request
from attentiond.topics import Fields, Topics
from drivers.sim.live import LiveRoom
from drivers.sim.scenarios import scenario_named
from drivers.sim.scenarios.scenario import Result
from drivers.sim.scorer import Order
from drivers.sim.trial import Trial


def simulate(
    name: str,
    seeds: range,
    config_file: Path | None,
    settings: Sequence[str],
    live: bool,
    plot: Path | None = None,
    executor: Executor = ALL_CORES,
) -> dict[str, Any]:
    scenario, experiment = scenario_named(name), EXPERIMENTS.get(name, Experiment())
    if plot and not experiment.plot:
        plotted = (known for known, each in EXPERIMENTS.items() if each.plot)
        raise AttentiondError(f"{name} has no plot: these have one: {', '.join(plotted)}")
    if scenario.endless:
        raise AttentiondError(f"{name} never ends, and so has no score: watch it with 'attentiond run'")
    if live and (experiment.trial or experiment.trials):
        raise AttentiondError(f"{name} runs its own trials, and not in real time: leave out --live")
    if live and (executor.scheduler or (executor.jobs or 1) > 1):
        raise AttentiondError("--live runs one trial at a time, on this machine: leave out --jobs and --scheduler")
    config = in_room(load_config(config_file, settings, scenario.settings), scenario.audible)
    if experiment.trials:
        results = experiment.trials(config, seeds, executor)
    elif experiment.trial:
        results = executor.map(partial(experiment.trial, config, seeds), seeds)
    elif live:
        results = [live_trial(name, config, seed) for seed in seeds]
    else:
        results = executor.map(partial(offline_trial, name, config), seeds)
    results = [{**result, "seed": seed} for seed, result in zip(seeds, results, strict=True)]
    if plot and experiment.plot:
        experiment.plot(config, results, plot)
    heading = {"scenario": name, "simulated": True, "live": live, "trials": len(seeds), "seed": seeds[0]}
    return {**heading, **scenario.summarise(results), "results": results}


def tabulate(report: dict[str, Any]) -> str:
    lines = [f"{report['scenario']}: {report['trials']} simulated trials from seed {report['seed']}"]
    for name, value in report["metrics"].items():
        interval = report["intervals"].get(name)
        within = f"  (95%: {interval[0]:.2f} to {interval[1]:.2f})" if interval else ""
        lines.append(f"  {name:<27} {'-' if value is None else format(value, '.3g')}{within}")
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
        for order in trial.orders():
            runner.post(_request(order), t)
    return trial.result()


def live_trial(name: str, config: Config, seed: int) -> Result:
    with closing(LiveRoom(name, seed, rig_of(config))) as room:
        runner = prepared(config, room.camera, room.head, room.microphone)
        runner.listeners.append(_publisher(runner.clock, room.observe))
        runner.strict = True
        runner.listeners.append(lambda _: runner.post(_request(room.orders.popleft())) if room.orders else None)
        room.wait_ready()
        drive(runner, math.inf)
        return room.result()


def _request(order: Order) -> Request:
    return Request((), parse_command(msgpack.packb(order.fields)))


def _publisher(clock: Clock, observe: Callable[[float, str, Fields], None]) -> Listener:
    """Shows the scorer what a client of the bus would see, and when."""
    topics = Topics()

    def publish(message: object) -> None:
        for topic, fields in topics.of(message):
            observe(clock(), topic, fields)

    return publish
