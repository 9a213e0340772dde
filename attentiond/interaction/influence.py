"""What each of the robot's behaviours is expected to do to a person's attention, and so which one to pick.

This is the inverse model that Tamura, Yano and Osumi (2014) leave as future work. They give no numbers: these are ours.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from attentiond.messages.directing import Behaviour

FOLLOWS_AFTER_CONTACT, FOLLOWS_IF_SEEN = 0.6, 0.25
"""The chance that somebody follows a turn of the head: straight after eye contact, and if they merely saw it."""
WATCHES_UNSEEN = 0.5
CORNER_OF_EYE = 0.15
"""The chance that somebody who looks elsewhere notices a turn all the same."""
LOOKS_AWAY_ANYWAY = 0.35
"""The chance that somebody looks away of their own accord in the time that an answer takes."""
CONTACT_S = 0.45
"""A shorter meeting of the eyes may go unnoticed."""
LOOKS_BACK_S, PATIENCE_S = 1.5, 3.0
"""People soon look at a robot that faces them. The hope that this one will fades over the second time."""
SHOWS_S, REACTS_S = 1.0, 0.5
"""How long a look at the target lasts, and the time constant with which a response that has not come grows unlikely."""
CHECKS_S = 0.3
HOLDS_S = 0.4


@dataclass(frozen=True, slots=True)
class Standing:
    """How things stand between the robot, the person and the target."""

    on_target_s: float | None
    """How long the head has rested on the target. None while it is elsewhere."""
    watching: float | None
    """The chance that the person looks at the robot. None while they cannot be seen."""
    contact_s: float
    """How long the eye contact that goes on now has lasted."""
    waited_s: float
    """How long the robot has faced them, in all, since they last met its eye."""
    turn_s: float
    """Between the face and the target."""
    legibility: float
    """The chance that somebody who follows the turn ends up on the target."""
    pending: float
    """The chance that the last turn was going to be followed."""
    hint: float
    """The chance, short of certainty, that they look at the target already."""
    left_s: float

    @property
    def hope(self) -> float:
        """That somebody who looks elsewhere will soon look back."""
        return math.exp(-self.waited_s / PATIENCE_S)

    @property
    def watches(self) -> float:
        return WATCHES_UNSEEN * self.hope if self.watching is None else self.watching


class Forecast(NamedTuple):
    behaviour: Behaviour
    chance: float
    seconds: float
    wait_s: float = 0.0
    """The part of those that is a guess at the person's delay."""

    @property
    def rate_hz(self) -> float:
        """Repeating the behaviour with the highest rate leaves the least chance of failure by any deadline."""
        return -math.log1p(-self.chance) / self.seconds


def chance_of_turn(now: Standing) -> float:
    """That a turn to the target, begun now, brings their attention along."""
    if now.contact_s >= CONTACT_S:
        return FOLLOWS_AFTER_CONTACT * now.legibility
    return max(now.watches, CORNER_OF_EYE) * FOLLOWS_IF_SEEN * now.legibility


def chance_led(pending: float) -> float:
    """That a look away, begun just after a turn that had this chance of being followed, is the answer to it."""
    return pending / (pending + (1 - pending) * LOOKS_AWAY_ANYWAY)


def forecasts(now: Standing) -> Iterator[Forecast]:
    """Each behaviour that is possible now. Its time runs until the head rests on the target and they have reacted."""
    showing_s = now.turn_s + SHOWS_S
    back_s = 0.0 if now.on_target_s is None else now.turn_s
    if now.on_target_s is None:
        yield Forecast("look", chance_of_turn(now), showing_s)
    else:
        hoped = min(max(now.pending, now.hint), FOLLOWS_AFTER_CONTACT)
        yield Forecast("hold", hoped * math.exp(-now.on_target_s / REACTS_S), HOLDS_S)
        yield Forecast("alternate", chance_of_turn(now), back_s + CHECKS_S + showing_s)
    if now.contact_s < CONTACT_S:
        comes = now.watches + (1 - now.watches) * now.hope
        wait_s = (1 - now.watches) * LOOKS_BACK_S
        chance = comes * FOLLOWS_AFTER_CONTACT * now.legibility
        yield Forecast("wait_for_eye_contact", chance, back_s + wait_s + CONTACT_S - now.contact_s + showing_s, wait_s)


def choose(now: Standing) -> Forecast:
    """The most promising behaviour that may bring an answer in time or, if none can, the quickest."""
    options = list(forecasts(now))
    in_time = [option for option in options if option.seconds - option.wait_s - REACTS_S <= now.left_s]
    return max(in_time, key=lambda one: one.rate_hz) if in_time else min(options, key=lambda one: one.seconds)
