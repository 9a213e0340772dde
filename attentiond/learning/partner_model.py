"""How a partner moves from state to state (Lanillos 2015, equation 5), and how long that makes the robot wait."""

import math
from typing import Annotated, ClassVar, Self

import numpy as np
from pydantic import Field, model_validator

from attentiond.arrays import Array
from attentiond.geometry import clamp
from attentiond.interaction import tables
from attentiond.interaction.tables import Emission, State
from attentiond.learning.files import Learned
from attentiond.validation import Number, Table

MIN_DWELL_S, MAX_DWELL_S = 0.1, 3600.0
SUM_TOLERANCE = 0.01
"""Leaves room for a row that somebody has rounded by hand."""
DWELLS_WAITED = math.log(10)
"""Nine spells in ten are over within this many dwell times."""
MAX_GRACE_S = 10.0
"""However slow people have been, a robot that waits longer than this seems stuck."""


class Row(Table):
    to: dict[State, Annotated[Number, Field(ge=0, le=1)]]
    departures: Annotated[Number, Field(ge=0)] = 0.0
    """How many the logs held."""
    standard_error: Annotated[Number, Field(ge=0)] | None = None
    """Of the least certain of these probabilities."""

    @model_validator(mode="after")
    def _sums_to_one(self) -> Self:
        if abs((total := sum(self.to.values())) - 1) > SUM_TOLERANCE:
            raise ValueError(f"the probabilities sum to {total:g}, not 1")
        return self


class PartnerModel(Learned):
    KIND: ClassVar[str] = "transitions"

    dwell_s: dict[State, Annotated[Number, Field(ge=MIN_DWELL_S, le=MAX_DWELL_S)]]
    forward: dict[State, dict[Emission, Row]]
    """Where they go on leaving a state, by what the robot is doing."""

    @classmethod
    def default(cls) -> Self:
        forward = {state: {own: Row(to=to) for own, to in rows.items()} for state, rows in tables.FORWARD_MODEL.items()}
        return cls(dwell_s=tables.PARTNER_DWELL_S, forward=forward)

    def dwells(self) -> Array:
        return np.array([self.dwell_s[state] for state in State])

    def moves(self) -> Array:
        """Indexed by the robot's emission, the state left and the state entered."""
        moves = np.array(
            [[[self.forward[old][own].to.get(new, 0.0) for new in State] for old in State] for own in Emission]
        )
        normalised: Array = moves / moves.sum(-1, keepdims=True)
        return normalised

    def grace_s(self, own: State) -> float:
        """How much longer than usual the robot waits in a state, for this partner to answer it."""
        slower_s = sum(self.dwell_s[state] - tables.PARTNER_DWELL_S[state] for state in tables.AWAITS.get(own, ()))
        return clamp(DWELLS_WAITED * slower_s, 0.0, MAX_GRACE_S)

    @model_validator(mode="after")
    def _complete(self) -> Self:
        for state in State:
            if state not in self.dwell_s:
                raise ValueError(f"it has no dwell time for {state}")
            for own in Emission:
                if own not in self.forward.get(state, ()):
                    raise ValueError(f"it has no row for {state} and {own}")
        return self
