"""The figure of the `free-view` scenario: where the robot looked, over its own frames (Lanillos 2015, figure 6b)."""

from pathlib import Path

import cv2
import numpy as np

from attentiond.arrays import Image
from attentiond.config import Config
from attentiond.devices import Frame
from attentiond.geometry import Direction
from attentiond.heatmap import SIGMA_DEG, heated
from attentiond.messages.memories import WorkingMemory
from attentiond.messages.movements import Gaze
from attentiond.view import View
from drivers.sim.scenarios.scenario import Result

PX_PER_DEG = 6
LEFT_DEG, UP_DEG = 125, 60
"""What a head with the default limits can see, to either side and either way."""
AT_REST_DEG, NEW_VIEW_DEG = 0.2, 5.0
"""A frame is taken in if the head has turned less than the first since the one before, and more than the second
since the last that was."""


class Panorama:
    """Listens to a run. Each pixel is from the frame in which it lay nearest to the middle."""

    def __init__(self) -> None:
        azimuths, elevations = np.meshgrid(
            *(np.radians(np.arange(half_deg, -half_deg, -1 / PX_PER_DEG)) for half_deg in (LEFT_DEG, UP_DEG))
        )
        level = np.cos(elevations)
        self._rays = np.dstack((level * np.cos(azimuths), level * np.sin(azimuths), np.sin(elevations)))
        self.picture: Image = np.zeros(self._rays.shape, np.uint8)
        self.dwell, self._centrality = np.zeros((2, *level.shape), np.float32)
        self._frames: dict[float, Image] = {}
        self._before: View | None = None
        self._taken: View | None = None

    def hear(self, message: object) -> None:
        match message:
            case Frame():
                self._frames[message.t] = message.image
            case WorkingMemory(t=t, view=view) if t in self._frames:
                image, rests = self._frames.pop(t), view.turn_from(self._before or view) < AT_REST_DEG
                if rests and (self._taken is None or view.turn_from(self._taken) > NEW_VIEW_DEG):
                    self.take_in(image, view)
                self._before = view
            case Gaze():
                self.dwell[pixel_of(message.line_of_sight)] += 1

    def take_in(self, image: Image, view: View) -> None:
        self._taken = view
        forward, left, up = np.moveaxis((self._rays @ view.rotation).astype(np.float32), -1, 0)
        scale = view.focal_px / np.maximum(forward, 1e-6)
        x, y = view.width / 2 - scale * left, view.height / 2 - scale * up
        better = (forward > self._centrality) & (x >= 0) & (x < view.width - 1) & (y >= 0) & (y < view.height - 1)
        self.picture[better] = cv2.remap(image, x, y, cv2.INTER_LINEAR)[better]
        self._centrality[better] = forward[better]


def pixel_of(direction: Direction) -> tuple[int, int]:
    """Row and column, or the nearest that there are."""
    row, column = (
        round(np.clip((half_deg - deg) * PX_PER_DEG, 0, 2 * half_deg * PX_PER_DEG - 1))
        for half_deg, deg in ((UP_DEG, direction.elevation_deg), (LEFT_DEG, direction.azimuth_deg))
    )
    return row, column


def plot(config: Config, results: list[Result], path: Path) -> None:
    """The first trial, played again, since a result has no room for its frames."""
    from matplotlib.figure import Figure

    from attentiond.cli.sim import offline_trial  # which imports the experiments

    panorama, seed = Panorama(), results[0]["seed"]
    offline_trial("free-view", config, seed, [panorama.hear])
    figure = Figure(figsize=(10, 5.5), layout="constrained")
    axes, picture = figure.subplots(), heated(panorama.picture, panorama.dwell, SIGMA_DEG * PX_PER_DEG)
    x, y, width, height = np.divide(cv2.boundingRect(panorama.picture.max(2)), PX_PER_DEG)
    axes.imshow(picture[..., ::-1], extent=(LEFT_DEG, -LEFT_DEG, -UP_DEG, UP_DEG))
    axes.set(xlim=(LEFT_DEG - x, LEFT_DEG - x - width), ylim=(UP_DEG - y - height, UP_DEG - y))
    axes.set(title=f"Free view, simulated, seed {seed}", xlabel="azimuth (°)", ylabel="elevation (°)")
    figure.savefig(path, dpi=110)
