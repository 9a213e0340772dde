"""The joint-attention state machine: two Bayesian filters, over the partner's state and the robot's own.

These are equations 3 to 5 of Lanillos 2015, read as hidden Markov filters with exponential dwell times.
"""

import math
from collections.abc import Mapping
from typing import Self

import numpy as np

from attentiond.arrays import Array
from attentiond.config import Config
from attentiond.geometry import clamp
from attentiond.interaction import tables
from attentiond.interaction.tables import Emission, Event, State
from attentiond.learning.partner_model import PartnerModel

Evidence = Mapping[Emission, float]
"""How likely the partner is to be doing each thing. The values sum to 1."""

STATES = tuple(State)
EVIDENCE_S = 0.1
"""Looks this far apart count as independent, so that a faster camera makes the filter no more sure."""
DOUBT_S = 1.0
"""The robot knows which state it is in, so a move that was begun and not borne out fades this fast."""

FIRST_PATIENCE_S, MIN_PATIENCE_S, MAX_PATIENCE_S = 4.5, 0.1, 120.0
PATIENCE_GAIN = 0.3
THEIR_MOVE_S = 2.5
"""Somebody who has just caught the robot's eye always gets this long to show it something."""


def _row(chances: Mapping[State, float]) -> list[float]:
    return [chances.get(state, 0.0) for state in STATES]


EMISSIONS = np.array([[tables.PARTNER_EMISSIONS[state][emission] for emission in Emission] for state in STATES])
_MOVES = {state: [move for move in tables.MOVES if move.source is state] for state in STATES}


class PartnerFilter:
    """The belief about the partner's state (equations 4 and 5)."""

    def __init__(self, model: PartnerModel | None = None) -> None:
        model = model or PartnerModel.default()
        self._dwell_s, self._forward = model.dwells(), dict(zip(Emission, model.moves(), strict=True))
        self.know(State.WAIT)

    def know(self, state: State) -> None:
        self._belief: Array = np.array(_row({state: 1.0}))

    @property
    def belief(self) -> dict[State, float]:
        return dict(zip(STATES, self._belief.tolist(), strict=True))

    @property
    def state(self) -> State:
        return STATES[int(self._belief.argmax())]

    def update(self, dt: float, own: Emission, evidence: Evidence) -> None:
        staying = self._belief * np.exp(-dt / self._dwell_s)
        predicted = staying + (self._belief - staying) @ self._forward[own]
        likelihood = EMISSIONS @ [evidence.get(emission, 0.0) for emission in Emission]
        posterior = predicted * likelihood ** min(dt / EVIDENCE_S, 1.0)
        self._belief = posterior / posterior.sum()


class Initiative:
    """How long the robot waits before it leads. The wait adapts until it starts the wanted share of exchanges."""

    def __init__(self, share: float) -> None:
        self._share = share
        self._patience_s = FIRST_PATIENCE_S
        self._waited_s = 0.0

    def due(self, dt: float) -> bool:
        self._waited_s += dt
        return self._share > 0 and self._waited_s >= self._patience_s

    def hold_back(self, seconds: float) -> None:
        self._waited_s = min(self._waited_s, self._patience_s - seconds)

    def restart(self) -> None:
        self._waited_s = 0.0

    def count(self, by_robot: bool) -> None:
        change = math.exp(PATIENCE_GAIN * (by_robot - self._share))
        self._patience_s = clamp(self._patience_s * change, MIN_PATIENCE_S, MAX_PATIENCE_S)


class StateMachine:
    def __init__(self, initiative: float, model: PartnerModel | None = None) -> None:
        model = model or PartnerModel.default()
        self.state = State.WAIT
        self.partner = PartnerFilter(model)
        self.grace_s = {state: model.grace_s(state) for state in State}
        self.initiative = Initiative(initiative)
        self._age_s = 0.0
        self._pull: dict[State, float] = {}
        """The belief that the robot should by now have moved to each other state."""

    @classmethod
    def of(cls, config: Config) -> Self:
        path = config.learning.transitions
        return cls(config.social.initiative, PartnerModel.load(path) if path else None)

    def step(
        self, dt: float, evidence: Evidence | None, own: Emission, outcome: Event | None = None, can_lead: bool = True
    ) -> State:
        """`evidence` is None while the partner is out of view, and `own` is what the robot has been doing."""
        if evidence is not None:
            self.partner.update(dt, own, evidence)
        triggers: dict[State | Event, float] = dict(self.partner.belief.items()) if evidence is not None else {}
        triggers[Event.INITIATIVE] = self.initiative.due(dt) and can_lead
        if outcome is not None:
            triggers[outcome] = 1.0
        self._age_s += dt
        state = self._most_probable(dt, triggers)
        if state is not self.state:
            self._enter(state, outcome)
        return self.state

    def reset(self) -> None:
        """Start afresh, as with a new partner."""
        self._enter(State.WAIT, None)
        self.partner.know(State.WAIT)
        self.initiative.restart()

    def _most_probable(self, dt: float, triggers: Mapping[State | Event, float]) -> State:
        """Equation 3."""
        pull = {state: belief * math.exp(-dt / DOUBT_S) for state, belief in self._pull.items()}
        for move in _MOVES[self.state]:
            flow = (1 - sum(pull.values())) * -math.expm1(-dt * move.rate_hz * triggers.get(move.trigger, 0.0))
            pull[move.target] = pull.get(move.target, 0.0) + flow
        self._pull = pull
        beliefs = {**pull, self.state: 1 - sum(pull.values())}
        state = max(beliefs, key=beliefs.__getitem__)
        # Only a robot that has not moved on can time out, or a late answer would itself make it give up.
        overdue = self._age_s > tables.OWN_DWELL_S.get(self.state, math.inf) * math.log(2) + self.grace_s[self.state]
        return State.WAIT if state is self.state and overdue else state

    def _enter(self, state: State, outcome: Event | None) -> None:
        before, waited_s = self.state, self._age_s
        self.state, self._age_s, self._pull = state, 0.0, {}
        if outcome is not None:
            self.partner.know(State.AJA if outcome is Event.FOUND else State.WAIT)
        if state is State.IA or (before is State.VS and outcome is Event.FOUND):
            self.initiative.count(by_robot=state is State.IA)
        if state is State.AJA or (state is State.RA and before is State.WAIT and waited_s > THEIR_MOVE_S):
            self.initiative.hold_back(THEIR_MOVE_S + self.grace_s[State.RA])
        if before in (State.IA, State.SHARE):
            self.initiative.restart()
