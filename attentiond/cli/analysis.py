"""The analysis of one recording: the same loop, offline, into a folder of its own."""

import heapq
import json
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import asdict, dataclass
from itertools import chain, islice
from pathlib import Path
from typing import Any

import cv2

from actors.observer import OBSERVER_WIRING
from actors.offline import OfflineRunner
from attentiond.config import Config
from attentiond.devices import Audio, Frame
from attentiond.heatmap import Heatmap
from attentiond.messages.control import Ended
from attentiond.messages.movements import Fixation
from attentiond.observing.topics import ObserverTopics
from attentiond.studies import results
from attentiond.studies.annotated import annotated, fitted_size
from attentiond.studies.report import write_report
from attentiond.studies.stamp import Stamp, file_state
from attentiond.studies.tables import Tables
from attentiond.topics import Fields, Topics
from drivers.footage import check_file, read_footage
from drivers.microphone import sound_file
from drivers.soundtrack import kinds_in, read_sound
from drivers.video_writer import write_mp4

DRAIN_S = 0.03
"""After the last frame, the time for it to get through the actors."""
FORMAT_VERSION = 1

Reading = Frame | Audio


@dataclass(frozen=True, slots=True)
class Analysis:
    path: Path
    title: str
    config: Config
    observer: bool = False
    video: bool = False

    def origin(self) -> dict[str, Any]:
        """The entries of the summary on which the results depend."""
        check_file(self.path)
        files = filter(None, (self.path, sound_file(self.config.microphone)))
        stamp = asdict(Stamp.of(self.config, self.observer))
        return {"input": str(self.path.resolve()), "input_state": list(map(file_state, files)), **stamp}

    def write(self, folder: Path, tell: Callable[[float], None], spare_core: bool) -> None:
        """`tell` hears how many seconds have been read. The annotated video takes a second reading."""
        origin, kinds = self.origin(), kinds_in(self.path)
        pictured = "video" in kinds or "audio" not in kinds
        sound = (pictured and sound_file(self.config.microphone)) or (self.path if "audio" in kinds else None)
        config = self.config.hearing_from(str(sound) if sound else None)
        heard = sound if config.microphone.in_use else None

        def recording(from_s: float) -> Iterator[Reading]:
            readings: Iterable[Reading] = heapq.merge(
                read_footage(self.path, config.camera.rotate_deg) if pictured else (),
                read_sound(heard, config.microphone) if heard else (),
                key=_arrival_t,
            )
            for reading in _read_ahead(iter(readings)) if spare_core and pictured else readings:
                tell(from_s + reading.t)
                yield reading

        heatmap = Heatmap(self.observer)
        summary = {"format": FORMAT_VERSION, **origin, **self._watch(recording(0.0), config, folder, heatmap)}
        picture = heatmap.render() if pictured else None
        if picture is not None:
            (folder / results.HEATMAP).write_bytes(cv2.imencode(".png", picture)[1].tobytes())
        write_report(folder, self.title, summary, picture)
        if self.video and heatmap.view:
            with (folder / results.EVENTS).open(encoding="utf-8") as events:
                film = annotated(recording(summary["duration_s"]), map(json.loads, events), heatmap.view)
                write_mp4(folder / results.VIDEO, film, fitted_size(heatmap.view), sound=heard is not None)
        (folder / results.SUMMARY).write_text(json.dumps({**summary, "files": results.digests(folder)}, indent=2))

    def _watch(self, readings: Iterator[Reading], config: Config, folder: Path, heatmap: Heatmap) -> dict[str, Any]:
        # A file that cannot be read says so before any network is loaded.
        readings = chain(list(islice(readings, 1)), readings)
        topics, dwell = ObserverTopics() if self.observer else Topics(), _Dwell()
        with (
            (folder / results.EVENTS).open("w", encoding="utf-8") as events,
            closing(Tables(folder, self.title, Stamp.of(self.config, self.observer))) as tables,
        ):

            def record(maps: Iterable[tuple[str, Fields]]) -> None:
                for topic, fields in maps:
                    events.write(json.dumps({"topic": topic, **fields}) + "\n")
                    tables.hear(topic, fields)

            # Footage shows what it shows, wherever a head might turn.
            fixed = config.model_copy(update={"head": config.head.model_copy(update={"driver": "none"})})
            listeners = (lambda message: record(topics.of(message)), heatmap.hear, dwell.hear)
            runner = (
                OfflineRunner(fixed, None, listeners, OBSERVER_WIRING, robot=False)
                if self.observer
                else OfflineRunner(fixed, None, listeners)
            )
            frames, frame_t, shown_s = 0, 0.0, 0.0
            for reading in readings:
                runner.post(reading, _arrival_t(reading))
                runner.run_until(_arrival_t(reading))
                if isinstance(reading, Frame):
                    frames, frame_t, shown_s = frames + 1, reading.t, reading.t - frame_t
            duration_s, length_s = round(runner.now, 3), round(max(runner.now, frame_t + shown_s), 3)
            runner.post(Ended(runner.now), runner.now + DRAIN_S / 2)
            runner.run_until(runner.now + DRAIN_S)
            if isinstance(topics, ObserverTopics):
                record(topics.end())
            lengths = {"frames": frames, "duration_s": duration_s, "length_s": length_s}
            return {**lengths, "most_attended": dwell.longest(), "people": tables.end(length_s)}


def _arrival_t(reading: Reading) -> float:
    return reading.end_t if isinstance(reading, Audio) else reading.t


def _read_ahead(readings: Iterator[Reading]) -> Iterator[Reading]:
    """Decodes on another core. It goes a few readings at a time, since blocks of sound come between the frames."""
    with ThreadPoolExecutor(1) as decoder:
        coming = decoder.submit(list, islice(readings, 3))
        while batch := coming.result():
            coming = decoder.submit(list, islice(readings, 3))
            yield from batch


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
