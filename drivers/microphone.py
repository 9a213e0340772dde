"""Live microphones: devices through sounddevice, and files played at their own pace."""

import math
import pickle
import subprocess
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import suppress
from itertools import count, islice
from pathlib import Path
from typing import Any

import av
import numpy as np

from attentiond.arrays import frozen
from attentiond.devices import AUDIO_BLOCK_S, AUDIO_RATE_HZ, Audio, Clock, Microphone
from attentiond.errors import AttentiondError
from attentiond.microphones import MicrophoneConfig
from drivers.capture import Captured, Opened, Wanted
from drivers.soundtrack import Resampler, read_sound

RETRY_S, MAX_RETRY_S = 0.5, 4.0
READ_AHEAD = 16
"""Blocks of a file. Decoding each one alone, with cold caches, costs several times as much."""
DRIFT = 1e-3
"""The most by which a device's clock may run slower than ours. Crystals are ten times better."""
LATE_S, LATE_BLOCKS = 0.1, 8
"""If this many blocks running are this late, sound was lost that nobody told of."""


def open_microphone(config: MicrophoneConfig) -> Microphone:
    path = sound_file(config)
    return FileMicrophone(path, config) if path else DeviceMicrophone(config)


def sound_file(config: MicrophoneConfig) -> Path | None:
    """The source, if it is a file."""
    path = Path(config.source).expanduser() if config.in_use and isinstance(config.source, str) else None
    return path if path and path.is_file() else None


class FileMicrophone:
    """Each block arrives at the media time of its end."""

    def __init__(self, path: Path, config: MicrophoneConfig) -> None:
        self._sound = read_sound(path, config)
        self._ahead = list(islice(self._sound, READ_AHEAD))
        self._closed = threading.Event()

    def blocks(self, clock: Clock) -> Iterator[Audio]:
        while self._ahead:
            for audio in self._ahead:
                if self._closed.wait(max(audio.end_t - clock(), 0.0)):
                    return
                yield audio
            self._ahead = list(islice(self._sound, READ_AHEAD))

    def close(self) -> None:
        self._closed.set()


class SampleClock:
    """Fits a device's count of samples to our clock. A block may come late but never early, so the earliest rule."""

    def __init__(self) -> None:
        self._end_t, self._late = math.inf, 0

    def end_of(self, arrival_t: float, duration_s: float) -> float:
        expected_t = self._end_t + duration_s * (1 + DRIFT)
        self._late = self._late + 1 if arrival_t - expected_t > LATE_S else 0
        self._end_t = arrival_t if self._late >= LATE_BLOCKS else min(arrival_t, expected_t)
        return self._end_t


class DeviceMicrophone:
    """A device that stalls or is unplugged is opened again until it answers."""

    def __init__(self, config: MicrophoneConfig) -> None:
        self._config = config
        self._closed = threading.Event()
        self._serials = count()
        try:
            self._open()
            if not isinstance(first := self._receive(), tuple):
                raise self._failure(first)
        except BaseException:
            self._end_process()
            raise

    def blocks(self, clock: Clock) -> Iterator[Audio]:
        retry_s = RETRY_S
        try:
            while True:
                for audio in self._stream(clock):
                    retry_s = RETRY_S
                    yield audio
                while True:
                    self._end_process()
                    if self._closed.wait(retry_s):
                        return
                    retry_s = min(2 * retry_s, MAX_RETRY_S)
                    with suppress(AttentiondError):
                        self._open()
                        break
        finally:
            self._end_process()

    def close(self) -> None:
        self._closed.set()
        self._process.kill()

    def _stream(self, clock: Clock) -> Iterator[Audio]:
        resampler, fitted, epoch = Resampler(), SampleClock(), time.monotonic() - clock()
        next(self._serials)
        while not self._closed.is_set() and isinstance(message := self._receive(), tuple):
            captured = Captured(*message)
            if captured.after_gap:
                fitted = SampleClock()
                next(self._serials)
            picked = np.frombuffer(captured.samples, np.float32).reshape(-1, self._opened.channels)[:, self._channels]
            frame = av.AudioFrame.from_ndarray(picked.reshape(1, -1), "flt", f"{len(self._channels)} channels")
            frame.rate = self._opened.rate_hz
            samples = resampler.convert(frame)
            end_t = fitted.end_of(captured.arrival - epoch, len(picked) / frame.rate) - self._config.latency_ms / 1000
            if (t := end_t - samples.shape[1] / AUDIO_RATE_HZ) >= 0:  # the rest piled up before the run began
                yield Audio(t, frozen(samples), next(self._serials))

    def _open(self) -> None:
        config = self._config
        assert config.source is not None
        channels = max(config.channels, default=-1) + 1 or len(config.positions_m) or 1
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", "drivers.capture"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,  # ALSA complains of every card that it does not find
            start_new_session=True,
        )
        assert self._process.stdin
        with suppress(BrokenPipeError), self._process.stdin as pipe:
            pickle.dump(tuple(Wanted(config.source, channels, config.rate_hz, AUDIO_BLOCK_S)), pipe)
        if not isinstance(answer := self._receive(), tuple):
            raise self._failure(answer)
        self._opened = Opened(*answer)
        self._channels = config.pick_channels(self._opened.channels, f"the microphone '{self._opened.name}'")

    def _receive(self) -> tuple[Any, ...] | str:
        assert self._process.stdout
        try:
            message: tuple[Any, ...] | str = pickle.load(self._process.stdout)
        except (EOFError, pickle.UnpicklingError):
            return "it does not answer"
        return message

    def _failure(self, cause: str) -> AttentiondError:
        return AttentiondError(f"cannot open the microphone {self._config.source!r}: {cause}")

    def _end_process(self) -> None:
        self._process.kill()
        if self._process.stdout:
            self._process.stdout.close()
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(RETRY_S)
