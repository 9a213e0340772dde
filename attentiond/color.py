"""Perceptual colour, in Oklab (Ottosson 2020).

Dimming a surface scales all three Oklab values alike, so hue and saturation (chroma over lightness) survive
shading. Hue also keeps red and yellow 70° apart, which a distance in RGB does not.
"""

from __future__ import annotations

import math
import re
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from attentiond.errors import suggest
from attentiond.geometry import clamp, wrap_deg

_LEVELS = np.arange(256) / 255
SRGB_TO_LINEAR = np.where(_LEVELS <= 0.04045, _LEVELS / 12.92, ((_LEVELS + 0.055) / 1.055) ** 2.4)
LINEAR_TO_CONES = np.array(
    (
        (0.4122214708, 0.5363325363, 0.0514459929),
        (0.2119034982, 0.6806995451, 0.1073969566),
        (0.0883024619, 0.2817188376, 0.6299787005),
    )
)
CONES_TO_OKLAB = np.array(
    (
        (0.2104542553, 0.7936177850, -0.0040720468),
        (1.9779984951, -2.4285922050, 0.4505937099),
        (0.0259040371, 0.7827717662, -0.8086757660),
    )
)
_LINEAR, _TO_CONES, _TO_OKLAB = SRGB_TO_LINEAR.tolist(), LINEAR_TO_CONES.tolist(), CONES_TO_OKLAB.tolist()

DARK = 0.3
"""Below this lightness a camera's chroma is mostly noise, so saturation stops growing."""
SHADE_WEIGHT = 0.4
"""Lightness counts for less than hue, because one surface varies far more in it."""
GRAY_SATURATION = 0.06
"""Indoor light tints white walls up to about this much."""
FULL_SATURATION = 0.28
"""Beyond this a colour is no more itself. Deep blues and reds reach 0.45, and sky blue is as blue."""
HUE_TOLERANCE_DEG = 22.0
"""Less than the 28° between red and orange, the closest pair of basic colours."""


class Color(NamedTuple):
    lightness: float
    a: float
    b: float

    @classmethod
    def from_rgb(cls, red: int, green: int, blue: int) -> Color:
        r, g, b = _LINEAR[red], _LINEAR[green], _LINEAR[blue]
        long, mid, short = [math.cbrt(x * r + y * g + z * b) for x, y, z in _TO_CONES]
        return cls(*[x * long + y * mid + z * short for x, y, z in _TO_OKLAB])

    @classmethod
    def parse(cls, text: str) -> Color:
        """A basic colour's name, or #rrggbb."""
        word = text.strip().lower().replace("grey", "gray")
        if re.fullmatch("#[0-9a-f]{6}", word):
            return cls.from_rgb(*bytes.fromhex(word[1:]))
        if word not in NAMED:
            raise ValueError(f"unknown colour {text[:40]!r}: {suggest(word, [*NAMED, '#rrggbb'])}")
        return NAMED[word]

    @property
    def hue_deg(self) -> float:
        return math.degrees(math.atan2(self.b, self.a))

    @property
    def saturation(self) -> float:
        return math.hypot(self.a, self.b) / max(self.lightness, DARK)

    @property
    def name(self) -> str:
        """The nearest basic colour."""
        return _name_of(self)

    def difference(self, other: Color) -> float:
        """How unlike two surfaces are. One surface, lit and shaded, stays under about 0.1."""
        mine, theirs = max(self.lightness, DARK), max(other.lightness, DARK)
        shade = SHADE_WEIGHT * (self.lightness - other.lightness)
        return math.hypot(self.a / mine - other.a / theirs, self.b / mine - other.b / theirs, shade)

    def likeness(self, wanted: Color) -> float:
        """From 0 to 1, how well this colour answers a bias toward `wanted`."""
        if wanted.saturation < GRAY_SATURATION:
            return math.exp(-((self.difference(wanted) / 0.08) ** 2))
        hue = wrap_deg(self.hue_deg - wanted.hue_deg) / HUE_TOLERANCE_DEG
        shade = (self.lightness - wanted.lightness) / 0.45
        vivid = clamp((self.saturation / min(wanted.saturation, FULL_SATURATION) - 0.4) / 0.4, 0.0, 1.0)
        return vivid * math.exp(-(hue**2) - shade**2)

    def matches(self, wanted: Color) -> bool:
        """Whether somebody asked to find `wanted` would settle for this."""
        likeness = self.likeness(wanted)
        return likeness > 0.75 or (likeness > 0.05 and self.name == wanted.name)


@lru_cache(maxsize=64)
def _name_of(color: Color) -> str:
    hue_deg, saturation = color.hue_deg, color.saturation
    if saturation < GRAY_SATURATION:
        return "black" if color.lightness < 0.33 else "gray" if color.lightness < 0.78 else "white"
    return min(
        (abs(wrap_deg(hue_deg - hue)) / 30 + abs(color.lightness - light) / 0.3 + abs(saturation - sat) / 0.25, name)
        for name, light, hue, sat in _CHROMATIC
    )[1]


NAMED = {
    "red": Color.from_rgb(195, 35, 35),
    "orange": Color.from_rgb(235, 125, 25),
    "yellow": Color.from_rgb(215, 190, 35),
    "green": Color.from_rgb(45, 150, 65),
    "cyan": Color.from_rgb(40, 185, 195),
    "blue": Color.from_rgb(40, 95, 195),
    "purple": Color.from_rgb(130, 55, 170),
    "pink": Color.from_rgb(240, 130, 175),
    "brown": Color.from_rgb(125, 85, 55),
    "white": Color.from_rgb(235, 235, 235),
    "gray": Color.from_rgb(128, 128, 128),
    "black": Color.from_rgb(20, 20, 20),
}
"""The basic colours as painted things look to a camera, which is duller than the corners of the RGB cube."""

_CHROMATIC = [
    (name, c.lightness, c.hue_deg, c.saturation) for name, c in NAMED.items() if c.saturation > GRAY_SATURATION
]
