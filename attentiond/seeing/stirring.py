"""Whether a face stirs at all while the camera rests. A living one soon sways or blinks; a poster never does."""

import cv2
import numpy as np

from attentiond.arrays import Array, Image
from attentiond.geometry import Box
from attentiond.view import View

PATCH_PX = 14
STIRS = 0.25
"""The largest change in the patch, as a share of its contrast."""
RESTING_DEG = 0.01
FORGETS_S = 2.0
ALIVE_FOR_S = 1.0
"""A face that has stirred is not watched again for this long."""


class StirWatch:
    def __init__(self) -> None:
        self._watched: dict[int, tuple[float, View, Box, Array]] = {}
        self._stirred_t: dict[int, float] = {}

    def stirred(self, t: float, image: Image, view: View, track: int, box: Box) -> bool | None:
        """Whether the face has changed since the camera came to rest. None on the first look."""
        self._stirred_t = {number: then for number, then in self._stirred_t.items() if t - then < ALIVE_FOR_S}
        if track in self._stirred_t:
            return None
        self._watched = {number: seen for number, seen in self._watched.items() if t - seen[0] < FORGETS_S}
        if track in self._watched:
            _, then, place, reference = self._watched[track]
            if view.turn_from(then) < RESTING_DEG and (view.width, view.height) == (then.width, then.height):
                if np.abs(_patch(image, place) - reference).max() < STIRS:
                    self._watched[track] = t, then, place, reference
                    return False
                del self._watched[track]
                self._stirred_t[track] = t
                return True
        if min(box.crop(image).shape[:2]) >= 12:
            self._watched[track] = t, view, box, _patch(image, box)
        return None


def _patch(image: Image, box: Box) -> Array:
    """Averaged down until little noise is left, and freed of brightness and contrast."""
    pixels = box.crop(image)[..., 1].astype(np.float32)
    side = min(PATCH_PX, min(pixels.shape) // 3)
    patch = cv2.resize(pixels, (side, side), interpolation=cv2.INTER_AREA)
    normalised: Array = (patch - patch.mean()) / (patch.std() + 12.0)
    return normalised
