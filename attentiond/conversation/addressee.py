"""Whom a spell of speech is for: a conditional logit over the listeners, in place of Mazzola's network.

It is temporal in that its estimates for earlier spells are among its features.
"""

import math
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from attentiond.conversation.floor import ROBOT, Floor, Party, Spell
from attentiond.conversation.weights import WEIGHTS, dot
from attentiond.networks import sigmoid

DOUBT_S = 0.3
"""So short a look says little, even if it is the only one."""
FACES_ROBOT, FACES_PERSON, AT_ONCE_S = 8.0, 2.0, 0.05
"""Added for the share of the time that a listener is looked at, however short. They were set in the simulated room:
people in meetings talk to their slides, and a robot seldom has a thread of talk to its name."""
GROUP_IS_RARER = -2.5
"""Log odds: half of what is said in a meeting is for everybody, and much less of what is said around a robot."""
REPLY_S, THREAD_S = 2.0, 10.0


class Cues(NamedTuple):
    """What speaks for one listener."""

    looked: float
    looked_most: float
    looked_last: float
    spoke_last: float
    just_spoke: float
    spoke_lately: float
    was_addressed: float
    addressed_speaker: float


def cues(floor: Floor, spell: Spell, listener: Party) -> Cues:
    looked_s, t = spell.looked_s.get(listener, 0.0), spell.start_t
    own, theirs, other = floor.last(spell.speaker, spell), floor.last(listener, spell), floor.last_other(spell)

    def fresh(earlier: Spell, memory_s: float) -> float:
        return math.exp(min(earlier.end_t - t, 0.0) / memory_s)

    return Cues(
        looked=looked_s / (spell.watched_s + DOUBT_S),
        looked_most=looked_s / (sum(spell.looked_s.values()) + DOUBT_S),
        looked_last=spell.late.get(listener, 0.0),
        spoke_last=float(other is not None and other.speaker == listener),
        just_spoke=fresh(theirs, REPLY_S) if theirs else 0.0,
        spoke_lately=math.sqrt(floor.share(listener, t, THREAD_S)),
        was_addressed=own.addressees.get(listener, 0.0) * fresh(own, THREAD_S) if own else 0.0,
        addressed_speaker=theirs.addressees.get(spell.speaker, 0.0) * fresh(theirs, THREAD_S) if theirs else 0.0,
    )


def chances(floor: Floor, spell: Spell, listeners: Mapping[Party, float]) -> dict[Party, float]:
    """For each listener, given the log of the chance that they are there at all."""
    odds = {}
    for listener, there in listeners.items():
        fitted = dot(WEIGHTS["addressee"], cues(floor, spell, listener))
        odds[listener] = math.exp(there + faced(spell, listener) + fitted)
    total = sum(odds.values())
    return {listener: each / total for listener, each in odds.items()}


def faced(spell: Spell, listener: Party) -> float:
    worth = FACES_ROBOT if listener == ROBOT else FACES_PERSON
    return worth * spell.looked_s.get(listener, 0.0) / (spell.watched_s + AT_ONCE_S)


def spread(looked_s: Iterable[float]) -> tuple[float, float, float]:
    """The cues for a group, from the time spent looking at each of two or more listeners."""
    *_, second_s, first_s = sorted(looked_s)
    return 1.0, math.log1p(second_s), second_s / (first_s + DOUBT_S)


def group_chance(looked_s: Iterable[float]) -> float:
    return sigmoid(GROUP_IS_RARER + dot(WEIGHTS["group"], spread(looked_s)))
