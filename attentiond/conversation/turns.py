"""Whether a silence ends the turn: the surer the signs, the shorter the silence that it takes."""

import math
from typing import NamedTuple

from attentiond.conversation.floor import Floor, Spell
from attentiond.conversation.weights import WEIGHTS, dot
from attentiond.geometry import clamp

LATELY_S, ALL_ALONG_S, LONG_ALONE_S = 20.0, 90.0, 30.0
EVEN_WAIT_S, LONGEST_WAIT_S = 0.75, 1.3
"""With no sign either way, and with all against."""
SHORTEST_WAIT_S = 0.14
LOOKS_AT_ADDRESSEE = 4.2
"""Log odds, from a look away to a look at whoever is addressed. It was set in the simulated room: the people in the
meetings have slides to look at, and mark the end of a turn less clearly than people who stand face to face."""
SOUNDS_FINAL = 0.6


class Timing(NamedTuple):
    """What the times of speech alone say."""

    constant: float
    alone: float
    went_on: float
    goes_on: float
    all_go_on: float
    dominance: float
    rivalry: float


def timing(floor: Floor, spell: Spell) -> Timing:
    t, own, other = spell.end_t, floor.last(spell.speaker, spell), floor.last_other(spell)
    alone_s = clamp(t - other.end_t, 0.0, LONG_ALONE_S) if other else LONG_ALONE_S
    others = {one.speaker for one in floor.spells} - {spell.speaker}
    return Timing(
        constant=1.0,
        alone=math.log(alone_s + 0.3),
        went_on=float(own is not None and (other is None or own.end_t > other.end_t)),
        goes_on=floor.going_on(spell.speaker),
        all_go_on=floor.going_on(None),
        dominance=floor.share(spell.speaker, t, ALL_ALONG_S),
        rivalry=sum(math.sqrt(floor.share(party, t, LATELY_S)) for party in others),
    )


def shift_log_odds(floor: Floor, spell: Spell, looks_at_anybody: float | None = None) -> float:
    """That somebody else speaks next, with holds and shifts taken as equally common."""
    log_odds = dot(WEIGHTS["timing"], timing(floor, spell))
    return log_odds if looks_at_anybody is None else log_odds + dot(WEIGHTS["gaze"], (1.0, looks_at_anybody))


def wait_s(log_odds: float, finality: float, looks_at_addressee: float | None) -> float:
    """How long a silence must last. `looks_at_addressee` is None where that cannot be told."""
    log_odds += SOUNDS_FINAL * finality
    if looks_at_addressee is not None:
        log_odds += LOOKS_AT_ADDRESSEE * (looks_at_addressee - 0.5)
    return clamp(EVEN_WAIT_S * math.exp(-log_odds / 2), SHORTEST_WAIT_S, LONGEST_WAIT_S)
