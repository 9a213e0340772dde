"""What each microphone would hear of a distant sound from each direction."""

import numpy as np

from attentiond.arrays import Array, frozen
from attentiond.geometry import Direction
from attentiond.hearing.spectra import FREQUENCIES_HZ
from attentiond.microphones import MIN_SPACING_M

SOUND_M_S = 343.0
STEP_DEG = 5.0
AZIMUTHS_DEG = frozen(np.arange(-180, 180, STEP_DEG))
FLAT_ELEVATIONS_DEG = (0.0, 30.0, 50.0)
"""A level array cannot tell above from below."""
SOLID_ELEVATIONS_DEG = (-40.0, -20.0, 0.0, 20.0, 40.0)


def in_line(positions_m: Array) -> bool:
    """Whether, seen from above, the microphones stand in one line. A sound and its mirror image are then alike."""
    level_m = positions_m[:, :2] - positions_m[:, :2].mean(axis=0)
    return bool(np.linalg.svd(level_m, compute_uv=False)[-1] < MIN_SPACING_M / 2)


def delays_s(positions_m: Array, sphere: bool, toward: Array) -> Array:
    """When a wave from each unit vector reaches each microphone. Round a sphere it creeps (Woodworth 1938)."""
    nearer_m: Array = toward @ positions_m.T
    if sphere:
        radii_m = np.linalg.norm(positions_m, axis=1)
        nearer_m = np.where(nearer_m >= 0, nearer_m, radii_m * np.arcsin(np.clip(nearer_m / radii_m, -1, 1)))
    return -nearer_m / SOUND_M_S


def steering_phases(positions_m: Array, sphere: bool) -> Array:
    """Each later microphone's lead on the first, in radians, by bin, microphone, elevation and azimuth."""
    flat = np.ptp(positions_m[:, 2]) < MIN_SPACING_M
    elevations_deg = SOLID_ELEVATIONS_DEG if not flat else (0.0,) if in_line(positions_m) else FLAT_ELEVATIONS_DEG
    toward = np.array([[Direction(azimuth, up).vector() for azimuth in AZIMUTHS_DEG] for up in elevations_deg])
    delays = np.moveaxis(delays_s(positions_m, sphere, toward), -1, 0)
    phases: Array = np.multiply.outer(-2 * np.pi * FREQUENCIES_HZ, delays[1:] - delays[0])
    return phases
