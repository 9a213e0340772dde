"""How a person stands at one instant, and where that puts their joints."""

import math
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from attentiond.arrays import Array
from attentiond.geometry import Direction, clamp, facing
from drivers.sim.people.appearance import Appearance

LEFT, RIGHT = 1, -1
UP = np.array((0.0, 0.0, 1.0))

# The body's measurements are in metres, for a person of this height, from the floor between their feet.
MODEL_HEIGHT_M = 1.75
NECK_HEIGHT_M = 1.57
SHOULDER_M = np.array((-0.01, 0.18, 1.395))
HANGING_WRIST_M = np.array((0.05, 0.25, 0.86))
UPPER_ARM_M, FOREARM_M = 0.29, 0.26
ARM_SWING = 0.5
"""Of the opposite foot's."""
STRAIGHT_ARM_M, BENT_ARM_M = 0.95, 0.6
"""From the shoulder to what is pointed at. Nearer than the first, the elbow drops, so that the finger stops short."""
ELBOW_BACK = 0.5
"""The slope of the upper arm, away from the target, once it has dropped all the way."""

FACE_ORIGIN_M = np.array((0.01, 0.0, 0.06))
"""From the top of the neck to the point between the ears, at the height of the eyes."""
FACE_CENTER_M = FACE_ORIGIN_M + np.array((0.08, 0.0, -0.025))
"""From the top of the neck to the face's surface, midway between hairline and chin."""
EYES_M = FACE_ORIGIN_M + np.array((0.08, 0.0, 0.0))


class Reach(NamedTuple):
    """One arm's gesture. The hand points at the target with a finger, or else is held there, palm up."""

    side: int
    target_m: Array
    points: bool
    raised: float = 1.0
    """0 while the arm still hangs, and 1 once it has arrived."""


@dataclass(frozen=True, slots=True, eq=False)
class Posture:
    """Yaws and directions are in the world's axes: somebody ahead of the robot faces it at 180°."""

    position_m: Array
    """On the floor, between the feet."""
    body_yaw_deg: float
    head: Direction
    eyes: Direction = field(default=Direction(0.0, 0.0))
    """Relative to the head: positive to the person's own left, and up."""
    blink: float = 0.0
    """1 with the eyes shut."""
    mouth: float = 0.0
    """1 when wide open."""
    step_m: Array = field(default_factory=lambda: np.zeros(3))
    """How far the left foot has swung from its place; the right one has swung the other way."""
    reach: Reach | None = None
    other_reach: Reach | None = None

    def reach_of(self, side: int) -> Reach | None:
        return next((reach for reach in (self.reach, self.other_reach) if reach and reach.side == side), None)


class Skeleton:
    """The joints of one person in one posture, in the world."""

    def __init__(self, appearance: Appearance, posture: Posture) -> None:
        self.posture = posture
        self.scale = appearance.height_m / MODEL_HEIGHT_M
        stretch = self.scale * np.array((appearance.build, appearance.build, 1.0))
        self.body_axes = facing(posture.body_yaw_deg, 0.0) * stretch
        self.head_axes = facing(*posture.head)
        self.neck_m = posture.position_m + UP * NECK_HEIGHT_M * self.scale

    def on_body(self, point_m: Array, side: int = LEFT) -> Array:
        """Where one of the model's points is, or its mirror image on the right."""
        point: Array = self.posture.position_m + self.body_axes @ (point_m * (1, side, 1))
        return point

    def on_head(self, offset_m: Array) -> Array:
        point: Array = self.neck_m + self.head_axes @ offset_m
        return point

    def arm(self, side: int) -> tuple[Array, Array, Array]:
        """The shoulder, the elbow and the wrist."""
        shoulder = self.on_body(SHOULDER_M, side)
        wrist = self.on_body(HANGING_WRIST_M, side) - side * ARM_SWING * self.posture.step_m
        upper, fore = UPPER_ARM_M * self.scale, FOREARM_M * self.scale
        back_and_down = self.body_axes @ (-0.6, 0.3 * side, -1.0)
        if reach := self.posture.reach_of(side):
            goal = reach.target_m
            if reach.points:
                upper_arm = _pointing_upper_arm(reach.target_m - shoulder) * upper
                goal = shoulder + upper_arm + unit(reach.target_m - shoulder - upper_arm) * fore
                back_and_down = back_and_down + (upper_arm - back_and_down) * reach.raised
            wrist = wrist + (goal - wrist) * reach.raised
        along, span = unit(wrist - shoulder), min(math.dist(wrist, shoulder), upper + fore)
        to_elbow = (span**2 + upper**2 - fore**2) / (2 * span)
        outward = unit(back_and_down - along * (back_and_down @ along))
        elbow = shoulder + along * to_elbow + outward * math.sqrt(max(upper**2 - to_elbow**2, 0.0))
        return shoulder, elbow, shoulder + along * span

    def fingerward(self, side: int) -> Array:
        """The unit vector from the wrist to the knuckles. It continues the forearm, but a palm is held level."""
        _, elbow, wrist = self.arm(side)
        reach = self.posture.reach_of(side)
        if not reach or reach.points:
            return unit(wrist - elbow)
        return unit(unit(wrist - elbow) * (1, 1, 1 - reach.raised))


def _pointing_upper_arm(to_target_m: Array) -> Array:
    bend = clamp((STRAIGHT_ARM_M - math.hypot(*to_target_m)) / (STRAIGHT_ARM_M - BENT_ARM_M), 0.0, 1.0)
    dropped = -UP - ELBOW_BACK * unit(to_target_m * (1, 1, 0))
    return unit((1 - bend) * unit(to_target_m) + bend * dropped)


def unit(vector: Array) -> Array:
    return vector / (math.hypot(*vector.tolist()) + 1e-12)
