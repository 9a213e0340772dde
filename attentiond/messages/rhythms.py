"""What the mirror neurons say."""

import math
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

Movement = Literal["nod", "shake", "wave", "beat"]
"""The head up and down, and from side to side; a hand from side to side, and up and down."""

RHYTHMIC = 0.5
"""With less synchrony than this, the lattice's rate and phase say nothing about the person."""


class Rhythm(NamedTuple):
    movement: Movement
    synchrony: float
    rate_hz: float
    phase_rad: float
    """0 at the top of the movement, or at its right end in the picture."""


@dataclass(frozen=True, slots=True)
class Synchrony:
    """How well the lattices keep time with the partner. What cannot be measured is None."""

    t: float
    partner: int | None
    head: Rhythm | None = None
    hand: Rhythm | None = None

    @property
    def strongest(self) -> Rhythm | None:
        return max(filter(None, (self.head, self.hand)), key=lambda rhythm: rhythm.synchrony, default=None)

    def fields(self) -> dict[str, Any]:
        """As clients see it."""
        best = self.strongest
        kept = best if best and best.synchrony >= RHYTHMIC else None
        return {
            "id": self.partner,
            "synchrony": best and round(best.synchrony, 3),
            "head_synchrony": self.head and round(self.head.synchrony, 3),
            "hand_synchrony": self.hand and round(self.hand.synchrony, 3),
            "movement": kept and kept.movement,
            "rate_hz": kept and round(kept.rate_hz, 3),
            "phase_deg": kept and round(math.degrees(kept.phase_rad), 1),
        }
