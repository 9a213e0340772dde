"""Where a hand is, and whether it is held up."""

import math

from attentiond.bodies.arms import UPPER_ARM_SHARE, Arm
from attentiond.bodies.body import Hand
from attentiond.bodies.foreshortening import depth_m

PALM_M = 0.06
"""From the wrist."""
DEPTH_SIGMA_M, RANGE_SIGMA = 0.08, 0.05
"""The error of the hand's lead on its shoulder, and that of the person's range as a share of it."""
EDGE_PEAK = 0.7
"""Near the picture's edge the network puts wrists on forearms, so there it must be surer."""
RAISED_DROP = 0.55
"""A hand is raised when it is less than this far below its shoulder, in arm's lengths: about the elbow's level."""


def read_hand(arm: Arm) -> Hand | None:
    """The hand of this arm, if it can be seen."""
    if not (arm.wrist.seen and arm.palm.seen) or (arm.wrist.cut_off and arm.wrist.peak < EDGE_PEAK):
        return None
    center_m = arm.shoulder.locate(arm.palm.ray, _lead_m(arm))
    raised = arm.shoulder.position_m[2] - center_m[2] < RAISED_DROP * arm.length_m
    return Hand(tuple(center_m.tolist()), math.hypot(DEPTH_SIGMA_M, RANGE_SIGMA * arm.shoulder.range_m), bool(raised))


def _lead_m(arm: Arm) -> float:
    """How much nearer the hand is than the shoulder."""
    upper_m, lower_m = UPPER_ARM_SHARE * arm.length_m, (1 - UPPER_ARM_SHARE) * arm.length_m + PALM_M
    lead_m = 0.0
    for _ in range(3):
        # The nearer the hand, the more it is magnified, and so the shorter the limb's image really is.
        elbow_m = arm.elbow.offset_m * (1 - lead_m / 2 / arm.shoulder.range_m)
        palm_m = arm.palm.offset_m * (1 - lead_m / arm.shoulder.range_m)
        lead_m = depth_m(upper_m, math.hypot(*elbow_m)) + depth_m(lower_m, math.dist(elbow_m, palm_m))
    return lead_m
