"""Fits attentiond/faces/verifier.json: `python -m benchmarks.fit_face_verifier DATA_FOLDER`.

It uses the 1st, 3rd, 5th... photographs of `crowd_faces` (EyeCrowd: Jiang, Xu and Zhao, ECCV 2014; MIT licence),
and simulated heads.
"""

import json
import sys
from collections.abc import Iterator
from pathlib import Path

import cv2
import numpy as np

from attentiond.arrays import Array
from attentiond.crops import Crop, Pyramid
from attentiond.faces.detector import Detection, Detector
from attentiond.faces.still import candidates
from attentiond.faces.verifier import WEIGHTS_FILE, features
from attentiond.geometry import Box
from attentiond.models import ModelStore
from benchmarks.faces import crowd_heads, read_image
from benchmarks.fit_studio import Pose, Studio

LOGIT_PENALTY, HIDDEN_PENALTY = 1.0, 100.0
"""Ridge penalties on standardised inputs, chosen by five-fold cross-validation over the same photographs."""
NEWTON_STEPS = 12
SIMULATED_PEOPLE = 100


def inputs_of(detector: Detector, picture: Pyramid, candidate: Detection) -> tuple[Box, Array] | None:
    """A candidate's box, and its search logit followed by the mean features of two close-ups."""
    close = detector.close_up(picture, candidate.box)
    mirror = close and detector.close_up(picture, close.box, mirrored=True)
    return (close.box, np.r_[candidate.logit, (features(close) + features(mirror)) / 2]) if close and mirror else None


def crowd_examples(detector: Detector, data: Path) -> Iterator[tuple[Array, bool]]:
    for path, heads in list(crowd_heads(data).items())[::2]:
        picture = Pyramid(read_image(path))
        for candidate in candidates(detector.search, picture):
            if seen := inputs_of(detector, picture, candidate):
                box, inputs = seen
                yield inputs, any(head.pose != "back" and head.box.contains(*box.center) for head in heads)


def simulated_examples(detector: Detector) -> Iterator[tuple[Array, bool]]:
    """The crowds hold few large backs of heads. Faces come with them, so that looking simulated tells nothing."""
    for seed in range(SIMULATED_PEOPLE):
        studio = Studio(seed)
        sitter = studio.sitter()
        for low_deg, high_deg in 2 * ((-95, 95), (135, 225)):
            head = studio.rng.uniform(low_deg, high_deg), studio.rng.normal(0, 10)
            picture = Pyramid(studio.portrait(sitter, Pose(studio.rng.uniform(1, 4), head=head)))
            found = detector.search(picture, Crop(picture.width / 2, picture.height / 2, picture.width))
            if found and (seen := inputs_of(detector, picture, found[0])):
                yield seen[1], high_deg < 180


def logistic_regression(inputs: Array, labels: Array, penalties: Array) -> tuple[Array, float]:
    """Weights and a bias, by Newton's method."""
    mean, spread = inputs.mean(axis=0), inputs.std(axis=0) + 1e-3
    design = np.column_stack(((inputs - mean) / spread, np.ones(len(inputs))))
    ridge = np.diag(np.r_[penalties, 0.0])
    solution = np.zeros(design.shape[1])
    for _ in range(NEWTON_STEPS):
        chance = 1 / (1 + np.exp(-design @ solution))
        curvature = design.T * (chance * (1 - chance)) @ design + ridge
        solution -= np.linalg.solve(curvature, design.T @ (chance - labels) + ridge @ solution)
    weights = solution[:-1] / spread
    return weights, float(solution[-1] - weights @ mean)


def main(data: Path) -> None:
    detector = Detector(ModelStore())
    inputs, labels = map(np.array, zip(*crowd_examples(detector, data), *simulated_examples(detector), strict=True))
    penalties = np.r_[LOGIT_PENALTY, LOGIT_PENALTY, np.full(inputs.shape[1] - 2, HIDDEN_PENALTY)]
    weights, bias = logistic_regression(inputs, labels, penalties)
    fitted = {
        "fitted_to": "EyeCrowd (Jiang, Xu and Zhao, ECCV 2014; MIT licence) and simulated heads",
        "bias": round(bias, 4),
        "search_logit": round(weights[0], 4),
        "close_up": weights[1:].round(5).tolist(),
    }
    WEIGHTS_FILE.write_text(json.dumps(fitted) + "\n")


if __name__ == "__main__":
    cv2.setNumThreads(1)
    main(Path(sys.argv[1]))
