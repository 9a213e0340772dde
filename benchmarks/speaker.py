"""Who speaks, with one microphone: two `talking` clips side by side, and the sound of one of them.

The clips are from GRID (Cooke, Barker, Cunningham and Shao 2006, CC BY 4.0).
"""

from itertools import cycle, permutations
from pathlib import Path
from typing import Any

import numpy as np

from actors.offline import OfflineRunner
from attentiond.config import Config
from attentiond.devices import Frame
from attentiond.messages.control import Ended
from attentiond.topics import Topics
from benchmarks.sound_direction import labels
from drivers.footage import read_footage
from drivers.soundtrack import read_sound

AT_REST_S = 0.15
"""After the labelled end of speech."""


def tiled(data: Path, heard: dict[str, str], other: dict[str, str], silent: bool, on_left: bool) -> dict[str, Any]:
    """A silent face is the end of its clip, played back and forth."""
    path, config = data / "talking" / heard["video"], Config().hearing_from("the clip")
    beside = list(read_footage(data / "talking" / other["video"], 0))
    if silent:
        beside = [frame for frame in beside if frame.t > float(other["speech_end_s"]) + AT_REST_S]
    topics, said = Topics(), []
    runner = OfflineRunner(config, None, [lambda message: said.extend(topics.of(message))])
    for frame, second in zip(read_footage(path, 0), cycle(beside + beside[::-1]), strict=False):
        pair = [frame.image, second.image]
        runner.post(Frame(frame.t, np.hstack(pair if on_left else pair[::-1])), frame.t)
    for audio in read_sound(path, config.microphone):
        runner.post(audio, audio.end_t)
    runner.post(Ended(audio.end_t), audio.end_t)
    runner.run_until(audio.end_t + 0.1)

    lists = [(fields["t"], fields["people"]) for topic, fields in said if topic == "people"]
    true = {one["id"] for _, people in lists for one in people if (one["azimuth_deg"] > 0) == on_left}
    during = [people for t, people in lists if float(heard["speech_start_s"]) <= t <= float(heard["speech_end_s"])]
    marked = [one["id"] in true for people in during for one in people if one["speaking"]]
    finals = [fields for topic, fields in said if topic == "utterance" and fields["final"]]
    longest = max(finals, key=lambda fields: fields["end_t"] - fields["start_t"], default={})
    return {"right": longest.get("speaker") in true, "marked": marked, "frames": len(during), "utterances": finals}


def measure(data: Path, talkers: int | None = None) -> dict[str, Any]:
    pairs, figures = list(permutations(labels(data / "talking")[:talkers], 2)), {}
    for name, silent in (("beside_a_silent_face", True), ("both_move_their_lips", False)):
        results = [tiled(data, *pair, silent, on_left=index % 2 == 0) for index, pair in enumerate(pairs)]
        marked = [right for result in results for right in result["marked"]]
        figures[name] = {
            "clips": len(results),
            "utterances_right": np.mean([result["right"] for result in results]),
            "marked_frames_right": np.mean(marked),
            "frames_marked": len(marked) / sum(result["frames"] for result in results),
        }
    return figures
