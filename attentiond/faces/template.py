"""Finds a face again without a network, if it has only shifted: Lucas and Kanade's (1981) image alignment."""

import cv2

from attentiond.arrays import Array, Image, kernel
from attentiond.crops import Crop, Pyramid
from attentiond.geometry import Box, clamp

PATCH_PX = 32
PATCH_SHARE = 0.8
"""Of the face's box, so that no background is in it."""
PATCH_PART = Box(0, 3, PATCH_PX, 17)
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
        least, most = UNCHANGED_LEVELS
        self._tolerance = clamp(UNCHANGED_CONTRASTS * cv2.meanStdDev(self._patch)[1].item(), least, most)

    def find(self, picture: Pyramid, near: Box) -> Box | None:
        """Where the face is, if nothing about it has changed: neither its pose nor its eyes."""
        (x, y), stride = near.center, near.w * PATCH_SHARE / PATCH_PX
        for _ in range(STEPS):
            across, down, change = align(self._patch, _patch(picture, x, y, near.w))
            x, y = x - across * stride, y - down * stride
            if change < self._tolerance:
                return Box.around(x, y, near.w, near.h)
            if not SETTLED_PX < max(abs(across), abs(down)) < MAX_SHIFT_PX:
                break
        return None


def _patch(picture: Pyramid, x: float, y: float, face_px: float) -> Image:
    colour = picture.sample(Crop(x, y, face_px * PATCH_SHARE), PATCH_PX, part=PATCH_PART)
    return cv2.cvtColor(colour, cv2.COLOR_BGR2GRAY)


@kernel
def align(then: Array, now: Array) -> tuple[float, float, float]:
    """The shift across and down that best turns one grey patch into another, and the largest change of a pixel."""
    rows, columns = then.shape
    xx, xy, yy, x_change, y_change, most = 1.0, 0.0, 1.0, 0.0, 0.0, 0.0
    for v in range(rows):
        up, down = abs(v - 1), rows - 1 - abs(rows - 2 - v)
        for u in range(columns):
            left, right = abs(u - 1), columns - 1 - abs(columns - 2 - u)
            falling = 1.0 * then[down, right] - then[up, left]
            rising = 1.0 * then[up, right] - then[down, left]
            # Scharr's gradients.
            x = (10 * (1.0 * then[v, right] - then[v, left]) + 3 * (falling + rising)) / 32
            y = (10 * (1.0 * then[down, u] - then[up, u]) + 3 * (falling - rising)) / 32
            change = 1.0 * now[v, u] - then[v, u]
            xx, xy, yy = xx + x * x, xy + x * y, yy + y * y
            x_change, y_change, most = x_change + x * change, y_change + y * change, max(most, abs(change))
    determinant = xx * yy - xy * xy
    return (yy * x_change - xy * y_change) / determinant, (xx * y_change - xy * x_change) / determinant, most
