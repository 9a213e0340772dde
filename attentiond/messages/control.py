"""What the scheduler, the bus and the live runner say."""

from dataclasses import dataclass

from attentiond.commands import Command


@dataclass(frozen=True, slots=True)
class Tick:
    """Time to decide, on what is known."""

    t: float


@dataclass(frozen=True, slots=True)
class Ended:
    """The recording, or the run, is over."""

    t: float


@dataclass(frozen=True, slots=True)
class Request:
    """A client's command. The reply carries its envelope back."""

    envelope: tuple[bytes, ...]
    command: Command


@dataclass(frozen=True, slots=True)
class Reply:
    envelope: tuple[bytes, ...]
    error: str | None = None


@dataclass(frozen=True, slots=True)
class Restarted:
    """The first thing that an actor hears when it takes the place of one that raised."""

    t: float

    @property
    def first_number(self) -> int:
        """Above every id and track given out so far, since nothing gives out a thousand a second."""
        return round(1000 * self.t) + 1000


@dataclass(frozen=True, slots=True)
class Mishap:
    """A passing fault. Any part may post one, and it shows in `health` for a while."""

    part: str
    words: str
    error: Exception | None = None
    """What was raised, for the log."""


@dataclass(frozen=True, slots=True)
class Health:
    t: float
    faults: tuple[str, ...]
    """What is wrong now, in words."""
    stopped: bool
    camera_fps: float
    frames: int
    frames_dropped: int
    sound_gaps: int
    """Breaks in the sound: those of the device, and each block that hearing had no time for."""
    overflows: int
    max_decision_gap_s: float
    deadlines_missed: int
    restarts: int = 0
    """How often an actor, a driver, a listener or a task has raised, and was set going again."""
    shed: tuple[str, ...] = ()
