"""Habituation and inhibition of return, which keep the robot from staring and from going straight back."""

import math
from dataclasses import dataclass
from typing import NamedTuple

from attentiond.geometry import Direction
from attentiond.messages.intentions import Focus, Kind


class Tiring(NamedTuple):
    """How attention tires of one sort of target. Depths are the share of its saliency that can be lost."""

    habituation_depth: float
    habituates_s: float
    recovers_s: float
    inhibition_depth: float
    inhibition_s: float


OF_PEOPLE = Tiring(habituation_depth=0.88, habituates_s=4.0, recovers_s=2.5, inhibition_depth=0.4, inhibition_s=1.0)
OF_THINGS = Tiring(habituation_depth=0.9, habituates_s=1.5, recovers_s=15.0, inhibition_depth=0.9, inhibition_s=3.0)
"""Human inhibition of return lasts about three seconds (Samuel and Kat 2003)."""
SPREAD_DEG = 5.0
FADED = 0.02


@dataclass(slots=True)
class _Trace:
    focus: Focus
    habituation: float = 0.0
    inhibition: float = 0.0
    loss: float = 0.0
    """The share of saliency that the two take away."""

    @property
    def tiring(self) -> Tiring:
        return OF_PEOPLE if self.focus.kind is Kind.PERSON else OF_THINGS

    def reckon_loss(self) -> None:
        tiring = self.tiring
        kept = (1 - tiring.habituation_depth * self.habituation) * (1 - tiring.inhibition_depth * self.inhibition)
        self.loss = 1 - kept

    def overlap(self, target: int | None, direction: Direction) -> float:
        if target is not None and target == self.focus.target:
            return 1.0
        there = self.focus.direction
        if self.focus.kind is Kind.PERSON or abs(direction.elevation_deg - there.elevation_deg) > 4 * SPREAD_DEG:
            return 0.0
        return math.exp(-0.5 * (direction.angle_to(there) / SPREAD_DEG) ** 2)


class Inhibition:
    """A person tires attention only of that person. A thing or a place also tires it of what is close by."""

    def __init__(self) -> None:
        self._traces: list[_Trace] = []
        self._current: _Trace | None = None
        self._t = 0.0

    def attend(self, t: float, focus: Focus) -> None:
        self._advance(t)
        trace = next((trace for trace in self._traces if _same(trace, focus)), None)
        if trace is None:
            trace = _Trace(focus)
            self._traces.append(trace)
        if self._current is not None and self._current is not trace:
            self._current.inhibition = 1.0
            self._current.reckon_loss()
        trace.focus, trace.inhibition, self._current = focus, 0.0, trace
        trace.reckon_loss()

    def novelty_of_person(self, target: int) -> float:
        return next((1 - trace.loss for trace in self._traces if trace.focus.target == target), 1.0)

    def novelty_at(self, direction: Direction, target: int | None = None) -> float:
        most = 0.0
        for trace in self._traces:
            if trace.loss > most:
                most = max(most, trace.loss * trace.overlap(target, direction))
        return 1 - most

    def _advance(self, t: float) -> None:
        dt, self._t = max(t - self._t, 0.0), t
        for trace in self._traces:
            tiring = trace.tiring
            if trace is self._current:
                trace.habituation = 1 - (1 - trace.habituation) * math.exp(-dt / tiring.habituates_s)
            else:
                trace.habituation *= math.exp(-dt / tiring.recovers_s)
                trace.inhibition *= math.exp(-dt / tiring.inhibition_s)
            trace.reckon_loss()
        self._traces = [trace for trace in self._traces if trace is self._current or trace.loss > FADED]


def _same(trace: _Trace, focus: Focus) -> bool:
    if Kind.PERSON in (focus.kind, trace.focus.kind):
        return focus.target == trace.focus.target
    return trace.overlap(focus.target, focus.direction) > 0.8
