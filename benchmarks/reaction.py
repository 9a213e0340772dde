"""Live reaction time: from the first frame that shows a sudden motion to the motor command, at an outside client."""

import tempfile
from collections.abc import Iterator
from itertools import cycle
from pathlib import Path

import cv2
import numpy as np

from attentiond.arrays import Image
from attentiond.geometry import Direction
from attentiond.view import View
from benchmarks.daemon import Daemon, write_video
from drivers.footage import read_footage

EVENTS = 40
FPS = 30
EVERY_FRAMES = 91
"""Not a multiple of the servos' or the scheduler's period, so that onsets fall at every phase of them."""
MOVES_FRAMES = 8
AIM_DEG = 10.0
MISSED_MS = 1000.0
VIEW = View.ahead(640, 480)


def _film(data: Path, spots: list[tuple[int, int]]) -> Iterator[Image]:
    """A real signer, back and forth, with a ball that darts in beside them every three seconds."""
    clip = [frame.image for frame in read_footage(data / "videos" / "signing" / "book.mp4")]
    for index, image in zip(range((len(spots) + 1) * EVERY_FRAMES), cycle(clip + clip[::-1])):
        event, step = divmod(index, EVERY_FRAMES)
        if event and step < MOVES_FRAMES:
            x, y = spots[event - 1]
            image = cv2.circle(image.copy(), (x, y + 6 * step), 16, (40, 200, 60), -1)
        yield image


def measure(data: Path) -> dict[str, float]:
    """A file's frame arrives at its media time, so a real camera's own latency comes on top of these figures."""
    rng = np.random.default_rng(0)
    spots = [(int(rng.integers(25, 60)) + 555 * (event % 2), int(rng.integers(30, 150))) for event in range(EVENTS)]
    with tempfile.TemporaryDirectory() as scratch:
        video = write_video(Path(scratch, "darts.mp4"), _film(data, spots), (640, 480), FPS)
        with Daemon("--camera", video) as daemon:
            heard = list(daemon.messages("fixation", "gaze"))
    start_unix = heard[0][1]["t_unix"] - heard[0][1]["t"]
    figures = {}
    for topic, name in (("fixation", "decision"), ("gaze", "servo_command")):
        aims = [(unix, Direction(m["azimuth_deg"], m["elevation_deg"])) for unix, m in heard if m["topic"] == topic]
        times_ms = []
        for event, spot in enumerate(spots, start=1):
            onset_unix, there = start_unix + event * EVERY_FRAMES / FPS, VIEW.direction_of(*spot)
            answers = (unix - onset_unix for unix, aim in aims if unix >= onset_unix and aim.angle_to(there) < AIM_DEG)
            times_ms.append(min(1000 * next(answers, MISSED_MS), MISSED_MS))
        figures[f"{name}_median_ms"], figures[f"{name}_p95_ms"] = np.percentile(times_ms, (50, 95)).tolist()
    return figures
