"""Sound files and the sound tracks of videos, as blocks stamped with their media time."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import count
from pathlib import Path

import av
import numpy as np

from attentiond.arrays import Array, frozen
from attentiond.devices import AUDIO_BLOCK, AUDIO_RATE_HZ, Audio
from attentiond.errors import AttentiondError
from attentiond.microphones import MicrophoneConfig
from drivers.footage import UnreadableFootage, check_file, open_media

HOLE_S = 0.05
"""A track whose time stamps jump by this much has lost some sound."""
RATES_HZ = 4000, 384_000
"""Far outside these, a small file would take gigabytes to resample."""


class Resampler:
    """From any rate and sample format to what `Audio` holds. Joined files are mixed to the first one's channels."""

    def __init__(self) -> None:
        self._resampler = av.AudioResampler("flt", rate=AUDIO_RATE_HZ)
        self._form: tuple[str, str, int] | None = None

    def convert(self, frame: av.AudioFrame) -> Array:
        before, self._form = self._form, (frame.format.name, frame.layout.name, frame.rate)
        if before not in (None, self._form):
            self._resampler = av.AudioResampler("flt", self._resampler.layout, AUDIO_RATE_HZ)
        channels = (self._resampler.layout or frame.layout).nb_channels
        parts = [part.to_ndarray().reshape(-1, channels) for part in self._resampler.resample(frame)]
        samples = np.concatenate([np.empty((0, channels), np.float32), *parts]).T
        # One bad sample in a file of floats would poison every running average for good.
        return np.clip(np.where(np.isfinite(samples), samples, 0), -2, 2)


def kinds_in(path: Path) -> set[str]:
    """Whether a file holds "audio" and "video". One that cannot be read holds neither."""
    with suppress(av.FFmpegError, OSError, UnreadableFootage):
        check_file(path)
        with open_media(path) as container:
            cover_art = av.stream.Disposition.attached_pic
            return {stream.type for stream in container.streams if not stream.disposition & cover_art}
    return set()


def read_sound(path: Path, config: MicrophoneConfig) -> Iterator[Audio]:
    """A file that breaks half-way raises there."""
    check_file(path)
    try:
        with open_media(path) as container:
            if not container.streams.audio:
                raise AttentiondError("it holds no sound")
            yield from _blocks(_pieces(container, config))
    except (av.FFmpegError, AttentiondError, ValueError) as error:
        cause = error.strerror if isinstance(error, av.FFmpegError) else error
        raise UnreadableFootage(f"cannot listen to {path}: {cause}") from error


def read_samples(path: Path) -> Array:
    """All of a short file, one channel a row."""
    return np.concatenate([audio.samples for audio in read_sound(path, MicrophoneConfig())], axis=1)


def _pieces(container: av.container.InputContainer, config: MicrophoneConfig) -> Iterator[tuple[float | None, Array]]:
    """Time is counted from the first picture, as it is for the frames."""
    stream, resampler = container.streams.audio[0], Resampler()
    first = container.streams.best("video") or stream
    origin = float((first.start_time or 0) * (first.time_base or 0))
    channels: list[int] = []
    for frame in container.decode(stream):
        t = None if frame.time is None else frame.time - origin
        picked = config.pick_channels(frame.layout.nb_channels, "its sound")
        channels = channels or picked  # every frame must fit the config, but all are mixed to the first one's layout
        if not RATES_HZ[0] <= frame.rate <= RATES_HZ[1]:
            raise AttentiondError(f"its rate is {frame.rate} Hz, not {RATES_HZ[0]} to {RATES_HZ[1]}")
        yield t, resampler.convert(frame)[channels]


def _blocks(pieces: Iterable[tuple[float | None, Array]]) -> Iterator[Audio]:
    serials, t, unsent = count(), 0.0, None
    for stamp, samples in pieces:
        if unsent is None or (stamp is not None and stamp > t + unsent.shape[1] / AUDIO_RATE_HZ + HOLE_S):
            next(serials)
            t, unsent = stamp or 0.0, samples[:, :0]
        unsent = np.concatenate((unsent, samples), axis=1)
        while unsent.shape[1] >= AUDIO_BLOCK:
            if t >= 0:
                yield Audio(t, frozen(unsent[:, :AUDIO_BLOCK].copy()), next(serials))
            t, unsent = t + AUDIO_BLOCK / AUDIO_RATE_HZ, unsent[:, AUDIO_BLOCK:]
    if unsent is not None and unsent.size:
        yield Audio(t, frozen(unsent.copy()), next(serials))
