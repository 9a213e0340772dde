"""What a speaker points at, shows and looks at: the candidates for "that one"."""

import math

from attentiond.messages.conversation import Mention
from attentiond.messages.memories import Attention, Referent

MAX_MENTIONS = 3
SURE_AFTER_S = {"pointing": 0.2, "showing": 0.2, "gaze": 0.6}
WORTH = {"pointing": 1.0, "showing": 1.0, "gaze": 0.7}
"""A look is the weakest way of meaning something."""
LEAST_S = 0.25
SAME_PLACE_DEG = 20.0


class Mentions:
    def __init__(self) -> None:
        self._seen: dict[tuple[object, ...], tuple[Mention, float, float]] = {}
        """For each thing and cue: the newest sighting, the time, and the time weighted by confidence."""

    def add(self, dt: float, attention: Attention) -> None:
        cues = {"pointing": attention.pointing_at, "showing": attention.showing, "gaze": attention.looking_at}
        for cue, referent in cues.items():
            # Looks at people are how talk is addressed, and a look at nothing known means nothing.
            if referent and (
                cue != "gaze" or referent.kind == "object" or (referent.kind == "place" and referent.name)
            ):
                key = cue, _identity(referent)
                _, seconds, sure_s = self._seen.get(key, (None, 0.0, 0.0))
                self._seen[key] = Mention(*referent, cue), seconds + dt, sure_s + dt * referent.confidence

    def likeliest(self) -> tuple[Mention, ...]:
        """Each thing once, by its best cue."""
        found = [
            one._replace(confidence=WORTH[one.cue] * sure_s / seconds * -math.expm1(-seconds / SURE_AFTER_S[one.cue]))
            for one, seconds, sure_s in self._seen.values()
            if seconds >= LEAST_S
        ]
        best: dict[object, Mention] = {}
        for one in sorted(found, key=lambda one: -one.confidence):
            best.setdefault(_identity(one), one)
        return tuple(best.values())[:MAX_MENTIONS]


def _identity(referent: Referent | Mention) -> object:
    return referent.id or referent.name or tuple(round(angle / SAME_PLACE_DEG) for angle in referent.direction)
