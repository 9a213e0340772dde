"""The `attentiond` command, run as users run it."""

import subprocess
import sys

COMMAND = (sys.executable, "-m", "attentiond")
ANY_PORTS = ("--set", "bus.publish=tcp://127.0.0.1:*", "--set", "bus.command=tcp://127.0.0.1:*")


def attentiond(*arguments):
    return subprocess.run([*COMMAND, *map(str, arguments)], capture_output=True, text=True, timeout=240)


def complaint(finished):
    """The one line of a command that failed."""
    assert finished.returncode != 0
    (line,) = finished.stderr.splitlines()
    return line
