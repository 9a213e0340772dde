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
from attentiond.devices import AUDIO_BLOCK_S, AUDIO_RATE_HZ, Audio, Clock
from attentiond.errors import AttentiondError
from attentiond.microphones import MicrophoneConfig
from drivers.capture import Captured, Opened, Wanted
from drivers.soundtrack import Resampler, read_sound

RETRY_S = 0.8
"""From the start of one try to the next. Each starts a process, which is not cheap."""
READ_AHEAD = 16
"""Blocks of a file. Decoding each one alone, with cold caches, costs several times as much."""
DRIFT = 1e-3
"""The most by which a device's clock may run slower than ours. Crystals are ten times better."""
LATE_S, LATE_BLOCKS = 0.1, 8
"""If this many blocks running are this late, sound was lost that nobody told of."""
MAX_AHEAD_S = 2.0
"""A device that has sent this much more sound than there was time for is making it up."""
MAX_SAMPLE = 16.0
"""Full scale is 1, and a sound server's gain may pass it. Random bytes, read as floats, are far beyond."""


def open_microphone(config: MicrophoneConfig, wait: bool = False) -> "FileMicrophone | DeviceMicrophone":
    """With `wait`, a device need not be there yet."""
    path = sound_file(config)
    return FileMicrophone(path, config) if path else DeviceMicrophone(config, wait)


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

    def faults(self) -> tuple[str, ...]:
        return ()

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
    """A device that stalls, is unplugged or sends garbage is opened again until it answers."""

    def __init__(self, config: MicrophoneConfig, wait: bool = False) -> None:
        self._config = config
        self._closed = threading.Event()
        self._serials = count()
        self._faults: tuple[str, ...] = ()
        self._process: subprocess.Popen[bytes] | None = None
        if not wait:
            try:
                self._open()
            except BaseException:
                self._end_process()
                raise

    def blocks(self, clock: Clock) -> Iterator[Audio]:
        while not self._closed.is_set():
            retry = time.monotonic() + RETRY_S
            try:
                if self._process is None:
                    self._open()
                for audio in self._stream(clock):
                    self._faults = ()
                    yield audio
            except AttentiondError as error:
                self._faults = (str(error),)
            finally:
                self._end_process()
            self._closed.wait(max(retry - time.monotonic(), 0.0))

    def faults(self) -> tuple[str, ...]:
        return self._faults

    def close(self) -> None:
        self._closed.set()
        if process := self._process:
            process.kill()

    def _stream(self, clock: Clock) -> Iterator[Audio]:
        resampler, fitted, epoch = Resampler(), SampleClock(), time.monotonic() - clock()
        next(self._serials)
        heard_until = -math.inf
        while not self._closed.is_set():
            captured = Captured(*self._receive("listen to"))
            if captured.after_gap:
                fitted = SampleClock()
                next(self._serials)
            picked = np.frombuffer(captured.samples, np.float32).reshape(-1, self._opened.channels)[:, self._channels]
            heard_until = max(heard_until, captured.arrival) + (1 - 10 * DRIFT) * len(picked) / self._opened.rate_hz
            if heard_until - captured.arrival > MAX_AHEAD_S or not np.abs(picked).max(initial=0) <= MAX_SAMPLE:
                raise self._failure("listen to", "it sends garbage")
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
        self._opened = Opened(*self._receive("open"))
        self._channels = config.pick_channels(self._opened.channels, f"the microphone '{self._opened.name}'")
        self._receive("open")  # a device can be opened, and yet send nothing

    def _receive(self, doing: str) -> tuple[Any, ...]:
        assert self._process
        assert self._process.stdout
        try:
            message: tuple[Any, ...] | str = pickle.load(self._process.stdout)
        except (EOFError, pickle.UnpicklingError):
            message = "it does not answer"
        if isinstance(message, str):
            raise self._failure(doing, message)
        return message

    def _failure(self, doing: str, cause: str) -> AttentiondError:
        return AttentiondError(f"cannot {doing} the microphone {self._config.source!r}: {cause}")

    def _end_process(self) -> None:
        process, self._process = self._process, None
        if process and process.stdout:
            process.kill()
            process.stdout.close()
            with suppress(subprocess.TimeoutExpired):
                process.wait(RETRY_S)
