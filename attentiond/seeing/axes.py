"""Whether the picture slides the way that the head is said to turn.

If an axis is reversed, each turn toward a target takes the head further from it, until it stands at a limit.
"""

import numpy as np

from attentiond.arrays import Array, frozen
from attentiond.messages.movements import Miswired
from attentiond.view import View

MISWIRINGS = {
    Miswired(("pan",)): ((-1, 0), (0, 1)),
    Miswired(("tilt",)): ((1, 0), (0, -1)),
    Miswired(("pan", "tilt")): ((-1, 0), (0, -1)),
}
"""What each makes of a step of pan and tilt."""
SWAPS = tuple(((0, across), (down, 0)) for across in (1, -1) for down in (1, -1))
EFFECTS = frozen(np.array((np.eye(2), *MISWIRINGS.values(), *SWAPS)))
VERDICTS = (*MISWIRINGS, *[Miswired((), swapped=True)] * len(SWAPS))
KEPT = 0.98
"""Of the evidence, with each new frame."""
LEAD_DEG, MISFIT_SHARE = 8.0, 0.5
"""To be believed, one account must miss the slides by this much less than another, and by at most this share of it."""
NEAR_TIE_DEG = 2.0
"""Of two accounts that fit this nearly alike, the one that claims less is told."""


class AxisCheck:
    """A rig is not rebuilt while it runs. So what the pictures have once ruled out stays so, whatever passes by."""

    def __init__(self, lags: int, long_lags: int) -> None:
        """The long lags, which come last, can only speak for the head as it is told."""
        self._lags, self._misfits = lags, np.zeros((len(EFFECTS), lags + long_lags))
        self._possible = np.ones(len(VERDICTS), bool)

    def compare(self, expected_deg: Array, seen_deg: Array, mounted: View) -> Miswired | None:
        """`expected_deg` has the slide for each lag. One lag must fit all frames, or a swing back would mislead."""
        if not self._possible.any():
            return None
        roll = np.arctan2(*mounted.rotation[2, 1:])
        to_joints = np.array(((np.cos(roll), np.sin(roll)), (-np.sin(roll), np.cos(roll))))
        slides_deg = expected_deg @ to_joints @ EFFECTS
        self._misfits = KEPT * self._misfits + np.linalg.norm(slides_deg - seen_deg @ to_joints, axis=2)
        as_told, others = np.split(self._misfits[:, : self._lags].min(axis=1), [1])
        self._possible &= ~_beats(as_told, others)
        suspects = self._possible & _beats(others, self._misfits[0].min()) & (others < others.min() + NEAR_TIE_DEG)
        if not suspects.any():
            return None
        self._misfits[:] = 0
        return VERDICTS[int(suspects.argmax())]


def _beats(misfit_deg: Array, rival_deg: Array) -> Array:
    return (misfit_deg < rival_deg - LEAD_DEG) & (misfit_deg < MISFIT_SHARE * rival_deg)
