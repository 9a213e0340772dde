"""What the daemon asks of a device, and what it gets back. Drivers implement these protocols."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Protocol

from attentiond.arrays import Array, Image

Clock = Callable[[], float]
"""Seconds since the start of the run."""

AUDIO_RATE_HZ = 16_000
"""Drivers resample to this, which is what the speech network takes."""
AUDIO_BLOCK = 512
AUDIO_BLOCK_S = AUDIO_BLOCK / AUDIO_RATE_HZ


@dataclass(frozen=True, slots=True, eq=False)
class Frame:
    """A picture, and when it was captured."""

    t: float
    image: Image


@dataclass(frozen=True, slots=True, eq=False)
class Audio:
    """About `AUDIO_BLOCK` samples, and when the first was captured."""

    t: float
    samples: Array
    """One microphone a row, float32, on a full scale of 1."""
    serial: int
    """Counts the blocks. A skipped number marks a gap, wherever the sound was lost."""

    @property
    def end_t(self) -> float:
        return self.t + int(self.samples.shape[1]) / AUDIO_RATE_HZ


@dataclass(frozen=True, slots=True)
class HeadPose:
    """Pan is positive to the left, tilt positive up."""

    t: float
    pan_deg: float
    tilt_deg: float

    @property
    def angles_deg(self) -> tuple[float, float]:
        return self.pan_deg, self.tilt_deg


class Camera(Protocol):
    """A live source of pictures. It is open, and has shown that it works, by the time it is constructed."""

    def frames(self, clock: Clock) -> Iterator[Frame]:
        """Yield each frame as it arrives, until the source ends or is closed. Runs in a thread of its own."""

    def close(self) -> None:
        """Make `frames` end soon. Called from another thread, and never blocks for long."""


class Microphone(Protocol):
    """A live source of sound. It is open, and its channels are checked, by the time it is constructed."""

    def blocks(self, clock: Clock) -> Iterator[Audio]:
        """Yield each block as it arrives, until the source ends or is closed. Runs in a thread of its own."""

    def close(self) -> None:
        """Make `blocks` end soon. Called from another thread, and never blocks for long."""


class Head(Protocol):
    """One or two position servos. Only the servo loop reads and writes, 50 times a second, and neither waits long.

    A driver that subclasses this has no faults and nothing to close, unless it says otherwise.
    """

    def read(self, t: float) -> HeadPose | None:
        """Where the head is, or None if it does not say."""

    def write(self, goal: HeadPose) -> HeadPose | None:
        """Send the servos to a position. A driver that may hold an axis back returns what it really sent."""

    def faults(self) -> tuple[str, ...]:
        """What is wrong with the head now, in words. Any thread may ask."""
        return ()

    def close(self) -> None:
        """Leave the head safe, and let go of the device. Called once the servo loop has been told to end."""
        return
