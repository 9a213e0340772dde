"""Q-learning of what to do when the partner looks away, in the two stages of the Nao report.

The first stage chooses a way to look. That is the state of the second, which chooses what to pick there.
"""

import math
from collections.abc import Hashable, Mapping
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
LUCK, NEGLIGIBLE = 0.8, 0.1
"""One plan is better than another once it leads by one lucky trial in all, and by a little more for each trial: a
boundary of the shape of Wald's sequential test. Short of that, some plan leads even if the gaze says nothing."""

Picks = Mapping[Plan, Hashable | None]
"""What each plan would have picked in one trial, or None for nothing. A plan for which that is unknown is left out."""


class Value(Table):
    q: Annotated[Number, Field(ge=0, le=1)] = 0.0
    tries: Annotated[Integer, Field(ge=0, le=10**12)] = 0
    inferred: Annotated[Integer, Field(ge=0, le=10**12)] = 0
    """The trials of other plans that showed what this one would have earned."""

    def after(self, reward: float, tried: bool) -> "Value":
        rate = max(1 / (self.tries + self.inferred + 1), MIN_LEARNING_RATE)
        q = self.q + rate * (reward - self.q)
        return Value(q=q, tries=self.tries + tried, inferred=self.inferred + (not tried))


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

    def best(self) -> list[Plan]:
        """The greedy choice: the plan of the highest value, and any that the rewards have not yet shown to be worse."""
        least = max(self.q(*plan) for plan in PLANS) - NEGLIGIBLE - LUCK / max(self.trials, 1)
        return [plan for plan in PLANS if self.q(*plan) >= least]

    def choose(self, random: Random, explore: bool) -> Plan:
        return random.choice(self._most_hopeful() if explore else self.best())

    def taught(self, plan: Plan, reward: float, picks: Picks | None = None) -> Self:
        """The plan learns from its reward, and so does each other plan whose own reward follows from it."""
        values = {way: dict(row) for way, row in self.values.items()}
        for each, earned in {**_implied(plan, reward, picks or {}), plan: reward}.items():
            values[each.way][each.pick] = values[each.way][each.pick].after(earned, tried=each == plan)
        return type(self)(values=values)

    def _most_hopeful(self) -> list[Plan]:
        """It hopes for the large reward from a plan that it never tried, and for less with each try.

        Rewards are never negative, so a greedy robot would keep to the first plan that earned the small one. What was
        only inferred takes no hope away, since a real look might have found more.
        """

        def worth(plan: Plan) -> float:
            value = self.values[plan.way][plan.pick]
            return value.q + REWARDS["large"] / math.sqrt(value.tries + 1)

        most = max(map(worth, PLANS))
        return [plan for plan in PLANS if worth(plan) == most]

    @model_validator(mode="after")
    def _complete(self) -> Self:
        for way, pick in PLANS:
            if pick not in self.values.get(way, ()):
                raise ValueError(f"it has no value for {way} and {pick}")
        return self


def _implied(plan: Plan, reward: float, picks: Picks) -> dict[Plan, float]:
    """The same thing earns the same, and no thing earns nothing. A large reward shows that the rest earn little."""
    picked, implied = picks.get(plan), {}
    for other, thing in picks.items():
        if thing is None:
            implied[other] = REWARDS["none"]
        elif thing == picked:
            implied[other] = reward
        elif picked is not None and reward == REWARDS["large"]:
            implied[other] = REWARDS["small"]
    return implied
