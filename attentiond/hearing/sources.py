"""Follows up to three sources of sound through their pauses, and decides which of them are voices."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import count

from attentiond.geometry import clamp, wrap_deg
from attentiond.hearing.direction import Bearing
from attentiond.hearing.spectra import SILENCE, decibels
from attentiond.messages.sounds import SoundSource

MAX_SOURCES = 3
MIN_VOTES = 2.0
RIVAL_SHARE = 0.15
"""A bearing or a track with less than this share of the best one's votes is taken for its echo."""
SAME_DEG = 20.0
SETTLES_S = 0.4
"""How long a track's direction remembers. A walker at 2 m is trailed by about 10 degrees."""
SUPPORT_S = 1.0
KEPT_S = 0.8
"""Longer than most pauses between words."""
VOICE_S = 0.35
"""A source is a voice once it has been the strongest for this much of the time in which there was speech."""
RIVAL_VOICE_RATE = 0.3
"""That time counts for less beside a known voice, which may be all the speech that there is."""
FAINT_DB, LOUD_DB = 30.0, 70.0
"""The sound pressure levels of no saliency and of full saliency: a whisper, and a raised voice."""
NOISE_SALIENCY = 0.5
"""Of a sound that is not speech."""


def credible(bearings: Sequence[Bearing], rival_share: float) -> list[Bearing]:
    least_votes = max([MIN_VOTES, *(rival_share * bearing.votes for bearing in bearings)])
    return [bearing for bearing in bearings if bearing.votes >= least_votes]


@dataclass(slots=True)
class _Track:
    id: int
    azimuth_deg: float | None
    heard_t: float
    weight: float = 0.0
    support: float = 0.0
    power: float = 0.0
    voice_s: float = 0.0

    def take(self, t: float, bearing: Bearing, power: float) -> None:
        self.heard_t, self.power = t, power
        self.weight += bearing.votes
        self.support += bearing.votes
        if self.azimuth_deg is not None:
            error_deg = wrap_deg(bearing.azimuth_deg - self.azimuth_deg)
            self.azimuth_deg = wrap_deg(self.azimuth_deg + error_deg * bearing.votes / self.weight)

    def apart_deg(self, azimuth_deg: float | None) -> float:
        return 0.0 if self.azimuth_deg is None or azimuth_deg is None else abs(wrap_deg(azimuth_deg - self.azimuth_deg))


class SourceTracker:
    def __init__(self, full_scale_db: float) -> None:
        self._full_scale_db = full_scale_db
        self._tracks: list[_Track] = []
        self._ids = count(1)

    def update(
        self, t: float, dt: float, bearings: Sequence[Bearing] | None, power: float, speech: bool, opens: bool
    ) -> tuple[SoundSource, ...]:
        """`bearings` is None where no direction can be told. They share `power`. `opens` lets new tracks start."""
        self._tracks = [track for track in self._tracks if t - track.heard_t < KEPT_S]
        for track in self._tracks:
            track.weight *= math.exp(-dt / SETTLES_S)
            track.support *= math.exp(-dt / SUPPORT_S)
        heard = [Bearing(0.0, MIN_VOTES, power)] if bearings is None else bearings
        for bearing in credible(heard, RIVAL_SHARE) if power else ():
            azimuth_deg = None if bearings is None else bearing.azimuth_deg
            if taker := self._track_for(t, azimuth_deg, opens):
                taker.take(t, bearing, power * bearing.power / (sum(each.power for each in heard) + SILENCE))
        self._credit_speech(t, dt, speech)
        sources = (self._source(track, speech) for track in self._believed())
        return tuple(sorted(sources, key=lambda source: -source.level_db))

    def _credit_speech(self, t: float, dt: float, speech: bool) -> None:
        """The detector hears all sources together, so speech goes to the strongest."""
        heard = sorted((track for track in self._tracks if track.heard_t == t), key=lambda track: -track.power)
        if heard:
            strongest = heard[0]
            beside_voice = any(track.voice_s >= VOICE_S for track in self._tracks if track is not strongest)
            rate = -RIVAL_VOICE_RATE if not speech else RIVAL_VOICE_RATE if beside_voice else 1.0
            strongest.voice_s = clamp(strongest.voice_s + rate * dt, 0.0, 2 * VOICE_S)

    def _track_for(self, t: float, azimuth_deg: float | None, opens: bool) -> _Track | None:
        nearest = min(self._tracks, key=lambda track: track.apart_deg(azimuth_deg), default=None)
        if nearest is not None and nearest.apart_deg(azimuth_deg) < SAME_DEG:
            return None if nearest.heard_t == t else nearest
        if not opens:
            return None
        self._tracks.append(_Track(next(self._ids), azimuth_deg, t))
        return self._tracks[-1]

    def _believed(self) -> list[_Track]:
        """Of two tracks that have run together, the weaker is dropped."""
        ranked, self._tracks = sorted(self._tracks, key=lambda track: -track.support), []
        for track in ranked:
            if all(track.apart_deg(other.azimuth_deg) >= SAME_DEG for other in self._tracks):
                self._tracks.append(track)
        return [track for track in self._tracks[:MAX_SOURCES] if track.support >= RIVAL_SHARE * ranked[0].support]

    def _source(self, track: _Track, speech: bool) -> SoundSource:
        level_db, voice = decibels(track.power), speech and track.voice_s >= VOICE_S
        loudness = clamp((level_db + self._full_scale_db - FAINT_DB) / (LOUD_DB - FAINT_DB), 0.0, 1.0)
        saliency = loudness * (1.0 if voice else NOISE_SALIENCY)
        return SoundSource(track.id, track.azimuth_deg, level_db, voice, saliency, track.heard_t)
