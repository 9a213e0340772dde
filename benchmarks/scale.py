"""Every interface on small and large inputs that nothing was tuned on."""

import json
import math
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from itertools import islice
from pathlib import Path
from statistics import median

import cv2
import numpy as np

import attentiond
from actors.hearing import Hearing
from actors.warm_up import warm_up
from attentiond.arrays import Image
from attentiond.cli.analyze import analyze_file
from attentiond.config import Config
from attentiond.devices import AUDIO_BLOCK, AUDIO_BLOCK_S, Audio
from benchmarks.daemon import Daemon, write_video
from drivers.footage import read_footage
from drivers.soundtrack import read_samples

SIZES = ((320, 240), (640, 480), (1280, 720), (1920, 1080), (3840, 2160))
FACES = (1, 2, 6, 12, 20)
MICROPHONES = (1, 2, 4, 8, 16)
FRAMES = 60
CROWD_SIZE = 1280, 720
SWAY_PX = 6


def measure(data: Path) -> dict[str, object]:
    warm_up(Config())
    clip = data / "videos" / "head-pose-face-detection-male.mp4"
    images = [frame.image for frame in islice(read_footage(clip), FRAMES)]
    portraits = [cv2.imread(str(path)) for path in sorted((data / "portraits" / "images").iterdir())[: max(FACES)]]
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        sizes = {f"{w}x{h}": _on_pictures(lambda k, w=w, h=h: _fitted(images[k], w, h), folder) for w, h in SIZES}
        faces = {str(count): _on_pictures(partial(_crowd, portraits[:count]), folder) for count in FACES}
        commands = _commands(clip, folder)
    speech = np.hstack([read_samples(path)[0] for path in sorted((data / "talking").rglob("*.wav"))[:3]])
    microphones = {str(count): _hearing_cores(speech, count) for count in MICROPHONES}
    return {**commands, "sizes": sizes, "faces": faces, "microphones": microphones}


def _cpu_ms(work: Callable[[], object]) -> float:
    started = time.process_time()
    work()
    return 1000 * (time.process_time() - started)


def _wall_s(work: Callable[[], object], times: int) -> float:
    def once() -> float:
        started = time.perf_counter()
        work()
        return time.perf_counter() - started

    return median(once() for _ in range(times))


def _fitted(image: Image, width: int, height: int) -> Image:
    margin = max(round((image.shape[1] - image.shape[0] * width / height) / 2), 0)
    return cv2.resize(image[:, margin : image.shape[1] - margin], (width, height))


def _crowd(portraits: list[Image], frame: int) -> Image:
    """In rows, each swaying by itself."""
    width, height = CROWD_SIZE
    side, picture = height // 4, np.full((height, width, 3), 200, np.uint8)
    for place, portrait in enumerate(portraits):
        row, column = divmod(place, 6)
        x = round(2 * SWAY_PX + column * width / 6 + SWAY_PX * math.sin(frame / 6 + place))
        picture[row * side : (row + 1) * side, x : x + side] = cv2.resize(portrait, (side, side))
    return picture


def _on_pictures(picture: Callable[[int], Image], folder: Path) -> dict[str, float]:
    """CPU ms a frame, or a call."""
    first = picture(0)
    video = write_video(folder / "clip.mp4", map(picture, range(FRAMES)), first.shape[1::-1])
    attentiond.attention_map(first)
    found = attentiond.find_people(first)
    out = Path(tempfile.mkdtemp(dir=folder))
    analyze_ms = _cpu_ms(lambda: analyze_file(video, out, Config())) / FRAMES
    events = map(json.loads, next(out.rglob("events.jsonl")).read_text().splitlines())
    return {
        "analyze_ms": analyze_ms,
        "tracked": len([event for event in events if event["topic"] == "people"][-1]["people"]),
        "decoding_ms": _cpu_ms(lambda: sum(1 for _ in read_footage(video))) / FRAMES,
        "find_people_ms": _cpu_ms(lambda: attentiond.find_people(first)),
        "attention_map_ms": _cpu_ms(lambda: attentiond.attention_map(first)),
        "found": len(found),
    }


def _hearing_cores(speech: np.ndarray, count: int) -> float:
    """Flat out, on a ring 10 cm wide."""
    angles = (np.arange(count) / count + 0.25) * math.tau
    positions_m = [[0.05 * math.cos(angle), 0.05 * math.sin(angle), 0.0] for angle in angles]
    microphone = {"source": "an array", "channels": list(range(count)), "positions_m": positions_m}
    config = Config.model_validate({"microphone": microphone})
    warm_up(config)
    hearing, heard = Hearing(config), np.array([np.roll(speech, round(2 * math.cos(angle))) for angle in angles])
    blocks = [
        Audio(serial * AUDIO_BLOCK_S, heard[:, serial * AUDIO_BLOCK : (serial + 1) * AUDIO_BLOCK].copy(), serial)
        for serial in range(len(speech) // AUDIO_BLOCK)
    ]
    return _cpu_ms(lambda: [list(hearing.step(block, block.end_t)) for block in blocks]) / 1000 / blocks[-1].end_t


def _commands(clip: Path, folder: Path) -> dict[str, float]:
    """Seconds on the clock, from launch to exit."""

    def python(*arguments: object, times: int = 1) -> float:
        command = [sys.executable, *map(str, arguments)]
        return _wall_s(lambda: subprocess.run(command, check=True, capture_output=True), times)

    command = partial(python, "-m", "attentiond")
    cv2.imwrite(str(photograph := folder / "photograph.png"), next(read_footage(clip)).image)
    with Daemon("--camera", clip) as daemon:
        live = {
            "send_s": command("send", "--address", daemon.command, "status", times=5),
            "client_round_trip_ms": 1000 * _wall_s(lambda: daemon.client.send("status"), 200),
        }
    return {
        **live,
        "help_s": command("--help", times=5),
        "import_s": python("-c", "import attentiond; attentiond.Client", times=5),
        "models_s": command("models"),
        "keys_s": command("keys", folder / "keys"),
        "analyze_s": command("analyze", photograph, "--out", folder / "out"),
        "sim_s": command("sim", "walk-by", "--trials", 1),
    }
