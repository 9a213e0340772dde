"""When a voice sounds, to what beat, and whether its last words sound like an ending."""

import math
import statistics
from collections import deque
from collections.abc import Iterator, Sequence

import numpy as np

from attentiond.arrays import Array
from attentiond.devices import AUDIO_BLOCK_S, Audio
from attentiond.geometry import clamp
from attentiond.hearing import pitch
from attentiond.hearing.background import Foreground
from attentiond.hearing.direction import Bearing
from attentiond.hearing.sources import credible
from attentiond.hearing.spectra import decibels
from attentiond.messages.sounds import Voice
from attentiond.rhythm.oscillators import Entrainer

SOUNDS_WITHIN_DB, ENVELOPE_RANGE_DB = 26.0, 30.0
"""Under the voice's recent peak. What is fainter than the first is the room's echo."""
PEAK_FADES_DB_S = 8.0
SILENT_DB = decibels(0.0)
DETECTOR_LAG_S, STARTS_WITHIN_DB = 0.25, 15.0
"""A sound this shortly before speech is known is its start, unless it is as faint as a breath."""
TRAILS_S = 0.25
"""The detector often misses a last, soft syllable."""
DROWNS_DEG_S = 20.0
"""Motors that turn faster than this may hide a voice."""
DROWNS_FOR_S = 0.3
ANOTHER_VOICE = 0.3
"""The least share of the strongest direction's votes. With no tracking, echoes need a higher bar."""
BREAK_S = 0.2
"""A shorter silence is a stop consonant."""
REPORT_S, SILENCE_TOLD_S = 0.09, 0.45
"""While a voice sounds it is told this often. The start of a silence, when a turn may end, is told block by block."""
FOLLOWED_S = 2.5
SYLLABLES_HZ = (2.5, 8.0)
"""Listeners entrain to these, and come in when the next one fails to (Wilson and Wilson 2005)."""

ENDING_S, PHRASE_S = 0.25, 2.0
FALL_SEMITONES, RISE_SEMITONES, FADE_DB = 3.0, 5.0, 5.0
"""A turn tends to end low or high in pitch, and softer. One that goes on stays level (Gravano and Hirschberg 2011)."""


