"""The live daemon with nobody, one and six to watch, and on a quarter of a core."""

import signal
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext, suppress
from itertools import cycle, islice, pairwise
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

import cv2
import numpy as np
import psutil

from attentiond.arrays import Image
from benchmarks.daemon import Daemon, write_video
from drivers.footage import read_footage

SIZE, FPS, SECONDS = (640, 480), 30, 20
SETTLES_S = 3.0
NOISE_LEVELS = 2.0
QUOTA_S, QUOTA_PERIOD_S = 0.025, 0.1
"""As `docker run --cpus 0.25` and systemd's CPUQuota=25% give."""


Limit = Callable[[psutil.Process], AbstractContextManager[None]]


class Run(NamedTuple):
    cores: float
    max_gap_ms: float
    people: float
    """In view, on average."""
    ids: int
    steps_shed: int


def measure(data: Path) -> dict[str, float]:
    clips = sorted((data / "videos" / "signing").glob("*.mp4"))
    with tempfile.TemporaryDirectory() as folder:
        empty = _film(Path(folder, "empty.mp4"), _empty_room(data))
        one = _film(Path(folder, "one.mp4"), _to_and_fro(clips[0]))
        six = _film(Path(folder, "six.mp4"), _six(clips[:6]))
        runs = {
            "empty_room": _run(empty),
            "one_person": _run(one),
            "six_people": _run(six),
            "quarter_core": _run(one, _quota),
            "quarter_core_six": _run(six, _quota),
            "shared_core_six": _run(six, _beside_three),
        }
    return {f"{name}_{field}": value for name, run in runs.items() for field, value in run._asdict().items()}


def _film(path: Path, images: Iterator[Image]) -> Path:
    return write_video(path, islice(images, FPS * SECONDS), SIZE)


def _empty_room(data: Path) -> Iterator[Image]:
    room = cv2.resize(next(read_footage(data / "videos" / "one-by-one-person-detection.mp4")).image, SIZE)
    noises = np.random.default_rng(0).normal(0, NOISE_LEVELS, (FPS, *room.shape))
    return cycle([np.clip(room + noise, 0, 255).astype(np.uint8) for noise in noises])


def _to_and_fro(clip: Path) -> Iterator[Image]:
    images = [frame.image for frame in read_footage(clip)]
    return cycle(images + images[-2:0:-1])


def _six(clips: list[Path]) -> Iterator[Image]:
    """Three signers by two, all signing at once."""
    width, height = SIZE
    for images in zip(*map(_to_and_fro, clips), strict=True):
        middles = [image[:, width // 6 : -width // 6] for image in images]
        mosaic = np.vstack((np.hstack(middles[:3]), np.hstack(middles[3:])))
        yield cv2.resize(mosaic, (width, height), interpolation=cv2.INTER_AREA)


def _run(video: Path, limit: Limit = lambda process: nullcontext()) -> Run:
    decided, in_view, ids, used, steps_shed = [], [], set(), [], 0
    with Daemon("--camera", video) as daemon, limit(daemon.process):
        for unix, message in daemon.messages():
            if message["topic"] == "fixation":
                decided.append(unix)
            elif message["topic"] == "people" and message["t"] > SETTLES_S:
                in_view.append(sum(person["box"] is not None for person in message["people"]))
                ids |= {person["id"] for person in message["people"]}
            elif message["topic"] == "health" and SETTLES_S < message["t"] < SECONDS - 0.5:
                used.append((unix, daemon.cpu_s()))
                steps_shed = max(steps_shed, len(message["shed"]))
    decided.append(unix)  # the last message of any topic, so that a hang at the end counts
    (first_unix, first_s), (last_unix, last_s) = used[0], used[-1]
    max_gap_ms = 1000 * max(later - earlier for earlier, later in pairwise(decided))
    return Run((last_s - first_s) / (last_unix - first_unix), max_gap_ms, fmean(in_view), len(ids), steps_shed)


@contextmanager
def _quota(process: psutil.Process) -> Iterator[None]:
    """What the kernel does to a control group, without needing root: freeze it once it has used up its share."""
    over, clock = threading.Event(), ~process.pid << 3 | 2  # clock_getcpuclockid, which Python lacks

    def ration() -> None:
        allowed_s = time.clock_gettime(clock)
        while not over.is_set():
            allowed_s = min(allowed_s, time.clock_gettime(clock)) + QUOTA_S
            until = time.monotonic() + QUOTA_PERIOD_S
            while time.monotonic() < until and time.clock_gettime(clock) < allowed_s:
                time.sleep(0.001)
            if (left_s := until - time.monotonic()) > 0:
                process.send_signal(signal.SIGSTOP)
                time.sleep(left_s)
                process.send_signal(signal.SIGCONT)

    def until_it_ends() -> None:
        with suppress(OSError, psutil.NoSuchProcess):
            ration()

    warden = threading.Thread(target=until_it_ends)
    warden.start()
    try:
        yield
    finally:
        over.set()
        warden.join()


@contextmanager
def _beside_three(process: psutil.Process) -> Iterator[None]:
    """On one core with three busy programs, which is more like a slow processor."""
    core = process.cpu_affinity()[-1:]
    with ExitStack() as stack:
        for thread in process.threads():
            psutil.Process(thread.id).cpu_affinity(core)
        for _ in range(3):
            spinner = stack.enter_context(subprocess.Popen([sys.executable, "-c", "while True: pass"]))
            stack.callback(spinner.kill)
            psutil.Process(spinner.pid).cpu_affinity(core)
        yield
