"""A small convolutional network that turns maps of features into the log of a density of fixations.

`benchmarks/fit_attention.py` holds its twin in torch, fits it, and checks that the two agree.
"""

from collections.abc import Mapping, Sequence

import cv2
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from attentiond.arrays import Array

UPSCALE = 2
"""The network works on squares of this many cells each way, and answers for each cell."""
SMOOTHING = np.array((1, 4, 6, 4, 1), np.float32) / 16
"""About the error of an eye tracker."""


def folded(maps: Array, side: int) -> Array:
    """Each square of pixels as one, with all their channels."""
    height, width = maps.shape[0] // side, maps.shape[1] // side
    return maps.reshape(height, side, width, side, -1).transpose(0, 2, 1, 3, 4).reshape(height, width, -1)


def place_features(height: int, width: int) -> Array:
    """What it takes to learn that people favour the middle of a view."""
    y, x = np.meshgrid(*(np.linspace(-1, 1, n, dtype=np.float32) for n in (height, width)), indexing="ij")
    return np.dstack((x * x, y * y, y))


class Readout:
    def __init__(self, weights: Mapping[str, Array], name: str) -> None:
        prefix = f"{name}."
        self._weights = {
            key.removeprefix(prefix): value.astype(np.float32)
            for key, value in weights.items()
            if key.startswith(prefix)
        }

    def __call__(self, pixels: Array, others: Sequence[Array] = ()) -> Array:
        """`pixels` has the network's own rows and columns. The `others` may be coarser."""
        height, width = pixels.shape[:2]
        near = self._convolve("pixels_out", _relu(self._convolve("pixels_in", pixels)))
        near += self._convolve("place", place_features(height, width))
        for index, other in enumerate(others):
            near += _resized(self._convolve(f"others.{index}", other), near)
        near = _relu(near)
        # What stands out depends on the surround, and on the strongest rival anywhere in the picture.
        middle = _relu(self._convolve("middle", _pooled(near)))
        far = _relu(self._convolve("far", _pooled(middle)))
        far += self._convolve("whole", np.concatenate((middle.mean((0, 1)), middle.max((0, 1))))[None, None])
        near = _relu(self._convolve("near", near) + _resized(middle + _resized(far, middle), near))
        squares = self._convolve("out", _relu(self._convolve("last", near)))
        cells = squares.reshape(height, width, UPSCALE, UPSCALE).transpose(0, 2, 1, 3).reshape(UPSCALE * height, -1)
        return cv2.sepFilter2D(cells, -1, SMOOTHING, SMOOTHING, borderType=cv2.BORDER_REPLICATE)

    def _convolve(self, layer: str, maps: Array) -> Array:
        """Kernels are indexed by row, column, input and output."""
        kernel, (height, width, _) = self._weights[f"{layer}.weight"], maps.shape
        if reach := len(kernel) // 2:
            padded = cv2.copyMakeBorder(maps, reach, reach, reach, reach, cv2.BORDER_CONSTANT)
            maps = sliding_window_view(padded, kernel.shape[:3])
        # Row by row, each product is too small for BLAS to wake its threads, whose spinning would double the cost.
        out: Array = maps.reshape(height, width, -1) @ kernel.reshape(-1, kernel.shape[3])
        out += self._weights[f"{layer}.bias"]
        return out


def _relu(maps: Array) -> Array:
    return np.maximum(maps, 0, out=maps)


def _pooled(maps: Array) -> Array:
    return cv2.resize(maps, (maps.shape[1] // 2, maps.shape[0] // 2))


def _resized(maps: Array, like: Array) -> Array:
    return maps if maps.shape[:2] == like.shape[:2] else cv2.resize(maps, like.shape[1::-1])