class Prosody:
    def __init__(self, listening_t: float = -math.inf) -> None:
        self._listening_t = listening_t
        self._peak_db = -math.inf
        self._detected_t = self._start_t = self._end_t = self._told_t = self._told_end_t = -math.inf
        self._mouth_power = self._power = 0.0
        self._envelope: deque[tuple[float, float]] = deque(maxlen=round(DETECTOR_LAG_S / AUDIO_BLOCK_S))
        self._sounded = self._envelope.copy()
        self._phrase: deque[tuple[float, float, float]] = deque(maxlen=round(PHRASE_S / AUDIO_BLOCK_S))
        """The time, level and pitch of each block in which the voice sounded."""
        self._samples: Array = np.zeros(pitch.WINDOW, np.float32)
        self._azimuths_deg: tuple[float, ...] = ()
        self._syllables = Entrainer(*SYLLABLES_HZ)
        self._unentrained: deque[tuple[float, float | None]] = deque(maxlen=self._phrase.maxlen)
        self._beat_missed_t = self._drowned_t = self._judged_t = self._finality = 0.0

    def follows(self, t: float) -> bool:
        """Whether there is a voice, or a silence after one, to tell of."""
        return t - max(self._end_t, self._listening_t) <= FOLLOWED_S

    def unbroken(self, t: float) -> bool:
        """Whether a voice has only just sounded, so that what comes next is no new start."""
        return t - self._end_t < BREAK_S / 2

    def add_frame(self, t: float, foreground: Foreground, turning_deg_s: float) -> None:
        if turning_deg_s > DROWNS_DEG_S:
            self._drowned_t = t
        self._power += foreground.power
        self._mouth_power += foreground.mouth_power

    def hear(
        self, audio: Audio, samples: Array, speech: bool, startled: bool, bearings: Sequence[Bearing]
    ) -> Iterator[Voice]:
        """Call after each block's frames. `bearings` are those found with this block, if any were looked for.

        While `startled` by a bang, the level is not taken for the voice's.
        """
        t, level_db, mouth_db = audio.end_t, decibels(self._power), decibels(self._mouth_power)
        audible, self._power, self._mouth_power = self._power > 0, 0.0, 0.0
        self._peak_db = max(self._peak_db - PEAK_FADES_DB_S * AUDIO_BLOCK_S, SILENT_DB if startled else level_db)
        mouth_db = max(mouth_db, self._peak_db - ENVELOPE_RANGE_DB)
        self._envelope.append((t - AUDIO_BLOCK_S, mouth_db))
        sounds = audible and level_db > self._peak_db - SOUNDS_WITHIN_DB
        if sounds:
            self._samples = np.concatenate((self._samples, samples))[-pitch.WINDOW :]
            self._sounded.append((audio.t, level_db))
        self._detected_t = t if speech else self._detected_t
        if sounds and t - self._detected_t < TRAILS_S:
            self._speak(t, level_db)
        if bearings:
            self._azimuths_deg = tuple(bearing.azimuth_deg for bearing in credible(bearings, ANOTHER_VOICE))
        silence_s = t - self._end_t
        if not self.follows(t):
            return
        self._unentrained.append((t, mouth_db if silence_s < BREAK_S else None))
        news = self._start_t > self._told_end_t or (not speech and silence_s < SILENCE_TOLD_S)
        if news or bearings or t - self._told_t > REPORT_S:
            if not speech and self._judged_t != self._end_t:
                self._finality, self._beat_missed_t = self._sounds_final(), self._next_beat_t()
                self._judged_t = self._end_t
            self._told_t, self._told_end_t = t, self._end_t
            envelope = tuple(self._envelope)
            self._envelope.clear()
            quiet_s = 0.0 if speech else max(t - max(self._end_t, self._drowned_t), 0.0)
            drowned = t - self._drowned_t < DROWNS_FOR_S
            heard = self._start_t, self._end_t, quiet_s, self._listening_t, drowned, self._azimuths_deg
            yield Voice(t, *heard, envelope, self._finality, self._beat_missed_t)

    def _speak(self, t: float, level_db: float) -> None:
        if t - self._end_t > BREAK_S:
            lately = (
                then for then, db in self._sounded if t - then < DETECTOR_LAG_S and db > level_db - STARTS_WITHIN_DB
            )
            self._start_t = next(lately)
            self._azimuths_deg = ()
        self._end_t = t
        self._phrase.append((t, level_db, pitch.pitch_hz(self._samples)))

    def _next_beat_t(self) -> float:
        """The oscillators catch up only when the voice stops, which costs a fraction of keeping them in step."""
        while self._unentrained and self._unentrained[0][0] <= self._end_t:
            self._syllables.step(AUDIO_BLOCK_S, self._unentrained.popleft()[1])
        to_go_rad = max(-self._syllables.phase_rad % math.tau, math.pi)
        return self._end_t + to_go_rad / (math.tau * self._syllables.rate_hz)

    def _sounds_final(self) -> float:
        """From -1, level and loud to the last, to 1."""
        phrase = [block for block in self._phrase if self._end_t - block[0] < PHRASE_S]
        voiced = [(t, level_db, 12 * math.log2(hz)) for t, level_db, hz in phrase if hz]
        ending = [block for block in voiced if voiced[-1][0] - block[0] < ENDING_S]
        if len(voiced) <= len(ending):
            return 0.0
        (_, usual_db, usual), (_, last_db, last) = (
            map(statistics.median, zip(*part, strict=True)) for part in (voiced, ending)
        )
        moved = max((usual - last) / FALL_SEMITONES, (last - usual) / RISE_SEMITONES)
        return clamp(min(moved, 1.5) + clamp((usual_db - last_db) / FADE_DB, 0.0, 1.0) - 0.8, -1.0, 1.0)
