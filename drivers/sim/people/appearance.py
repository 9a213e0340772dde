"""What a person looks like, drawn at random."""

from __future__ import annotations

import colorsys
from dataclasses import dataclass

import numpy as np

from attentiond.arrays import Array
from drivers.sim.render.meshes import Color

SKINS = np.array(((0.96, 0.80, 0.70), (0.89, 0.68, 0.55), (0.74, 0.53, 0.39), (0.50, 0.33, 0.24), (0.29, 0.19, 0.14)))
"""Evenly spaced along the skin tone, from very light to very dark."""
DARK_HAIRS = ((0.06, 0.05, 0.05), (0.12, 0.08, 0.06), (0.22, 0.14, 0.08), (0.5, 0.5, 0.5))
FAIR_HAIRS = ((0.62, 0.48, 0.26), (0.45, 0.22, 0.1))
DARK_IRISES = ((0.3, 0.2, 0.1), (0.2, 0.12, 0.07), (0.16, 0.1, 0.06))
FAIR_IRISES = ((0.3, 0.42, 0.55), (0.3, 0.38, 0.22))
FAIR_BELOW_TONE = 0.35
TROUSERS = ((0.2, 0.22, 0.3), (0.12, 0.12, 0.13), (0.24, 0.32, 0.46), (0.55, 0.49, 0.38), (0.38, 0.38, 0.4))


@dataclass(frozen=True, slots=True, eq=False)
class Appearance:
    """`build` and the fields that end in `_scale` are 1 for an average person."""

    height_m: float
    build: float
    skin_tone: float
    """From 0, very light, to 1, very dark."""
    face_width_scale: float
    face_length_scale: float
    jaw_scale: float
    nose_scale: float
    mouth_scale: float
    eye_spacing_cm: float
    """Before the face's width is scaled."""
    iris: Color
    hair: Color
    hair_thickness_cm: float
    long_hair: bool
    shirt: Color
    trousers: Color
    long_sleeves: bool

    @classmethod
    def random(cls, rng: np.random.Generator) -> Appearance:
        skin_tone = rng.uniform()
        fair = skin_tone < FAIR_BELOW_TONE
        return cls(
            height_m=rng.uniform(1.55, 1.9),
            build=rng.uniform(0.88, 1.18),
            skin_tone=skin_tone,
            face_width_scale=rng.uniform(0.94, 1.06),
            face_length_scale=rng.uniform(0.94, 1.04),
            jaw_scale=rng.uniform(0.9, 1.12),
            nose_scale=rng.uniform(0.8, 1.2),
            mouth_scale=rng.uniform(0.9, 1.1),
            eye_spacing_cm=rng.uniform(6.0, 6.6),
            iris=rng.choice(DARK_IRISES + FAIR_IRISES if fair else DARK_IRISES),
            hair=rng.choice(DARK_HAIRS + FAIR_HAIRS if fair else DARK_HAIRS),
            hair_thickness_cm=rng.uniform(0.3, 1.8),
            long_hair=rng.uniform() < 0.35,
            shirt=colorsys.hsv_to_rgb(rng.uniform(), rng.uniform(0.0, 0.75), rng.uniform(0.25, 0.9)),
            trousers=rng.choice(TROUSERS),
            long_sleeves=rng.uniform() < 0.5,
        )

    @property
    def skin(self) -> Array:
        along = self.skin_tone * (len(SKINS) - 1)
        lighter = min(int(along), len(SKINS) - 2)
        skin: Array = SKINS[lighter] + (SKINS[lighter + 1] - SKINS[lighter]) * (along - lighter)
        return skin
