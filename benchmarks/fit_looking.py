"""Fits attentiond/faces/head_pose.json and gaze.json: `python -m benchmarks.fit_looking DATA_FOLDER`.

Simulated people keep the angles true, and real ones keep the weights from learning the renderer: people 1 to 7 of
`head_poses`, and the odd-numbered people of `portraits`, who are taken to look at the camera (model-labelled).
"""

import json
import sys
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Literal, NamedTuple

import cv2
import numpy as np

from attentiond.arrays import Array, Image
from attentiond.crops import Crop, Pyramid
from attentiond.faces import gaze, head_pose
from attentiond.faces.detector import CloseUp, Detector
from attentiond.faces.mesh import Mesh, Mesher
from attentiond.faces.reader import MESH_FITS, MESH_SURE, crop_of
from attentiond.geometry import Direction
from attentiond.models import ModelStore
from benchmarks.faces import FIRST_TEST_PERSON, read_image, read_rows
from benchmarks.fit_studio import Pose, Studio

CREDIT = (
    "Pointing'04 (Gourier, Hall and Crowley 2004), the Face Research Lab London Set (DeBruine and Jones 2017; "
    "CC BY 4.0) and simulated people"
)
SIMULATED_PEOPLE = 400
PORTRAIT_SCALES = (1.0, 0.5, 0.3, 0.2)

# Chosen by cross-validation over people, on the data that is fitted.
YAW_WEIGHTS = {"simulated": 0.5, "head_poses": 1.5, "portraits": 0.0}
PITCH_WEIGHTS = {"simulated": 1.0, "head_poses": 0.0, "portraits": 4.0}
"""Pointing'04's heads tilt half as far as its labels say. Their eyes do the rest, so for gaze the labels hold."""
GAZE_WEIGHTS = {"simulated": 1.0, "head_poses": 0.5, "portraits": 4.0}
PENALTY, HIDDEN_PENALTY = 0.1, 700.0


class Shot(NamedTuple):
    source: Literal["simulated", "head_poses", "portraits"]
    image: Image
    head: tuple[float, float]
    gaze: tuple[float, float]


class Example(NamedTuple):
    source: str
    head: tuple[float, float]
    gaze: tuple[float, float]
    close: CloseUp
    mesh: Mesh
    eyes: gaze.EyeFeatures


def shots(data: Path) -> Iterator[Shot]:
    for seed in range(SIMULATED_PEOPLE):
        studio = Studio(seed)
        sitter, rng = studio.sitter(), studio.rng
        for yaw_deg, farthest_m in (
            *((rng.normal(0, 22), 3) for _ in range(8)),
            *((rng.uniform(-95, 95), 4) for _ in range(3)),
        ):
            head = yaw_deg, rng.normal(0, 13)
            looks = head[0] + rng.uniform(-28, 28), head[1] + rng.uniform(-20, 20)
            pose = Pose(
                rng.uniform(0.8, farthest_m), rng.uniform(-30, 30), head, looks, mouth=max(rng.uniform(-2, 1), 0)
            )
            yield Shot("simulated", studio.portrait(sitter, pose), head, looks)
    for row in read_rows(data / "head_poses/labels.csv"):
        if int(row["person"]) < FIRST_TEST_PERSON and abs(int(row["tilt_deg"])) <= 30:
            angles = -int(row["pan_deg"]), int(row["tilt_deg"])
            yield Shot("head_poses", read_image(data / "head_poses" / row["file"]), angles, angles)
    for row in read_rows(data / "portraits/labels.csv"):
        for scale in PORTRAIT_SCALES if int(row["person"]) % 2 else ():
            image = read_image(data / "portraits" / row["file"])
            image = cv2.resize(image, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
            yield Shot("portraits", image, (0, 0), (0, 0))


def examples(data: Path) -> Iterator[Example]:
    detector, mesher = Detector(ModelStore()), Mesher(ModelStore())
    for shot in shots(data):
        picture = Pyramid(shot.image)
        found = detector.search(picture, Crop(picture.width / 2, picture.height / 2, 1.2 * picture.width))
        if found and (close := detector.close_up(picture, found[0].box)):
            mesh = mesher.fit(picture, mesher.fit(picture, crop_of(close)).next_crop)
            eyes = gaze.eye_features(picture, mesh, mesher.eyes(mesh))
            yield Example(shot.source, shot.head, shot.gaze, close, replace(mesh, features=np.empty(0)), eyes)


def ridge(rows: list[tuple[Array, float, float]], hidden: int = 0) -> list[float]:
    """Weighted least squares over rows of inputs, target and weight. The last `hidden` inputs are held back more."""
    inputs, targets, weights = map(np.array, zip(*rows, strict=True))
    penalties = np.diag([PENALTY] * (inputs.shape[1] - hidden) + [HIDDEN_PENALTY] * hidden)
    solution = np.linalg.solve(inputs.T * weights @ inputs + penalties, inputs.T * weights @ targets)
    return [round(weight, 5) for weight in solution.tolist()]


def fit_head_pose(every: list[Example]) -> dict[str, list[float]]:
    meshed, hidden = [each for each in every if each.mesh.logit > MESH_FITS], len(every[0].close.hidden)
    yaws = [
        (
            np.r_[each.mesh.yaw_deg, head_pose.turn_features(each.mesh, each.close)],
            each.head[0],
            YAW_WEIGHTS[each.source],
        )
        for each in meshed
    ]
    pitches = [(head_pose.pitch_features(each.mesh), each.head[1], PITCH_WEIGHTS[each.source]) for each in meshed]
    fitted = {"yaw": ridge(yaws, hidden), "pitch": ridge(pitches)}
    for axis, (name, weights) in enumerate((("unmeshed_yaw", YAW_WEIGHTS), ("unmeshed_pitch", PITCH_WEIGHTS))):
        rows = [
            (head_pose.close_up_features(each.close, axis), each.head[axis], weights[each.source]) for each in every
        ]
        fitted[name] = ridge(rows, hidden)
    return fitted


def fit_gaze(every: list[Example]) -> dict[str, list[float]]:
    along, up = [], []
    for each in every:
        head = head_pose.Angles(*each.head, 0)
        if each.mesh.logit > MESH_SURE and gaze.irises_show(each.mesh, head):
            _, right, upward = Direction(*each.gaze).vector()
            true_along, true_up = each.eyes.axes @ (right, -upward)
            along.append((each.eyes.along, true_along, GAZE_WEIGHTS[each.source]))
            up.append((each.eyes.up, true_up, GAZE_WEIGHTS[each.source]))
    return {"along": ridge(along), "up": ridge(up)}


def main(data: Path) -> None:
    every = list(examples(data))
    for path, weights in ((head_pose.WEIGHTS_FILE, fit_head_pose(every)), (gaze.WEIGHTS_FILE, fit_gaze(every))):
        path.write_text(json.dumps({"fitted_to": CREDIT, "weights": weights}) + "\n")


if __name__ == "__main__":
    cv2.setNumThreads(1)
    main(Path(sys.argv[1]))
