"""What the daemon asks of a device, and what it gets back. Drivers implement these protocols."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Protocol

from attentiond.arrays import Image

Clock = Callable[[], float]
"""Seconds since the start of the run."""


@dataclass(frozen=True, slots=True, eq=False)
class Frame:
    """A picture, and when it was captured."""

    t: float
    image: Image


@dataclass(frozen=True, slots=True)
class HeadPose:
    """Pan is positive to the left, tilt positive up."""

    t: float
    pan_deg: float
    tilt_deg: float


class Camera(Protocol):
    """A live source of pictures. It is open, and has shown that it works, by the time it is constructed."""

    def frames(self, clock: Clock) -> Iterator[Frame]:
        """Yield each frame as it arrives, until the source ends or is closed. Runs in a thread of its own."""

    def close(self) -> None:
        """Make `frames` end soon. Called from another thread, and never blocks for long."""


class Head(Protocol):
    """Two position servos. Only the servo loop calls these methods, 50 times a second."""

    def read(self, t: float) -> HeadPose | None:
        """Where the head is, or None if it does not say."""

    def write(self, goal: HeadPose) -> None:
        """Send the servos to a position."""
