"""Wakes one thread from another, for a fraction of what `threading.Event` costs."""

import threading


class Bell:
    """A ring that nobody waits for is kept for the next wait. Several such count as one."""

    def __init__(self) -> None:
        self._quiet = threading.Lock()
        self._quiet.acquire()

    def ring(self) -> None:
        try:  # noqa: SIM105
            self._quiet.release()
        except RuntimeError:
            pass

    def wait(self, timeout_s: float = -1) -> None:
        self._quiet.acquire(timeout=timeout_s)
