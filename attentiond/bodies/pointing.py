"""Whether an arm points, and where.

An arm that is lifted and straight points from the shoulder, with any shape of hand. A bent one points from the elbow,
but only with an index finger, since showing, signing and waving bend the arm in just the same way.

The sigmas are fitted to simulated people, and the thresholds also to Intel's sample videos, in which nobody points.
"""

import math

from attentiond.arrays import Array
from attentiond.bodies.arms import UP, UPPER_ARM_SHARE, Arm, Joint
from attentiond.bodies.body import Pointing
from attentiond.bodies.fingers import Finger
from attentiond.bodies.foreshortening import Mark, Pivot, depth_m, find_lean
from attentiond.networks import sigmoid
from attentiond.ray import unit

MIN_PROMISE, FULL_PROMISE = 0.15, 0.3
"""Below the first a finger counts for nothing, and above the second for all that it is worth."""
MIN_CONFIDENCE = 0.5
ARM_ALONE = 0.7
"""The most that an arm earns without a finger: it may be reaching, or holding something out."""

IDLE_ELBOW_DOWN, IDLE_ELBOW_OUT = 0.49, 0.04
"""Where the elbow of an idle arm hangs, in arm's lengths from the shoulder."""
MIN_LIFT, LIFT_SOFTNESS = 0.175, 0.025
"""How far from there a pointing elbow appears, in arm's lengths."""
MAX_BEND_M, BEND_SOFTNESS_M = 0.065, 0.012
"""Of the elbow, from where a straight arm would have it."""
BENT_M = 0.035
"""With more bend than this, a finger follows the forearm and not the whole arm."""
MIN_ASIDE_M, ASIDE_SOFTNESS_M = 0.1, 0.02
"""Of a bent arm's hand, outward from its shoulder. Signs and beats are made in front of the body."""
MIN_SWING_M, SWING_SOFTNESS_M = 0.12, 0.02
"""Of a bent arm's wrist, from where it would dangle below the elbow."""
MIN_SHOWN_M = 0.15
"""Of an arm that leaves the picture."""

FINGER_SHARE = 0.3
"""From the wrist to the fingertip, in arm's lengths."""
WRIST_SIGMA_M, ELBOW_SIGMA_M, FOREARM_SIGMA_M = 0.018, 0.045, 0.08
"""Along the arm. An elbow has little to mark it, and a bent one is often behind the torso."""
ACROSS_SIGMA_M, FOREARM_ACROSS_SIGMA_M, CUT_OFF_ACROSS_SIGMA_M = 0.011, 0.02, 0.025
MIN_ALONG_SIGMA_DEG = 3.0


def promise(arm: Arm) -> float:
    """From 0 to 1: how well the arm's pose suits pointing, before its fingers are looked at."""
    return max(_outstretched(arm), ARM_ALONE * _forearm_out(arm))


def read_pointing(arm: Arm, finger: Finger | None) -> Pointing | None:
    by_arm = ARM_ALONE * _outstretched(arm)
    by_finger = finger.confidence * min(promise(arm) / FULL_PROMISE, 1.0) if finger else 0.0
    confidence = by_arm + (1 - by_arm) * by_finger
    if confidence < MIN_CONFIDENCE:
        return None
    if finger and finger.confidence > MIN_CONFIDENCE and _bend_m(arm) > BENT_M and _forearm_out(arm) > MIN_PROMISE:
        return _from_elbow(arm, finger, confidence)
    return _from_shoulder(arm, confidence)


def _outstretched(arm: Arm) -> float:
    shown = arm.wrist.seen or (arm.wrist.cut_off and arm.elbow.seen and math.hypot(*arm.elbow.offset_m) > MIN_SHOWN_M)
    return shown * _lifted(arm) * sigmoid((MAX_BEND_M - _bend_m(arm)) / BEND_SOFTNESS_M)


