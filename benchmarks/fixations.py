"""OSIE's photographs and fixations (Xu, Jiang, Wang, Kankanhalli and Zhao, Journal of Vision 2014), and two scores."""

import csv
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

import cv2
import numpy as np

from attentiond.arrays import Array, Image

FITTING, VALIDATION, REPORTING = range(1001, 1321), range(1321, 1401), range(1401, 1501)


def photographs(data: Path, numbers: range) -> Iterator[tuple[Image, Array]]:
    """Each with its fixations, as shares of its width and height."""
    looks = defaultdict(list)
    with (data / "fixations" / "fixations.csv").open() as file:
        for row in csv.DictReader(file):
            looks[row["image"]].append((float(row["x"]), float(row["y"])))
    for name in (f"{number}.jpg" for number in numbers):
        image = cv2.imread(str(data / "fixations" / "images" / name))
        yield image, inside(np.array(looks[name]) / image.shape[1::-1])


def inside(points: Array) -> Array:
    return points[((points >= 0) & (points < 1)).all(axis=1)]


def cells_of(points: Array, shape: tuple[int, ...]) -> tuple[Array, Array]:
    columns, rows = (points * shape[1::-1]).astype(int).T
    return rows, columns


def nss(values: Array, points: Array) -> float:
    """Normalised scanpath saliency: the mean at the fixations, in standard deviations above the map's mean."""
    return float((values[cells_of(points, values.shape)].mean() - values.mean()) / (values.std() + 1e-12))


def tamura_index(values: Array, points: Array) -> float:
    """The paper's own: the mean at the fixations, over the map's mean."""
    return float(values[cells_of(points, values.shape)].mean() / values.mean())
