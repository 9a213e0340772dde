"""Whether an arm points, and where.

Pointing lifts the elbow and straightens it. Showing, signing and resting leave the elbow low, or bend it.

The picture gives an arm's bearing around the line of sight. How far it leans toward the camera shows only in how
short it looks, for the network reports most arms as lying flat. So every lean of a straight arm is weighed against
the joints that were seen. The sigmas are fitted to simulated people, and the thresholds also to Intel's sample videos.
"""

import math

import numpy as np

from attentiond.arrays import Array
from attentiond.bodies.arms import UP, UPPER_ARM_SHARE, Arm, Joint, unit
from attentiond.bodies.body import Pointing
from attentiond.networks import sigmoid

MIN_CONFIDENCE = 0.5
IDLE_ELBOW_DOWN, IDLE_ELBOW_OUT = 0.49, 0.04
"""Where the elbow of an idle arm hangs, in arm's lengths from the shoulder."""
MIN_LIFT, LIFT_SOFTNESS = 0.2, 0.025
"""How far from there it must appear, in arm's lengths."""
MAX_BEND_M, BEND_SOFTNESS_M = 0.06, 0.012
"""Of the elbow, from where a straight arm would have it."""
MIN_SHOWN_M = 0.15
"""Of an arm that leaves the picture."""

LEANS_DEG = np.arange(-69.5, 90.0)
"""Toward the camera."""
COSINES, SINES = np.cos(np.radians(LEANS_DEG)), np.sin(np.radians(LEANS_DEG))
BEHIND_DEG, BEHIND_SOFTNESS_DEG, BEHIND_SHARE = -10.0, 5.0, 0.02
"""People who face a robot seldom point behind themselves."""
LEAN_PRIOR = COSINES * (BEHIND_SHARE + 1 / (1 + np.exp((BEHIND_DEG - LEANS_DEG) / BEHIND_SOFTNESS_DEG)))
LENGTHS_SIGMAS = np.linspace(-2.5, 2.5, 11)[:, None]
"""The lengths that are tried, in sigmas from the expected one."""
MIN_LIKELIHOOD = 1e-4
"""Below this no straight arm fits. One that is too long is a neighbour's."""

WRIST_SIGMA_M, ELBOW_SIGMA_M = 0.018, 0.045
"""Along the arm, where an elbow has little to mark it."""
ACROSS_SIGMA_M, CUT_OFF_ACROSS_SIGMA_M = 0.011, 0.025
MIN_ALONG_SIGMA_DEG = 3.0
FLAT_DEG, FLAT_SIGMA_DEG, NETWORK_SIGMA_DEG = 3.0, 8.0, 25.0
"""The network's lean is either about `FLAT_DEG`, whatever the truth, or roughly right."""
RIGHT_SHARE = 0.3


def read_pointing(arm: Arm) -> Pointing | None:
    """The ray of this arm, if it is lifted and straight."""
    lifted = _lifted(arm)
    if lifted < MIN_CONFIDENCE or not _shows_enough(arm):
        return None
    end_m = arm.wrist.offset_m if arm.wrist.seen else arm.elbow.offset_m
    bearing = unit(end_m)
    likelihood = _foreshortening(arm, bearing)
    if likelihood.max() < MIN_LIKELIHOOD:
        return None

    # Quantiles, since a mean would be dragged toward the mirror image of the arm, behind the person.
    cumulative = np.cumsum(LEAN_PRIOR * likelihood * _network_opinion(arm))
    low_deg, lean_deg, high_deg = np.interp((0.16, 0.5, 0.84), cumulative / cumulative[-1], LEANS_DEG + 0.5).tolist()
    cosine, sine = math.cos(math.radians(lean_deg)), math.sin(math.radians(lean_deg))
    confidence = lifted * _straight(arm, bearing, cosine, sine)
    if confidence < MIN_CONFIDENCE:
        return None
    across_m = CUT_OFF_ACROSS_SIGMA_M if arm.wrist.cut_off else ACROSS_SIGMA_M
    return Pointing(
        origin_m=tuple(arm.shoulder_m.tolist()),
        direction=tuple((bearing * cosine - arm.sight * sine).tolist()),
        across_sigma_deg=math.degrees(math.atan2(across_m * cosine, math.hypot(*end_m))),
        along_sigma_deg=math.hypot((high_deg - low_deg) / 2, MIN_ALONG_SIGMA_DEG),
        confidence=confidence,
    )


