"""How late the pictures show the head's turns, beside the poses that the daemon has for it.

The pose of a head on the bus is an estimate, or comes through a client's own delays. An error of 40 ms makes a still
face seem to move whenever the head does, and the head then chases it to and fro. The pictures tell the truth.
"""

import math

import numpy as np

from attentiond.arrays import Array, Image, frozen
from attentiond.geometry import View
from attentiond.messages.movements import POSE_EXTRAPOLATION_S, HeadHistory
from attentiond.seeing.motion import shift_between

LAGS_S = frozen(np.arange(-0.08, 0.3, 0.005))
MIN_STEP_DEG = 0.2
"""Between two frames. While no lag would have the head turn this far, nothing is learned, and nothing is spent."""
MAX_GAP_S = 0.25
MIN_RESPONSE = 0.2
"""Of the phase correlation. Less is a bare wall, or a blur."""
OUTLIER_DEG = 2.0
"""A larger misfit counts for no more, since somebody near may have filled the picture."""
KEPT = 0.98
"""Of the evidence, with each new frame: a few turns' worth."""
PRIOR_DEG_PER_S = 2.0
"""What a lag must save in misfit to be believed."""
LEARNED_FROM_DEG = 20.0
UNLEARNED_DOUBT, LEARNED_DOUBT = 8.0, 3.0
"""How much less sure the pose is in a turn than that of servos which the daemon reads itself."""


class LagFinder:
    """Compares each shift of the whole picture with the turn that each lag would have put there."""

    def __init__(self) -> None:
        self.lag_s = 0.0
        self._misfits = np.zeros(len(LAGS_S))
        self._seen_deg = 0.0
        self._before: tuple[float, Image] | None = None

    @property
    def doubt(self) -> float:
        return LEARNED_DOUBT if self._seen_deg > LEARNED_FROM_DEG else UNLEARNED_DOUBT

    def watch(self, t: float, small: Image, mounted: View, head: HeadHistory) -> None:
        """`mounted` is the camera in the head's axes."""
        before, self._before = self._before, (t, small)
        if before is None or before[1].shape != small.shape or not 0 < t - before[0] < MAX_GAP_S:
            return
        expected_deg = _steps_deg(before[0], t, mounted, head)
        if np.abs(expected_deg).max() < MIN_STEP_DEG:
            return
        shift_px, response = shift_between(before[1], small)
        if response > MIN_RESPONSE:
            seen_deg = np.degrees(shift_px) * mounted.width / small.shape[1] / mounted.focal_px
            misfits = np.minimum(np.linalg.norm(expected_deg - seen_deg, axis=1), OUTLIER_DEG)
            self._misfits = KEPT * self._misfits + misfits
            self._seen_deg += math.hypot(*seen_deg)
            self.lag_s = float(LAGS_S[np.argmin(self._misfits + PRIOR_DEG_PER_S * np.abs(LAGS_S))])


def _steps_deg(then: float, now: float, mounted: View, head: HeadHistory) -> Array:
    """For each lag, how far the picture would have slid to the right and down."""
    poses = (*head.poses, head.at(head.poses[-1].t + POSE_EXTRAPOLATION_S))
    times, pans, tilts = np.array([(pose.t, pose.pan_deg, pose.tilt_deg) for pose in poses]).T
    pan, tilt = (np.interp(now - LAGS_S, times, each) - np.interp(then - LAGS_S, times, each) for each in (pans, tilts))
    raised = math.radians(tilts[-1])
    _, about_left, about_up = (
        np.column_stack((pan * math.sin(raised), -tilt, pan * math.cos(raised))) @ mounted.rotation
    ).T
    return np.column_stack((about_up, -about_left))
