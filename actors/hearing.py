"""Perception's hearing lane: blocks of sound in; sources, sudden sounds and voices out."""

import math
from collections import deque
from collections.abc import Iterator

from attentiond.arrays import Array
from attentiond.base import BaseHistory
from attentiond.config import Config
from attentiond.devices import AUDIO_BLOCK, Audio, HeadPose
from attentiond.hearing.background import Background
from attentiond.hearing.backlog import Backlog
from attentiond.hearing.direction import WINDOW_FRAMES, Bearing, DirectionFinder
from attentiond.hearing.motors import TURNING_DEG_S, Motors
from attentiond.hearing.onset import OnsetDetector
from attentiond.hearing.prosody import Prosody
from attentiond.hearing.sources import MAX_SOURCES, SourceTracker
from attentiond.hearing.spectra import FRAME_S, HOP, HOP_S, Framer
from attentiond.hearing.speech import SpeechDetector
from attentiond.messages.movements import Gaze, HeadHistory
from attentiond.messages.sounds import Onset, OwnVoice, Sounds, SoundSource, Voice

REPORT_FRAMES = 6
"""Sources are updated every 96 ms. A sudden sound does not wait for that."""
ECHO_S = 0.4
"""How long a room rings with the robot's own voice."""


class Hearing:
    """Without a microphone it loads nothing, and hears nothing."""

    def __init__(self, config: Config) -> None:
        self._motors, self._has_head = Motors(), config.head.driver != "none"
        self._ears = _Ears(config, self._motors) if config.microphone.in_use else None
        self._deaf_until = -math.inf

    def step(self, message: object, now: float) -> Iterator[object]:
        match message:
            case Audio() if self._ears is not None:
                yield from self._ears.ignore(message) if message.t < self._deaf_until else self._ears.hear(message)
            case HeadHistory():
                self._motors.head = message
            case BaseHistory():
                self._motors.base = message
            case Gaze() if self._has_head:
                self._motors.commanded_deg_s = math.hypot(*message.speeds_deg_s)
            case OwnVoice() if message.until_t > now:
                self._deaf_until = message.until_t + ECHO_S
            case OwnVoice():
                self._deaf_until = min(self._deaf_until, message.until_t + ECHO_S)


class _Ears:
    def __init__(self, config: Config, motors: Motors) -> None:
        self._motors = motors
        self._config = microphone = config.microphone
        placed = len(microphone.positions_m) > 1
        self._finder = DirectionFinder(microphone.mounted_m, microphone.baffle == "sphere") if placed else None
        self._framer, self._background, self._onsets = Framer(), Background(), OnsetDetector()
        self._speech, self._tracker = SpeechDetector(config.models.store), SourceTracker(microphone.full_scale_db)
        self._prosody, self._backlog = Prosody(), Backlog()
        self._powers = deque([0.0], maxlen=WINDOW_FRAMES)
        self._sources: tuple[SoundSource, ...] = ()
        self._serial: int | None = None
        self._unreported = 0
        self._sounding = False

    def hear(self, audio: Audio) -> Iterator[Sounds | Voice]:
        quiet = not (self._sounding or self._speech.speaking or any(self._powers) or self._prosody.follows(audio.t))
        talks_on = self._speech.sure and self._prosody.unbroken(audio.t) and self._onsets.onset is None
        told_within = math.ceil((REPORT_FRAMES - self._unreported) * HOP / AUDIO_BLOCK) if talks_on else 1
        for block in self._backlog.add(audio, quiet, told_within, self._onsets.usual_db - self._config.full_scale_db):
            yield from self._hear(block)

    def _hear(self, audio: Audio) -> Iterator[Sounds | Voice]:
        if self._serial not in (None, audio.serial - 1):
            self._lose_track(audio.t)
        self._serial = audio.serial
        mono = audio.samples[0] if self._finder else audio.samples.mean(axis=0)
        self._analyse(audio, mono)
        t, onset, due = audio.end_t, self._onsets.onset, self._unreported >= REPORT_FRAMES
        bearings = self._finder.bearings(MAX_SOURCES) if due and self._finder and any(self._powers) else []
        if due:
            self._sources = self._track(t, bearings if self._finder else None)
        # Worked out first, so that both messages leave together and wake their listeners once.
        voices = list(self._prosody.hear(audio, mono, self._speech.speaking, onset is not None, bearings))
        if due or onset:
            yield from self._report(t, onset)
        yield from voices

    def ignore(self, audio: Audio) -> Iterator[Sounds]:
        """The next block that is heard comes after a gap."""
        self._serial, self._sources = audio.serial - 1, ()
        self._backlog.blocks.clear()
        yield from self._report(audio.end_t, None)

    def _report(self, t: float, onset: Onset | None) -> Iterator[Sounds]:
        sounded, self._sounding = self._sounding, bool(self._sources or onset)
        if sounded or self._sounding:
            yield Sounds(t, self._sources, onset)

    def _lose_track(self, t: float) -> None:
        """No frame may span a gap, since the joint would be a click."""
        self._framer, self._prosody = Framer(), Prosody(t)
        self._speech.rest()
        self._powers.extend([0.0] * WINDOW_FRAMES)
        self._onsets.lose_track()
        if self._finder:
            self._finder.forget()

    def _analyse(self, audio: Audio, mono: Array) -> None:
        turning_deg_s = self._motors.speed_deg_s(audio)
        spectra = self._framer.push(audio.samples)
        last_t = audio.end_t - self._framer.waiting_s - FRAME_S / 2
        for index, spectrum in enumerate(spectra, start=1 - len(spectra)):
            self._analyse_frame(last_t + index * HOP_S, spectrum, turning_deg_s)
        self._unreported += len(spectra)
        # In a quiet room the network has nothing to judge. It hears fainter syllables than pass for audible, so it
        # decides when speech is over.
        if any(self._powers) or self._speech.speaking:
            self._speech.hear(mono)
        else:
            self._speech.rest()

    def _analyse_frame(self, t: float, spectrum: Array, turning_deg_s: float) -> None:
        foreground = self._background.subtract(spectrum, turning_deg_s)
        votes = None
        if self._finder and (foreground.power or any(self._powers)):
            pose = self._motors.head.at(t) if self._config.mount == "head" else HeadPose(t, 0.0, 0.0)
            self._finder.turn_to(self._motors.base.at(t).yaw_deg + pose.pan_deg, pose.tilt_deg)
            votes = self._finder.hear(spectrum, foreground)
        level_db = foreground.level_db + self._config.full_scale_db
        self._onsets.hear(t, level_db, votes, audible=foreground.power > 0, turning=turning_deg_s > TURNING_DEG_S)
        self._powers.append(foreground.power)
        self._prosody.add_frame(t, foreground, turning_deg_s)

    def _track(self, t: float, bearings: list[Bearing] | None) -> tuple[SoundSource, ...]:
        dt, self._unreported = self._unreported * HOP_S, 0
        power, speech = sum(self._powers) / WINDOW_FRAMES, self._speech.speaking
        # What starts while the head turns is its motors, unless it is speech or a crash.
        opens = t - self._motors.turned_t > WINDOW_FRAMES * HOP_S or speech or self._onsets.onset is not None
        return self._tracker.update(t, dt, bearings, power, speech, opens)
