"""An observer has no partner and no deadline, so everybody's face and body get what a robot gives its partner."""

import math
from collections.abc import Collection, Sequence

from attentiond.arrays import Array
from attentiond.faces.track import Track
from attentiond.faces.tracker import FORGET_S, LATENESS, PARTNER_HZ, FaceTracker, Shot, TrackedFace
from attentiond.models import ModelStore
from attentiond.seeing.body_plan import BodyPlan
from attentiond.view import View

PROFILE_DEG = 82.0
"""People who face each other are in profile. The near eye alone then says much more than the head does."""


class EvenFaceTracker(FaceTracker):
    def __init__(self, models: ModelStore) -> None:
        super().__init__(models)
        self._reader.eyes_up_to_deg = PROFILE_DEG

    def _affords(self, ms: float) -> bool:
        return True

    def _due(self, frame: Shot, motion: Array, partner: int | None, lips: Collection[int]) -> list[Track]:
        return [track for track in self._expected if frame.t + frame.next_s - track.tried_t > LATENESS / PARTNER_HZ]


class EvenBodyPlan(BodyPlan):
    """One body a frame, in turns."""

    def __init__(self) -> None:
        super().__init__()
        self._plans: dict[int, tuple[BodyPlan, float]] = {}
        """By track: its own plan, and when it was last read."""

    def choose(
        self, t: float, view: View, faces: Sequence[TrackedFace], moving: Array | None, partner: int | None
    ) -> int | None:
        self._plans = {track: plan for track, plan in self._plans.items() if t - plan[1] < FORGET_S}
        for tracked in faces:
            self._plans.setdefault(tracked.track, (BodyPlan(), -math.inf))
        for tracked in sorted(faces, key=lambda tracked: self._plans[tracked.track][1]):
            plan, _ = self._plans[tracked.track]
            if plan.choose(t, view, [tracked], moving, partner=tracked.track):
                self._plans[tracked.track] = plan, t
                return tracked.track
        return None
