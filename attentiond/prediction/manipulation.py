"""The paper's manipulation map: other people's faces, hands and gaze multiply the saliency of where they are."""

import json
import math
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from attentiond.arrays import Array

GAINS_FILE = Path(__file__).with_name("gains.json")

# In widths of the face.
FACE_SIGMA = 0.35
GAZE_SIGMA, GAZE_SPREAD = 0.6, 0.3
"""Across the line of gaze at the face, and its growth along the line, since a head's aim is read only roughly."""
GAZE_STARTS, GAZE_FADES = 1.2, 8.0
TURNED = 0.25
"""A nose that leads the ears by less than this points mostly out of the picture, at nothing in it."""


class Gains(NamedTuple):
    """How much each map, where it is 1, adds to a factor of 1. `benchmarks/fit_attention.py` fits them."""

    face: float
    hand: float
    gaze: float

    def factor(self, face: Array | float = 0.0, hand: Array | float = 0.0, gaze: Array | float = 0.0) -> Array:
        return np.asarray(1 + self.face * face + self.hand * hand + self.gaze * gaze)


class Head(NamedTuple):
    """In cells of the map."""

    x: float
    y: float
    width: float
    confidence: float
    lead: tuple[float, float]
    """How far the nose leads the ears, to the right and down, in widths of the face."""


@cache
def fitted_gains() -> Gains:
    return Gains(**json.loads(GAINS_FILE.read_text())["gains"])


def face_and_gaze_maps(heads: Sequence[Head], shape: tuple[int, int]) -> tuple[Array, Array]:
    """A Gaussian on each face, and one across each line of gaze. Both run from 0 to 1."""
    face, gaze = np.zeros((2, *shape), np.float32)
    rows, columns = (np.arange(length, dtype=np.float32) + 0.5 for length in shape)
    for head in heads:
        right, down = (columns - head.x) / head.width, (rows[:, None] - head.y) / head.width
        sigma = math.hypot(FACE_SIGMA, 1 / head.width)  # no narrower than a cell
        np.maximum(face, head.confidence * _gaussian(right / sigma) * _gaussian(down / sigma), out=face)
        turn = math.hypot(*head.lead) + 1e-6
        x, y = head.lead[0] / turn, head.lead[1] / turn
        along = np.maximum(right * x + down * y, 0)
        ray = _gaussian((down * x - right * y) / (GAZE_SIGMA + GAZE_SPREAD * along))
        ray *= np.minimum(along / GAZE_STARTS, 1) ** 2 * _gaussian(along / GAZE_FADES)
        np.maximum(gaze, head.confidence * min(turn / TURNED, 1.0) ** 2 * ray, out=gaze)
    return face, gaze


def _gaussian(sigmas: Array) -> Array:
    """Cut off far out, where denormal numbers would slow all that follows."""
    bell: Array = np.exp(-0.5 * np.minimum(sigmas * sigmas, 50))
    return bell
