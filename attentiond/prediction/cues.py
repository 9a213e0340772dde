"""What one picture offers to the model: feature channels, the face, hand and gaze maps, and the networks' layers.

The face detector and the body network each see the whole picture once, so a crowd costs no more than an empty room.
"""

import math
from dataclasses import dataclass
from functools import cache

import cv2
import numpy as np

from attentiond.arrays import Array, Image
from attentiond.bodies import landmarks
from attentiond.crops import Crop
from attentiond.faces import detector
from attentiond.models import ModelStore
from attentiond.networks import Network, cut, rescale, sigmoid
from attentiond.prediction.manipulation import Head, face_and_gaze_maps
from attentiond.seeing.channels import feature_channels

FACE_LAYERS = (217, 514, 297, 455, 402)
BODY_LAYERS = (229, 277, 251, 269)
"""Tensors at strides of 8 to 32. They tell heads in any pose, animals, print and whole objects from their ground."""
BLOCKS = ((9, 12), (8, 14), (6, 18), (10, 10), (12, 9), (14, 8), (18, 6))
"""What a picture is scaled to, in rows and columns of blocks. All are about as large as `Retina.medium`."""
BLOCK_PX = 32
"""The networks' largest stride."""
BODY_SCALE = 2 / 3
CELL_PX = 4
"""Of the maps."""
HAND_POINTS = [
    index for arm in (landmarks.LEFT, landmarks.RIGHT) for index in (arm.wrist, arm.little_finger, arm.index_finger)
]
MAX_FACES = 16
LEVEL_NOSE = 0.04
"""How far below the ears the detector puts the nose of a level head, in widths of the face."""


@dataclass(frozen=True, slots=True, eq=False)
class Cues:
    channels: Array
    """Perception's, with two pixels to a cell each way."""
    people: Array
    """Rows by columns by the face, hand and gaze maps."""
    layers: list[Array]


def cues_of(image: Image) -> Cues:
    aspect = image.shape[1] / image.shape[0]
    blocks = min(BLOCKS, key=lambda shape: abs(math.log(shape[1] / shape[0] / aspect)))
    (height, width), (faces, bodies) = _pixels(blocks), _networks(blocks)
    medium = _shrunk(image, width, height)
    rgb = cv2.cvtColor(medium, cv2.COLOR_BGR2RGB).astype(np.float32) / 255
    shapes, logits, *face_layers = faces(2 * rgb - 1)
    heatmaps, *body_layers = bodies(cv2.resize(rgb, _pixels(blocks, BODY_SCALE)[::-1]))

    rows, columns = height // CELL_PX, width // CELL_PX
    found = detector.decode(shapes, logits, Crop(columns / 2, columns / 2, columns))
    face, gaze = face_and_gaze_maps([_head(each) for each in found[:MAX_FACES]], (rows, columns))
    hand = cv2.resize(0.5 + 0.5 * np.tanh(heatmaps[..., HAND_POINTS].max(axis=2) / 2), (columns, rows))
    channels = feature_channels(cv2.resize(medium, (width // 2, height // 2), interpolation=cv2.INTER_AREA))
    return Cues(channels, np.dstack((face, hand, gaze)), face_layers + body_layers)


def _head(found: detector.Detection) -> Head:
    right, down = ((found.keypoints[2] - found.keypoints[4:].mean(axis=0)) / found.box.w).tolist()
    return Head(*found.box.center, found.box.w, sigmoid(found.logit), (right, down - LEVEL_NOSE))


def _shrunk(image: Image, width: int, height: int) -> Image:
    """Four samples to a pixel hardly alias, and cost the same whatever the picture's size."""
    if image.shape[1] > 2 * width or image.shape[0] > 2 * height:
        twice = cv2.resize(image, (2 * width, 2 * height))
        return cv2.resize(twice, (width, height), interpolation=cv2.INTER_AREA)
    return cv2.resize(image, (width, height))


def _pixels(blocks: tuple[int, int], scale: float = 1.0) -> tuple[int, int]:
    return round(blocks[0] * scale) * BLOCK_PX, round(blocks[1] * scale) * BLOCK_PX


@cache
def _networks(blocks: tuple[int, int]) -> tuple[Network, Network]:
    models = ModelStore()
    faces = cut(models.load(detector.MODEL), detector.GRID_TENSORS + FACE_LAYERS)
    bodies = cut(models.load(landmarks.MODEL), (landmarks.HEATMAPS, *BODY_LAYERS))
    return (
        Network(rescale(faces, np.divide(_pixels(blocks), detector.SEARCH_PX))),
        Network(rescale(bodies, np.divide(_pixels(blocks, BODY_SCALE), landmarks.INPUT_PX))),
    )
