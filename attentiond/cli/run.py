"""`attentiond run`: the live daemon, on a camera or in the simulated room."""

import gc
import math
import os
import signal
import sys
from collections.abc import Awaitable, Callable
from contextlib import ExitStack, closing
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import structlog
import trio

from actors.bus import Bus
from actors.keeper import Keeper
from actors.live import LiveRunner
from actors.narrator import Narrator
from actors.warm_up import warm_up
from actors.watchdog import StopFile, Watchdog
from attentiond.cli.dashboard import serve_dashboard
from attentiond.cli.hardware import Devices
from attentiond.cli.process import SIGNALS, logging_to_stdout
from attentiond.cli.reports import take_reports
from attentiond.config import Config
from attentiond.devices import Camera, Head, Microphone

if TYPE_CHECKING:
    from attentiond.recordings.writer import Plan

SWITCH_INTERVAL_S = 0.0005
"""How long a thread may keep the GIL from another. At the default 5 ms, servo ticks come late."""

log = structlog.get_logger()


def run_daemon(config: Config, duration_s: float, seed: int, wait: bool = False, plan: "Plan | None" = None) -> None:
    with ExitStack() as stack:
        bus = stack.enter_context(Bus(config.bus, listening=False))
        stack.enter_context(logging_to_stdout(config.log))
        devices = Devices(config, stack, seed, wait)
        config = devices.config
        runner = prepared(config, devices.camera, devices.head, devices.microphone)
        runner.fault_sources += devices.fault_sources
        take_reports(bus, runner, devices.camera, devices.head)
        runner.metrics.commands = bus.outcomes

        runner.listeners.append(partial(bus.hear, runner.clock))
        runner.publish_gaze = partial(bus.publish_gaze, runner.clock)
        runner.listeners.append(Narrator().hear)
        if config.learning.take_rewards and config.learning.gaze_following:
            keeper = stack.enter_context(closing(Keeper(config.learning.gaze_following)))
            runner.listeners.append(keeper.hear)
            runner.fault_sources.append(keeper.faults)

        runner.tasks["the bus"] = partial(bus.serve, runner.post, runner.health)

        serve_manager(runner, stack)
        devices.wait_ready()
        page = serve_dashboard(devices, runner, bus, stack)
        bus.listen()
        last_steps = []
        if plan:
            from attentiond.cli.record import record

            last_steps.append(record(plan, config, runner, bus, stack).close)
        log.info("running", camera=devices.seeing, publish=bus.publish_address, command=bus.command_address, **page)
        stack.callback(log.info, "stopped")
        drive(runner, duration_s, *last_steps)


def serve_manager(runner: LiveRunner, stack: ExitStack) -> None:
    """What systemd or a container has asked for in the environment."""
    if address := os.environ.get("NOTIFY_SOCKET"):
        runner.listeners.append(stack.enter_context(closing(Watchdog(address, runner.longest_step_s))).hear)
    if path := os.environ.get("ATTENTIOND_STOP_FILE"):
        stop_file = StopFile(Path(path))
        runner.listeners.append(stop_file.hear)
        runner.tasks["the stop file"] = partial(stop_file.restore, runner.post)


def prepared(config: Config, camera: Camera, head: Head | None, microphone: Microphone | None) -> LiveRunner:
    """A runner that has nothing left to compile or load."""
    warm_up(config)
    runner = LiveRunner(config, camera, head, microphone=microphone)
    sys.setswitchinterval(SWITCH_INTERVAL_S)
    # A full collection of the libraries' objects takes tens of milliseconds. Frozen, they are never visited.
    gc.freeze()
    gc.enable()
    return runner


def drive(runner: LiveRunner, duration_s: float, *last_steps: Callable[[], None]) -> None:
    """Run until the camera ends, the time is up, or a signal comes."""
    until_signal(runner.run, duration_s, *last_steps, wind_down=runner.wind_down)


def until_signal(
    work: Callable[[], Awaitable[None]],
    duration_s: float = math.inf,
    *last_steps: Callable[[], None],
    wind_down: Callable[[], Awaitable[None]] = trio.lowlevel.checkpoint,
) -> None:
    """`work` goes on during `wind_down`, which another signal cuts short."""
    received: list[int] = []

    async def end_after(step: Callable[[], Awaitable[None]], scope: trio.CancelScope) -> None:
        await step()
        scope.cancel()

    async def daemon() -> None:
        with trio.open_signal_receiver(*SIGNALS) as signals:
            async with trio.open_nursery() as nursery:
                nursery.start_soon(end_after, work, nursery.cancel_scope)
                with trio.move_on_after(duration_s):
                    received.append(await anext(signals))
                nursery.start_soon(end_after, wind_down, nursery.cancel_scope)
                received.append(await anext(signals))
                nursery.cancel_scope.cancel()

    try:
        trio.run(daemon)
    except BaseExceptionGroup as group:
        cause: BaseException = group
        while isinstance(cause, BaseExceptionGroup) and len(cause.exceptions) == 1:
            cause = cause.exceptions[0]
        raise cause from None
    finally:
        for step in last_steps:  # before the signal's deadline starts, so that only a second signal cuts them short
            step()
    if received:  # now that the loop has wound down, let the signal take its usual course
        signal.raise_signal(received[0])
