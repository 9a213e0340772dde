"""Sound direction on real recordings, beside pyroomacoustics' NormMUSIC.

The measure is the share of talkers with an estimate within 10 degrees, over the 256 ms blocks that are within 15 dB
of a recording's loudest. Each method is told how many talk, and gives that many estimates from one block's sound.
`published` is instead the whole lane, which is told nothing and remembers: the `sound` topic as each block ends.
The arrays are BrownsugarZeer's Multi_SSL recordings (MIT). The ears are the University of Surrey's impulse responses
of an office (MIT), convolved with speech from GRID (Cooke, Barker, Cunningham and Shao 2006; CC BY 4.0).
"""

import time
from collections.abc import Callable, Iterator
from itertools import count
from pathlib import Path
from typing import NamedTuple

import numpy as np

from actors.hearing import Hearing
from attentiond.arrays import Array
from attentiond.config import Config
from attentiond.devices import AUDIO_BLOCK, AUDIO_BLOCK_S, AUDIO_RATE_HZ, Audio
from attentiond.geometry import wrap_deg
from attentiond.hearing.background import Background
from attentiond.hearing.direction import DirectionFinder
from attentiond.hearing.spectra import FRAME, HOP, Framer
from attentiond.messages.sounds import Sounds
from attentiond.microphones import MicrophoneConfig
from benchmarks.faces import read_rows
from drivers.soundtrack import read_samples

BLOCK = 4096
WITHIN_DB, WITHIN_DEG = 15.0, 10.0
ARRAY, EARS = MicrophoneConfig(preset="respeaker_usb"), MicrophoneConfig(preset="ears")
TUNING_TALKERS = 3


class Recording(NamedTuple):
    samples: Array
    azimuths_deg: list[float]
    microphones: MicrophoneConfig


Method = Callable[[Recording], Callable[[Array], list[float]]]
"""Sets up for a recording, and returns what turns each of its blocks into azimuths."""


def labels(folder: Path) -> list[dict[str, str]]:
    return read_rows(folder / "labels.csv")


def arrays(data: Path, talkers: int, tuning: bool = False) -> Iterator[Recording]:
    """Of the two takes at each distance, the first is for tuning and the second for reporting."""
    rows = [row for row in labels(data / "array_recordings") if int(row["n_sources"]) == talkers]
    for turns, row in enumerate(rows[not tuning :: 2]):
        samples = np.roll(read_samples(data / "array_recordings" / row["file"]), turns, axis=0)
        yield Recording(samples, [float(each) + 90 * turns for each in row["azimuth_deg"].split(";")], ARRAY)


def ears(data: Path, tuning: bool = False) -> Iterator[Recording]:
    """Tuning has three talkers at every other azimuth, and reporting the other talkers at all of them."""
    voices = sorted((data / "talking").glob("*.wav"))
    rows = [row for row in labels(data / "binaural") if row["room"] == "Room_A"]
    for row in rows[::2] if tuning else rows:
        responses = read_samples(data / "binaural" / row["file"])
        for voice in voices[:TUNING_TALKERS] if tuning else voices[TUNING_TALKERS:]:
            speech = read_samples(voice)[0]
            size = 1 << (len(speech) + responses.shape[1]).bit_length()
            heard = np.fft.irfft(np.fft.rfft(responses, size) * np.fft.rfft(speech, size))[:, : len(speech)]
            yield Recording(heard.astype(np.float32), [float(row["azimuth_deg"])], EARS)


def ours(recording: Recording) -> Callable[[Array], list[float]]:
    """In pieces as small as the daemon's."""
    microphones, framer, background = recording.microphones, Framer(), Background()
    finder = DirectionFinder(microphones.mounted_m, microphones.baffle == "sphere")

    def locate(block: Array) -> list[float]:
        for start in range(0, BLOCK, AUDIO_BLOCK):
            for spectrum in framer.push(block[:, start : start + AUDIO_BLOCK]):
                finder.hear(spectrum, background.subtract(spectrum, 0.0))
        return [bearing.azimuth_deg for bearing in finder.bearings(len(recording.azimuths_deg))]

    return locate


def published(recording: Recording) -> Callable[[Array], list[float]]:
    hearing = Hearing(Config(microphone=recording.microphones).hearing_from("recording"))
    serials, found = count(), []

    def locate(block: Array) -> list[float]:
        for samples, serial in zip(np.split(block, BLOCK // AUDIO_BLOCK, axis=1), serials, strict=False):
            for sounds in hearing.step(Audio(serial * AUDIO_BLOCK_S, samples, serial), 0.0):
                if isinstance(sounds, Sounds):
                    found[:] = [source.azimuth_deg for source in sounds.sources]
        return found

    return locate


def norm_music(recording: Recording) -> Callable[[Array], list[float]]:
    """On the same 5 degree grid, from 300 to 3500 Hz."""
    from pyroomacoustics.doa import NormMUSIC

    positions_m, talkers = recording.microphones.mounted_m[:, :2].T, len(recording.azimuths_deg)
    peer = NormMUSIC(positions_m, AUDIO_RATE_HZ, FRAME, num_src=talkers, azimuth=np.radians(np.arange(0, 360, 5)))
    window = np.hanning(FRAME)

    def locate(block: Array) -> list[float]:
        frames = np.lib.stride_tricks.sliding_window_view(block, FRAME, axis=1)[:, ::HOP]
        peer.locate_sources(np.fft.rfft(frames * window).transpose(0, 2, 1), freq_range=[300, 3500])
        return np.degrees(peer.azimuth_recon).tolist()

    return locate


def score(method: Method, recordings: list[Recording]) -> dict[str, float]:
    """The CPU time is that of the loud blocks, which are all that a peer need look at."""
    hits, true_estimates, times_s = [], [], []
    for recording in recordings:
        samples, locate = recording.samples, method(recording)
        blocks = np.split(samples[:, : samples.shape[1] // BLOCK * BLOCK], samples.shape[1] // BLOCK, axis=1)
        powers = np.array([np.mean(block**2) for block in blocks])
        for block, loud in zip(blocks, powers >= powers.max() * 10 ** (-WITHIN_DB / 10), strict=True):
            started = time.process_time()
            found = locate(block)
            if loud:
                times_s.append(time.process_time() - started)
                near = np.abs(wrap_deg(np.subtract.outer(recording.azimuths_deg, found))) <= WITHIN_DEG
                hits.extend(near.any(axis=1))
                true_estimates.extend(near.any(axis=0))
    return {
        "within_10_deg": float(np.mean(hits)),
        "precision": float(np.mean(true_estimates)),
        "blocks": len(times_s),
        "cpu_ms": 1000 * float(np.mean(times_s)),
    }


def compare(data: Path) -> dict[str, dict[str, float]]:
    sets = {name: list(arrays(data, n)) for n, name in enumerate(("one_talker", "two_talkers", "three_talkers"), 1)}
    score(ours, sets["one_talker"][:1])  # loads the kernels
    binaural = list(ears(data))
    figures = {"binaural": score(ours, binaural), "binaural_published": score(published, binaural)}
    for name, recordings in sets.items():
        figures[name], figures[f"{name}_norm_music"] = score(ours, recordings), score(norm_music, recordings)
        figures[f"{name}_published"] = score(published, recordings)
    return figures
