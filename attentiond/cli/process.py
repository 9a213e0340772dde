"""How the command behaves as a process: its threads, its signals and its log."""

from __future__ import annotations

import atexit
import gc
import os
import queue
import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from attentiond.config import LogConfig

SIGNALS = (signal.SIGINT, signal.SIGTERM)
EXIT_WITHIN_S = 0.7
LOG_BACKLOG = 1000
FLUSH_S = 0.1

ENVIRONMENT = {
    # On small pictures, thread pools cost more processor time than they save.
    "OMP_NUM_THREADS": "1",
    "OPENBLAS_NUM_THREADS": "1",
    "OPENCV_FOR_THREADS_NUM": "1",
    # A webcam that has stalled is given up after this many seconds, and not ten.
    "OPENCV_VIDEOIO_V4L_SELECT_TIMEOUT": "2",
    # These libraries' own messages would bury the one line that names the cause, and show cameras' passwords.
    "OPENCV_LOG_LEVEL": "SILENT",
    "OPENCV_FFMPEG_LOGLEVEL": "-8",
}


def prepare_process() -> None:
    """Call before numpy or OpenCV is imported, which is when they read these."""
    for name, value in ENVIRONMENT.items():
        os.environ.setdefault(name, value)


@contextmanager
def loading() -> Iterator[None]:
    """The libraries leave no garbage, and searching their objects for some is a sixth of a command's start."""
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()


def exit_on_signals(success: bool) -> None:
    """Unwind on Ctrl-C or SIGTERM. Being stopped is how an endless command succeeds, and how any other fails."""

    def leave(number: int, frame: object) -> None:
        status = 0 if success else 128 + number
        # The compiler and the camera libraries can swallow an exception, or sit in a call for seconds.
        last_resort = threading.Timer(EXIT_WITHIN_S, os._exit, [status])
        last_resort.daemon = True
        last_resort.start()
        sys.unraisablehook = lambda swallowed: None
        for again in SIGNALS:
            signal.signal(again, signal.SIG_IGN)
        sys.exit(status)

    for number in SIGNALS:
        signal.signal(number, leave)


@contextmanager
def sparing_stranded_threads() -> Iterator[None]:
    """A thread that comes back from a stalled device's library while Python is being torn down aborts the process.

    So if any thread is left, the process ends once the exit handlers have run, before the tearing down.
    """
    statuses: list[int] = []

    @atexit.register  # the first, and so the last to run
    def end() -> None:
        if statuses and threading.active_count() > 1:
            for stream in (sys.stdout, sys.stderr):
                with suppress(OSError, ValueError):
                    stream.flush()
            os._exit(statuses[0])

    try:
        yield
    except SystemExit as ending:
        statuses.append(int(ending.code or 0))
        raise


class _Outlet:
    """Takes structlog's lines, and writes them from a thread: a pipe that nobody reads must not stall the loop."""

    def __init__(self) -> None:
        self._lines: queue.Queue[str | None] = queue.Queue(LOG_BACKLOG)
        self._writer = threading.Thread(target=self._write, name="log", daemon=True)
        self._writer.start()

    def info(self, line: str | None) -> None:
        with suppress(queue.Full):
            self._lines.put_nowait(line)

    warning = info

    def close(self) -> None:
        self.info(None)
        self._writer.join(FLUSH_S)

    def _write(self) -> None:
        with suppress(OSError):
            for line in iter(self._lines.get, None):
                os.write(1, f"{line}\n".encode(errors="backslashreplace"))


@contextmanager
def logging_to_stdout(config: LogConfig) -> Iterator[None]:
    import structlog

    outlet = _Outlet()
    text = structlog.dev.ConsoleRenderer(colors=os.isatty(1), sort_keys=False, pad_event_to=52)
    structlog.configure(
        processors=[
            structlog.processors.add_log_level,
            text if config.format == "text" else structlog.processors.JSONRenderer(),
        ],
        wrapper_class=structlog.make_filtering_bound_logger(config.level),
        logger_factory=lambda *names: outlet,
    )
    try:
        yield
    finally:
        outlet.close()
