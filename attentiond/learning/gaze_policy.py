"""Q-learning of what to do when the partner looks away, in the two stages of the Nao report.

The first stage chooses a way to look. That is the state of the second, which chooses what to pick there.
"""

import math
from enum import StrEnum
from itertools import product
from random import Random
from typing import Annotated, ClassVar, NamedTuple, Self

from pydantic import Field, model_validator

from attentiond.learning.files import Learned
from attentiond.validation import Integer, Number, Table


class Way(StrEnum):
    LEFT = "look_left"
    RIGHT = "look_right"
    FOLLOW = "follow_gaze"


class Pick(StrEnum):
    CLOSE = "pick_close"
    """The thing that best fits the line of the look."""
    FAR = "pick_far"
    """The most conspicuous other thing on that side."""
    IGNORE = "ignore"


class Plan(NamedTuple):
    way: Way
    pick: Pick


PLANS = tuple(Plan(*pair) for pair in product(Way, Pick))
REWARDS = {"large": 1.0, "small": 0.2, "none": 0.0}
"""For the thing that the partner meant, for any other, and for coming back with nothing."""
MIN_LEARNING_RATE = 0.05
"""The rate starts at 1 and falls as 1/n, but no lower, so that a robot can still change its ways."""


class Value(Table):
    q: Annotated[Number, Field(ge=0, le=1)] = 0.0
    tries: Annotated[Integer, Field(ge=0, le=10**12)] = 0


class GazePolicy(Learned):
    KIND: ClassVar[str] = "gaze-following"

    values: dict[Way, dict[Pick, Value]]

    @classmethod
    def untrained(cls) -> Self:
        return cls(values={way: {pick: Value() for pick in Pick} for way in Way})

    @property
    def trials(self) -> int:
        return sum(self.values[way][pick].tries for way, pick in PLANS)

    def q(self, way: Way, pick: Pick | None = None) -> float:
        """A way earns nothing by itself and leads to one state, so its value is that of the best pick there."""
        return max(self.values[way][each].q for each in ([pick] if pick else Pick))

    def table(self) -> dict[str, dict[str, float]]:
        return {way.value: {pick.value: round(self.q(way, pick), 4) for pick in Pick} for way in Way}

    def best(self, explore: bool = False) -> list[Plan]:
        """To explore, it hopes: for the large reward from a plan that it never tried, and for less with each try.

        Rewards are never negative, so a greedy robot would keep to the first plan that earned the small one.
        """

        def worth(plan: Plan) -> float:
            value = self.values[plan.way][plan.pick]
            return value.q + explore * REWARDS["large"] / math.sqrt(value.tries + 1)

        most = max(map(worth, PLANS))
        return [plan for plan in PLANS if worth(plan) == most]

    def choose(self, random: Random, explore: bool) -> Plan:
        return random.choice(self.best(explore))

    def taught(self, plan: Plan, reward: float) -> Self:
        old = self.values[plan.way][plan.pick]
        rate = max(1 / (old.tries + 1), MIN_LEARNING_RATE)
        new = Value(q=old.q + rate * (reward - old.q), tries=old.tries + 1)
        return type(self)(values={**self.values, plan.way: {**self.values[plan.way], plan.pick: new}})

    @model_validator(mode="after")
    def _complete(self) -> Self:
        for way, pick in PLANS:
            if pick not in self.values.get(way, ()):
                raise ValueError(f"it has no value for {way} and {pick}")
        return self
