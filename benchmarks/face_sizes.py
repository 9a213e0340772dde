"""`find_people` on real portraits, scaled so that the face is from 20 px wide to most of a 640x480 picture."""

from pathlib import Path
from statistics import fmean

import cv2
import numpy as np

from attentiond.arrays import Image
from attentiond.faces.still import find_people
from attentiond.geometry import Box
from benchmarks.faces import read_image, read_rows

WIDTHS_PX = (20, 400)
WIDTH, HEIGHT = 640, 480
PORTRAITS = 25


def _found(portrait: Image, box: Box, width_px: int) -> bool:
    scale = width_px / box.w
    scaled = cv2.resize(portrait, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
    shift = np.column_stack([np.eye(2), np.round((WIDTH / 2, HEIGHT / 2) - scale * np.array(box.center))])
    picture = cv2.warpAffine(scaled, shift, (WIDTH, HEIGHT), borderValue=(128, 128, 128))
    return any(face.box.contains(WIDTH / 2, HEIGHT / 2) for face in find_people(picture))


def measure(data: Path, portraits: int = PORTRAITS) -> dict[str, float]:
    """Of the people whom nothing was fitted to. A face's width is that of its box in the whole portrait."""
    files = {
        row["person"]: row["file"] for row in read_rows(data / "portraits/labels.csv") if int(row["person"]) % 2 == 0
    }
    images = [read_image(data / "portraits" / file) for file in list(files.values())[:portraits]]
    faces = [(image, find_people(image)[0].box) for image in images]
    return {"trials": len(faces), **{f"found_{px}_px": fmean(_found(*face, px) for face in faces) for px in WIDTHS_PX}}
