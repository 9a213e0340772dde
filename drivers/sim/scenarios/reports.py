"""Matches the entries of the `people` topic with the faces that are really there."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

from attentiond.arrays import Array
from attentiond.geometry import Direction
from drivers.sim.scorer import FIXATION_DEG, Scorer, Target

MATCH_M = 0.15
"""An entry is of a face if it points within this of its centre, or within `FIXATION_DEG`."""
FRESH_S = 1.0

Entry = Mapping[str, Any]


def face_of(entry: Entry, faces_m: Sequence[Array]) -> int | None:
    """The index of the nearest face, if it is near enough."""
    said = Direction(entry["azimuth_deg"], entry["elevation_deg"])
    error_deg, index = min((said.angle_to(Direction.of(face_m)), i) for i, face_m in enumerate(faces_m))
    return index if error_deg <= max(FIXATION_DEG, math.degrees(MATCH_M / math.hypot(*faces_m[index]))) else None


def listed(scorer: Scorer, faces: Sequence[Target], t: float) -> list[bool]:
    """For each face, whether the newest message has it, in view or remembered. An old message lists nobody."""
    fresh = [message for message in scorer.heard("people") if message.t >= t - FRESH_S]
    faces_m = [face.center_m(t) for face in faces]
    found = {face_of(entry, faces_m) for entry in fresh[-1].fields["people"]} if fresh else set()
    return [index in found for index in range(len(faces))]
