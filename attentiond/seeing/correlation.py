"""Follows one patch from frame to frame with correlation filters for its place and its size.

The method and its constants are those of Danelljan, Häger, Khan and Felsberg, "Accurate scale estimation for robust
visual tracking" (BMVC 2014), on far smaller patches.
"""

import math

import numpy as np

from attentiond.arrays import Array, Image, kernel
from attentiond.geometry import Box

CELL_PX = 3
ORIENTATIONS = 8
PLACE_CELLS = 16
PADDING = 2.2
"""The patch that is searched is this many times as wide as the thing."""
SIZE_CELLS = 5
SIZE_STEP = 1.05
SIZES = SIZE_STEP ** np.arange(-4.0, 5.0)
SIZE_EVERY = 2
"""Frames. Size changes more slowly than place."""
LEARNING_RATE = 0.025
REGULARISATION = 0.01
MIN_RESPONSE = 0.2
"""The learned patch itself answers with 1."""
MIN_SIDE_PX = 10.0


class _Filter:
    """A ridge regression from shifted patches to a Gaussian peak, solved frequency by frequency."""

    def __init__(self, shape: tuple[int, ...], sigma: float) -> None:
        offsets = np.meshgrid(*(np.fft.fftfreq(n, 1 / n) for n in shape), indexing="ij")
        self._shape, self._axes = shape, tuple(range(1, len(shape) + 1))
        self._peak = np.fft.rfftn(np.exp(-np.square(offsets).sum(0) / (2 * sigma**2))).astype(np.complex64)
        windows = np.meshgrid(*(np.hanning(n + 2)[1:-1] for n in shape), indexing="ij")
        self._window = np.prod(windows, axis=0).astype(np.float32)
        self._numerator: Array = np.zeros((), np.complex64)
        self._denominator: Array = np.zeros((), np.float32)

    def learn(self, features: Array, rate: float) -> None:
        spectrum = self._spectrum(features)
        conjugate = spectrum.conj()
        self._numerator = (1 - rate) * self._numerator + (rate * self._peak) * conjugate
        self._denominator = (1 - rate) * self._denominator + rate * (spectrum * conjugate).real.sum(0)

    def locate(self, features: Array) -> tuple[list[float], float]:
        """The shift along each axis, to a fraction of a cell, and the strength of the match."""
        answer = (self._numerator * self._spectrum(features)).sum(0) / (self._denominator + REGULARISATION)
        response = np.fft.irfftn(answer, self._shape, tuple(range(len(self._shape))))
        best = tuple(int(index) for index in np.unravel_index(response.argmax(), self._shape))
        shifts = []
        for axis, n in enumerate(self._shape):
            through_best: tuple[int | slice, ...] = (*best[:axis], slice(None), *best[axis + 1 :])
            line, at = response[through_best].tolist(), best[axis]
            before, top, after = line[at - 1], line[at], line[(at + 1) % n]
            shifts.append((at + n // 2) % n - n // 2 + (after - before) / (2 * (2 * top - before - after) + 1e-9))
        return shifts, float(response[best])

    def _spectrum(self, features: Array) -> Array:
        return np.fft.rfftn(features * self._window, axes=self._axes)


class CorrelationTracker:
    def __init__(self, image: Image, box: Box) -> None:
        self.box = box
        self._frames = 0
        self._place = _Filter((PLACE_CELLS, PLACE_CELLS), PLACE_CELLS / PADDING / 10)
        self._size = _Filter(SIZES.shape, 0.8)
        self._place.learn(self._place_features(image, box), 1.0)
        self._size.learn(self._size_features(image, box), 1.0)

    def update(self, image: Image, expected: tuple[float, float] | None = None) -> Box | None:
        """Find the thing near where it is expected, or where it last was. None if it is not there."""
        x, y = expected or self.box.center
        box = Box.around(x, y, self.box.w, self.box.h)
        (down, across), response = self._place.locate(self._place_features(image, box))
        if response < MIN_RESPONSE:
            return None
        patch = _patch(box)
        box = Box.around(x + across * patch.w / PLACE_CELLS, y + down * patch.h / PLACE_CELLS, box.w, box.h)
        self._frames += 1
        if self._frames % SIZE_EVERY == 0:
            (steps,), _ = self._size.locate(self._size_features(image, box))
            box = box.grown(SIZE_STEP**steps)
            self._size.learn(self._size_features(image, box), SIZE_EVERY * LEARNING_RATE)
        self._place.learn(self._place_features(image, box), LEARNING_RATE)
        self.box = box
        return box

    @staticmethod
    def _place_features(image: Image, box: Box) -> Array:
        return _cell_features(image, *_patch(box), PLACE_CELLS)

    @staticmethod
    def _size_features(image: Image, box: Box) -> Array:
        """One column for each size."""
        return np.stack([_cell_features(image, *box.grown(size), SIZE_CELLS).ravel() for size in SIZES.tolist()], 1)


def _patch(box: Box) -> Box:
    return Box.around(*box.center, PADDING * max(box.w, MIN_SIDE_PX), PADDING * max(box.h, MIN_SIDE_PX))


@kernel
def _cell_features(image: Image, x: float, y: float, w: float, h: float, cells: int) -> Array:
    """For each cell of a box: a normalised histogram of edge directions, and its colour less the box's mean."""
    side = cells * CELL_PX
    patch = _resample(image, x - w / side, y - h / side, w / side, h / side, side + 2)
    features = np.zeros((ORIENTATIONS + 3, cells, cells), np.float32)
    for v in range(side):
        for u in range(side):
            across, down = patch[0, v + 1, u + 2] - patch[0, v + 1, u], patch[0, v + 2, u + 1] - patch[0, v, u + 1]
            strength = math.sqrt(across * across + down * down)
            # The diamond angle rises with the true one, and needs no arctangent.
            turn = 1 - across / (abs(across) + abs(down) + 1e-6)
            place = (turn if down >= 0 else 4 - turn) * ORIENTATIONS / 4
            row, column, low = v // CELL_PX, u // CELL_PX, int(place)
            features[low % ORIENTATIONS, row, column] += strength * (1 - place + low)
            features[(low + 1) % ORIENTATIONS, row, column] += strength * (place - low)
            for c in range(3):
                features[ORIENTATIONS + c, row, column] += patch[c, v + 1, u + 1]
    _normalise(features)
    return features


@kernel
def _resample(image: Image, x: float, y: float, step_x: float, step_y: float, side: int) -> Array:
    """Brightness and two opponent colours, on a square grid. The picture's edge pixels repeat beyond it."""
    patch = np.empty((3, side, side), np.float32)
    for v in range(side):
        row = min(max(y + (v + 0.5) * step_y - 0.5, 0.0), image.shape[0] - 1.001)
        for u in range(side):
            column = min(max(x + (u + 0.5) * step_x - 0.5, 0.0), image.shape[1] - 1.001)
            i, j = int(column), int(row)
            right, below = column - i, row - j
            upper = image[j, i, 1] * (1 - right) + image[j, i + 1, 1] * right
            lower = image[j + 1, i, 1] * (1 - right) + image[j + 1, i + 1, 1] * right
            blue, green, red = float(image[j, i, 0]), float(image[j, i, 1]), float(image[j, i, 2])
            patch[0, v, u] = upper * (1 - below) + lower * below + (red + blue - 2 * green) / 4
            patch[1, v, u], patch[2, v, u] = red - green, (red + green) / 2 - blue
    return patch


@kernel
def _normalise(features: Array) -> None:
    """Take out contrast and colour cast, so that a change of light changes little."""
    cells = features.shape[1]
    energy = np.zeros((cells, cells), np.float32)
    for k, v, u in np.ndindex(ORIENTATIONS, cells, cells):
        energy[v, u] += features[k, v, u] ** 2
    floor = 0.1 * energy.mean() + 1.0
    for v, u in np.ndindex(cells, cells):
        gain = 1 / math.sqrt(energy[max(v - 1, 0) : v + 2, max(u - 1, 0) : u + 2].mean() + floor)
        for k in range(ORIENTATIONS):
            features[k, v, u] = min(gain * features[k, v, u], 0.8)
    brightness = features[ORIENTATIONS].mean() + 20.0 * CELL_PX**2
    for k in range(ORIENTATIONS, ORIENTATIONS + 3):
        mean = features[k].mean()
        for v, u in np.ndindex(cells, cells):
            features[k, v, u] = (features[k, v, u] - mean) / brightness
