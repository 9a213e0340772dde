"""Who hears what. Both runners work from this one table."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from enum import Enum, auto
from typing import Protocol

from actors.hearing import Hearing
from actors.memory import Memory
from actors.motor import Motor
from actors.perception import Perception
from actors.reorienting import Reorienting
from actors.top_down import TopDown
from attentiond.base import BaseHistory
from attentiond.config import Config
from attentiond.devices import Audio, Frame
from attentiond.effort import Effort
from attentiond.messages.control import Ended, Request, Tick
from attentiond.messages.intentions import AttentionalSet, GazeBehaviour, Label, Surprise
from attentiond.messages.memories import EgocentricMap, WorkingMemory
from attentiond.messages.movements import Fixation, Gaze, HeadHistory
from attentiond.messages.percepts import Motion, Percept
from attentiond.messages.rhythms import Synchrony
from attentiond.messages.sounds import OwnVoice, Sounds, Voice

Listener = Callable[[object], None]
"""Hears every message, and must return at once."""


class Actor(Protocol):
    def step(self, message: object, now: float) -> Iterable[object]:
        """A message and the time go in, and messages come out. No clock, socket or device is touched."""


class Edge(Enum):
    """What becomes of a message that finds the one before it still waiting. No sender ever waits."""

    NEWEST = auto()
    """It replaces the older one."""
    FEEDBACK = auto()
    """It replaces the older one, and does not wake the actor: it is read just before the next one that does."""
    QUEUE = auto()
    """It waits in a bounded queue, whose overflow is a fault."""
    RING = auto()
    """It waits in a ring, which loses its oldest."""


@dataclass(frozen=True, slots=True)
class Stage:
    name: str
    actor: Callable[[Config], Actor]
    hears: Mapping[type, Edge]
    cost_s: float = 0.001
    """Offline, each message that the stage says comes this long after the one before."""
    threaded: bool = False
    """Live, it runs in a worker thread, which its sensor's thread feeds directly."""


NEWEST, FEEDBACK, QUEUE, RING = Edge.NEWEST, Edge.FEEDBACK, Edge.QUEUE, Edge.RING

WIRING = (
    Stage(
        "perception",
        Perception,
        {
            Frame: NEWEST,
            HeadHistory: FEEDBACK,
            BaseHistory: FEEDBACK,
            AttentionalSet: FEEDBACK,
            WorkingMemory: FEEDBACK,
            Fixation: FEEDBACK,
            Voice: FEEDBACK,
            Effort: FEEDBACK,
        },
        cost_s=0.005,
        threaded=True,
    ),
    Stage(
        "hearing",
        Hearing,
        {Audio: RING, HeadHistory: FEEDBACK, BaseHistory: FEEDBACK, Gaze: FEEDBACK, OwnVoice: FEEDBACK},
        threaded=True,
    ),
    Stage(
        "memory",
        Memory,
        {
            Motion: QUEUE,
            Sounds: FEEDBACK,
            Percept: QUEUE,
            Fixation: QUEUE,
            Label: QUEUE,
            Voice: QUEUE,
            OwnVoice: QUEUE,
            Ended: QUEUE,
            Tick: NEWEST,
            AttentionalSet: FEEDBACK,
        },
    ),
    Stage(
        "top-down",
        TopDown,
        {WorkingMemory: NEWEST, Surprise: QUEUE, Request: QUEUE, Tick: NEWEST, Gaze: FEEDBACK, BaseHistory: FEEDBACK},
    ),
    Stage(
        "reorienting",
        Reorienting,
        {EgocentricMap: QUEUE, Sounds: QUEUE, WorkingMemory: FEEDBACK, AttentionalSet: FEEDBACK},
    ),
    Stage(
        "motor",
        Motor,
        {
            WorkingMemory: NEWEST,
            GazeBehaviour: QUEUE,
            Surprise: QUEUE,
            Sounds: FEEDBACK,
            Synchrony: FEEDBACK,
            Tick: NEWEST,
            Gaze: FEEDBACK,
            BaseHistory: FEEDBACK,
        },
    ),
)
"""Besides these, the servo loop follows the newest Trajectory and BaseHistory, and says HeadHistory and Gaze."""
