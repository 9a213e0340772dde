"""Reads one person as an observer does."""

from dataclasses import replace

from attentiond.geometry import Direction
from attentiond.memory.deixis import Candidates
from attentiond.memory.reading import Reader
from attentiond.messages.memories import Attention, Person, Referent, WorkingMemory
from attentiond.messages.percepts import PersonSighting
from attentiond.observing.targets import Targets
from attentiond.observing.unseen_eyes import UnseenEyes

CAMERA = Referent("place", None, "camera", Direction(-180.0, 0.0), 0.0)
"""It has no direction from itself, so it is given the one that no picture shows."""
SURELY_A_THING = 0.8
"""A look toward the camera is for it, unless a thing lies this plainly in the way."""
STALE_S = 0.3
"""A face that has been lost for longer may have turned anywhere."""


class ObservedReader(Reader):
    def __init__(self, targets: Targets) -> None:
        super().__init__()
        self._targets, self._eyes = targets, UnseenEyes()
        self._read_t = 0.0

    def update(
        self, memory: WorkingMemory, person: Person, sighting: PersonSighting | None, candidates: Candidates
    ) -> Attention:
        t = memory.t
        sighting = sighting and replace(sighting, face=self._eyes.filled_in(t, sighting.face))
        attention = super().update(memory, person, sighting, candidates)
        if sighting is None:
            if t - self._read_t > STALE_S:
                self.attention = Attention(attention.engagement, attention.level)
            return self.attention
        dt, self._read_t = min(t - self._read_t, STALE_S), t
        looking_at, pointing_at = (
            self._targets.follow(ray, person.id, candidates, dt) if ray else None
            for ray in (attention.gaze, attention.pointing)
        )
        if looking_at and attention.eye_contact and looking_at.confidence < SURELY_A_THING:
            looking_at = CAMERA._replace(confidence=1 - looking_at.confidence)
        elif attention.eye_contact:
            attention = replace(attention, eye_contact=False)
        self.attention = replace(attention, looking_at=looking_at, pointing_at=pointing_at)
        return self.attention
