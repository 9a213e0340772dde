"""Where the gaze dwelt, drawn over a frame of the footage (as in Lanillos 2015, figure 6b)."""

import cv2
import numpy as np

from attentiond.arrays import Image
from attentiond.devices import Frame
from attentiond.geometry import View
from attentiond.messages.memories import WorkingMemory
from attentiond.messages.movements import Gaze

GRID_WIDTH = 320
SIGMA_DEG = 1.5
"""About the fovea's reach."""
OPACITY = 0.7


class Heatmap:
    """Listens to a run. Its memory does not grow with the footage."""

    def __init__(self) -> None:
        self._view: View | None = None
        self._dwell = np.zeros((1, 1), np.float32)
        self._backdrop: Image | None = None
        self._frames = 0

    def hear(self, message: object) -> None:
        match message:
            case Frame():
                self._frames += 1
                if self._frames.bit_count() == 1:  # ends up on a frame from the second half, however long the footage
                    self._backdrop = message.image
            case WorkingMemory(view=view) if self._view is None:
                self._view = view.resized(GRID_WIDTH, max(round(GRID_WIDTH * view.height / view.width), 1))
                self._dwell = np.zeros((self._view.height, self._view.width), np.float32)
            case Gaze() if self._view is not None:
                pixel = self._view.pixel_of(message.line_of_sight)
                if pixel and self._view.shows(pixel, 0.01):
                    self._dwell[int(pixel[1]), int(pixel[0])] += 1

    def render(self) -> Image:
        assert self._backdrop is not None
        assert self._view is not None
        heat = cv2.GaussianBlur(self._dwell, (0, 0), np.radians(SIGMA_DEG) * self._view.focal_px)
        heat = cv2.resize(np.sqrt(heat / max(heat.max(), 1e-9)), self._backdrop.shape[1::-1])
        colors = cv2.applyColorMap(cv2.convertScaleAbs(heat, alpha=255), cv2.COLORMAP_TURBO)
        cover = OPACITY * np.minimum(2 * heat, 1)
        return cv2.blendLinear(colors, self._backdrop, cover, 1 - cover)
