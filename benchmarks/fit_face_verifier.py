"""Fits attentiond/faces/verifier.json: `python -m benchmarks.fit_face_verifier DATA_FOLDER`.

It uses the 1st, 3rd, 5th... photographs of `crowd_faces` (EyeCrowd: Jiang, Xu and Zhao, ECCV 2014; MIT licence).
"""

import json
import sys
from pathlib import Path

import cv2
import numpy as np

from attentiond.arrays import Array
from attentiond.faces.detector import Detector
from attentiond.faces.reader import FaceReader
from attentiond.faces.still import candidates
from attentiond.faces.verifier import WEIGHTS_FILE
from attentiond.models import ModelStore
from attentiond.networks import Pyramid
from benchmarks.faces import crowd_heads, read_image

LOGIT_PENALTY, HIDDEN_PENALTY = 1.0, 100.0
"""Ridge penalties on standardised inputs, chosen by five-fold cross-validation over the same photographs."""
NEWTON_STEPS = 12


def examples(data: Path) -> tuple[Array, Array]:
    """Each candidate's search logit and mean close-up features, and whether it lies on a head that shows a face."""
    detector, reader = Detector(ModelStore()), FaceReader(ModelStore())
    inputs, labels = [], []
    for path, heads in list(crowd_heads(data).items())[::2]:
        picture = Pyramid(read_image(path))
        for candidate in candidates(reader, picture):
            close = detector.close_up(picture, candidate.box)
            mirror = close and detector.close_up(picture, close.box, mirrored=True)
            if close and mirror:
                inputs.append(np.r_[candidate.logit, (close.features + mirror.features) / 2])
                labels.append(any(head.pose != "back" and head.box.contains(*close.box.center) for head in heads))
    return np.array(inputs), np.array(labels)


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
    inputs, labels = examples(data)
    penalties = np.r_[LOGIT_PENALTY, LOGIT_PENALTY, np.full(inputs.shape[1] - 2, HIDDEN_PENALTY)]
    weights, bias = logistic_regression(inputs, labels, penalties)
    fitted = {
        "fitted_to": "EyeCrowd (Jiang, Xu and Zhao, ECCV 2014; MIT licence), by benchmarks/fit_face_verifier.py",
        "bias": round(bias, 4),
        "search_logit": round(weights[0], 4),
        "close_up": weights[1:].round(5).tolist(),
    }
    WEIGHTS_FILE.write_text(json.dumps(fitted) + "\n")


if __name__ == "__main__":
    cv2.setNumThreads(1)
    main(Path(sys.argv[1]))
