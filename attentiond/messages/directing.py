"""What top-down says while it directs somebody's attention."""

from dataclasses import dataclass
from typing import Literal

Behaviour = Literal["wait_for_eye_contact", "look", "alternate", "hold"]
Progress = Literal["started", "trying", "succeeded", "timed_out", "person_left", "cancelled"]


@dataclass(frozen=True, slots=True)
class DirectingNews:
    t: float
    event: Progress
    person: int
    target: int | None
    attempts: int
    """How many turns of the head toward the target have been begun."""
    behaviour: Behaviour | None = None
    chance: float | None = None
    """While trying, that the behaviour will work. On success, that they really look there."""