def _shows_enough(arm: Arm) -> bool:
    return arm.wrist.seen or (arm.wrist.cut_off and arm.elbow.seen and math.hypot(*arm.elbow.offset_m) > MIN_SHOWN_M)


def _lifted(arm: Arm) -> float:
    """That the elbow has left the place where it hangs."""
    idle_m = arm.offset_of(arm.shoulder_m + arm.length_m * (IDLE_ELBOW_OUT * arm.outward - IDLE_ELBOW_DOWN * UP))
    lift_m = arm.elbow.offset_m - idle_m
    if arm.elbow.cut_off:  # its bearing can be trusted, but not its distance
        lift_m = unit(arm.elbow.offset_m) * math.hypot(*idle_m) - idle_m
    return sigmoid((math.hypot(*lift_m) / arm.length_m - MIN_LIFT) / LIFT_SOFTNESS)


def _straight(arm: Arm, bearing: Array, cosine: float, sine: float) -> float:
    """That the elbow is neither beside the line to the wrist, nor too far along it for an arm with this lean."""
    elbow_m, line = arm.elbow.offset_m, unit(arm.wrist.offset_m)
    aside_m = math.hypot(*(elbow_m - line * (elbow_m @ line)))
    beyond_m = float(elbow_m @ bearing - _apparent_m(UPPER_ARM_SHARE * arm.length_m, cosine, sine, arm.range_m))
    return sigmoid((MAX_BEND_M - math.hypot(aside_m, max(beyond_m, 0.0) / 2)) / BEND_SOFTNESS_M)


def _apparent_m(length_m: Array | float, cosine: Array | float, sine: Array | float, range_m: float) -> Array:
    """How long a rod from the shoulder looks. Leaning toward the camera shortens it, but also magnifies its end."""
    apparent_m: Array = length_m * cosine * range_m / np.maximum(range_m - length_m * sine, 0.01)
    return apparent_m


def _foreshortening(arm: Arm, bearing: Array) -> Array:
    """The likelihood of each lean, over all the lengths that this arm might have."""
    lengths_m = arm.length_m + arm.length_sigma_m * LENGTHS_SIGMAS

    def misfit(joint: Joint, share: float, sigma_m: float) -> Array:
        excess_m: Array = joint.offset_m @ bearing - _apparent_m(share * lengths_m, COSINES, SINES, arm.range_m)
        if joint.cut_off:  # the limb reaches at least as far as the picture's edge
            excess_m = np.maximum(excess_m + min(joint.inside_m, 0.0), 0.0)
        return (excess_m / sigma_m) ** 2

    joints = misfit(arm.wrist, 1.0, WRIST_SIGMA_M) + misfit(arm.elbow, UPPER_ARM_SHARE, ELBOW_SIGMA_M)
    likelihood: Array = np.exp(-(LENGTHS_SIGMAS**2 + joints) / 2).sum(axis=0)
    return likelihood


def _network_opinion(arm: Arm) -> Array:
    """The likelihood of each lean, given the one that the network reports."""
    flat = math.exp(-(((arm.network_toward_deg - FLAT_DEG) / FLAT_SIGMA_DEG) ** 2) / 2) / FLAT_SIGMA_DEG
    right: Array = np.exp(-(((arm.network_toward_deg - LEANS_DEG) / NETWORK_SIGMA_DEG) ** 2) / 2) / NETWORK_SIGMA_DEG
    return (1 - RIGHT_SHARE) * flat + RIGHT_SHARE * right
