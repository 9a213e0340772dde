"""The map's auditory saliency (Lanillos 2015, section IV-C). Sound has an azimuth, and so fills a whole column."""

import math

import numpy as np

from attentiond.arrays import Array, frozen
from attentiond.geometry import Direction
from attentiond.memory import grid
from attentiond.messages.sounds import Sounds

SPREAD_DEG = 8.0
"""About how well a direction is heard."""
FADES_S = 1.5
FORGOTTEN_S = 4 * FADES_S
FAINTEST = 0.01
SILENT = frozen(np.zeros(len(grid.AZIMUTHS_DEG)))


class AuditorySaliency:
    def __init__(self) -> None:
        self._t, self._layer = -math.inf, SILENT

    def update(self, sounds: Sounds, weight: float) -> None:
        layer = self.at(sounds.t)
        for source in sounds.sources:
            if source.azimuth_deg is not None:
                off_deg = grid.azimuths_from(source.azimuth_deg)
                layer = np.maximum(layer, weight * source.saliency * np.exp(-0.5 * (off_deg / SPREAD_DEG) ** 2))
        self._t, self._layer = sounds.t, layer

    def at(self, t: float) -> Array:
        """For each azimuth of the map."""
        age_s = max(t - self._t, 0.0)
        return SILENT if age_s > FORGOTTEN_S else frozen(self._layer * math.exp(-age_s / FADES_S))

    def peaks(self, t: float) -> list[tuple[Direction, float]]:
        """The local maxima, on the horizon."""
        layer = self.at(t)
        if layer is SILENT:
            return []
        columns = np.flatnonzero((layer > FAINTEST) & (layer >= np.roll(layer, 1)) & (layer > np.roll(layer, -1)))
        return [(Direction(float(grid.AZIMUTHS_DEG[column]), 0.0), float(layer[column])) for column in columns]
