"""Finds a face again without a network, if it has only shifted: Lucas and Kanade's (1981) image alignment."""

import cv2
import numpy as np

from attentiond.arrays import Array
from attentiond.geometry import Box
from attentiond.networks import Crop, Pyramid

PATCH_PX = 32
PATCH_SHARE = 0.8
"""Of the face's box, so that no background is in it."""
PATCH_ROWS = slice(3, 20)
"""From the brows to the tip of the nose. The mouth may move, or be covered, without changing where somebody looks."""
STEPS = 3
SETTLED_PX, MAX_SHIFT_PX = 0.08, 2.5
"""Of the patch. A shorter step would change nothing, and the gradients say nothing about a longer one."""
UNCHANGED_LEVELS = (8.0, 14.0)
UNCHANGED_CONTRASTS = 0.6
"""No pixel may change by more than this many standard deviations of the patch, kept between those grey levels.

That is above a camera's noise, and well below what a glance of 10° or a blink does to the pixels of an eye.
"""


class Template:
    """How a face looked when the networks last read it."""

    def __init__(self, picture: Pyramid, box: Box) -> None:
        self._patch = _patch(picture, *box.center, box.w)
        gradients = np.array([cv2.Scharr(self._patch, -1, dx, 1 - dx, scale=1 / 32).ravel() for dx in (1, 0)])
        self._solver = np.linalg.inv(gradients @ gradients.T + np.eye(2, dtype=np.float32)) @ gradients
        least, most = UNCHANGED_LEVELS
        self._tolerance = min(max(UNCHANGED_CONTRASTS * cv2.meanStdDev(self._patch)[1].item(), least), most)

    def find(self, picture: Pyramid, near: Box) -> Box | None:
        """Where the face is, if nothing about it has changed: neither its pose nor its eyes."""
        (x, y), stride = near.center, near.w * PATCH_SHARE / PATCH_PX
        for _ in range(STEPS):
            change = _patch(picture, x, y, near.w) - self._patch
            across, down = (self._solver @ change.ravel()).tolist()
            x, y = x - across * stride, y - down * stride
            if cv2.norm(change, cv2.NORM_INF) < self._tolerance:
                return Box.around(x, y, near.w, near.h)
            if not SETTLED_PX < max(abs(across), abs(down)) < MAX_SHIFT_PX:
                break
        return None


def _patch(picture: Pyramid, x: float, y: float, face_px: float) -> Array:
    colour = picture.sample(Crop(x, y, face_px * PATCH_SHARE), PATCH_PX)[PATCH_ROWS]
    return cv2.cvtColor(colour, cv2.COLOR_BGR2GRAY).astype(np.float32)
