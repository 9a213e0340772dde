"""The `attentiond` command, run as users run it."""

import subprocess
import sys

from benchmarks.daemon import ANY_PORTS

__all__ = ["ANY_PORTS", "COMMAND", "attentiond", "complaint"]

COMMAND = (sys.executable, "-m", "attentiond")


def attentiond(*arguments):
    return subprocess.run([*COMMAND, *map(str, arguments)], capture_output=True, text=True, timeout=240)


def complaint(finished):
    """The one line of a command that failed."""
    assert finished.returncode != 0
    (line,) = finished.stderr.splitlines()
    return line