def _lifted(arm: Arm) -> float:
    """That the elbow has left the place where it hangs."""
    shoulder, elbow_m = arm.shoulder, arm.elbow.offset_m
    hanging_m = arm.length_m * (IDLE_ELBOW_OUT * arm.outward - IDLE_ELBOW_DOWN * UP)
    idle_m = shoulder.offset_m(shoulder.position_m + hanging_m - shoulder.camera_m)
    if arm.elbow.cut_off:  # its bearing can be trusted, but not its distance
        elbow_m = unit(elbow_m) * math.hypot(*idle_m)
    return sigmoid((math.dist(elbow_m, idle_m) / arm.length_m - MIN_LIFT) / LIFT_SOFTNESS)


def _bend_m(arm: Arm) -> float:
    """How far the elbow appears beside the line to the wrist, or further along it than an upper arm's share."""
    elbow_m, wrist_m = arm.elbow.offset_m, arm.wrist.offset_m
    along_m = float(elbow_m @ unit(wrist_m))
    beyond_m = 0.0 if arm.wrist.cut_off else max(along_m - UPPER_ARM_SHARE * math.hypot(*wrist_m), 0.0)
    return math.hypot(math.dist(elbow_m, along_m * unit(wrist_m)), beyond_m / 2)


def _forearm_out(arm: Arm) -> float:
    """That the forearm is held out to the side, and does not dangle."""
    forearm_m = arm.wrist.offset_m - arm.elbow.offset_m
    aside = sigmoid((arm.palm.offset_m @ arm.outward - MIN_ASIDE_M) / ASIDE_SOFTNESS_M)
    swing_m = math.dist(forearm_m, -UP * math.hypot(*forearm_m))
    return arm.wrist.seen * aside * sigmoid((swing_m - MIN_SWING_M) / SWING_SOFTNESS_M)


def _from_shoulder(arm: Arm, confidence: float) -> Pointing | None:
    end_m = (arm.wrist if arm.wrist.seen else arm.elbow).offset_m

    def mark(joint: Joint, share: float, sigma_m: float) -> Mark:
        apparent_m = float(joint.offset_m @ unit(end_m)) + min(joint.inside_m, 0.0)
        return Mark(share * arm.length_m, apparent_m, sigma_m, at_least=joint.cut_off)

    marks = mark(arm.elbow, UPPER_ARM_SHARE, ELBOW_SIGMA_M), mark(arm.wrist, 1.0, WRIST_SIGMA_M)
    across_m = CUT_OFF_ACROSS_SIGMA_M if arm.wrist.cut_off else ACROSS_SIGMA_M
    lean = find_lean(marks, arm.length_sigma, arm.shoulder.range_m, arm.network_lean_deg)
    return lean and _ray(arm.shoulder, end_m, lean, across_m, confidence)


def _from_elbow(arm: Arm, finger: Finger, confidence: float) -> Pointing | None:
    nearer_m = _lifted(arm) * depth_m(UPPER_ARM_SHARE * arm.length_m, math.hypot(*arm.elbow.offset_m))
    elbow = Pivot.seen_from(arm.shoulder.camera_m, arm.shoulder.locate(arm.elbow.ray, nearer_m))
    tip_m = elbow.offset_m(finger.tip_ray)
    mark = Mark((1 - UPPER_ARM_SHARE + FINGER_SHARE) * arm.length_m, math.hypot(*tip_m), FOREARM_SIGMA_M)
    # The finger rides above the forearm's axis, and the palm on it.
    end_m = unit(elbow.offset_m(arm.palm.ray) + tip_m) * mark.apparent_m
    lean = find_lean([mark], arm.length_sigma, elbow.range_m)
    return lean and _ray(elbow, end_m, lean, FOREARM_ACROSS_SIGMA_M, confidence)


def _ray(pivot: Pivot, end_m: Array, lean: tuple[float, float], across_sigma_m: float, confidence: float) -> Pointing:
    lean_deg, sigma_deg = lean
    across = math.atan2(across_sigma_m * math.cos(math.radians(lean_deg)), math.hypot(*end_m))
    return Pointing(
        origin_m=tuple(pivot.position_m.tolist()),
        direction=tuple(pivot.direction(unit(end_m), lean_deg).tolist()),
        across_sigma_deg=math.degrees(across),
        along_sigma_deg=math.hypot(sigma_deg, MIN_ALONG_SIGMA_DEG),
        confidence=confidence,
        camera_m=tuple(pivot.camera_m.tolist()),
    )
