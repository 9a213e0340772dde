"""How late the pictures show the head's turns, beside the poses that the daemon has for it.

A camera's latency is often a guess. The pose of a head on the bus is an estimate, or comes through a client's own
delays. An error of 40 ms makes a still face seem to move whenever the head does, and the head then chases it to and
fro. The pictures tell the truth.
"""

import math

import numpy as np

from attentiond.arrays import Array, Image, frozen
from attentiond.messages.movements import POSE_EXTRAPOLATION_S, HeadHistory, Miswired
from attentiond.seeing.axes import AxisCheck
from attentiond.seeing.motion import shift_between
from attentiond.view import View

LAGS_S = frozen(np.arange(-0.08, 0.3, 0.005))
LONG_LAGS_S = frozen(np.arange(0.3, 1.7, 0.02))
"""Too long to make up for. But a turn that shows so late, during the turn back, is not a reversed axis."""
MIN_STEP_DEG = 0.2
"""Between two frames. While no lag would have the head turn this far, nothing is learned, and nothing is spent."""
MAX_GAP_S = 0.25
HARMLESS_S = 0.0125
"""Beside poses that are read from the servos, a smaller lag is the noise of this method, and is left alone."""
HARMLESS_AT_FIRST_S = 0.025
"""While the head speeds up, a field of view that is a tenth off passes for a lag as long as this."""
MIN_RESPONSE = 0.2
"""Of the phase correlation. Less is a bare wall, or a blur."""
OUTLIER_DEG = 2.0
"""A larger misfit counts for no more, since somebody near may have filled the picture."""
UNEXPLAINED = 0.5
"""A slide that every lag misses by this share of it is not the head's doing."""
KEPT = 0.98
"""Of the evidence, with each new frame: a few turns' worth."""
PRIOR_DEG_PER_S = 2.0
"""What a lag must save in misfit to be believed."""
LEARNED_FROM_DEG = 20.0
CHECK_EVERY_S = 0.09
"""Once it is learned, the lag only drifts, with the camera's exposure. A comparison costs most of a millisecond."""
UNLEARNED_DOUBT, LEARNED_DOUBT = 8.0, 3.0
"""How much less sure the pose is in a turn than that of servos which the daemon reads, at a latency that is right."""


class LagFinder:
    """Compares each shift of the whole picture with the turn that each lag would have put there."""

    def __init__(self, reads_servos: bool) -> None:
        self.lag_s = 0.0
        self._reads_servos = reads_servos
        self._misfits = np.zeros(len(LAGS_S))
        self._axes = AxisCheck(len(LAGS_S), len(LONG_LAGS_S))
        self._seen_deg, self._compared_t = 0.0, -math.inf
        self._before: tuple[float, Image] | None = None

    @property
    def _learned(self) -> bool:
        return self._seen_deg > LEARNED_FROM_DEG

    @property
    def doubt(self) -> float:
        if not self._learned:
            return UNLEARNED_DOUBT
        return 1.0 if self._reads_servos and not self.lag_s else LEARNED_DOUBT

    def watch(self, t: float, small: Image, mounted: View, head: HeadHistory) -> Miswired | None:
        """`mounted` is the camera in the head's axes."""
        before, self._before = self._before, (t, small)
        if before is None or before[1].shape != small.shape or not 0 < t - before[0] < MAX_GAP_S:
            return None
        if self._learned and t - self._compared_t < CHECK_EVERY_S:
            return None
        if head.top_speed_deg_s(before[0] - LAGS_S[-1], math.inf) * (t - before[0]) < MIN_STEP_DEG:
            return None
        steps_deg = _steps_deg(before[0], t, mounted, head)
        expected_deg = steps_deg[: len(LAGS_S)]
        if np.abs(expected_deg).max() < MIN_STEP_DEG:
            return None
        self._compared_t = t
        shift_px, response = shift_between(before[1], small)
        seen_deg = np.degrees(shift_px) * mounted.width / small.shape[1] / mounted.focal_px
        slide_deg, misfits = math.hypot(*seen_deg), np.linalg.norm(expected_deg - seen_deg, axis=1)
        # A picture that stands still is the first sign of a lag. But it may also show the sensor's own pattern, or
        # somebody near whom the head follows, and so must not undo what has been learned.
        explained = slide_deg >= MIN_STEP_DEG and misfits.min() < UNEXPLAINED * slide_deg
        if response > MIN_RESPONSE and (explained or not self._learned):
            self._misfits = KEPT * self._misfits + np.minimum(misfits, OUTLIER_DEG)
            self._seen_deg += slide_deg
            lag_s = float(LAGS_S[np.argmin(self._misfits + PRIOR_DEG_PER_S * np.abs(LAGS_S))])
            harmless_s = HARMLESS_S if self._learned else HARMLESS_AT_FIRST_S
            self.lag_s = 0.0 if self._reads_servos and abs(lag_s) < harmless_s else lag_s
        slid = response > MIN_RESPONSE and slide_deg >= MIN_STEP_DEG
        return self._axes.compare(steps_deg, seen_deg, mounted) if slid else None


def _steps_deg(then: float, now: float, mounted: View, head: HeadHistory) -> Array:
    """For each lag, and then each long one, how far the picture would have slid to the right and down."""
    poses = (*head.poses, head.at(head.poses[-1].t + POSE_EXTRAPOLATION_S))
    times, pans, tilts = np.array([(pose.t, pose.pan_deg, pose.tilt_deg) for pose in poses]).T
    lags_s = np.concatenate((LAGS_S, LONG_LAGS_S))
    pan, tilt = (np.interp(now - lags_s, times, each) - np.interp(then - lags_s, times, each) for each in (pans, tilts))
    raised = math.radians(tilts[-1])
    _, about_left, about_up = (
        np.column_stack((pan * math.sin(raised), -tilt, pan * math.cos(raised))) @ mounted.rotation
    ).T
    return np.column_stack((about_up, -about_left))
