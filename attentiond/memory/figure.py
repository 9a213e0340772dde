"""The room that a person's body takes up around their face."""

import math
from collections.abc import Iterable

import numpy as np

from attentiond.arrays import Array, frozen
from attentiond.color import Color
from attentiond.geometry import Direction, clamp, wrap_deg
from attentiond.memory import grid
from attentiond.messages.memories import Person
from attentiond.messages.percepts import ProtoObject

# Adult measures, from the centre of the face.
HEAD_RADIUS_M = 0.17
SHOULDER_M, HALF_SHOULDERS_M = 0.21, 0.33
"""To the shoulder, and to the outside of a hanging arm."""
ELBOWS_BELOW_M = 0.4
HOLDING_M = 0.55
ARM_REACH_M = 0.95
TO_THE_FLOOR_M = 1.7
PRINT_CONSPICUITY = 0.6
"""A duller patch on the torso is a print, a fold or a badge."""
PLAIN_THING = 0.75
"""A thing this conspicuous is surely no part of somebody's clothes."""
WORN_HUE_DEG = 40.0
LARGEST_HELD_M = 0.3
STEEPEST_DEG = 80.0
SKIN_HUE_DEG, MAX_SKIN_SATURATION = 28.0, 0.2


def offset_m(person: Person, direction: Direction) -> tuple[float, float]:
    """How far to the side of the face, and how far below it, a direction passes the person."""
    face = person.seen_at
    aside = math.tan(math.radians(min(abs(wrap_deg(direction.azimuth_deg - face.azimuth_deg)), STEEPEST_DEG)))
    level_m = person.rough_distance_m * math.cos(math.radians(face.elevation_deg))
    return level_m * aside, level_m * (_slope(face) - _slope(direction))


def _slope(direction: Direction) -> float:
    return math.tan(math.radians(clamp(direction.elevation_deg, -STEEPEST_DEG, STEEPEST_DEG)))


def gestures_at(person: Person, direction: Direction, arms_out: bool = True) -> bool:
    """Whether motion in a direction may be the person's own."""
    aside, below = offset_m(person, direction)
    aside_m, above_m = (ARM_REACH_M, HOLDING_M) if arms_out else (HALF_SHOULDERS_M, HEAD_RADIUS_M)
    return aside < aside_m and -above_m < below < TO_THE_FLOOR_M


def cells(person: Person, aside_m: float, from_m: float, to_m: float) -> tuple[slice, slice | Array]:
    """The map's rows and columns within `aside_m` of the body's axis, between two depths below the face."""
    face, level_m = person.seen_at, person.rough_distance_m
    aside_deg, top_deg, bottom_deg = (math.degrees(math.atan2(m, level_m)) for m in (aside_m, from_m, to_m))
    (top, _), (bottom, _) = grid.cell_of(face.moved(0.0, -top_deg)), grid.cell_of(face.moved(0.0, -bottom_deg))
    return slice(bottom, top + 1), grid.columns_near(face.azimuth_deg, aside_deg)


def silhouettes(people: Iterable[Person]) -> Array:
    """Which cells of the map lie on somebody who stands with their arms at rest."""
    covered = np.zeros(grid.SHAPE, bool)
    for person in people:
        if not person.attention.gesturing:
            covered[cells(person, HALF_SHOULDERS_M, -HEAD_RADIUS_M, TO_THE_FLOOR_M)] = True
    return frozen(covered)


def moves_arms(person: Person, gesturing: bool, motion: Array) -> bool:
    """Whether their arms start to move, at their sides, or go on moving, anywhere within reach."""
    aside_m, from_m = (ARM_REACH_M, HEAD_RADIUS_M) if gesturing else (HALF_SHOULDERS_M, ELBOWS_BELOW_M)
    return bool(np.count_nonzero(motion[cells(person, aside_m, from_m, ARM_REACH_M)] > 0.9) > 1)


def is_part_of(person: Person, patch: ProtoObject) -> bool:
    """Whether a patch is the person's head, skin or clothes, and not something that they hold or stand beside."""
    aside, below = offset_m(person, patch.direction)
    if math.hypot(aside, below) < HEAD_RADIUS_M:
        return True
    if aside > ARM_REACH_M or not -ARM_REACH_M / 2 < below < TO_THE_FLOOR_M:
        return False
    if person.skin is not None and _could_be_skin(patch.color, person.skin):
        return True
    if patch.held:
        # A hand in front of the chest has a shoulder behind it; and what is unlike the clothes segments by itself.
        return aside < SHOULDER_M or not _alike(patch.color, person.clothes, 0.15)
    printed = aside < SHOULDER_M and patch.conspicuity < PRINT_CONSPICUITY
    large = math.radians(max(patch.size_deg)) * person.rough_distance_m > LARGEST_HELD_M
    return aside < HALF_SHOULDERS_M and below > 0 and (large or printed or _alike(patch.color, person.clothes, 0.1))


def _could_be_skin(color: Color, face: Color) -> bool:
    """A hand is lit differently from the face, and a small one blends with what is behind it. Its hue stays."""
    hue_deg, saturation = abs(wrap_deg(color.hue_deg - face.hue_deg)), color.saturation / max(face.saturation, 0.02)
    return color.difference(face) < 0.07 or (
        hue_deg < SKIN_HUE_DEG and 0.4 < saturation < 1.45 and color.saturation < MAX_SKIN_SATURATION
    )


def _alike(color: Color, known: Color | None, tolerance: float) -> bool:
    return known is not None and color.difference(known) < tolerance


def within_reach(person: Person, direction: Direction) -> bool:
    """Whether a thing in this direction may be in their hands, or on them."""
    aside, below = offset_m(person, direction)
    return aside < HOLDING_M and -HOLDING_M < below < TO_THE_FLOOR_M


def may_be_worn(person: Person, direction: Direction, color: Color) -> bool:
    """In front of the chest, moving hands cut skin and clothes into patches that look like things of their own."""
    hues_deg = (abs(wrap_deg(color.hue_deg - own.hue_deg)) for own in (person.skin, person.clothes) if own)
    return offset_m(person, direction)[0] < SHOULDER_M and min(hues_deg, default=180.0) < WORN_HUE_DEG
