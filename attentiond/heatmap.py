"""Where the gaze dwelt, drawn over a frame of the footage (as in Lanillos 2015, figure 6b)."""

import cv2
import numpy as np

from attentiond.arrays import Array, Image
from attentiond.devices import Frame
from attentiond.geometry import Direction
from attentiond.messages.memories import WorkingMemory
from attentiond.messages.movements import Gaze
from attentiond.motion.controller import PERIOD_S
from attentiond.view import View

GRID_WIDTH = 320
SIGMA_DEG = 1.5
"""About the fovea's reach."""
OPACITY = 0.7


class Heatmap:
    """Listens to a run. Its memory does not grow with the footage. An observer's is of where people look."""

    def __init__(self, observer: bool = False) -> None:
        self.view: View | None = None
        """The camera, once a frame has been seen."""
        self._observer, self._t = observer, 0.0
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
                self.view, self._t = view, message.t
                self._view = view.resized(GRID_WIDTH, max(round(GRID_WIDTH * view.height / view.width), 1))
                self._dwell = np.zeros((self._view.height, self._view.width), np.float32)
            case WorkingMemory() if self._observer:
                for person in message.people:
                    target = person.attention.looking_at
                    if target and person.box:
                        self._add(target.direction, message.t - self._t)
                self._t = message.t
            case Gaze():
                self._add(message.line_of_sight, PERIOD_S)

    def _add(self, direction: Direction, seconds: float) -> None:
        if self._view and (pixel := self._view.pixel_of(direction)) and self._view.shows(pixel, 0.01):
            self._dwell[int(pixel[1]), int(pixel[0])] += seconds

    def render(self) -> Image:
        assert self._backdrop is not None
        assert self._view is not None
        return heated(self._backdrop, self._dwell, np.radians(SIGMA_DEG) * self._view.focal_px)


def heated(backdrop: Image, dwell: Array, sigma_cells: float) -> Image:
    heat = cv2.GaussianBlur(dwell, (0, 0), sigma_cells)
    heat = cv2.resize(np.sqrt(heat / max(heat.max(), 1e-9)), backdrop.shape[1::-1])
    colors = cv2.applyColorMap(cv2.convertScaleAbs(heat, alpha=255), cv2.COLORMAP_TURBO)
    cover = OPACITY * np.minimum(2 * heat, 1)
    return cv2.blendLinear(colors, backdrop, cover, 1 - cover)
