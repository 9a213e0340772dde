"""`attentiond analyze`: the same loop, offline, over a file."""

import heapq
import json
import tempfile
from collections import Counter
from collections.abc import Iterable
from contextlib import suppress
from itertools import chain, count, islice
from pathlib import Path
from typing import Any, TextIO

import cv2

from actors.offline import OfflineRunner
from attentiond.config import Config
from attentiond.devices import Audio, Frame
from attentiond.errors import AttentiondError
from attentiond.heatmap import Heatmap
from attentiond.messages.movements import Fixation
from attentiond.topics import Topics
from drivers.footage import read_footage
from drivers.microphone import sound_file
from drivers.soundtrack import kinds_in, read_sound

DRAIN_S = 0.03
"""After the last frame, the time for it to get through the actors."""
FORMAT_VERSION = 1


def analyze_file(path: Path, out: Path, config: Config) -> Path:
    """Returns the results' folder. Earlier results of the same input are replaced only once the new ones are whole."""
    kinds = kinds_in(path)
    pictured = "video" in kinds or "audio" not in kinds
    sound = (pictured and sound_file(config.microphone)) or (path if "audio" in kinds else None)
    config = config.hearing_from(str(sound) if sound else None)
    recording: Iterable[Frame | Audio] = heapq.merge(
        read_footage(path, config.camera.rotate_deg) if pictured else (),
        read_sound(sound, config.microphone) if sound and config.microphone.in_use else (),
        key=_arrival_t,
    )
    readings = chain(list(islice(recording, 1)), recording)
    source = str(path.resolve())
    with _scratch_in(out) as scratch:
        heatmap = Heatmap()
        with Path(scratch, "events.jsonl").open("w", encoding="utf-8") as events:
            summary = _watch(readings, config, events, heatmap)
        if pictured:
            Path(scratch, "heatmap.png").write_bytes(cv2.imencode(".png", heatmap.render())[1].tobytes())
        Path(scratch, "summary.json").write_text(
            json.dumps({"format": FORMAT_VERSION, "input": source, **summary}, indent=2)
        )
        folder = _folder_for(source, out, path.stem if path.stem.strip(".") else path.name)
        folder.mkdir(exist_ok=True)
        for result in Path(scratch).iterdir():
            result.replace(folder / result.name)
    return folder


def _scratch_in(out: Path) -> tempfile.TemporaryDirectory[str]:
    try:
        out.mkdir(parents=True, exist_ok=True)
        return tempfile.TemporaryDirectory(dir=out, prefix=".analyzing-")
    except OSError as error:
        raise AttentiondError(f"cannot write results to the folder {out}: {error.strerror}") from error


def _arrival_t(reading: Frame | Audio) -> float:
    return reading.end_t if isinstance(reading, Audio) else reading.t


def _watch(readings: Iterable[Frame | Audio], config: Config, events: TextIO, heatmap: Heatmap) -> dict[str, Any]:
    topics, dwell = Topics(), _Dwell()

    def record(message: object) -> None:
        for topic, fields in topics.of(message):
            events.write(json.dumps({"topic": topic, **fields}) + "\n")

    # Footage shows what it shows, wherever a head might turn.
    fixed = config.model_copy(update={"head": config.head.model_copy(update={"driver": "none"})})
    runner = OfflineRunner(fixed, None, (record, heatmap.hear, dwell.hear))
    seen = 0
    for reading in readings:
        runner.post(reading, _arrival_t(reading))
        runner.run_until(_arrival_t(reading))
        seen += isinstance(reading, Frame)
    duration_s = round(runner.now, 3)
    runner.run_until(runner.now + DRAIN_S)
    return {"frames": seen, "duration_s": duration_s, "most_attended": dwell.longest()}


class _Dwell:
    """Adds up how long each person and object was fixated."""

    def __init__(self) -> None:
        self._seconds: dict[tuple[str, int], float] = {}
        self._last: Fixation | None = None

    def hear(self, message: object) -> None:
        if isinstance(message, Fixation):
            last, self._last = self._last, message
            if last is not None and last.focus.target is not None:
                key = last.focus.kind.value, last.focus.target
                self._seconds[key] = self._seconds.get(key, 0.0) + message.t - last.t

    def longest(self) -> list[dict[str, Any]]:
        ranked = Counter(self._seconds).most_common(10)
        return [{"kind": kind, "id": target, "seconds": round(seconds, 2)} for (kind, target), seconds in ranked]


def _folder_for(source: str, out: Path, stem: str) -> Path:
    """The input's stem, with a number added if that folder holds the results of another input."""
    folders = (out / (stem if number == 1 else f"{stem}-{number}") for number in count(1))
    return next(folder for folder in folders if not (folder / "events.jsonl").exists() or _input_of(folder) == source)


def _input_of(folder: Path) -> object:
    with suppress(OSError, ValueError, KeyError, TypeError):
        return json.loads((folder / "summary.json").read_text())["input"]
    return None
