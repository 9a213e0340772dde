"""`attentiond run`: the live daemon, on a camera or in the simulated room."""

import gc
import signal
import sys
from collections.abc import AsyncIterator
from contextlib import ExitStack, closing
from functools import partial
from pathlib import Path

import structlog
import trio

from actors.bus import Bus
from actors.live import LiveRunner
from actors.narrator import Narrator
from actors.warm_up import warm_up
from attentiond.cli.process import SIGNALS, logging_to_stdout
from attentiond.cli.room import in_room, rig_of
from attentiond.config import Config
from attentiond.devices import Camera, Head, Microphone
from attentiond.errors import AttentiondError

SWITCH_INTERVAL_S = 0.0005
"""How long a thread may keep the GIL from another. At the default 5 ms, servo ticks come late."""

log = structlog.get_logger()


def run_daemon(config: Config, duration_s: float, seed: int) -> None:
    source = config.camera.source
    if source is not None and config.head.driver == "simulated":
        raise AttentiondError("config: head.driver: a simulated head works only in the simulated room")
    with ExitStack() as stack:
        bus = stack.enter_context(Bus(config.bus))
        stack.enter_context(logging_to_stdout(config.log))
        if source is None:
            from drivers.sim.live import LiveRoom

            config = in_room(config, audible=True)
            room = stack.enter_context(closing(LiveRoom("demo", seed, rig_of(config))))
            log.info("starting the simulated room (the first start compiles, and takes longer)")
            runner = prepared(config, room.camera, room.head, room.microphone)
            room.wait_ready()
            seeing = "simulated room"
        else:
            from drivers.camera import open_camera, without_secrets
            from drivers.microphone import open_microphone
            from drivers.soundtrack import kinds_in

            camera, microphone = stack.enter_context(closing(open_camera(source, config.camera))), None
            if config.microphone.source is None and "audio" in kinds_in(Path(str(source)).expanduser()):
                config = config.hearing_from(str(source))
            if config.microphone.in_use:
                microphone = stack.enter_context(closing(open_microphone(config.microphone)))
            runner = prepared(config, camera, None, microphone)
            seeing = without_secrets(source)
        runner.listeners += [partial(bus.hear, runner.clock), Narrator().hear]
        log.info("running", camera=seeing, publish=bus.publish_address, command=bus.command_address)
        stack.callback(log.info, "stopped")
        drive(runner, bus, duration_s)


def prepared(config: Config, camera: Camera, head: Head | None, microphone: Microphone | None) -> LiveRunner:
    """A runner that has nothing left to compile or load."""
    warm_up(config)
    runner = LiveRunner(config, camera, head, microphone=microphone)
    sys.setswitchinterval(SWITCH_INTERVAL_S)
    # A full collection of the libraries' objects takes tens of milliseconds. Frozen, they are never visited.
    gc.freeze()
    return runner


def drive(runner: LiveRunner, bus: Bus | None, duration_s: float) -> None:
    """Run until the camera ends, the time is up, or a signal comes."""
    received: list[int] = []

    async def end_on_signal(signals: AsyncIterator[int], scope: trio.CancelScope) -> None:
        received.append(await anext(signals))
        scope.cancel()

    async def daemon() -> None:
        with trio.open_signal_receiver(*SIGNALS) as signals, trio.move_on_after(duration_s):
            async with trio.open_nursery() as nursery:
                nursery.start_soon(end_on_signal, signals, nursery.cancel_scope)
                if bus is not None:
                    nursery.start_soon(bus.serve, runner.post, runner.health)
                await runner.run()
                nursery.cancel_scope.cancel()

    try:
        trio.run(daemon)
    except BaseExceptionGroup as group:
        cause: BaseException = group
        while isinstance(cause, BaseExceptionGroup) and len(cause.exceptions) == 1:
            cause = cause.exceptions[0]
        raise cause from None
    if received:  # now that the loop has wound down, let the signal take its usual course
        signal.raise_signal(received[0])
