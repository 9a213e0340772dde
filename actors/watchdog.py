"""What a service manager needs: systemd's notifications, and a `stop` that outlives the process."""

import os
import socket
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from actors.wiring import Listener
from attentiond.commands import Stop
from attentiond.messages.control import Health, Request
from attentiond.messages.movements import Fixation

HUNG_S = 5.0
"""A step of vision, hearing or the servo loop that has lasted this long will not end."""
FEEDS = 4
"""In each of the watchdog's periods."""


class Watchdog:
    """Speaks sd_notify(3). Only a decision feeds it, which takes the scheduler, the trio thread and the motor actor.

    A device that is absent does not starve it, since no restart would bring the device back.
    """

    def __init__(self, address: str, longest_step_s: Callable[[], float]) -> None:
        self._address = "\0" + address[1:] if address.startswith("@") else address
        self._socket = socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM)
        self._socket.setblocking(False)
        self._longest_step_s = longest_step_s
        self._every_s = int(os.environ.get("WATCHDOG_USEC") or 4e6) / 1e6 / FEEDS
        self._due_t, self._ready, self._status = 0.0, False, ""

    def hear(self, message: object) -> None:
        match message:
            case Fixation(t=t) if t >= self._due_t and self._longest_step_s() < HUNG_S:
                if self._notify("WATCHDOG=1" if self._ready else "READY=1"):
                    self._due_t, self._ready = t + self._every_s, True
            case Health(faults=faults, stopped=stopped):
                status = " ".join("; ".join(("stopped",) * stopped + faults).split()) or "healthy"
                if status != self._status and self._notify(f"STATUS={status}"):
                    self._status = status

    def close(self) -> None:
        self._notify("STOPPING=1")
        self._socket.close()

    def _notify(self, line: str) -> bool:
        """A manager that is busy or gone must not hold up the loop."""
        with suppress(OSError):
            return bool(self._socket.sendto(line.encode(errors="replace"), self._address))
        return False


class StopFile:
    """Is there while the robot is stopped, so that a daemon which is restarted does not set the head moving."""

    def __init__(self, path: Path) -> None:
        self._path, self._there = path, path.exists()
        self._restored = False

    async def restore(self, post: Listener) -> None:
        if self._there:
            post(Request((), Stop()))
        self._restored = True

    def hear(self, message: object) -> None:
        match message:
            case Request(command=Stop()) if not self._there:
                self._path.touch()
                self._there = True
            case Health(stopped=False) if self._there and self._restored:
                self._path.unlink(missing_ok=True)
                self._there = False
