"""The 500 ms deadline over ten live minutes, as an outside client sees it, in calm and in trouble."""

import subprocess
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

import psutil

from benchmarks.daemon import Daemon

PHASE_S = 150.0
PHASES = {"calm": (False, False), "busy": (True, False), "stalled": (False, True), "busy_and_stalled": (True, True)}
SPINNERS_PER_CORE = 2


@contextmanager
def busy_cores() -> Iterator[None]:
    spin = [sys.executable, "-c", "while True: pass"]
    spinners = [subprocess.Popen(spin) for _ in range(SPINNERS_PER_CORE * psutil.cpu_count())]
    try:
        yield
    finally:
        for spinner in spinners:
            spinner.kill()
            spinner.wait()


def measure(data: Path) -> dict[str, float]:
    """The longest wait between two `fixation` messages in each phase. Stopping the room's process stalls the camera."""
    figures = {}
    with Daemon() as daemon:
        (room,) = daemon.process.children()
        decisions = daemon.messages("fixation")
        last_unix, _ = next(decisions)
        for phase, (busy, stalled) in PHASES.items():
            with ExitStack() as trouble:
                if busy:
                    trouble.enter_context(busy_cores())
                if stalled:
                    room.suspend()
                    trouble.callback(room.resume)
                end_unix, worst_s = last_unix + PHASE_S, 0.0
                while last_unix < end_unix:
                    unix, _ = next(decisions)
                    worst_s, last_unix = max(worst_s, unix - last_unix), unix
            figures[f"max_gap_ms_{phase}"] = 1000 * worst_s
        figures["resident_mb"] = daemon.process.memory_info().rss / 1e6
    return figures
