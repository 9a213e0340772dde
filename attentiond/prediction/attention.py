"""The saliency, manipulation and attention maps of one picture."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path

import cv2
import numpy as np

from attentiond.arrays import Array, Image
from attentiond.faces.still import as_bgr
from attentiond.prediction.cues import Cues, cues_of
from attentiond.prediction.manipulation import fitted_gains
from attentiond.prediction.readout import UPSCALE, Readout, folded

WEIGHTS_FILE = Path(__file__).with_name("readouts.npz")
"""Fitted to OSIE (Xu, Jiang, Wang, Kankanhalli and Zhao, Journal of Vision 2014; MIT licence)."""


@dataclass(frozen=True, slots=True, eq=False)
class Maps:
    """Each is in cells, and is positive."""

    saliency: Array
    """From the feature channels alone. Its peak is 1."""
    manipulation: Array
    """From faces, hands and gaze alone. It is 1 where there are none."""
    attention: Array
    """From both, and from what else the networks that found the people saw. Its peak is 1."""


def attention_map(image: Image) -> Array:
    """Where a person would look in a uint8 picture (BGR, BGRA or grey).

    The map is float32, of the picture's height and width. It is in proportion to the density of fixations, from 0 to 1.
    """
    picture = as_bgr(image)
    return enlarged(maps_of(cues_of(picture)).attention, picture)


def maps_of(cues: Cues) -> Maps:
    bottom_up, whole = _readouts()
    pixels = pixels_of(cues)
    log_saliency = bottom_up(pixels)
    log_attention = whole(pixels, others_of(cues, log_saliency))
    return Maps(_density(log_saliency), fitted_gains().factor(*cues.people.transpose(2, 0, 1)), _density(log_attention))


def enlarged(cells: Array, picture: Image) -> Array:
    return cv2.resize(cells, picture.shape[1::-1])


def pixels_of(cues: Cues) -> Array:
    return folded(cues.channels, 2 * UPSCALE)


def others_of(cues: Cues, log_saliency: Array) -> list[Array]:
    return [folded(np.dstack((log_saliency - log_saliency.mean(), cues.people)), UPSCALE), *cues.layers]


def _density(logs: Array) -> Array:
    density: Array = np.exp(logs - logs.max())
    return density


@cache
def _readouts() -> tuple[Readout, Readout]:
    with np.load(WEIGHTS_FILE, allow_pickle=False) as stored:
        return Readout(stored, "saliency"), Readout(stored, "attention")
