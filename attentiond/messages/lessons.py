"""What top-down says for the sake of learning."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, ClassVar

from attentiond.interaction.tables import Emission
from attentiond.learning.gaze_policy import GazePolicy, Picks, Plan
from attentiond.messages.memories import Referent


@dataclass(frozen=True, slots=True)
class Attempt:
    """The learned policy has answered a look away."""

    TOPIC: ClassVar[str] = "attempt"
    t: float
    id: int
    partner: int
    plan: Plan
    offers: Mapping[Plan, Referent | None]
    """What each plan would have picked, as far as the robot could tell."""

    @property
    def picks(self) -> Picks:
        return {plan: offer and (offer.id, offer.name) for plan, offer in self.offers.items()}

    def fields(self) -> dict[str, Any]:
        picked = self.offers[self.plan]
        return {
            "id": self.id,
            "partner": self.partner,
            "way": self.plan.way.value,
            "pick": self.plan.pick.value,
            "target": picked and picked.id,
            "name": picked and picked.name,
        }


@dataclass(frozen=True, slots=True)
class Lesson:
    """A reward has changed the policy."""

    TOPIC: ClassVar[str] = "lesson"
    t: float
    attempt: int
    reward: float
    policy: GazePolicy

    def fields(self) -> dict[str, Any]:
        return {"attempt": self.attempt, "reward": self.reward, "trials": self.policy.trials, "q": self.policy.table()}


@dataclass(frozen=True, slots=True)
class Emissions:
    """What the partner was seen to do, before any filter, and what the robot was doing."""

    TOPIC: ClassVar[str] = "emissions"
    t: float
    partner: int
    own: Emission
    seen: Mapping[Emission, float] | None

    def fields(self) -> dict[str, Any]:
        seen = {doing.value: round(float(chance), 3) for doing, chance in (self.seen or {}).items()}
        return {"partner": self.partner, "own": self.own.value, "seen": seen or None}
