"""The topics that the robot learns from, and that tell what it has learned."""

from attentiond.interaction.tables import Emission
from attentiond.learning.gaze_policy import Pick, Way
from attentiond.schemas.shapes import Message


class Emissions(Message):
    """Ten times a second, while there is a partner in the mode `glance_and_return`. See [learning](learning.md)."""

    partner: int
    """A person's id."""
    own: Emission
    """What the robot does with its gaze."""
    seen: dict[Emission, float] | None
    """From each of the partner's emissions to its chance, before any filter."""


class Attempt(Message):
    """When a [learned policy](learning.md#on-a-robot) has answered a look away."""

    id: int
    """For `reward`."""
    partner: int
    """Who looked."""
    way: Way
    """Where the robot turned."""
    pick: Pick
    """What it chose there."""
    target: int | None
    """The id of what it picked."""
    name: str | None
    """Of what it picked."""


class Lesson(Message):
    """After a `reward`."""

    attempt: int
    """The id of the one that was rewarded."""
    reward: float
    """From 0 to 1."""
    trials: int
    """Rewards in all."""
    q: dict[Way, dict[Pick, float]]
    """The policy's values, by way and by pick."""
