"""Which sounds are surprises: a sudden loud one, and a voice from where the robot does not look."""

import math
from collections.abc import Iterator

import numpy as np

from attentiond.geometry import Direction
from attentiond.memory import grid
from attentiond.messages.intentions import Modality, Surprise
from attentiond.messages.sounds import Sounds
from attentiond.view import View

IN_VIEW = 0.3
"""The share of its surprise that a sound keeps where the robot can already see what made it."""
VOICE_BITS = 4.5
"""Enough to break off eye contact, but not the following of a gaze or a pointing arm."""
SAME_VOICE_DEG = 25.0
VOICE_KNOWN_S = 10.0
"""A voice that goes on, such as a radio's, is news only once."""
FACE_ELEVATION_DEG = 10.0
"""Elevation is not heard. Most robots are shorter than people, so a voice is looked for a little above level."""


class SoundSurprises:
    def __init__(self) -> None:
        self._voice_t = np.full(len(grid.AZIMUTHS_DEG), -math.inf)

    def of(self, sounds: Sounds, view: View | None) -> Iterator[Surprise]:
        """A sudden sound comes first, and comes again for as long as it is being refined."""
        onset = sounds.onset
        if onset is not None and onset.azimuth_deg is not None:
            share = IN_VIEW if _shows(view, onset.azimuth_deg) else 1.0
            yield Surprise(onset.t, Direction(onset.azimuth_deg, 0.0), Modality.SOUND, share * onset.bits)
        for source in sounds.sources:
            if source.speech and source.azimuth_deg is not None:
                direction = Direction(source.azimuth_deg, FACE_ELEVATION_DEG)
                known = sounds.t - self._voice_t[grid.cell_of(direction)[1]] < VOICE_KNOWN_S
                self._voice_t[np.abs(grid.azimuths_from(source.azimuth_deg)) < SAME_VOICE_DEG] = sounds.t
                if not known and not _shows(view, source.azimuth_deg):
                    yield Surprise(sounds.t, direction, Modality.VOICE, VOICE_BITS)


def _shows(view: View | None, azimuth_deg: float) -> bool:
    return view is not None and view.shows(view.pixel_of(Direction(azimuth_deg, view.axis.elevation_deg)))
