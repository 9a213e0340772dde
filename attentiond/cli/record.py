"""Joins the recorder to the live daemon. Only a run that records imports this."""

from contextlib import ExitStack, closing

import structlog

from actors.bus import Bus
from actors.live import LiveRunner
from actors.recorder import Recorder
from attentiond.config import Config
from attentiond.recordings.writer import Plan

log = structlog.get_logger()


def record(plan: Plan, config: Config, runner: LiveRunner, bus: Bus, stack: ExitStack) -> Recorder:
    """Call it last, so that a daemon which cannot start leaves no file, and replaces none."""
    if plan.sound and not config.microphone.in_use:
        log.warning("there is no microphone, and so no sound to record")
    recorder = stack.enter_context(closing(Recorder(plan, config, runner.clock)))
    bus.taps.append(recorder.publish)
    runner.listeners.append(recorder.hear)
    runner.fault_sources.append(recorder.faults)
    log.info("recording", file=str(recorder.path), pictures=plan.pictures, sound=plan.sound)
    return recorder
