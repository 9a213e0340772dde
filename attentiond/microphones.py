"""The `[microphone]` table of the config, and the arrays that it knows by name. See docs/configuration.md."""

import math
from itertools import combinations
from typing import Annotated, Any, Literal, Self

import numpy as np
from pydantic import BeforeValidator, Field, model_validator

from attentiond.arrays import Array
from attentiond.errors import AttentiondError, suggest
from attentiond.geometry import rotation
from attentiond.validation import AnyCase, Integer, Number, Position, Table, quote

MAX_MICROPHONES = 16
MAX_CHANNELS = 64
"""Of a source. FFmpeg resamples no more."""
MIN_SPACING_M, MAX_SPACING_M = 0.005, 1.0
"""Further apart, a talker is no longer a plane wave. More likely, the positions are in millimetres."""


def _ring(count: int, radius_m: float, first_deg: float, turn: Literal[1, -1] = 1) -> list[list[float]]:
    angles = np.radians(first_deg + turn * 360 * np.arange(count) / count)
    return [[round(radius_m * math.cos(angle), 5), round(radius_m * math.sin(angle), 5), 0.0] for angle in angles]


PRESETS: dict[str, dict[str, Any]] = {
    # As in the Multi_SSL recordings. Channel 0 is the board's processed sound, and channel 5 what it plays.
    "respeaker_usb": {"channels": [1, 2, 3, 4], "positions_m": _ring(4, 0.0323, 45)},
    # The boards for the Raspberry Pi, as in ODAS's configs.
    "respeaker_4mic": {"channels": [0, 1, 2, 3], "positions_m": _ring(4, 0.0405, 180, -1)},
    "respeaker_6mic": {"channels": [0, 1, 2, 3, 4, 5], "positions_m": _ring(6, 0.0463, 120)},
    "respeaker_2mic": {"channels": [0, 1], "positions_m": _ring(2, 0.029, 90)},
    "ears": {"channels": [0, 1], "positions_m": _ring(2, 0.09, 90), "baffle": "sphere"},
}


def _source(source: Any) -> Any:
    if source is None or (type(source) is int and source >= 0) or (isinstance(source, str) and source):
        return source
    raise ValueError(f"should be a device's name or index, a file, or 'none', not {quote(source)}")


Channel = Annotated[Integer, Field(ge=0, lt=MAX_CHANNELS)]
Turn = Annotated[Number, Field(ge=-360, le=360)]


class MicrophoneConfig(Table):
    source: Annotated[int | str | None, BeforeValidator(_source)] = None
    preset: Annotated[str | None, AnyCase] = None
    channels: Annotated[tuple[Channel, ...], Field(max_length=MAX_MICROPHONES)] = ()
    positions_m: Annotated[tuple[Position, ...], Field(max_length=MAX_MICROPHONES)] = ()
    baffle: Annotated[Literal["open", "sphere"], AnyCase] = "open"
    mount: Annotated[Literal["head", "base"], AnyCase] = "head"
    rpy_deg: tuple[Turn, Turn, Turn] = (0.0, 0.0, 0.0)
    rate_hz: Annotated[Integer, Field(ge=8000, le=192_000)] | None = None
    latency_ms: Annotated[Number, Field(ge=0, le=1000)] = 10.0
    full_scale_db: Annotated[Number, Field(ge=60, le=160)] = 120.0
    """The sound pressure level that gives 0 dBFS. Most digital MEMS microphones give -26 dBFS at 94 dB."""

    @property
    def switched_off(self) -> bool:
        return str(self.source).lower() == "none" and self.source is not None

    @property
    def in_use(self) -> bool:
        return self.source is not None and not self.switched_off

    @property
    def mounted_m(self) -> Array:
        """The positions in the axes of the head or the base, one a row."""
        positions: Array = np.reshape(self.positions_m, (-1, 3)) @ rotation(*self.rpy_deg).T
        return positions

    def pick_channels(self, found: int, source: str) -> list[int]:
        """Which of a source's channels to listen to."""
        has = f"{source} has {found} channel{'s' * (found != 1)}"
        if found > MAX_CHANNELS:
            raise AttentiondError(f"{has}, and at most {MAX_CHANNELS} can be read")
        if self.channels and max(self.channels) >= found:
            raise AttentiondError(f"{has}, counted from 0, but microphone.channels is {list(self.channels)}")
        if not self.channels and len(self.positions_m) not in (0, found):
            placed = len(self.positions_m)
            raise AttentiondError(f"{has}, but microphone.positions_m places {placed}: set microphone.channels")
        return list(self.channels or range(found))

    @model_validator(mode="before")
    @classmethod
    def _with_preset(cls, given: Any) -> Any:
        """The keys that are given win over the preset's."""
        keys = {str(key).lower(): value for key, value in given.items()} if isinstance(given, dict) else {}
        if not isinstance(name := keys.get("preset"), str):
            return given
        if name.lower() not in PRESETS:
            raise ValueError(f"unknown preset {quote(name)}: {suggest(name[:40], PRESETS)}")
        return {key: value for key, value in PRESETS[name.lower()].items() if key not in keys} | given

    @model_validator(mode="after")
    def _usable_geometry(self) -> Self:
        channels, positions = self.channels, self.positions_m
        if len(set(channels)) < len(channels):
            raise ValueError(f"channels names one twice: {list(channels)}")
        if channels and positions and len(channels) != len(positions):
            raise ValueError(f"channels names {len(channels)}, {list(channels)}, but positions_m has {len(positions)}")
        for one, other in combinations(positions, 2):
            if not MIN_SPACING_M <= (apart_m := math.dist(one, other)) <= MAX_SPACING_M:
                raise ValueError(f"positions_m has two microphones {apart_m:g} m apart, not 5 mm to 1 m")
        if len(positions) > 1 and np.ptp(self.mounted_m[:, 1]) < MIN_SPACING_M:
            raise ValueError("positions_m cannot tell left from right: the microphones must differ in y")
        if self.baffle == "sphere" and any(math.hypot(*position) < MIN_SPACING_M for position in positions):
            raise ValueError("on a sphere, positions_m is measured from its centre, where no microphone can be")
        return self
