"""Finds the people in one photograph."""

import threading
from collections.abc import Callable
from functools import cache

import cv2
import numpy as np

from attentiond.arrays import Image
from attentiond.crops import Crop, Pyramid
from attentiond.errors import AttentiondError
from attentiond.faces.detector import Detection, same_face, tiles
from attentiond.faces.face import Face
from attentiond.faces.reader import FaceReader
from attentiond.models import ModelStore

FINEST_TILE_PX = 160
"""The detector sees frontal faces of 10 px in a tile of this size, and profiles of 15."""
MAX_TILES_ACROSS = 12
"""Caps the cost of a large picture: above 1920 px, the smallest face that is found grows with the picture."""
TILE_STEP = 2.2
"""The greatest ratio between the tiles of one scale and the next, well within the detector's range of sizes."""
TILE_OVERLAP = 0.15
WHOLE_MARGINS = (1.0, 2.2)
"""The detector misses a face that fills its input, so it also sees the whole picture from further back."""

_LOCK = threading.Lock()


def find_people(image: Image) -> list[Face]:
    """The faces in a uint8 picture (BGR, BGRA or grey), largest first. Calls from several threads take turns."""
    picture = Pyramid(as_bgr(image))
    faces: list[Face] = []
    with _LOCK:
        reader = _reader()
        for candidate in candidates(reader.search, picture):
            if any(same_face(candidate.box, face.box) for face in faces):
                continue
            sighting = reader.confirm(picture, candidate)
            if sighting and not any(same_face(sighting.face.box, face.box) for face in faces):
                faces.append(sighting.face)
    return sorted(faces, key=lambda face: -face.box.w)


def candidates(search: Callable[[Pyramid, Crop], list[Detection]], picture: Pyramid) -> list[Detection]:
    """The places that may hold a face, likeliest first."""
    found = [each for crop in _crops(picture.width, picture.height) for each in search(picture, crop)]
    distinct: list[Detection] = []
    for detection in sorted(found, key=lambda detection: -detection.logit):
        if not any(same_face(detection.box, other.box) for other in distinct):
            distinct.append(detection)
    return distinct


def _crops(width: int, height: int) -> list[Crop]:
    whole = max(width, height)
    crops = [Crop(width / 2, height / 2, whole * margin) for margin in WHOLE_MARGINS]
    side = max(FINEST_TILE_PX, whole / MAX_TILES_ACROSS)
    while side < whole:
        crops += tiles(width, height, side, TILE_OVERLAP)
        side *= TILE_STEP
    return crops


@cache
def _reader() -> FaceReader:
    return FaceReader(ModelStore())


def as_bgr(image: object) -> Image:
    if not isinstance(image, np.ndarray):
        hint = " (cv2.imread gives None for a file that it cannot read)" if image is None else ", as cv2.imread gives"
        raise AttentiondError(f"the image is of type {type(image).__name__}, but must be a numpy array{hint}")
    if image.dtype != np.uint8:
        raise AttentiondError(f"the image's dtype is {image.dtype}, but must be uint8")
    if image.ndim < 2 or image.shape[2:] not in ((), (1,), (3,), (4,)):
        raise AttentiondError(f"the image's shape is {image.shape}, but must be height x width (x 1, 3 or 4 channels)")
    if image.size == 0:
        raise AttentiondError(f"the image is empty: its shape is {image.shape}")
    if image.shape[2:] in ((), (1,)):
        return cv2.cvtColor(np.ascontiguousarray(image), cv2.COLOR_GRAY2BGR)
    return image[..., :3]
