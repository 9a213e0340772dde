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
LONG_WAVE_GAIN = 1.5
SHORT_FROM_KA = 2.0
"""Radians of a wave to a radius. On a head, that is 1.2 kHz."""


def in_line(positions_m: Array) -> bool:
    """Whether, seen from above, the microphones stand in one line. A sound and its mirror image are then alike."""
    level_m = positions_m[:, :2] - positions_m[:, :2].mean(axis=0)
    return bool(np.linalg.svd(level_m, compute_uv=False)[-1] < MIN_SPACING_M / 2)


def _round_sphere_m(nearer_m: Array, radii_m: Array, wavenumbers: Array) -> Array:
    """Short waves creep round a sphere (Woodworth 1938), and long ones pass it as if it were larger (Kuhn 1977)."""
    creeping_m = np.where(nearer_m >= 0, nearer_m, radii_m * np.arcsin(np.clip(nearer_m / radii_m, -1, 1)))
    long_share = 1 / (1 + (wavenumbers * radii_m / SHORT_FROM_KA) ** 2)
    blended_m: Array = long_share * LONG_WAVE_GAIN * nearer_m + (1 - long_share) * creeping_m
    return blended_m


def steering_phases(positions_m: Array, sphere: bool) -> Array:
    """Each later microphone's lead on the first, in radians, by bin, microphone, elevation and azimuth."""
    flat = np.ptp(positions_m[:, 2]) < MIN_SPACING_M
    elevations_deg = SOLID_ELEVATIONS_DEG if not flat else (0.0,) if in_line(positions_m) else FLAT_ELEVATIONS_DEG
    toward = np.array([[Direction(azimuth, up).vector() for azimuth in AZIMUTHS_DEG] for up in elevations_deg])
    nearer_m = np.broadcast_to(toward @ positions_m.T, (len(FREQUENCIES_HZ), *toward.shape[:2], len(positions_m)))
    wavenumbers = (2 * np.pi * FREQUENCIES_HZ / SOUND_M_S)[:, None, None, None]
    if sphere:
        nearer_m = _round_sphere_m(nearer_m, np.linalg.norm(positions_m, axis=1), wavenumbers)
    leads = np.moveaxis(wavenumbers * nearer_m, -1, 1)
    phases: Array = np.ascontiguousarray(leads[:, 1:] - leads[:, :1])
    return phases
