"""The scene's gist: where things (and so tables and shelves), bare walls and people tend to be."""

import math
from collections.abc import Sequence

import cv2
import numpy as np

from attentiond.arrays import Array, frozen
from attentiond.memory import grid
from attentiond.messages.memories import Gist, Person, Thing

EVERY_S = 1.0
LEARNS_S = 60.0
"""Of looking at a place, for experience to count as much as the prior."""
FORGETS_S = 3600.0
SPREAD_CELLS = 2.5

# Before any experience: things stand on tables and floors, and faces are at about the robot's own height or above.
THINGS_AT_DEG, THINGS_SIGMA_DEG = -14.0, 22.0
FACES_AT_DEG, FACES_SIGMA_DEG = 8.0, 15.0
USUAL_HEAD_HEIGHT_M = 1.3
STANDING_FACE_M = 1.6


def _band(center_deg: float, sigma_deg: float) -> Array:
    profile = np.exp(-0.5 * ((grid.ELEVATIONS_DEG - center_deg) / sigma_deg) ** 2)
    return np.repeat(profile[:, None], grid.SHAPE[1], 1).astype(np.float32)


_PRIOR = np.stack((_band(THINGS_AT_DEG, THINGS_SIGMA_DEG), _band(FACES_AT_DEG, FACES_SIGMA_DEG))) / 2


class GistLearner:
    """For each direction, the share of the time spent looking there in which a thing, or a face, was near."""

    def __init__(self) -> None:
        self._looked_s = np.zeros(grid.SHAPE, np.float32)
        self._found_s = np.zeros((2, *grid.SHAPE), np.float32)
        self._t = 0.0
        self.gist = Gist(frozen(_PRIOR[0].copy()), frozen(_PRIOR[1].copy()), -USUAL_HEAD_HEIGHT_M)

    def update(self, t: float, cells: Array, things: Sequence[Thing], people: Sequence[Person]) -> None:
        if t - self._t < EVERY_S:
            return
        kept, self._t = math.exp((self._t - t) / FORGETS_S), t
        looked = np.zeros(grid.SHAPE, np.float32)
        looked[cells[:, 0].astype(np.intp), cells[:, 1].astype(np.intp)] = EVERY_S
        near = np.zeros_like(self._found_s)
        for thing in things:
            near[0][grid.cell_of(thing.course.direction)] += thing.conspicuity
        for person in people:
            near[1][grid.cell_of(person.course.direction)] = 1.0
        near = np.stack([cv2.GaussianBlur(layer, (0, 0), SPREAD_CELLS) for layer in near])
        self._looked_s = kept * self._looked_s + looked
        self._found_s = kept * self._found_s + looked * np.minimum(near * 2 * math.pi * SPREAD_CELLS**2, 1)
        shares = frozen((self._found_s + LEARNS_S * _PRIOR) / (self._looked_s + LEARNS_S))
        self.gist = Gist(shares[0], shares[1], self._floor_m(people))

    def _floor_m(self, people: Sequence[Person]) -> float:
        """The tallest person is taken to be standing."""
        heights = [float(person.face_m[2]) for person in people if person.box and person.distance_m]
        floor_m = self.gist.floor_m
        return floor_m + 0.3 * (max(heights) - STANDING_FACE_M - floor_m) if heights else floor_m
