"""Tells faces from what else the detector fires on: hands, clutter and the backs of heads.

It is a logistic regression on the detector's own hidden layers. `benchmarks/fit_face_verifier.py` fits it to half of
EyeCrowd (Jiang, Xu and Zhao, ECCV 2014) and to simulated heads.
"""

import json
import math
from pathlib import Path

import numpy as np

from attentiond.arrays import Array
from attentiond.faces.detector import CloseUp, Detection

WEIGHTS_FILE = Path(__file__).with_name("verifier.json")
SMALL_PX, SMALLNESS_WEIGHT = 20.0, 1.4
"""Below this width a face is of little use and much else looks like one, so the evidence must be stronger."""


def features(close_up: CloseUp) -> Array:
    return np.concatenate(((close_up.logit,), close_up.hidden))


class Verifier:
    def __init__(self) -> None:
        fitted = json.loads(WEIGHTS_FILE.read_text())
        self._bias: float = fitted["bias"]
        self._search_weight: float = fitted["search_logit"]
        self._weights = np.array(fitted["close_up"])

    def log_odds(self, candidate: Detection, *close_ups: CloseUp) -> float:
        """The log odds that a candidate is a face. Each further close-up makes the answer less noisy."""
        seen = sum(float(self._weights @ features(close_up)) for close_up in close_ups) / len(close_ups)
        smallness = max(0.0, math.log(SMALL_PX / close_ups[0].box.w))
        return self._bias + self._search_weight * candidate.logit + seen - SMALLNESS_WEIGHT * smallness
